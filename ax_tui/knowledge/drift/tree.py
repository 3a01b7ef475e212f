"""A repository's files as they are in the checkout or in one commit, and what it used to have."""

import os
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ax_tui.core import git
from ax_tui.core.documents import as_text, text_of

VERSIONS_BACK = 30
REMOVALS_BACK = 1000
_COMMON_NAMES = frozenset("index main mod __init__ readme utils types config".split())


class Fate(NamedTuple):
    """`commit` removed a path, and is empty if that is not committed yet.

    `cause` is the old and new name of the outermost folder that went the same way, or of the path.
    """

    commit: str
    last_commit: str
    now: str | None
    cause: tuple[str, str | None]


def _with_folders(files: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = os.path.dirname(path)
    return found


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(os.path.basename(path), []).append(path)
    return found


def _ending(by_name: dict[str, list[str]], end: str) -> list[str]:
    return [it for it in by_name.get(os.path.basename(end), ()) if f"/{it}".endswith(f"/{end}")]


class Tree:
    """With no `revision`, it is the working tree."""

    def __init__(self, checkout: Path, revision: str | None = None) -> None:
        self.checkout, self.revision = checkout, revision
        self._texts: dict[tuple[str | None, str], str] = {}
        self._ignores = cache(self._is_ignored)
        self.fate_of = cache(self._fate_of)
        self.origin_of = cache(self._origin_of)
        self._additions = cache(self._additions_of)
        self._renames = cache(self._renames_in)

    def _git(self, *arguments: str) -> str:
        return git.run(str(self.checkout), *arguments)

    @cached_property
    def files(self) -> list[str]:
        if self.revision:
            entries = self._git("ls-tree", "-r", "-z", self.revision).split("\0")
            return [entry.partition("\t")[2] for entry in entries if entry]
        names = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
            "\0"
        )
        return [name for name in names if name and os.path.lexists(self.checkout / name)]

    @cached_property
    def _paths(self) -> set[str]:
        return _with_folders(self.files)

    @cached_property
    def tip(self) -> str:
        return self.revision or git.resolve(str(self.checkout), "HEAD") or ""

    @cached_property
    def lost(self) -> set[str]:
        """The files and folders that it once had."""
        if not self.tip:
            return set()
        removals = ("--diff-filter=D", "--no-renames", "--no-show-signature", "--format=")
        names = self._git(
            "log", f"-{REMOVALS_BACK}", *removals, "--name-only", "-z", self.tip, "--"
        )
        names += self._git("ls-tree", "-r", "--name-only", "-z", self.tip)
        return _with_folders(names.split("\0")) - self._paths

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        return _by_name(self._paths)

    @cached_property
    def _lost_named(self) -> dict[str, list[str]]:
        return _by_name(self.lost)

    def ending(self, end: str) -> list[str]:
        return _ending(self._named, end)

    def lost_ending(self, end: str) -> list[str]:
        return _ending(self._lost_named, end)

    def holds(self, path: str) -> bool:
        return path in self._paths

    def parent_of(self, commit: str) -> str:
        return git.resolve(str(self.checkout), f"{commit}^") or ""

    def has(self, path: str) -> bool:
        """What git ignores may be built or copied into place, so it is never missing."""
        if path in self._paths or (not self.revision and os.path.lexists(self.checkout / path)):
            return True
        return self._ignores(path)

    def _is_ignored(self, path: str) -> bool:
        return bool(self._git_or_nothing("check-ignore", "--no-index", "--", path, f"{path}/"))

    def text(self, path: str, revision: str | None = None) -> str:
        if revision := revision or self.revision:
            self._read([(revision, path)])
        elif (None, path) not in self._texts:
            self._texts[None, path] = text_of(self.checkout / path)
        return self._texts[revision, path]

    def read_ahead(self, paths: Iterable[str]) -> None:
        """Starting git once for each file would cost far more than reading it."""
        if self.revision:
            self._read([(self.revision, path) for path in paths])

    def _read(self, versions: list[tuple[str, str]]) -> None:
        if not (unread := [each for each in versions if each not in self._texts]):
            return
        try:
            blobs = list(git.blobs(str(self.checkout), [":".join(each) for each in unread]))
        except git.GitError:
            # A partial clone lacks some blobs, and one of those must not cost the others.
            for each in unread if unread[1:] else ():
                self._read([each])
            self._texts.setdefault(unread[0], "")
            return
        for (revision, path), blob in zip(unread, blobs, strict=True):
            self._texts[revision, path] = as_text(blob.encode(), Path(path))

    def code_has(self, word: str) -> bool:
        where = [self.revision] if self.revision else []
        not_code = (":!*.md", ":!*lock*", ":!.ax")
        return bool(self._git_or_nothing("grep", "-lIwF", "-e", word, *where, "--", *not_code))

    def earlier_texts(self, path: str) -> list[tuple[str, str]]:
        """Each recent version of a file with its commit, newest first."""
        commits = self._commits_of(path, VERSIONS_BACK)
        self._read([(sha, path) for sha in commits])
        return [(sha, self.text(path, sha)) for sha in commits]

    def _fate_of(self, path: str) -> Fate | None:
        """None if it was never there."""
        if not (commits := self._commits_of(path, 1)):
            return None
        commit = "" if self._git_or_nothing("ls-tree", self.tip, "--", path) else commits[0]
        last_commit = self.parent_of(commit) if commit else self.tip
        now = self._followed(path, commit) or self._namesake(path, last_commit)
        folder = os.path.dirname(path)
        outer = self.fate_of(folder) if folder in self.lost else None
        if outer and now == (outer.now and outer.now + path.removeprefix(folder)):
            return outer._replace(now=now, last_commit=last_commit)
        return Fate(commit, last_commit, now, (path, now))

    def _origin_of(self, path: str) -> str | None:
        """The path that a file had before it was moved here."""
        added = self._additions(os.path.splitext(path)[1]).get(path, "")
        moves = self._renames(added).items()
        return next((old for old, new in moves if new == path and old in self.lost), None)

    def _additions_of(self, suffix: str) -> dict[str, str]:
        """The commit that last added each file of a kind, in one walk of the history."""
        options = ("--diff-filter=A", "--no-renames", "--no-show-signature", "--format=/%H")
        log = self._git_or_nothing(
            "log", *options, "--name-only", "-z", self.tip, "--", f"*{suffix}"
        )
        found, commit = dict[str, str](), ""
        for word in log.split("\0"):
            if word.startswith("/"):
                commit = word[1:]
            else:
                found.setdefault(word.removeprefix("\n"), commit)
        return found

    def _followed(self, path: str, commit: str, moves_left: int = 5) -> str | None:
        """Where the commit put it, or later ones did."""
        inside = {
            old.removeprefix(path): new
            for old, new in self._renames(commit).items()
            if f"{old}/".startswith(f"{path}/")
        }
        homes = {
            new.removesuffix(rest) if new.endswith(rest) else "" for rest, new in inside.items()
        }
        moved = homes.pop() if len(homes) == 1 else ""
        if moved in self.lost and moves_left and (later := self._commits_of(moved, 1)):
            return self._followed(moved, later[0], moves_left - 1)
        return moved if moved in self._paths else None

    def _renames_in(self, commit: str) -> dict[str, str]:
        """With no commit, those that are staged."""
        command = ("diff-tree", "-r", "--no-commit-id") if commit else ("diff-index", "--cached")
        words = self._git_or_nothing(*command, "-M", "-z", "--name-status", commit or "HEAD").split(
            "\0"
        )
        return {
            words[n + 1]: words[n + 2]
            for n, word in enumerate(words[:-2])
            if word[:1] == "R" and word[1:].isdigit()
        }

    def _namesake(self, path: str, while_there: str) -> str | None:
        """The one file with its name, unless that was there beside it all along."""
        name = os.path.basename(path)
        same = [file for file in self.files if os.path.basename(file) == name]
        if len(same) != 1 or Path(name).stem.lower() in _COMMON_NAMES:
            return None
        return None if self._git_or_nothing("ls-tree", while_there, "--", same[0]) else same[0]

    def _commits_of(self, path: str, number: int) -> list[str]:
        return self._git_or_nothing(
            "--literal-pathspecs", "rev-list", f"-{number}", self.revision or "HEAD", "--", path
        ).split()

    def _git_or_nothing(self, *arguments: str) -> str:
        """For a question to which git's way of saying no is to fail."""
        try:
            return git.run(str(self.checkout), *arguments)
        except git.GitError:
            return ""

    def default_branch_tip(self) -> str | None:
        named = self._git_or_nothing("symbolic-ref", "--short", "refs/remotes/origin/HEAD").strip()
        names = filter(None, (named.partition("/")[2], named, "main", "master", "trunk"))
        return next(filter(None, (git.resolve(str(self.checkout), name) for name in names)), None)
