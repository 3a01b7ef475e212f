"""Read from the path of a vanished worktree or workspace which project it was of."""

import re
from typing import NamedTuple

# `shop.worktrees/tax`, `.manager/worktrees/shop/tax`, `.manager/worktrees/1f2e/shop` and the like.
_LAYOUT = re.compile(
    r"(?P<holder>(?:(?P<sibling>.*[^/])[.-]|(?P<parent>.*)/\.?)(?P<word>worktrees|workspaces))/(?P<rest>.+)"
)
_HOME = re.compile(r"|/root|(?:[A-Za-z]:)?/(?:Users|home)/[^/]+")


class Workspace(NamedTuple):
    """Its project is at `beside`, or has one of the `names`. Its fellows share the folder `shared`."""

    beside: str | None
    names: list[str]
    shared: str | None


def workspace_at(path: str) -> Workspace | None:
    if not (layout := _LAYOUT.fullmatch(path)):
        return None
    parts, sibling = layout["rest"].split("/"), layout["sibling"]
    # A plain `~/workspaces/client/` holds many projects, so only a manager's own folder counts.
    if layout["word"] == "workspaces" and not sibling and _HOME.fullmatch(layout["parent"]):
        return None
    if sibling and path[len(sibling)] == ".":
        return Workspace(sibling, [], sibling)
    shared = f"{layout['holder']}/{parts[0]}" if parts[1:] else None
    return Workspace(sibling, parts[:2] if parts[1:] else [], shared)
