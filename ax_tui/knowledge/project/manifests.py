"""The stack and the checks that a checkout's manifests declare."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ax_tui.core.documents import text_of
from ax_tui.history.tasks.formats import MAKE_VARIABLE
from ax_tui.history.tasks.runners import RUNNERS, Runner
from ax_tui.history.tasks.values import table, values_in

_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_PYTHON_TOOLS = {
    "pytest": ("tests", "pytest"),
    "ruff": ("lint", "ruff check ."),
    "mypy": ("types", "mypy ."),
    "pyright": ("types", "pyright"),
}
# The manifest, its language, its tool, and the checks that the tool always has.
_FIXED: dict[str, tuple[str, str, dict[str, str]]] = {
    "go.mod": ("go", "go", {"tests": "go test ./...", "lint": "go vet ./..."}),
    "Cargo.toml": ("rust", "cargo", {"tests": "cargo test", "lint": "cargo clippy"}),
    "pom.xml": ("jvm", "maven", {"tests": "mvn test"}),
    "gradlew": ("jvm", "gradle", {"tests": "./gradlew test"}),
    "Package.swift": ("swift", "swift", {"tests": "swift test"}),
    "mix.exs": ("elixir", "mix", {"tests": "mix test"}),
    "CMakeLists.txt": ("c", "cmake", {}),
}
_SCRIPT_FOLDERS = ("bin", "script", "scripts", ".ci")
_TASK_KINDS = {
    "tests": ("test", "tests", "test:unit"),
    "types": ("typecheck", "type-check", "check-types", "types"),
    "lint": ("lint",),
    "format": ("format:check", "fmt:check", "format-check", "fmt-check"),
    "build": ("build",),
    "check": ("check", "verify", "ci", "cibuild", "validate"),
}


class Manifest(Struct, frozen=True):
    """`checks` maps a kind of check to its command. A task runner has no `language`."""

    path: str
    language: str
    tool: str
    checks: dict[str, str] = {}

    @property
    def folder(self) -> str:
        """Where its commands run. The path of a folder of scripts ends in a slash."""
        return os.path.dirname(self.path.rstrip("/"))


def manifests_in(checkout: str, folder: str = "") -> Iterator[Manifest]:
    """Those in one folder. One that cannot be parsed still names its language."""
    here = Path(checkout, folder)

    def has(name: str) -> bool:
        return os.path.isfile(here / name)

    yield from _scripts(checkout, folder)
    for runner in RUNNERS.values():
        files = [] if runner.name in ("npm", "rake") else runner.files_at(here)
        # A file that is mainly something else's does not show that the runner is in use.
        if files and (files[0].name != "pyproject.toml" or runner.tasks_at(here)):
            path = os.path.join(folder, files[0].name)
            language = "php" if runner.name == "composer" else ""
            yield Manifest(path, language, runner.name, _checks(runner, here, runner.call))
    if name := next(filter(has, ("Gemfile", ".rspec")), ""):
        yield Manifest(os.path.join(folder, name), "ruby", "bundler", _ruby_checks(here))
    if has("package.json"):
        yield _node(checkout, folder)
    if name := next(filter(has, ("pyproject.toml", "setup.py", "requirements.txt")), ""):
        yield _python(checkout, folder, name)
    for name, (language, tool, checks) in _FIXED.items():
        if has(name):
            yield Manifest(os.path.join(folder, name), language, tool, checks)
    for solution in sorted(here.glob("*.sln"))[:1]:
        yield Manifest(
            os.path.join(folder, solution.name), "dotnet", "dotnet", {"tests": "dotnet test"}
        )


def tasks_worth_running(runner: Runner, folder: Path) -> dict[str, list[str]]:
    """Their lines. The test that `npm init` writes only fails, and Make blanks what is not set."""
    return {
        name: [
            MAKE_VARIABLE.sub("", line) if runner.name == "make" else line for line in task.lines
        ]
        for name, task in runner.tasks_at(folder).items()
        if "no test specified" not in task.written
    }


def _checks(runner: Runner, folder: Path, call: str) -> dict[str, str]:
    tasks = tasks_worth_running(runner, folder)
    found = {kind: [name for name in names if name in tasks] for kind, names in _TASK_KINDS.items()}
    return {kind: f"{call} {names[0]}" for kind, names in found.items() if names}


def _locked_by(locks: dict[str, str], checkout: str, folder: str) -> str:
    """A workspace's lock file is at its top."""
    places = (Path(checkout, folder), Path(checkout))
    return next(
        (tool for p in places for name, tool in locks.items() if os.path.isfile(p / name)), ""
    )


def _scripts(checkout: str, folder: str) -> Iterator[Manifest]:
    for name in _SCRIPT_FOLDERS:
        files = sorted(Path(checkout, folder, name).glob("*"))
        runnable = {
            file.stem: file.name for file in files if file.is_file() and os.access(file, os.X_OK)
        }
        checks = {
            kind: f"{name}/{runnable[each]}"
            for kind, names in _TASK_KINDS.items()
            for each in reversed(names)
            if each in runnable
        }
        if checks:
            yield Manifest(os.path.join(folder, name, ""), "", "scripts", checks)


def _ruby_checks(here: Path) -> dict[str, str]:
    def run(tool: str) -> str:
        return f"bin/{tool}" if (here / "bin" / tool).is_file() else f"bundle exec {tool}"

    checks = _checks(RUNNERS["rake"], here, run("rake"))
    if (here / ".rspec").is_file():
        checks["tests"] = run("rspec")
    elif (here / "bin/rails").is_file() and (here / "test").is_dir():
        checks["tests"] = "bin/rails test"
    if (here / ".rubocop.yml").is_file():
        checks["lint"] = run("rubocop")
    return checks


def _node(checkout: str, folder: str) -> Manifest:
    named = str(values_in(Path(checkout, "package.json")).get("packageManager")).partition("@")[0]
    tool = _locked_by(_NODE_LOCKS, checkout, folder) or (
        named if named in _NODE_LOCKS.values() else "npm"
    )
    path = os.path.join(folder, "package.json")
    return Manifest(
        path, "node", tool, _checks(RUNNERS["npm"], Path(checkout, folder), f"{tool} run")
    )


def _python(checkout: str, folder: str, name: str) -> Manifest:
    here, runner = Path(checkout, folder), _locked_by(_PYTHON_LOCKS, checkout, folder)
    tools = set(table(values_in(here / "pyproject.toml"), "tool"))
    tools |= {
        tool
        for tool in _PYTHON_TOOLS
        for end in ("ini", "toml")
        if os.path.isfile(here / f"{tool}.{end}")
    }
    tools |= {"pytest"} if "pytest" in text_of(here / name) else set()
    prefix = f"{runner} run " if runner else ""
    checks = {kind: prefix + run for tool, (kind, run) in _PYTHON_TOOLS.items() if tool in tools}
    return Manifest(os.path.join(folder, name), "python", runner or "pip", checks)


def stack_of(checkout: str) -> list[Manifest]:
    """At the top, and in the folders just below it."""
    try:
        below = sorted(entry.name for entry in os.scandir(checkout) if entry.is_dir())
    except OSError:
        below = []
    folders = [each for each in below if each[0] != "." and each not in ("node_modules", "vendor")]
    return [
        manifest for folder in ["", *folders[:100]] for manifest in manifests_in(checkout, folder)
    ]
