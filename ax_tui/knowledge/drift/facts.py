"""Compare claims with the repository's history, and with what sessions did.

Something is stale only if the repository once had it. A name that it never had may be anybody's.
"""

import contextlib
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.text import code, count
from ax_tui.knowledge.drift.claims import Claim, Stale, claims_in, with_replaced
from ax_tui.knowledge.drift.tree import Tree
from ax_tui.store.graph import activity
from ax_tui.store.ledger import lessons

MAX_MANIFESTS = 30
_PATH = lazy(r"(?:\./)?(?:[\w.@-]+/)+[\w.@-]*|[\w-][\w.-]*\.[a-z]{1,5}")
_RUNNERS = {
    "npm": "package.json",
    "pnpm": "package.json",
    "yarn": "package.json",
    "bun": "package.json",
    "make": "Makefile",
    "just": "justfile",
}
_TARGET = lazy(r"^([A-Za-z][\w.-]*)(?: [^:=\n]*)?:(?!=).*\n((?:[ \t]+.*\n?)*)", re.MULTILINE)
_REQUIREMENT = lazy(r"[A-Za-z][\w.-]+")
# Many packages are named after ordinary words, such as `debug`.
_OF_A_PACKAGE = lazy(
    r"\b(?:us(?:es?|ing)|through|via|with|librar|package|depend|import|crate|framework|stack|built on)",
    re.IGNORECASE,
)
Names = Callable[[str, str], dict[str, str]]


class Facts:
    def __init__(self, tree: Tree, repository: str) -> None:
        self._tree, self._repository = tree, repository
        self._gone: dict[tuple[str, Names], dict[str, tuple[str, str | None]]] = {}

    def stale(self) -> Iterator[Stale]:
        """At most one for a line. Where it has several faults, its edit mends them all."""
        for claim in claims_in(self._tree):
            mended: str | None = claim.text
            reasons = []
            for old, new, reason in dict.fromkeys(
                fault for name in claim.named for fault in self._faults(claim, name)
            ):
                mended = mended and with_replaced(claim._replace(text=mended), old, new)
                reasons.append(reason)
            if reasons and mended != claim.text:
                yield Stale(claim, "; ".join(reasons), mended)

    def _faults(self, claim: Claim, name: str) -> Iterator[tuple[str, str | None, str]]:
        commands = shell.parse(name) if " " in name else []
        for word in [
            word
            for command in commands
            if not command.folder
            for word in command.argv
            if "/" in word
        ] or [name]:
            if _PATH.fullmatch(word) and ".." not in word:
                yield from self._path(claim, word.removeprefix("./").rstrip("/"))
        for command in commands:
            yield from self._script(command)
            yield from self._failing(command) if claim.is_for_agents else ()
        if _REQUIREMENT.fullmatch(name.replace("@", "").replace("/", "")) and _OF_A_PACKAGE.search(
            claim.text
        ):
            yield from self._dependency(name)

    def _path(self, claim: Claim, path: str) -> Iterator[tuple[str, str | None, str]]:
        """It may be meant from the top, from the document's folder, or from any other."""
        tree, beside = self._tree, posixpath.join(posixpath.dirname(claim.path), path)
        if (
            any(f"/{path}/" in f"/{file}/" for file in tree.files)
            or tree.has(path)
            or tree.has(beside)
        ):
            return
        # A bare name in a README is as likely to be the reader's own file.
        if ("/" in path or claim.is_for_agents or f"]({path}" in claim.text) and (
            fate := tree.fate_of(path)
        ):
            commit, moved = fate
            change = f"moved to {code(moved)}" if moved else "was deleted"
            yield path, moved, f"{code(path)} {change}" + (f" in {commit[:7]}" if commit else "")

    def _script(self, command: shell.Command) -> Iterator[tuple[str, str | None, str]]:
        head = cmd.head(command)
        manifest = _RUNNERS.get(head[0])
        if manifest is None or len(head) != (
            3 if "run" in head or head[0] in ("npm", "bun") else 2
        ):
            return
        if gone := self._gone_from(manifest, _scripts).get(head[-1]):
            commit, renamed = gone
            typed, change = " ".join(head), f"became {code(renamed)}" if renamed else "is gone"
            new = renamed and " ".join([*head[:-1], renamed])
            yield (
                typed,
                new,
                f"The script {code(head[-1])} {change}: {manifest} last had it in {commit[:7]}",
            )

    def _dependency(self, name: str) -> Iterator[tuple[str, str | None, str]]:
        for manifest in ("package.json", "pyproject.toml", "Cargo.toml", "requirements.txt"):
            gone = self._gone_from(manifest, _dependencies).get(name.lower())
            word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
            if (
                gone
                and not re.search(word, self._set_up, re.IGNORECASE)
                and not self._tree.code_has(name)
            ):
                yield (
                    name,
                    None,
                    f"{code(name)} is no longer a dependency: {manifest} last had it in {gone[0][:7]}",
                )

    @cached_property
    def _set_up(self) -> str:
        """The files' names, and all that could still bring a package in."""
        named = re.compile(
            r"(?:^|/)(?:package\.json|.*requirements.*\.txt|Makefile|tox\.ini|setup\.\w+)$|\.(?:toml|ya?ml)$"
        )
        files = [
            file for file in self._tree.files if named.search(file) and not file.startswith(".ax/")
        ]
        return "\n".join([*self._tree.files, *map(self._tree.text, files[: 3 * MAX_MANIFESTS])])

    def _gone_from(self, manifest: str, names_in: Names) -> dict[str, tuple[str, str | None]]:
        """Each name that the top manifest once had and none has now: its last commit, and its new name."""
        if (manifest, names_in) not in self._gone:
            tree, gone = self._tree, dict[str, tuple[str, str | None]]()
            paths = [file for file in tree.files if posixpath.basename(file) == manifest]
            own = names_in(manifest, tree.text(manifest)) if manifest in paths else {}
            anywhere = {
                name
                for path in paths[:MAX_MANIFESTS]
                for name in names_in(manifest, tree.text(path))
            }
            is_whole = (
                own
                and len(paths) <= MAX_MANIFESTS
                and not re.search(r"(?m)^(?:-?include|import|%)", tree.text(manifest))
            )
            for commit, text in tree.earlier_texts(manifest) if is_whole else ():
                earlier = names_in(manifest, text)
                for name in earlier.keys() - anywhere - gone.keys():
                    same = [
                        new
                        for new, does in own.items()
                        if does and does == earlier[name] and new not in earlier
                    ]
                    gone[name] = commit, same[0] if len(same) == 1 else None
            self._gone[manifest, names_in] = gone
        return self._gone[manifest, names_in]

    def _failing(self, command: shell.Command) -> Iterator[tuple[str, str | None, str]]:
        """It was refused in two sessions or more, and has not worked since."""
        name = " ".join(cmd.head(command))
        sessions, error = activity.refusals_of(name, self._repository)
        if sessions >= 2:
            yield (
                name,
                self._better.get(name),
                f"{code(name)} failed in {count(sessions, 'session')}, with {code(error, 80)}",
            )

    @cached_property
    def _better(self) -> dict[str, str]:
        return {
            lesson.draft.over: lesson.draft.prefer
            for lesson in lessons.supported()
            if lesson.draft.symptom and self._repository in lesson.repositories
        }


def _values(manifest: str, text: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        values = json.loads(text) if manifest.endswith(".json") else tomllib.loads(text)
        return values if isinstance(values, dict) else {}
    return {}


def _scripts(manifest: str, text: str) -> dict[str, str]:
    if manifest != "package.json":
        return {name: body.strip() for name, body in _TARGET.findall(text + "\n")}
    scripts = _values(manifest, text).get("scripts")
    return {name: str(does) for name, does in scripts.items()} if isinstance(scripts, dict) else {}


def _dependencies(manifest: str, text: str) -> dict[str, str]:
    values = _values(manifest, text)
    project = values.get("project")
    groups = [
        *(values.get(key) for key in ("dependencies", "devDependencies", "dev-dependencies")),
        project.get("dependencies") if isinstance(project, dict) else None,
        text.splitlines() if manifest.endswith(".txt") else None,
    ]
    items = (str(item) for group in groups if isinstance(group, dict | list) for item in group)
    return {
        found[0].lower(): "" for item in items if (found := re.match(r"[@A-Za-z][\w./-]+", item))
    }
