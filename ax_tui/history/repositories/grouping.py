"""Say which clones are one repository. It is worked out afresh each time, so no merge is for good."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from ax_tui.history.repositories.workspaces import is_home, workspace_at
from ax_tui.store.ledger import clones, repositories
from ax_tui.store.ledger.models import Clone

_WELL_INSIDE_A_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:Users|home)(?:/[^/]+){3}")


def regroup() -> None:
    """A group keeps the id that one of its clones already stood for, the oldest if there are several."""
    known, retired = clones.listed(), repositories.merged()
    groups = {
        min(members, key=lambda clone: clone.id in retired).id: members
        for members in _groups_of(known)
    }
    mains = {keeper: _main_checkout(members) for keeper, members in groups.items()}
    users = defaultdict(set)
    for keeper, members in groups.items():
        for clone in members:
            users[clone.root].add(keeper)
    for keeper, members in groups.items():
        # What is in that folder now, or was at another time, is not this repository's.
        if len(users[mains[keeper]]) > 1 and not any(clone.stamp for clone in members):
            origin = next((clone.origin for clone in members if clone.origin), keeper[:6])
            mains[keeper] += f"@{'-'.join(origin.split('/')[-2:])}"
    repositories.save_groups({k: [clone.id for clone in own] for k, own in groups.items()}, mains)


def _groups_of(known: list[Clone]) -> list[list[Clone]]:
    """Each in the order given. Those with different origins are never in one."""
    leaders: dict[str, str] = {}

    def leader_of(key: str) -> str:
        while key in leaders:
            key = leaders[key]
        return key

    def join(one: str, other: str) -> None:
        if (one := leader_of(one)) != (other := leader_of(other)):
            leaders[one] = other

    folders = _Folders(known)
    for clone in known:
        if origin := folders.origin_of(clone):
            join(clone.id, origin)
    links = [(clone.id, other) for clone in known for other in folders.kin_of(clone)]
    for one, other in links:
        if not (_is_an_origin(leader_of(one)) or _is_an_origin(leader_of(other))):
            join(one, other)
    claims = defaultdict(set)
    for pair in links:
        unnamed, named = sorted(map(leader_of, pair), key=_is_an_origin)
        if _is_an_origin(named) and not _is_an_origin(unnamed):
            claims[unnamed].add(named)
    for unnamed, origins in claims.items():
        if len(origins) == 1:
            join(unnamed, origins.pop())
    groups = defaultdict(list)
    for clone in known:
        groups[leader_of(clone.id)].append(clone)
    return list(groups.values())


def _is_an_origin(key: str) -> bool:
    return key.startswith(("remote:", "path:"))


class _Folders:
    """What the places of clones say of one another."""

    def __init__(self, known: list[Clone]) -> None:
        self._at: dict[str, list[Clone]] = defaultdict(list)
        self._projects: dict[str, list[Clone]] = defaultdict(list)
        for clone in known:
            self._at[clone.root].append(clone)
            if clone.git_folder or not workspace_at(clone.root):
                self._projects[os.path.basename(clone.root)].append(clone)
        self._origins_seen = {clone.origin for clone in known if clone.git_folder}
        self._transferred = dict(pair for folder in self._at for pair in self._transfers_in(folder))

    def _transfers_in(self, folder: str) -> Iterator[tuple[str, str]]:
        """A vanished folder that is named for its origin, of which only the owner changed, is one project."""
        unseen = [
            clone.origin for clone in self._at[folder] if clone.origin and not clone.git_folder
        ]
        name = os.path.basename(folder).lower()
        if not _WELL_INSIDE_A_HOME.match(folder):  # A container's `/app` holds anybody's app.
            return
        if len({(e.partition("/")[0], e.rpartition("/")[2]) for e in unseen}) == 1 and unseen[
            0
        ].endswith(f"/{name}"):
            kept = max(unseen, key=lambda origin: (origin in self._origins_seen, origin))
            yield from ((each, kept) for each in unseen if each not in (kept, *self._origins_seen))

    def origin_of(self, clone: Clone) -> str:
        """That of a clone of a local folder is the clone there. An origin that was renamed has its new name."""
        if clone.origin.startswith("path:") and (sources := self._latest_at(clone.origin[5:])):
            return sources[0].id
        if clone.origin and not clone.git_folder and clone.origin not in self._origins_seen:
            renamed = [e for e in self._named_by(clone) if clone.origin in e.earlier_origins]
            if len(renamed) == 1:
                return renamed[0].id
            return self._transferred.get(clone.origin, clone.origin)
        return clone.origin

    def kin_of(self, clone: Clone) -> Iterator[str]:
        """Ids of the clones that a folder which ax never saw belongs with, or else a folder's name."""
        if clone.git_folder:
            return
        named = self._named_by(clone)
        if _are_alike(named):
            yield from (clone.id for clone in named)
        workspace = workspace_at(clone.root)
        if not named and not clone.origin and workspace and workspace.shared:
            yield from [f"folder:{workspace.shared}"] * (workspace.is_plain or clone.has_own_branch)

    def _named_by(self, clone: Clone) -> list[Clone]:
        """Those in the same folder, those of the project that its path names, or those above it."""
        if here := [each for each in self._latest_at(clone.root) if each.id != clone.id]:
            return [e for e in here if not (clone.origin and e.git_folder and not e.origin)]
        if workspace := workspace_at(clone.root):
            named = (self._projects[name] for name in workspace.names)
            if found := self._latest_at(workspace.beside or "") or next(filter(None, named), []):
                return found
        folder = clone.root
        while not is_home(folder := folder.rpartition("/")[0]):
            if above := self._latest_at(folder):
                # A folder with an origin of its own is a project that lay inside the other.
                return [each for each in above if not (clone.origin and each.git_folder)]
        return []

    def _latest_at(self, folder: str) -> list[Clone]:
        """The last that was seen on disk there or, with none, all that sessions recorded."""
        there = self._at.get(folder, [])
        return [clone for clone in there if clone.git_folder][-1:] or there


def _are_alike(named: list[Clone]) -> bool:
    """They are in one folder, or have one origin. Otherwise a name could mean either."""
    return (
        len({clone.root for clone in named}) == 1
        or len({clone.origin or clone.id for clone in named}) == 1
    )


def _main_checkout(members: list[Clone]) -> str:
    def rank(clone: Clone) -> tuple[bool, bool, bool, int, str]:
        is_a_worktree = "worktrees" in clone.root or workspace_at(clone.root) is not None
        return not clone.stamp, is_a_worktree, clone.is_replaced, len(clone.root), clone.root

    best = min(members, key=rank)
    workspace = (
        None if best.git_folder or best.origin or not members[1:] else workspace_at(best.root)
    )
    return (workspace and workspace.shared) or best.root
