"""Where the clients look for a project's settings when they start in a linked worktree."""

from pathlib import Path

from ax_tui.core.places import first_line
from ax_tui.store.edits.edit import resolved


def main_checkout(checkout: Path) -> Path:
    """The checkout itself, unless it is a linked worktree of a repository that has a main one."""
    shared = shared_folder(checkout)
    return shared.parent if shared and _git_folder(shared.parent) == shared else checkout


def shared_folder(checkout: Path) -> Path | None:
    own = _git_folder(checkout)
    named = first_line(f"{own}/commondir")
    return resolved(own / named) if named else None


def _git_folder(checkout: Path) -> Path:
    return resolved(checkout / (first_line(f"{checkout}/.git").removeprefix("gitdir: ") or ".git"))
