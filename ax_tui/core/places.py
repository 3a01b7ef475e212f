"""From a folder to its checkout, by reading a few small files. A hook cannot afford to run git."""

from __future__ import annotations

import os
from zlib import crc32

from ax_tui.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Place:
    """`root` is the checkout, or the folder itself outside git. `common_folder` is its clone's."""

    __slots__ = ("common_folder", "git_folder", "root")

    def __init__(self, folder: str) -> None:
        self.root, self.git_folder, self.common_folder = os.path.realpath(folder), "", ""
        above = self.root
        while not os.path.lexists(f"{above}/.git"):
            if above == os.path.dirname(above):
                return
            above = os.path.dirname(above)
        # A worktree's `.git` is a file that names its own folder, which names the shared one.
        pointer = first_line(f"{above}/.git").removeprefix("gitdir: ")
        self.root, self.git_folder = above, os.path.join(above, pointer or ".git")
        common = os.path.join(self.git_folder, first_line(f"{self.git_folder}/commondir"))
        self.common_folder = os.path.realpath(common)

    @property
    def aliases(self) -> list[str]:
        """The first is this very clone. The others are for one whose birth ax has not seen."""
        git = f"git:{self.common_folder}"
        own = [f"{git}@{birth_of(self.common_folder)}", git] if self.git_folder else []
        return [*own, f"path:{self.root}"]

    @property
    def branch(self) -> str:
        return branch_in(self.git_folder) if self.git_folder else ""

    def is_in(self, scope: list[str] | None) -> bool:
        """A scope is the aliases of some repositories, or None for everywhere."""
        return scope is None or any(alias in scope for alias in self.aliases)


def birth_of(git_folder: str) -> int:
    """When a clone was made, by a file that git writes once. A move keeps it. 0 if that is missing."""
    try:
        return os.stat(f"{git_folder}/description").st_mtime_ns
    except (OSError, ValueError):
        return 0


def branch_in(git_folder: str) -> str:
    """Empty if HEAD is detached."""
    branch = first_line(f"{git_folder}/HEAD").partition("ref: refs/heads/")[2]
    if branch != ".invalid":
        return branch
    import subprocess  # A reftable is binary, so only git can read it.

    command = ["git", "--git-dir", git_folder, "symbolic-ref", "--quiet", "HEAD"]
    try:
        shown = subprocess.run(command, capture_output=True, timeout=1).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(shown).strip().partition("refs/heads/")[2]


def first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


def profile_of(client: str) -> str:
    """The folder in which a client keeps its settings and transcripts."""
    record = CLIENTS[client]
    named = os.environ.get(record.profile_variable)
    folder = os.path.join(named, record.profile_in_variable) if named else record.profile
    return os.path.abspath(os.path.expanduser(folder))


def endpoint_of(client: str, variables: Mapping[str, object]) -> str:
    """A checksum of where a client sends its requests, if variables say so, to tell providers apart."""
    program = CLIENTS[client].program
    if not (program and (names := program.endpoint_variables)):
        return ""
    return str(crc32(repr([str(variables.get(name) or "") for name in names]).encode()))
