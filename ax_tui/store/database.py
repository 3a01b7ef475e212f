"""Open both databases, privately, and bring their schemas up to date."""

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
        cursor: sqlite3.Cursor = self.cursor()  # type: ignore[no-untyped-call]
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

    def writing(self) -> AbstractContextManager[object]:
        transaction: AbstractContextManager[object] = self.atomic()
        return transaction

    def attach_file(self) -> None:
        # Never open an existing file here: closing it would drop this process's SQLite locks.
        if not self.path.exists():
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        self.init(
            str(self.path),
            timeout=15,
            pragmas={
                "synchronous": self._synchronous,
                "cache_size": -32_000,
                "secure_delete": "fast",
            },
        )
        latest = len(list((_MIGRATIONS / self.name).glob("[0-9]*.py")))
        try:
            version = self.value("PRAGMA user_version")
            if version < latest:
                self._migrate(latest)
        except FAULTS as error:
            raise explain(error, self.path) from error
        if version > latest:
            raise AxError(f"{self.path} was written by a newer ax. Upgrade ax to use it.")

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
    paths.make_private(paths.data_folder())
    for database in (graph, ledger):
        database.attach_file()


def close_store() -> None:
    """Close this thread's connections."""
    for database in (graph, ledger):
        if not database.deferred:
            database.close()


def explain(error: Exception, where: Path | None = None) -> AxError:
    cause = str(error)
    if "locked" in cause:
        step = "Another ax is writing to it; try again in a moment."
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
