"""A checkout's own scripts and tasks: whether one exists, and what it runs in turn."""

import os
import re
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ax_tui.core import git
from ax_tui.core.documents import text_of
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell import partial_runs
from ax_tui.core.shell.flow import ALWAYS
from ax_tui.core.shell.tasks import tasks_of
from ax_tui.history.session import verifications
from ax_tui.history.tasks.runners import RUNNERS, Runner
from ax_tui.knowledge.project.manifests import tasks_worth_running

MAX_STEPS = 300
_NODE = RUNNERS["npm"].programs
# Options that send a runner to another folder's or file's tasks.
_ELSEWHERE = frozenset(
    "-C -f -F -r -w -ws --cwd --dir --filter --prefix --recursive --workspace --workspaces".split()
)
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_INCLUDED = re.compile(r"""require_relative[ (]+["']([^"'\n]+?)(?:\.rb)?["']""")


class Step(NamedTuple):
    """A command, and the folder of the checkout in which it runs."""

    command: shell.Command
    folder: str

    @property
    def key(self) -> tuple[str, ...]:
        """The same for two ways to start one thing."""
        argv, task = self.command.argv, partial_runs.task_of(self.command)
        if task[0] == "bun" and task[1:] not in ([], ["test"], ["build"]):
            task = task[1:]
        narrowed_to = (argv[index] for index in partial_runs.narrowing(self.command))
        return (self.folder, *task, "|", *narrowed_to)


def steps_in(line: str, folder: str = "") -> list[Step]:
    return [Step(each, _within(folder, each.folder)) for each in shell.parse(line)]


def _within(folder: str, path: str) -> str:
    """A folder that a script works out as it runs is taken to be where it started."""
    joined = os.path.normpath(os.path.join(folder, "" if "$" in path else path))
    return "" if joined == "." else joined


class EntryPoints:
    def __init__(self, checkout: str) -> None:
        self.checkout = checkout
        self._tasks_in = cache(
            lambda folder, runner: tasks_worth_running(runner, Path(checkout, folder))
        )

    def _tasks_named(self, step: Step) -> list[tuple[Runner, str]]:
        """What `pdm run` does not know as a task is a program."""
        argv = step.command.argv
        is_built_in = argv[:2] in (["bun", "test"], ["bun", "build"])
        if is_built_in or any(word.partition("=")[0] in _ELSEWHERE for word in argv):
            return []
        return [
            (RUNNERS[runner], name)
            for runner, _, name in (task.partition(" ") for task in tasks_of(step.command))
            if runner in RUNNERS and re.fullmatch(r"[^\W\d][\w:*-]*", name)
            if runner != "pdm" or name in self._tasks_in(step.folder, RUNNERS[runner])
        ]

    def _script(self, step: Step) -> str:
        """The path of the project's file that it starts, whether or not that is there."""
        word = next(iter(tasks_of(step.command)), "")
        path = _within(step.folder, word.removeprefix(f"{self.checkout}/"))
        is_a_path = re.fullmatch(r"[\w./-]+", word) and re.search(
            "[./]", " ".join(step.command.argv[:3])
        )
        is_a_runner = word == cmd.program(step.command) and "/" not in step.command.argv[0]
        return path if is_a_path and not is_a_runner and not path.startswith(("/", "../")) else ""

    def _lines(self, step: Step) -> list[str] | None:
        """None if it is not one of the project's own."""
        if script := self._script(step):
            file = Path(self.checkout, script)
            return _lines_of(file) if os.path.isfile(file) else None
        found = [
            lines
            for runner, name in self._tasks_named(step)
            for task, lines in self._tasks_in(step.folder, runner).items()
            if fnmatchcase(task, name)
        ]
        return [line for lines in found for line in lines] if found else None

    def is_an_unknown_task(self, step: Step) -> bool:
        return bool(self._tasks_named(step)) and not self.is_own(step)

    def is_own(self, step: Step) -> bool:
        return self._lines(step) is not None

    def lacks(self, step: Step) -> bool:
        """It can only be a script or task of the project's, and there is none in its folder."""
        if not os.path.isdir(os.path.join(self.checkout, step.folder)):
            return True
        if self.is_own(step):
            return False
        if self._script(step):
            return True
        argv, here = step.command.argv, Path(self.checkout, step.folder)
        if os.path.isabs(argv[0]):
            return not os.path.exists(argv[0])
        texts = [
            text_of(file) for runner, _ in self._tasks_named(step) for file in runner.files_at(here)
        ]
        if argv[0] in _NODE:
            return any(texts) and argv[1] in ("run", "test")
        # Other runners, and these with includes or patterns, have tasks that the file does not list.
        has_more = re.search(
            r"(?m)^(?:-?include|import|mod|alias)\b|^[^\s#]*[%$].*:", "\n".join(texts)
        )
        return argv[0] in ("make", "just") and any(texts) and not has_more

    def lacks_everywhere(self, step: Step) -> bool:
        """For a command in prose, which may be meant for any package."""
        return self.lacks(step) and all(
            self.lacks(Step(step.command, folder)) for folder in self._folders
        )

    @cached_property
    def _folders(self) -> list[str]:
        names = [name for runner in ("npm", "make", "just") for name in RUNNERS[runner].files]
        try:
            files = git.files_named(self.checkout, *names)
        except git.GitError:
            return []
        return sorted({os.path.dirname(file) for file in files} - {""})

    def inner(self, step: Step) -> list[Step]:
        """What it runs itself. A workspace's runner runs the task in each package that has it."""
        argv = step.command.argv
        in_each = argv[0] == "turbo" or (
            argv[0] in _NODE and not {"-r", "--recursive", "--workspaces", "-ws"}.isdisjoint(argv)
        )
        if in_each and not any(word.startswith(("--filter", "-F")) for word in argv):
            return [
                each
                for folder in self._folders
                for name in argv[1:]
                for each in steps_in(f"npm run {name}", folder)[:1]
                if Path(folder).is_relative_to(step.folder) and self.is_own(each)
            ]
        return steps_in("\n".join(self._lines(step) or ()), step.folder)

    def _vouched_for(self, step: Step) -> list[Step]:
        """Those of its inner steps that have passed if it has."""
        inner, script = self.inner(step), self._script(step)
        text = text_of(Path(self.checkout, script)) if script else ""
        if _is_shell(script, text) and not re.search(r"(?m)^(?:#!.*|\s*set) -\w*e|errexit", text):
            inner = inner[-1:]
        return [
            each
            for each in inner
            if each.command.runs == ALWAYS and each.command.then not in ("||", "|", "&")
        ]

    def reached(self, step: Step, surely: bool = False) -> list[Step]:
        """Itself, and all that it runs at any depth, or only what has `surely` passed if it has."""
        inner = self._vouched_for if surely else self.inner
        found, seen = [step], {(step.folder, *step.command.argv)}
        for outer in found:
            for each in inner(outer) if len(found) < MAX_STEPS else ():
                if (key := (each.folder, *each.command.argv)) not in seen:
                    seen.add(key)
                    found.append(each)
        return found

    def checks_in(self, step: Step) -> list[Step]:
        """The checks that it comes down to. One that cannot be looked into stands for itself."""
        checks = [each for each in self.reached(step) if verifications.check_kind(each.command)]
        return [
            check
            for check in checks
            if not any(verifications.check_kind(each.command) for each in self.reached(check)[1:])
        ]


def _is_shell(name: str, text: str) -> bool:
    return name.endswith(".sh") or bool(re.match(r"#!.*sh\b", text))


def _lines_of(file: Path) -> list[str]:
    """A script in another language than the shell's holds its commands in strings."""
    text = text_of(file)
    if _is_shell(file.name, text):
        return [text]
    if not text.startswith("#!"):
        return []
    included = [text_of(file.parent / f"{name}.rb") for name in _INCLUDED.findall(text)]
    return [
        quoted
        for line in "\n".join([text, *included]).splitlines()
        if not re.match(r"\s*(?:#|//|require|load|import)", line)
        for quoted in _QUOTED.findall(line)
        for command in shell.parse(quoted)[:1]
        if re.match(r"(?:\./)?(?:bin|scripts?)/", command.argv[0])
        or (language_of(command.argv[0]) and len(cmd.head(command)) > 1)
    ]


_TOOLS = {
    "python": "pytest ruff mypy pyright flake8 black tox nox uv poetry pdm hatch pip python python3",
    "node": "npm pnpm yarn bun npx bunx node tsc eslint jest vitest biome turbo",
    "go": "go gofmt golangci-lint",
    "rust": "cargo rustfmt",
    "ruby": "bundle rake rails rspec rubocop ruby",
    "jvm": "mvn gradle gradlew",
    "dotnet": "dotnet",
    "swift": "swift xcodebuild swiftlint",
    "php": "composer phpunit php",
    "elixir": "mix",
    "other": "shellcheck shfmt",
}


def language_of(program: str) -> str:
    """Empty for a program that belongs to no one toolchain."""
    return next(
        (name for name, tools in _TOOLS.items() if os.path.basename(program) in tools.split()), ""
    )
