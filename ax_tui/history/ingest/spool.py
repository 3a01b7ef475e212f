"""Take in the events that hooks have left."""

import contextlib
import time
from pathlib import Path

import msgspec

from ax_tui.core import clock, config, paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.store.database import ledger

STATE_DAYS = 45
_NOTE = """
    INSERT INTO hooked_session VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, NULL)
    ON CONFLICT (session) DO UPDATE SET
        profile = ?3, started_at = coalesce(started_at, ?4), heard_at = ?5, has_ended = ?6,
        awaits = coalesce(?7, awaits), asked_at = coalesce(?8, asked_at), endpoint = ?9, failed_at = NULL
"""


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
    ledger.rows("INSERT OR IGNORE INTO profile VALUES (?, ?)", event.client, event.profile)
    is_start = event.event.endswith("Start")
    awaits = (
        "inline" if event.asked else "agent" if by_agent and event.event != "SessionStart" else None
    )
    ledger.rows(
        _NOTE,
        *(event.session, event.client, event.profile, event.at if is_start else None, event.at),
        *(event.event in ("SessionEnd", "SubagentStop"), awaits, event.at if event.asked else None),
        event.endpoint,
    )
    ledger.run_many(
        "INSERT OR IGNORE INTO delivery VALUES (?, ?, ?, ?)",
        ((experiment, event.session, way, event.at) for experiment, way in event.reached.items()),
    )


def profiles() -> list[tuple[Client, Path]]:
    """The clients' folders: those named now, and those that hooks have fired from."""
    known = [(client, Path(folder)) for client, folder in ledger.rows("SELECT * FROM profile")]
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
