"""Replace a damaged database, keeping all that can be kept."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ax_tui.actions.doctor.damage import damage_in
from ax_tui.clients.transcripts.stores import every_transcript
from ax_tui.core import paths, times
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.core.text import count, series
from ax_tui.history.ingest import spool
from ax_tui.loop.catch_up import catch_up
from ax_tui.store import backing_up, database, ledger_backup
from ax_tui.store.database import Database, graph, ledger
from ax_tui.store.graph import events, sessions
from ax_tui.store.ledger import evidence
from ax_tui.store.salvage.graph_rows import Salvage, salvage
from ax_tui.store.salvage.ledger_rows import decisions_in, salvage_ledger

_BESIDE = ("-wal", "-shm")


class Repair(Struct):
    """In sentences."""

    done: list[str] = []
    lost: list[str] = []


def repair() -> Repair:
    if not database.prepare_folder():
        raise AxError(f"{paths.data_folder()} is read-only here. Run this outside the sandbox.")
    report, salvaged = Repair(), None
    with lock("catch-up"):
        damaged = [each for each in (ledger, graph) if _is_damaged(each)]
        if ledger in damaged:
            _restore_ledger(report)
        if graph in damaged:
            ledger.attach_file(writable=True)
            in_reach = every_transcript(spool.profiles(), lambda path, error: None)
            with _replacing(graph, report) as new:
                salvaged = salvage(graph.path, new, [each.path for each in in_reach])
            kept = count(salvaged.sessions, "session")
            report.done.append(f"Salvaged {kept} that only the graph still had.")
    if damaged:
        database.open_store()
        catch_up()
        total = sessions.count_with_turns()
        report.done.append(f"Read the transcripts again. ax has {count(total, 'session')}.")
    if salvaged:
        _note_lost_sessions(salvaged, report)
    return report


def _is_damaged(each: Database) -> bool:
    """Raises for any other fault, such as a lock or a newer format, before anything is changed."""
    if each is graph and graph.path.exists() and not graph.path.stat().st_size:
        return True
    try:
        each.attach_file(writable=True)
        return damage_in(each, thorough=True) is not None
    except (AxError, *database.FAULTS) as error:
        if not database.is_damage(error.__cause__ or error):
            raise
        return True


def _restore_ledger(report: Repair) -> None:
    backup = ledger_backup.backup_file()
    if backup.exists():
        _keep_aside(backup, "ledger-backup")  # It is about to be renewed.
        if not backing_up.is_backup_sound():
            backup.unlink()
    saved_at = backup.stat().st_mtime if backup.exists() else None
    with _replacing(ledger, report) as new:  # A new ledger starts as a copy of the backup.
        unread = series(salvage_ledger(ledger.path, new), 9)
        decisions = count(decisions_in(new), "decision")
    source = "what could be read" + (" and its backup" if saved_at else "")
    report.done.append(f"Restored it from {source}, with {decisions}.")
    if unread and saved_at:
        report.lost.append(f"Any {unread} from after the backup of {times.local(saved_at)}.")
    elif unread:
        report.lost.append(
            f"All {unread} that could not be read: there was no sound backup. Your own files are as they were."
        )


@contextlib.contextmanager
def _replacing(damaged: Database, report: Repair) -> Iterator[Database]:
    """The new one is built beside it, so a repair that is interrupted can be run again."""
    new = Database(damaged.name, synchronous="full", suffix=".new")
    for suffix in ("", *_BESIDE):
        Path(f"{new.path}{suffix}").unlink(missing_ok=True)
    damaged.close()
    try:
        new.attach_file(writable=True)
        yield new
    finally:
        new.close()
    report.done.append(f"Set the damaged {damaged.name} aside as {_set_aside(damaged)}.")
    os.replace(new.path, damaged.path)


def _set_aside(each: Database) -> str:
    kept = _keep_aside(each.path, each.name)
    for suffix in _BESIDE:
        if os.path.exists(f"{each.path}{suffix}"):
            os.replace(f"{each.path}{suffix}", f"{kept}{suffix}")
    return paths.tilde(kept)


def _keep_aside(file: Path, name: str) -> Path:
    paths.make_private(ledger_backup.damaged_folder())
    kept = (
        ledger_backup.damaged_folder() / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.db"
    )
    kept.unlink(missing_ok=True)
    os.link(file, kept)
    return kept


def _note_lost_sessions(salvaged: Salvage, report: Repair) -> None:
    if gone := len(salvaged.nameless) - len(events.owners("event", salvaged.nameless)):
        report.lost.append(f"At least {count(gone, 'session')} with no transcript left to read.")
    if salvaged.incomplete:
        report.lost.append(
            f"Turns of {count(len(salvaged.incomplete), 'session')} with no transcript left to read: "
            f"{series(salvaged.incomplete, 5)}."
        )
    quoted = evidence.quoted_sessions()
    if missing := len(quoted) - len(sessions.known_among(quoted)):
        report.lost.append(f"{count(missing, 'session')} that lessons quote. The quotes remain.")
    report.done.append(
        "A session that left no transcript, readable row or quote cannot be counted as lost."
    )
