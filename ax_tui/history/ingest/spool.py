"""Take in the events that hooks have left."""

import contextlib
import time
from pathlib import Path

import msgspec

from ax_tui.core import clock, config, paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.store.database import ledger
from ax_tui.store.ledger import hook_reports
from ax_tui.store.ledger.models import HookedSession

STATE_DAYS = 45


class _Spooled(msgspec.Struct):
    event: str
    client: Client
    profile: str
    session: str
    at: float
    endpoint: str = ""
    reached: dict[int, str] = {}
    asked: bool = False


def waiting() -> list[Path]:
    return sorted((paths.data_folder() / "spool").glob("*.json"))


def drain() -> None:
    """A file goes only after its event is saved, and saving one twice does no harm."""
    files = waiting()
    if not files:
        return
    by_agent = config.load_or_default().retros.mode == "agent"
    with ledger.writing():
        for file in files:
            with contextlib.suppress(ValueError, OSError):
                _note(msgspec.json.decode(file.read_bytes(), type=_Spooled), by_agent)
    for file in files:
        file.unlink(missing_ok=True)


def _note(event: _Spooled, by_agent: bool) -> None:
    hook_reports.note_deliveries(event.session, event.reached, event.at)
    if not event.event.startswith("PostToolUse"):  # A hint says nothing of how a session stands.
        _note_session(event, by_agent)


def _note_session(event: _Spooled, by_agent: bool) -> None:
    is_start = event.event.endswith("Start")
    awaits = (
        "inline" if event.asked else "agent" if by_agent and event.event != "SessionStart" else None
    )
    heard = HookedSession(
        session=event.session,
        client=event.client,
        profile=event.profile,
        started_at=event.at if is_start else None,
        heard_at=event.at,
        has_ended=event.event in ("SessionEnd", "SubagentStop"),
        awaits=awaits,
        asked_at=event.at if event.asked else None,
        endpoint=event.endpoint,
    )
    hook_reports.note_session(heard)


def profiles() -> list[tuple[Client, Path]]:
    """The clients' folders: those named now, and those that hooks have fired from."""
    known = [(profile.client, Path(profile.folder)) for profile in hook_reports.profiles()]
    return list(
        dict.fromkeys([*((client, paths.client_folder(client)) for client in CLIENTS), *known])
    )


def sweep_hook_state() -> None:
    oldest = time.time() - STATE_DAYS * clock.DAY
    folder = paths.data_folder()
    for file in [*folder.glob("sessions/*.json"), *folder.glob("spool/*.new")]:
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < oldest:
                file.unlink()
