"""A repository's files as they are in the checkout or in one commit, and what it used to have."""

import os
from functools import cached_property
from pathlib import Path

from ax_tui.core import git
from ax_tui.core.documents import as_text, text_of

VERSIONS_BACK = 30
_COMMON_NAMES = frozenset("index main mod __init__ readme utils types config".split())


class Tree:
    """With no `revision`, it is the working tree."""

    def __init__(self, checkout: Path, revision: str | None = None) -> None:
        self.checkout, self.revision = checkout, revision
        self._texts: dict[tuple[str | None, str], str] = {}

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
        return {*self.files, *(str(folder) for file in self.files for folder in Path(file).parents)}

    def has(self, path: str) -> bool:
        """What git ignores may be built or copied into place, so it is never missing."""
        if path in self._paths or (not self.revision and os.path.lexists(self.checkout / path)):
            return True
        return bool(self._git_or_nothing("check-ignore", "--no-index", "--", path, f"{path}/"))

    def text(self, path: str, revision: str | None = None) -> str:
        key = revision or self.revision, path
        if key not in self._texts:
            blob = (
                as_text(
                    self._git_or_nothing("cat-file", "blob", f"{key[0]}:{path}").encode(),
                    Path(path),
                )
                if key[0]
                else ""
            )
            self._texts[key] = blob if key[0] else text_of(self.checkout / path)
        return self._texts[key]

    def code_has(self, word: str) -> bool:
        where = [self.revision] if self.revision else []
        not_code = (":!*.md", ":!*lock*", ":!.ax")
        return bool(self._git_or_nothing("grep", "-lIwF", "-e", word, *where, "--", *not_code))

    def earlier_texts(self, path: str) -> list[tuple[str, str]]:
        """Each recent version of a file with its commit, newest first."""
        return [(sha, self.text(path, sha)) for sha in self._commits_of(path, VERSIONS_BACK)]

    def fate_of(self, path: str) -> tuple[str, str | None] | None:
        """The commit that removed a path, and where it is now. None if it was never there."""
        if not (commits := self._commits_of(path, 1)):
            return None
        if self._git_or_nothing("ls-tree", commits[0], "--", path):
            return "", self._namesake(path, "HEAD")  # Its removal is not committed yet.
        listed = self._git_or_nothing(
            "diff-tree", "-r", "-M", "-z", "--name-status", "--no-commit-id", commits[0]
        )
        words = listed.split("\0")
        renames = {
            words[n + 1]: words[n + 2]
            for n, word in enumerate(words[:-2])
            if word[:1] == "R" and word[1:].isdigit()
        }
        inside = {
            old.removeprefix(path): new
            for old, new in renames.items()
            if f"{old}/".startswith(f"{path}/")
        }
        homes = {
            new.removesuffix(rest) if new.endswith(rest) else "" for rest, new in inside.items()
        }
        moved = homes.pop() if len(homes) == 1 else ""
        return commits[0], moved if moved in self._paths else self._namesake(path, f"{commits[0]}^")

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
