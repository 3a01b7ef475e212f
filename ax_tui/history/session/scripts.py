"""What a checkout's tasks and scripts run. They are read, and never run."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ax_tui.core.documents import text_of
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.parser import Command
from ax_tui.core.shell.tasks import tasks_of
from ax_tui.history.tasks.formats import Task, Tasks
from ax_tui.history.tasks.runners import RUNNERS

MAX_SCRIPTS_IN_A_FOLDER = 100
MAX_SCRIPT_BYTES = 50_000
_SCRIPT_FOLDERS = ("", "bin", "script", "scripts", "tools", "ci", ".ci", "hack")
_SHELL_SHEBANG = re.compile(r"#!.*\b(?:ba|z|da|k)?sh\b")
# They run a command that is given as their argument, or made up as they go.
_INDIRECT = frozenset(("eval", "xargs", "parallel", "find", "docker", "podman", "ssh"))


class Runs(NamedTuple):
    """The commands of a task and of those that it calls. Unless `is_whole`, it may run more."""

    commands: list[Command]
    is_whole: bool


class Scripts:
    """The tasks at the top of one checkout, by the names that `tasks_of` gives."""

    def __init__(self, checkout: str) -> None:
        self.top = Path(checkout)

    @cached_property
    def tasks(self) -> Tasks:
        """One of which nothing can be read is left out."""
        return {
            f"{runner.name} {name}": task
            for runner in RUNNERS.values()
            for name, task in runner.tasks_at(self.top).items()
            if task.lines or task.is_whole
        } | {path: Task([text], text) for path, text in self._in_files()}

    def run_by(self, task: str) -> Runs:
        found: list[Command] = []
        waiting, seen, is_whole = [task], {task}, True
        while waiting:
            known = self.tasks.get(waiting.pop(), Task([], "", is_whole=False))
            is_whole &= known.is_whole
            for command in shell.parse("\n".join(known.lines)):
                found.append(command)
                called = set(tasks_of(command))
                program = command.argv[0]
                is_whole &= not ("$" in program or "{{" in program or program in _INDIRECT)
                if called and shell.folder_named(command.argv, command.folder):
                    is_whole = False
                else:
                    waiting += sorted(called - seen)
                    seen |= called
        return Runs(found, is_whole)

    def _in_files(self) -> Iterator[tuple[str, str]]:
        for folder in _SCRIPT_FOLDERS:
            try:
                files = [
                    path
                    for path in sorted((self.top / folder).iterdir())
                    if path.suffix in ("", ".sh", ".bash")
                    and path.is_file()
                    and path.stat().st_size <= MAX_SCRIPT_BYTES
                ]
            except OSError:
                continue
            for path in files[:MAX_SCRIPTS_IN_A_FOLDER]:
                text = text_of(path)
                if path.suffix or _SHELL_SHEBANG.match(text):
                    yield path.relative_to(self.top).as_posix(), text
