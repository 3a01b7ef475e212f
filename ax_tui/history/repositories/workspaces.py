"""Read from the path of a vanished worktree or workspace which project it was of."""

import os
import re
from typing import NamedTuple

from ax_tui.core.paths import WORKTREE_FOLDERS

# `shop.worktrees/tax`, `.manager/worktrees/shop/tax`, `.manager/worktrees/1f2e/shop` and the like.
_LAYOUT = re.compile(
    r"(?P<holder>(?:(?P<sibling>.*[^/])[.-]|(?P<parent>.*)/\.?)(?P<word>worktrees|workspaces))/(?P<rest>.+)"
)
_WORKTREES = "|".join(map(re.escape, WORKTREE_FOLDERS))
INNER_WORKTREE = re.compile(rf"(?P<main>.+?)/(?:{_WORKTREES})/[^/]+")
_HOME = re.compile(r"/?|/root|(?:[A-Za-z]:)?/(?:Users|home)(?:/[^/]+)?|[A-Za-z]:")


class Workspace(NamedTuple):
    """Its project is at `beside`, or has one of the `names`. Its fellows share the folder `shared`.

    People keep whole projects in a folder called workspaces too, so there the path alone is not `is_plain`.
    """

    beside: str | None
    names: list[str]
    shared: str | None
    is_plain: bool = True


def workspace_at(path: str) -> Workspace | None:
    if not (layout := _LAYOUT.fullmatch(path)):
        return None
    parts, sibling = layout["rest"].split("/"), layout["sibling"]
    if sibling and path[len(sibling)] == ".":
        return Workspace(sibling, [], sibling)
    shared = f"{layout['holder']}/{parts[0]}" if parts[1:] else None
    if layout["word"] == "worktrees" or "/." in layout["holder"]:
        return Workspace(sibling, parts[:2] if parts[1:] else [], shared)
    if not sibling and is_home(layout["parent"]):
        return None
    return Workspace(sibling, parts[:1] if parts[1:] else [], shared, is_plain=False)


def is_home(folder: str) -> bool:
    """A home folder may be a repository of dotfiles, but the projects below it are not its own."""
    return folder == os.path.expanduser("~") or _HOME.fullmatch(folder) is not None
