"""The tasks that a folder's task runners define, each as the shell lines that it runs."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ax_tui.core.documents import text_of

Tasks = dict[str, list[str]]
_RECIPE = re.compile(
    r"^@?([A-Za-z_][\w./:-]*?)((?: [^:\n]*)?):(?![=\w:])(.*)((?:\n+[ \t].*)*)", re.MULTILINE
)
_VARIABLE = re.compile(r"^(\w+) *[:?]?= *(.*)", re.MULTILINE)


def table(values: object, key: str) -> dict[str, Any]:
    found = values.get(key) if isinstance(values, dict) else None
    return found if isinstance(found, dict) else {}


def words(value: object) -> list[str]:
    """For a setting that takes one text or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is str]


def values_in(file: Path) -> dict[str, Any]:
    """Empty if it cannot be parsed."""
    import yaml

    parsers: dict[str, Callable[[str], object]] = {".json": json.loads, ".toml": tomllib.loads}
    try:
        found = parsers.get(file.suffix, yaml.safe_load)(text_of(file))
    except (ValueError, RecursionError, yaml.YAMLError):
        return {}
    return found if isinstance(found, dict) else {}


def _recipes(file: Path, runner: str) -> Tasks:
    text = text_of(file).replace("\r\n", "\n").replace("\\\n", " ")
    known = {"MAKE": "make", **dict(_VARIABLE.findall(text))}
    tasks: Tasks = {}
    for name, others, needs, body in _RECIPE.findall(text):
        lines = [f"{runner} {each}" for each in needs.partition("#")[0].split()]
        body = re.sub(r"\$[({](\w+)[)}]", lambda found: known.get(found[1], ""), body)
        lines += [line.strip().lstrip("@-+") for line in body.splitlines()]
        for each in [name, *(others.split() if runner == "make" else ())]:
            tasks.setdefault(each, []).extend(lines)
    return tasks


def _scripts(file: Path, runner: str) -> Tasks:
    return {
        name: [re.sub("^@", f"{runner} run ", line) for line in words(run)]
        for name, run in table(values_in(file), "scripts").items()
        if "no test specified" not in str(run)
    }


def _tables(file: Path, runner: str) -> Tasks:
    tasks: Tasks = {}
    for name, task in table(values_in(file), "tasks").items():
        task = task if isinstance(task, dict) else {"run": task}
        needs = words(task.get("depends") or task.get("deps"))
        lines = [f"{runner} {each}" for each in needs] + words(task.get("run") or task.get("cmds"))
        tasks |= dict.fromkeys([str(name), *words(task.get("alias"))], lines)
    return tasks


def _rake(file: Path, runner: str) -> Tasks:
    text = text_of(file)
    names = re.findall(r"(?:^\s*task|Task\.(?:new|create))[ (]+[:\"']?(\w+)", text, re.MULTILINE)
    return {name: [] for name in names + ["test"] * ("TestTask" in text)}


# The file, the words that run one of its tasks, and its reader.
TASK_FILES: dict[str, tuple[str, Callable[[Path, str], Tasks]]] = {
    "Makefile": ("make", _recipes),
    "justfile": ("just", _recipes),
    "Justfile": ("just", _recipes),
    "Taskfile.yml": ("task", _tables),
    "mise.toml": ("mise run", _tables),
    ".mise.toml": ("mise run", _tables),
    "Rakefile": ("rake", _rake),
    "composer.json": ("composer", _scripts),
    "package.json": ("npm", _scripts),
}


def tasks_in(file: Path) -> Tasks:
    runner, read = TASK_FILES[file.name]
    return read(file, runner) if file.is_file() else {}
