"""One reader for each format. It is given the text, and the words that call another task."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ax_tui.core.lazy_regex import lazy
from ax_tui.history.tasks.values import items, parsed, table, words

MAKE_VARIABLE = lazy(r"\$[({](\w+)[)}]")
_ASSIGNMENT = lazy(r"^(\w+) *([:?+]?)= *(.*)", re.MULTILINE)
_RECIPE = lazy(
    r"^@?([A-Za-z_][\w./-]*(?::[\w-]+(?=:))*)((?: [^:\n]*)?)::?(?![:=])(.*)((?:\n(?:[ \t#].*)?$)*)",
    re.MULTILINE,
)
_RAKE_TASK = lazy(
    r"""^(?=([ \t]*+)(?:task|.*Task\.(?:new|create))[ (]+[:"']?(\w+)(.*(?:\n\1[ \t].*)*))""",
    re.MULTILINE,
)


class Task(NamedTuple):
    """`lines` are shell, and unless `is_whole` it runs more. `written` does not hold its name."""

    lines: list[str]
    written: str
    is_whole: bool = True


Tasks = dict[str, Task]


def _recipe(call: str, needs: Iterable[str], body: str) -> Task:
    own = (line.strip().lstrip("@-+") for line in body.split("\n"))
    lines = [*(f"{call} {each}" for each in needs), *(it for it in own if it and it[0] != "#")]
    return Task(lines, "\n".join(lines))


def makefile(text: str, call: str) -> Tasks:
    """A variable that the file does not set stays as it is written."""
    text = text.replace("\\\n", " ")
    known, unsure = {"MAKE": call}, set()
    for name, how, value in _ASSIGNMENT.findall(text):
        if name in known or how == "+":
            unsure.add(name)
        known[name] = f"{known.get(name, '')} {value}" if how == "+" else value

    def expanded(part: str) -> str:
        return MAKE_VARIABLE.sub(lambda found: known.get(found[1], found[0]), part)

    tasks: Tasks = {}
    for first, others, rest, body in _RECIPE.findall(text):
        if "=" in others:
            continue
        needs, _, inline = rest.partition("#")[0].partition(";")
        needs, body = "" if "=" in needs else needs.replace("|", " "), inline + body
        lines = _recipe(call, expanded(needs).split(), expanded(body)).lines
        written = _recipe(call, needs.split(), body).written
        is_whole = unsure.isdisjoint(MAKE_VARIABLE.findall(written))
        for name in (first, *others.split()):
            old = tasks.get(name, Task([], ""))
            tasks[name] = Task(old.lines + lines, old.written + written, old.is_whole and is_whole)
    return tasks


def justfile(text: str, call: str) -> Tasks:
    return {
        name: _recipe(
            call, re.findall(r"[\w-]+", re.sub(r"\(([\w-]+).*?\)|#.*", r"\1", needs)), body
        )
        for name, _, needs, body in _RECIPE.findall(text.replace("\\\n", " "))
    }


def rakefile(text: str, call: str) -> Tasks:
    """Its tasks are Ruby, so only their names are known."""
    implied = {"test": Task([], "", False)} if "TestTask" in text else {}
    return implied | {each[2]: Task([], each[3], False) for each in _RAKE_TASK.finditer(text)}


def json_scripts(text: str, call: str) -> Tasks:
    """`preNAME` and `postNAME` run with NAME, and a line that starts with `@` calls a script."""
    scripts = table(parsed(text, ".json"), "scripts")
    return {
        name: Task(
            [
                re.sub("^@", f"{call} ", line)
                for when in ("pre", "", "post")
                for line in words(scripts.get(when + name))
            ],
            str(run),
        )
        for name, run in scripts.items()
    }


@dataclass(frozen=True)
class Tables:
    """Tasks under the key `at`. Each is a command, a list of steps, or a table of settings.

    The other fields name the settings that hold shell lines, other tasks, and what cannot be read.
    `list_means` is the setting that a bare list stands for.
    """

    suffix: str
    at: str
    runs: tuple[str, ...]
    calls: tuple[str, ...]
    unread: tuple[str, ...]
    list_means: str = ""
    takes_argv: bool = False

    def __call__(self, text: str, call: str) -> Tasks:
        tasks: Tasks = {}
        for name, value in table(parsed(text, self.suffix), *self.at.split(".")).items():
            steps = self._steps(value, call)
            task = Task([step for step in steps if step], str(value), None not in steps)
            aliases = words(table(value).get("alias") or table(value).get("aliases"))
            tasks |= dict.fromkeys([str(name), *aliases], task)
        return tasks

    def _steps(self, value: Any, call: str, depth: int = 0) -> list[str | None]:
        """None for one that cannot be read."""
        if isinstance(value, str):
            return [value]
        if isinstance(value, list):
            value = {self.list_means or self.runs[0]: value}
        if not isinstance(value, dict) or depth > 1:
            return [None]
        steps: list[str | None] = [None for key in self.unread if key in value]
        for key in (*self.calls, *self.runs):
            parts = items(value.get(key))
            if self.takes_argv and key in self.runs and isinstance(value.get(key), list):
                parts = [shlex.join(words(parts))]
            for part in parts:
                is_a_name = key in self.calls and isinstance(part, str)
                steps += [f"{call} {part}"] if is_a_name else self._steps(part, call, depth + 1)
        return steps
