"""Replace a damaged database, keeping all that can be kept."""

import os
import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path

from ax_tui.core import paths, times
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.core.text import count, series
from ax_tui.doctor.salvage import Salvage, salvage
from ax_tui.loop import catch_up
from ax_tui.store import backups, database
from ax_tui.store.database import Database, array, graph, ledger

_BESIDE = ("-wal", "-shm")


@dataclass(slots=True)
class Repair:
    """In sentences."""

    done: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


def repair() -> Repair:
    if not database.prepare_folder():
        raise AxError(f"{paths.data_folder()} is read-only here. Run this outside the sandbox.")
    report, salvaged = Repair(), None
    with lock("catch-up"):
        damaged = [each for each in (ledger, graph) if _is_damaged(each)]
        if ledger in damaged:
            _restore_ledger(report)
        if graph in damaged:
            salvaged = _replace_graph(report)
    if damaged:
        database.open_store()
        catch_up()
        sessions = graph.value("SELECT count(*) FROM session WHERE turns")
        report.done.append(f"Read the transcripts again. ax has {count(sessions, 'session')}.")
        report.done.append("Restart the app if it is open.")
    if salvaged:
        _note_lost_sessions(salvaged, report)
    return report


def _is_damaged(each: Database) -> bool:
    """Raises for any other fault, such as a lock or a newer format, before anything is changed."""
    try:
        each.attach_file(writable=True)
        if each.value("PRAGMA integrity_check(1)") != "ok":
            return True
        if each is graph:
            graph.rows("INSERT INTO document_text (document_text) VALUES ('integrity-check')")
    except (AxError, *database.FAULTS) as error:
        if not database.is_damage(error.__cause__ or error):
            raise
        return True
    return False


def _restore_ledger(report: Repair) -> None:
    """A ledger that is missing is restored from the backup when it is next opened."""
    backup = backups.backup_file()
    if backup.exists() and not _is_backup_sound():
        _keep_aside(backup, "ledger-backup")
        backup.unlink()
    saved_at = backup.stat().st_mtime if backup.exists() else None
    report.done.append(f"Set the damaged ledger aside as {_set_aside(ledger)}.")
    ledger.path.unlink()
    ledger.attach_file(writable=True)
    if saved_at is None:
        report.lost.append(
            "The ledger had no sound backup, so your decisions and written retros are lost. "
            "The files that you accepted are still in place."
        )
    else:
        decisions = count(ledger.value("SELECT count(*) FROM decision"), "decision")
        report.done.append(f"Restored its backup of {times.local(saved_at)}, with {decisions}.")
        report.lost.append(
            "What hooks reported after that backup, so those sessions may not count towards a verdict."
        )


def _is_backup_sound() -> bool:
    try:
        with backups.opened_backup() as backup:
            return backup.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def _replace_graph(report: Repair) -> Salvage:
    """The new one is built beside it, so a repair that is interrupted can be run again."""
    new = Database("graph", synchronous="full", suffix=".new")
    for suffix in ("", *_BESIDE):
        Path(f"{new.path}{suffix}").unlink(missing_ok=True)
    graph.close()
    try:
        new.attach_file(writable=True)
        salvaged = salvage(graph.path, new)
    finally:
        new.close()
    report.done.append(f"Set the damaged graph aside as {_set_aside(graph)}.")
    os.replace(new.path, graph.path)
    report.done.append(f"Salvaged {count(salvaged.sessions, 'session')} from it.")
    return salvaged


def _set_aside(each: Database) -> str:
    each.close()
    kept = _keep_aside(each.path, each.name)
    for suffix in _BESIDE:
        if os.path.exists(f"{each.path}{suffix}"):
            os.replace(f"{each.path}{suffix}", f"{kept}{suffix}")
    return paths.tilde(kept)


def _keep_aside(file: Path, name: str) -> Path:
    paths.make_private(backups.damaged_folder())
    kept = backups.damaged_folder() / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.db"
    kept.unlink(missing_ok=True)
    os.link(file, kept)
    return kept


def _note_lost_sessions(salvaged: Salvage, report: Repair) -> None:
    sql = "SELECT count(*) FROM event WHERE key IN (SELECT value FROM json_each(?))"
    if gone := len(salvaged.nameless) - graph.value(sql, array(salvaged.nameless)):
        report.lost.append(f"At least {count(gone, 'session')} with no transcript left to read.")
    if salvaged.incomplete:
        report.lost.append(
            f"Turns of {count(len(salvaged.incomplete), 'session')} with no transcript left to read: "
            f"{series(salvaged.incomplete, 5)}."
        )
    if not (gone or salvaged.incomplete):
        report.done.append(
            "No loss was found. A session that left neither a transcript nor a readable row cannot be counted."
        )
