"""Open both databases, privately, and bring their schemas up to date."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import msgspec
import peewee

from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock

_MIGRATIONS = Path(__file__).parent / "migrations"
FAULTS = (peewee.PeeweeException, sqlite3.Error)


class Database(peewee.SqliteDatabase):
    """Peewee for models and ordinary queries, with typed access to SQL for bulk work."""

    def __init__(self, name: str, synchronous: str) -> None:
        super().__init__(None, lock_type="IMMEDIATE")
        self.name, self._synchronous = name, synchronous

    @property
    def path(self) -> Path:
        return paths.data_folder() / f"{self.name}.db"

    def _new_cursor(self) -> sqlite3.Cursor:
        cursor: sqlite3.Cursor = self.connection().cursor()  # type: ignore[no-untyped-call]
        return cursor

    def rows(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._new_cursor().execute(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._new_cursor().executemany(sql, rows)

    def run_script(self, script: str) -> None:
        """Run a migration's statements inside its transaction, which `executescript` would end."""
        for statement in script.split(";\n"):
            self.rows(statement)

    def writing(self) -> AbstractContextManager[Any]:
        transaction: AbstractContextManager[Any] = self.atomic()
        return transaction

    def reading(self) -> AbstractContextManager[Any]:
        """Several queries that see one state."""
        transaction: AbstractContextManager[Any] = self.atomic("DEFERRED")
        return transaction

    def attach_file(self, writable: bool) -> None:
        address = self.path.as_uri()
        if not writable:
            # With no log beside it, SQLite would try to make one unless told that nothing changes.
            has_log = all(Path(f"{self.path}-{each}").exists() for each in ("wal", "shm"))
            address += "?mode=ro" if has_log else "?mode=ro&immutable=1"
        elif not self.path.exists():  # Closing an existing file would drop this process's locks.
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        pragmas = {"synchronous": self._synchronous, "cache_size": -32_000, "secure_delete": "fast"}
        self.init(address, uri=True, timeout=15, pragmas=pragmas)
        latest = len(list((_MIGRATIONS / self.name).glob("[0-9]*.py")))
        try:
            version = self.value("PRAGMA user_version")
            if version < latest and writable:
                self._migrate(latest)
        except FAULTS as error:
            raise explain(error, self.path) from error
        if version > latest:
            raise AxError(f"{self.path} was written by a newer ax. Upgrade ax to use it.")
        if version < latest and not writable:
            raise AxError(
                f"{self.path} needs an upgrade, but is read-only here. Run `ax ingest` outside the sandbox."
            )

    def _migrate(self, latest: int) -> None:
        from playhouse import migrations

        with lock("migrate"):
            self.value("PRAGMA journal_mode = wal")
            migrations.run(self, str(_MIGRATIONS / self.name))
            self.rows(f"PRAGMA user_version = {latest}")


graph = Database("graph", synchronous="normal")
# A decision cannot be read again from a transcript, so it must survive a power cut.
ledger = Database("ledger", synchronous="full")


def open_store() -> None:
    """Call once before anything reads or writes. Each thread then connects on its own."""
    writable = prepare_folder()
    for database in (graph, ledger):
        database.attach_file(writable)


def prepare_folder() -> bool:
    """False where ax's folder is read-only, as it is for a command inside Codex's sandbox."""
    try:
        paths.make_private(paths.data_folder())
        with lock("probe", wait=False):
            return True
    except (AxError, OSError) as error:
        cause = error.__cause__ or error
        if getattr(cause, "errno", None) not in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise
        return False


def close_store() -> None:
    """Close this thread's connections."""
    for database in (graph, ledger):
        if not database.deferred:
            database.close()


def explain(error: Exception, where: Path | None = None) -> AxError:
    cause = str(error)
    if "locked" in cause:
        step = "Another ax is writing to it; try again in a moment."
    elif "readonly" in cause or "Read-only" in cause or "unable to open" in cause:
        step = "Run this outside the sandbox, or set AX_HOME to a folder that you can write to."
    elif "malformed" in cause or "not a database" in cause:
        step = (
            "Move the damaged file aside and run `ax ingest`. "
            "graph.db is rebuilt from your transcripts; ledger.db holds your decisions."
        )
    else:
        step = "Check that the disk has space and that the folder is writable."
    return AxError(f"Cannot use ax's data in {where or paths.data_folder()}: {cause}. {step}")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def array(values: Iterable[object]) -> str:
    """A list for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return as_json(list(values))
