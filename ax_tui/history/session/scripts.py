"""What a checkout's tasks and scripts run. They are read, and never run."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ax_tui.core.documents import text_of
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.parser import Command
from ax_tui.core.shell.tasks import tasks_of

MAX_SCRIPTS_IN_A_FOLDER = 100
MAX_SCRIPT_BYTES = 50_000
_SCRIPT_FOLDERS = ("", "bin", "script", "scripts", "tools", "ci", ".ci", "hack")
_MANIFESTS = {"package.json": "npm", "composer.json": "composer"}
_RECIPE_FILES = {"Makefile": "make", "makefile": "make", "justfile": "just", "Justfile": "just"}
_RECIPE = re.compile(
    r"^@?([A-Za-z][\w.-]*)(?: [^:=\n]*)?::?(?!=)([^\n]*)((?:\n(?:[ \t#][^\n]*)?$)*)", re.MULTILINE
)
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
    def bodies(self) -> dict[str, str]:
        """Each task as shell text."""
        return dict([*self._in_manifests(), *self._in_recipes(), *self._in_files()])

    def run_by(self, task: str) -> Runs:
        found: list[Command] = []
        waiting, seen, is_whole = [task], {task}, True
        while waiting:
            body = self.bodies.get(waiting.pop())
            is_whole &= body is not None
            for command in shell.parse(body or ""):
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

    def _in_manifests(self) -> Iterator[tuple[str, str]]:
        for file, runner in _MANIFESTS.items():
            try:
                scripts = dict(json.loads(text_of(self.top / file))["scripts"])
            except (ValueError, RecursionError, KeyError, TypeError):
                continue
            for name in scripts:
                parts = [scripts.get(f"{when}{name}", []) for when in ("pre", "", "post")]
                lines = [x for part in parts for x in (part if isinstance(part, list) else [part])]
                body = "\n".join(map(str, lines))
                yield f"{runner} {name}", re.sub(r"(?m)^@", f"{runner} ", body)

    def _in_recipes(self) -> Iterator[tuple[str, str]]:
        for file, runner in _RECIPE_FILES.items():
            text = text_of(self.top / file).replace("\r\n", "\n").replace("\\\n", " ")
            recipes: dict[str, str] = {}
            for name, needs, lines in _RECIPE.findall(text.replace("$(MAKE)", "make")):
                first, _, inline = needs.partition("#")[0].partition(";")
                calls = [f"{runner} {each}" for each in first.split()]
                own = re.sub(r"(?m)^[ \t]*[@+-]*", "", inline + lines)
                recipes[name] = "\n".join([recipes.get(name, ""), *calls, own])
            yield from ((f"{runner} {name}", body) for name, body in recipes.items())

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
