"""From a folder to its checkout, by reading a few small files. A hook cannot afford to run git."""

from __future__ import annotations

import os
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Place:
    """`root` is the checkout, or the folder itself outside git. `aliases` identify its repository."""

    __slots__ = ("aliases", "git_folder", "root")

    def __init__(self, folder: str) -> None:
        self.root, self.git_folder = os.path.realpath(folder), ""
        self.aliases = [f"path:{self.root}"]
        above = self.root
        while not os.path.lexists(f"{above}/.git"):
            if above == os.path.dirname(above):
                return
            above = os.path.dirname(above)
        # A worktree's `.git` is a file that names its own folder, which names the shared one.
        pointer = first_line(f"{above}/.git").removeprefix("gitdir: ")
        self.root, self.git_folder = above, os.path.join(above, pointer or ".git")
        common = os.path.join(self.git_folder, first_line(f"{self.git_folder}/commondir"))
        self.aliases = [f"git:{os.path.realpath(common)}", f"path:{above}"]

    @property
    def branch(self) -> str:
        head = first_line(f"{self.git_folder}/HEAD") if self.git_folder else ""
        return head.partition("ref: refs/heads/")[2]

    def is_in(self, scope: list[str] | None) -> bool:
        """A scope is the aliases of some repositories, or None for everywhere."""
        return scope is None or any(alias in scope for alias in self.aliases)


def first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


def profile_of(client: str) -> str:
    """The folder in which a client keeps its settings and transcripts."""
    named = os.environ.get("CLAUDE_CONFIG_DIR" if client == "claude" else "CODEX_HOME")
    return os.path.abspath(os.path.expanduser(named or f"~/.{client}"))


def endpoint_of(variables: Mapping[str, object]) -> str:
    """A checksum of where Claude Code sends its requests, to tell one provider from another."""
    names = (
        "ANTHROPIC_BASE_URL",
        *(f"CLAUDE_CODE_USE_{each}" for each in ("BEDROCK", "VERTEX", "FOUNDRY")),
    )
    return str(crc32(repr([str(variables.get(name) or "") for name in names]).encode()))
