"""The stack and the checks that a checkout's manifests declare."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ax_tui.core.documents import text_of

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
    ".rspec": ("ruby", "rspec", {"tests": "bundle exec rspec"}),
    "Gemfile": ("ruby", "bundler", {}),
    "composer.json": ("php", "composer", {}),
    "CMakeLists.txt": ("c", "cmake", {}),
}
_TASK_FILES = {"Makefile": "make", "justfile": "just", "Justfile": "just"}
_TASK = re.compile(r"^([A-Za-z][\w:-]*?)(?: [^:=\n]*)?:(?![=\w])", re.MULTILINE)
_TASK_KINDS = {
    "tests": ("test", "tests", "test:unit"),
    "types": ("typecheck", "type-check", "check-types", "types"),
    "lint": ("lint",),
    "format": ("format:check", "fmt:check", "format-check", "fmt-check"),
    "build": ("build",),
    "check": ("check", "verify"),
}


class Manifest(Struct, frozen=True):
    """`checks` maps a kind of check to its command. A task runner has no `language`."""

    path: str
    language: str
    tool: str
    checks: dict[str, str] = {}

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


def manifests_in(checkout: str, folder: str = "") -> Iterator[Manifest]:
    """Those in one folder. One that cannot be parsed still names its language."""
    here = Path(checkout, folder)

    def has(name: str) -> bool:
        return os.path.isfile(here / name)

    for name, runner in _TASK_FILES.items():
        if has(name):
            tasks = _TASK.findall(text_of(here / name))
            yield Manifest(os.path.join(folder, name), "", runner, _among(tasks, runner))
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


def _among(tasks: list[str], runner: str) -> dict[str, str]:
    found = {kind: [name for name in names if name in tasks] for kind, names in _TASK_KINDS.items()}
    return {kind: f"{runner} {names[0]}" for kind, names in found.items() if names}


def _locked_by(locks: dict[str, str], checkout: str, folder: str) -> str:
    """A workspace's lock file is at its top."""
    places = (Path(checkout, folder), Path(checkout))
    return next(
        (tool for p in places for name, tool in locks.items() if os.path.isfile(p / name)), ""
    )


def _table(values: object, key: str) -> dict[str, Any]:
    found = values.get(key) if isinstance(values, dict) else None
    return found if isinstance(found, dict) else {}


def _node(checkout: str, folder: str) -> Manifest:
    try:
        values = json.loads(text_of(Path(checkout, folder, "package.json")))
    except (ValueError, RecursionError):
        values = None
    tool = _locked_by(_NODE_LOCKS, checkout, folder) or "npm"
    scripts = [
        name
        for name, run in _table(values, "scripts").items()
        if "no test specified" not in str(run)
    ]
    return Manifest(
        os.path.join(folder, "package.json"), "node", tool, _among(scripts, f"{tool} run")
    )


def _python(checkout: str, folder: str, name: str) -> Manifest:
    here, runner = Path(checkout, folder), _locked_by(_PYTHON_LOCKS, checkout, folder)
    try:
        tools = set(_table(tomllib.loads(text_of(here / "pyproject.toml")), "tool"))
    except (tomllib.TOMLDecodeError, RecursionError):
        tools = set()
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
