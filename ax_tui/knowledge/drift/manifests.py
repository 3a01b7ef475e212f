"""The scripts and dependencies that a repository's manifests have, and those that they once had."""

import posixpath
import re
from functools import cache
from typing import NamedTuple

from ax_tui.core.lazy_regex import lazy
from ax_tui.history.tasks.runners import Runner
from ax_tui.history.tasks.values import parsed, table
from ax_tui.knowledge.drift.tree import Tree

MAX_MANIFESTS = 100
_WITH_DEPENDENCIES = ("package.json", "pyproject.toml", "Cargo.toml", "requirements.txt")
_TAKES_IN_OTHERS = lazy(r"^(?:-?include|import|mod |%|require|load)", re.MULTILINE)


def _dependencies(suffix: str, text: str) -> dict[str, str]:
    values = {"dependencies": text.splitlines()} if suffix == ".txt" else parsed(text, suffix)
    groups = [values.get(key) for key in ("dependencies", "devDependencies", "dev-dependencies")]
    groups.append(table(values, "project").get("dependencies"))
    items = (str(item) for group in groups if isinstance(group, dict | list) for item in group)
    return {
        found[0].lower(): "" for item in items if (found := re.match(r"[@A-Za-z][\w./-]+", item))
    }


def _names_in(path: str, runner: Runner | None, text: str) -> dict[str, str]:
    """The runner's tasks, each as it is written, or with no runner the dependencies."""
    if runner is None:
        return _dependencies(posixpath.splitext(path)[1], text)
    return {name: task.written for name, task in runner.tasks_in(text).items()}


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
        self._names = cache(lambda path, runner: _names_in(path, runner, tree.text(path)))
        self._lost = cache(self._lost_from)

    def _paths(self, runner: Runner) -> list[str]:
        found = [file for file in self._tree.files if posixpath.basename(file) in runner.files]
        if len(found) > MAX_MANIFESTS:
            return []
        self._tree.read_ahead(found)
        return found

    def holders(self, runner: Runner, name: str) -> list[str]:
        return [path for path in self.paths(runner) if name in self._names(path, runner)]

    def lost_scripts(self, runner: Runner, path: str) -> dict[str, Loss]:
        return self._lost(path, runner)

    def lost_dependency(self, name: str) -> Loss | None:
        losses = (self._lost(path, None).get(name.lower()) for path in _WITH_DEPENDENCIES)
        return next(filter(None, losses), None)

    def _lost_from(self, path: str, runner: Runner | None) -> dict[str, Loss]:
        """A name was renamed if, in the change that lost it, just one new name does what it did."""
        tree, lost = self._tree, dict[str, Loss]()
        own = later = self._names(path, runner)
        last_commit = tree.tip
        for commit, text in tree.earlier_texts(path) if own else ():
            earlier = _names_in(path, runner, text) or later
            for name in earlier.keys() - own.keys() - lost.keys():
                does = earlier[name]
                same = [new for new in later.keys() - earlier.keys() if does and later[new] == does]
                new = same[0] if len(same) == 1 else None
                renamed = lost[new].renamed if new in lost else new
                lost[name] = Loss(path, name, does, last_commit or commit, renamed)
            later, last_commit = earlier, tree.parent_of(commit)
        is_whole = not _TAKES_IN_OTHERS.search(tree.text(path))
        return {name: loss for name, loss in lost.items() if is_whole or loss.renamed}
