"""Join a vanished worktree or workspace to the project that its path names."""

import os
import re
from collections import defaultdict

from ax_tui.store import repositories
from ax_tui.store.database import ledger

# `shop.worktrees/tax`, `.manager/worktrees/shop/tax`, `.manager/worktrees/1f2e/shop` and the like.
_LAYOUT = re.compile(
    r"(?P<holder>(?:(?P<sibling>.*[^/])[.-]|(?P<parent>.*)/\.?)(?P<word>worktrees|workspaces))/(?P<rest>.+)"
)
_HOME = re.compile(r"|/root|(?:[A-Za-z]:)?/(?:Users|home)/[^/]+")


def join_workspaces() -> None:
    """With no such project known, the workspaces under one name are still one project."""
    paths = repositories.main_checkouts()
    by_name: dict[str, list[str]] = defaultdict(list)
    for repository in repositories.current(paths):
        if os.path.isdir(paths[repository]) or not _LAYOUT.fullmatch(paths[repository]):
            by_name[os.path.basename(paths[repository])].append(repository)
    unclaimed: dict[str, list[str]] = defaultdict(list)
    sql = "SELECT alias, repository FROM repository_alias WHERE alias GLOB 'path:*work[ts][rp]*/*'"
    for alias, repository in ledger.rows(sql).fetchall():
        layout = _LAYOUT.fullmatch(alias.removeprefix("path:"))
        if (
            not layout
            or os.path.isdir(layout[0])
            or repository in by_name[os.path.basename(paths[repository])]
        ):
            continue
        if project := _project_of(layout, repository, by_name):
            repositories.record([f"path:{paths[project]}", alias], paths[project])
        elif (shared := _shared_folder(layout)) and not repositories.is_identified(repository):
            unclaimed[shared].append(alias)
    for folder, aliases in unclaimed.items():
        if len({*map(repositories.by_alias, aliases)}) > 1:
            repositories.record(aliases, folder)


def _project_of(layout: re.Match[str], own: str, by_name: dict[str, list[str]]) -> str | None:
    parts = layout["rest"].split("/")
    beside = repositories.by_alias(f"path:{layout['sibling']}")
    named = [by_name[name] for name in parts[:2] if len(parts) > 1 and by_name[name]]
    found = [beside] if beside else next(iter(named), [])
    found = [each for each in found if not _have_different_origins(own, each)]
    return found[0] if len(found) == 1 else None


def _shared_folder(layout: re.Match[str]) -> str | None:
    """A plain `~/workspaces/client/` holds many projects, so only a manager's own folder counts."""
    name, _, workspace = layout["rest"].partition("/")
    if layout["word"] == "workspaces" and _HOME.fullmatch(layout["parent"] or ""):
        return None
    if layout["sibling"] and layout[0][len(layout["sibling"])] == ".":
        return layout["sibling"]
    return f"{layout['holder']}/{name}" if workspace else None


def _have_different_origins(one: str, other: str) -> bool:
    ours, theirs = (
        {each for each in repositories.aliases_of(own) if each.startswith("remote:")}
        for own in (one, other)
    )
    return bool(ours and theirs and ours.isdisjoint(theirs))
