"""The scripts and dependencies that a repository's manifests have, and those that they once had."""

import contextlib
import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ax_tui.core.lazy_regex import lazy
from ax_tui.knowledge.drift.tree import Tree

MAX_MANIFESTS = 100
_TARGET = lazy(
    r"^@?([A-Za-z][\w.-]*)(?: [^:\n]*)?:(?!:?=)([^#\n]*).*\n((?:[ \t]+.*\n?)*)", re.MULTILINE
)
_RAKE_TASK = lazy(r"""^task[ (]+[:"']?(\w+)(.*\n(?:[ \t]+.*\n)*)""", re.MULTILINE)
_TAKES_IN_OTHERS = lazy(r"^(?:-?include|import|mod |%|require|load)", re.MULTILINE)
Names = Callable[[str], dict[str, str]]


def _yaml(text: str) -> object:
    import yaml

    with contextlib.suppress(yaml.YAMLError):
        return yaml.load(text, yaml.BaseLoader)
    return None


def _value(parse: Callable[[str], Any], text: str, key: str) -> object:
    with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):
        value = parse(text)
        for part in key.split("."):
            value = value[part]
        return value
    return None


def _table(parse: Callable[[str], Any], key: str, text: str) -> dict[str, str]:
    table = _value(parse, text, key)
    return {name: str(does) for name, does in table.items()} if isinstance(table, dict) else {}


def _targets(text: str) -> dict[str, str]:
    return {name: f"{needs}\n{body}".strip() for name, needs, body in _TARGET.findall(text + "\n")}


def _rake_tasks(text: str) -> dict[str, str]:
    return dict(_RAKE_TASK.findall(text + "\n"))


class Runner(NamedTuple):
    """One that `has_commands` has some of its own beside the project's scripts."""

    programs: tuple[str, ...]
    files: tuple[str, ...]
    scripts_in: Names
    has_commands: bool = False
    takes_several: bool = False


_json, _toml = partial(partial, _table, json.loads), partial(partial, _table, tomllib.loads)
RUNNERS = (
    Runner(("npm", "pnpm", "yarn", "bun"), ("package.json",), _json("scripts"), has_commands=True),
    Runner(("make",), ("Makefile", "makefile", "GNUmakefile"), _targets, takes_several=True),
    Runner(("just",), ("justfile", "Justfile", ".justfile"), _targets),
    Runner(("rake",), ("Rakefile",), _rake_tasks, takes_several=True),
    Runner(("task",), ("Taskfile.yml", "Taskfile.yaml"), partial(_table, _yaml, "tasks")),
    Runner(("deno task",), ("deno.json",), _json("tasks")),
    Runner(("composer",), ("composer.json",), _json("scripts"), has_commands=True),
    Runner(("pdm",), ("pyproject.toml",), _toml("tool.pdm.scripts"), has_commands=True),
    Runner(("poe",), ("pyproject.toml",), _toml("tool.poe.tasks")),
    Runner(("mise",), ("mise.toml", ".mise.toml"), _toml("tasks"), has_commands=True),
)


def _dependencies(parse: Callable[[str], Any] | None, text: str) -> dict[str, str]:
    keys = ("dependencies", "devDependencies", "dev-dependencies", "project.dependencies")
    groups = [_value(parse, text, key) for key in keys] if parse else [text.splitlines()]
    items = (str(item) for group in groups if isinstance(group, dict | list) for item in group)
    return {
        found[0].lower(): "" for item in items if (found := re.match(r"[@A-Za-z][\w./-]+", item))
    }


_DEPENDENCIES = {
    "package.json": partial(_dependencies, json.loads),
    "pyproject.toml": partial(_dependencies, tomllib.loads),
    "Cargo.toml": partial(_dependencies, tomllib.loads),
    "requirements.txt": partial(_dependencies, None),
}


class Loss(NamedTuple):
    path: str
    name: str
    does: str
    last_commit: str
    renamed: str | None


class Manifests:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.paths = cache(self._paths)
        self._names = cache(lambda path, names_in: names_in(tree.text(path)))
        self._lost = cache(self._lost_from)

    def _paths(self, runner: Runner) -> list[str]:
        found = [file for file in self._tree.files if posixpath.basename(file) in runner.files]
        return found if len(found) <= MAX_MANIFESTS else []

    def holders(self, runner: Runner, name: str) -> list[str]:
        return [path for path in self.paths(runner) if name in self._names(path, runner.scripts_in)]

    def lost_scripts(self, runner: Runner, path: str) -> dict[str, Loss]:
        return self._lost(path, runner.scripts_in)

    def lost_dependency(self, name: str) -> Loss | None:
        losses = (self._lost(*each).get(name.lower()) for each in _DEPENDENCIES.items())
        return next(filter(None, losses), None)

    def _lost_from(self, path: str, names_in: Names) -> dict[str, Loss]:
        """A name was renamed if, in the change that lost it, just one new name does what it did."""
        tree, lost = self._tree, dict[str, Loss]()
        own = later = self._names(path, names_in)
        last_commit = tree.tip
        for commit, text in tree.earlier_texts(path) if own else ():
            earlier = names_in(text) or later
            for name in earlier.keys() - own.keys() - lost.keys():
                does = earlier[name]
                same = [new for new in later.keys() - earlier.keys() if does and later[new] == does]
                new = same[0] if len(same) == 1 else None
                renamed = lost[new].renamed if new in lost else new
                lost[name] = Loss(path, name, does, last_commit or commit, renamed)
            later, last_commit = earlier, tree.parent_of(commit)
        is_whole = not _TAKES_IN_OTHERS.search(tree.text(path))
        return {name: loss for name, loss in lost.items() if is_whole or loss.renamed}
