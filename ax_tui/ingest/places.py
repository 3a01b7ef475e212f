"""Give each session its repository and checkout, even after its folder has gone."""

import os
import re
from functools import cache
from pathlib import Path

from ax_tui.ingest.checkouts import Checkout, checkout_at, has_branch, remote_alias
from ax_tui.ingest.workspaces import join_workspaces
from ax_tui.store import queues, repositories
from ax_tui.store.database import array, graph, ledger

Place = tuple[str | None, str | None]

_WORKTREE = re.compile(r"(?P<main>.+?)/(?:\.claude/worktrees|\.worktrees)/[^/]+")
_HOME = re.compile(r"/?|/root|(?:[A-Za-z]:)?/(?:Users|home)(?:/[^/]+)?|[A-Za-z]:")


def place_sessions() -> None:
    _start_again_with_a_new_ledger()
    locate, has_placed = cache(_locate), False
    for numbers in queues.batches("places"):
        sessions = graph.rows(
            """SELECT number, cwd, branch, remote FROM session
               WHERE number IN (SELECT value FROM json_each(?)) AND repository IS NULL AND cwd != ''
               ORDER BY length(cwd)""",
            array(numbers),
        ).fetchall()
        has_placed |= bool(sessions)
        with ledger.writing():
            places = [
                (*locate(cwd, "" if branch == "HEAD" else branch, remote), number)
                for number, cwd, branch, remote in sessions
            ]
        with graph.writing():
            graph.run_many(
                "UPDATE session SET repository = ?, checkout = ? WHERE number = ?", places
            )
            queues.session_moved([number for repository, _, number in places if repository])
            queues.done("places", numbers)
            for repository, checkout in {place[:2] for place in places if place[0]}:
                _adopt_strays(repository, checkout)
    if has_placed or not queues.mark("workspaces"):
        with ledger.writing():
            join_workspaces()
        with graph.writing():
            queues.set_mark("workspaces", "joined")
    _follow_merges()


def _start_again_with_a_new_ledger() -> None:
    """The graph names repositories by the ledger's ids, and a new or restored ledger may lack some."""
    sql = "SELECT min(applied), (SELECT group_concat(token) FROM restoration) FROM schema_migration"
    born = str(ledger.rows(sql).fetchall())
    if queues.mark("ledger") != born:
        with graph.writing():
            graph.rows("UPDATE session SET repository = NULL WHERE repository NOT NULL")
            numbers = graph.column("SELECT number FROM session")
            queues.add("places", numbers)
            queues.session_moved(numbers)
            graph.rows("DELETE FROM mark WHERE name = 'entries' OR name GLOB 'records *'")
            queues.set_mark("ledger", born)


def repository_at(folder: Path) -> Place:
    """The repository and checkout of a folder that the user names."""
    return _locate(str(folder), "", "")


def _locate(cwd: str, branch: str, remote: str) -> Place:
    cwd = cwd.replace("\\", "/").rstrip("/") or "/"
    if os.path.isabs(cwd) and os.path.isdir(cwd):
        return _live(cwd)
    worktree = _WORKTREE.match(cwd)
    main, checkout = (worktree["main"], worktree[0]) if worktree else (cwd, cwd)
    stated = remote_alias(remote)
    repository, root = _above(main)
    if repository and root:
        remotes = [
            each for each in repositories.aliases_of(repository) if each.startswith("remote:")
        ]
        if not (stated and remotes) or stated in remotes:
            aliases = [f"path:{root}", *filter(None, [stated])]
            return repositories.record(aliases, root), checkout if worktree else root
    if sibling := _sibling_with_branch(main, branch):
        return repositories.record([*sibling.aliases(), f"path:{main}"], sibling.main), checkout
    if _is_home(main) or not (branch or stated or worktree):
        return None, None
    aliases = [f"path:{main}", *filter(None, [stated]), *_guessed_below(main)]
    return repositories.record(aliases, main), checkout


def _live(folder: str) -> Place:
    checkout = checkout_at(folder)
    if checkout is None or (_is_home(checkout.root) and checkout.root != folder):
        return None, None
    return repositories.record(checkout.aliases(), checkout.main), checkout.root


def _above(folder: str) -> Place:
    """The nearest checkout at or above a vanished folder, known from before or still on disk."""
    while not _is_home(folder):
        if repository := repositories.by_alias(f"path:{folder}"):
            return repository, folder
        if os.path.isabs(folder) and os.path.isdir(folder):
            return _live(folder) if not _is_home(os.path.realpath(folder)) else (None, None)
        folder = folder.rpartition("/")[0]
    return None, None


def _sibling_with_branch(folder: str, branch: str) -> Checkout | None:
    """`../shop-fix` was a worktree of `shop` if `shop` has the branch that it was on."""
    if branch in ("", "main", "master", "develop", "dev", "trunk"):
        return None
    parent, _, name = folder.rpartition("/")
    for separator in re.finditer(r"[-_.]", name):
        sibling = f"{parent}/{name[: separator.start()]}"
        checkout = checkout_at(sibling) if os.path.exists(f"{sibling}/.git") else None
        if checkout and has_branch(checkout, branch):
            return checkout
    return None


def _is_home(folder: str) -> bool:
    """A home folder may be a repository of dotfiles, but the projects below it are not its own."""
    return folder == str(Path.home()) or _HOME.fullmatch(folder) is not None


def _guessed_below(folder: str) -> list[str]:
    """Subfolders that were taken for checkouts, because they were seen first."""
    below = ledger.rows(
        "SELECT alias, repository FROM repository_alias WHERE alias > ?1 || '/' AND alias < ?1 || '0'",
        f"path:{folder}",
    ).fetchall()
    return [alias for alias, owner in below if not repositories.is_identified(owner)]


def _adopt_strays(repository: str | None, checkout: str | None) -> None:
    """Sessions that were read before anything showed their vanished folder to be a checkout."""
    if checkout and not _is_home(checkout):
        strays = graph.column(
            "SELECT number FROM session WHERE repository IS NULL AND instr(cwd || '/', ?) = 1",
            checkout + "/",
        )
        graph.run_many(
            "UPDATE session SET repository = ?, checkout = ? WHERE number = ?",
            ((repository, checkout, number) for number in strays),
        )
        queues.session_moved(strays)


def _follow_merges() -> None:
    for retired, current in repositories.merged().items():
        if moved := graph.column("SELECT number FROM session WHERE repository = ?", retired):
            with graph.writing():
                graph.rows(
                    "UPDATE session SET repository = ? WHERE repository = ?", current, retired
                )
                queues.session_moved(moved)
