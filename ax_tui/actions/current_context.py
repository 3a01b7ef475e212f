"""The checkout and the session that a report is about."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from ax_tui.actions import retro
from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.history.queries.sessions import NoSuchSession, SessionView, find_session
from ax_tui.history.repositories.stage import repository_at
from ax_tui.knowledge.team.saving_reports import is_excluded, unless_excluded
from ax_tui.loop.catch_up import catch_up
from ax_tui.store import database
from ax_tui.store.graph import sessions


class Checkout(NamedTuple):
    repository: str
    path: Path


def checkout_at(folder: Path) -> Checkout | None:
    if not database.prepare_folder():
        raise AxError(
            "ax's folder is read-only here. Run this outside the sandbox, or ask the user to."
        )
    repository, path = repository_at(folder.absolute()) if folder.is_dir() else (None, None)
    return Checkout(repository, Path(path)) if repository and path else None


def checkout_or_error(folder: Path) -> Checkout:
    if (found := checkout_at(folder)) is None:
        raise AxError(f"{tilde(folder)} is not in a git checkout. Run this in one.")
    return found


def session_meant(given: str | None) -> SessionView | None:
    """The one named, or else the one that is running this. A first ingest is not waited for."""
    if given and given.strip():
        return unless_excluded(retro.ingested(given.strip()))
    if (running := retro.running_session()) and sessions.has_any():
        catch_up(wait=False)
        with contextlib.suppress(NoSuchSession):
            return unless_excluded(find_session(running))
    return None


def session_for_a_receipt(given: str | None, folder: Path) -> str:
    """Empty for the one that prints it, which may not have been ingested. Any other must be known."""
    if is_excluded(folder):
        raise AxError(
            "ax's folder is read-only here, and ax reads no session in this folder, which is excluded or "
            "forgotten. Run this outside the sandbox, or ask the user to."
        )
    given = (given or "").strip()
    return find_session(given).id if given and given != retro.running_session() else ""
