"""Open both databases, privately, and bring their schemas up to date."""

import errno
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import peewee

from ax_tui.core import faults, paths
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.store import ledger_backup

_MIGRATIONS = Path(__file__).parent / "migrations"
# Where JSON from outside is read, its errors are handled there. Any other was in a stored value.
_BAD_VALUE = (msgspec.DecodeError, json.JSONDecodeError)
FAULTS = (peewee.PeeweeException, sqlite3.Error, *_BAD_VALUE)
NoSuchRow = peewee.DoesNotExist
# Whatever may go wrong without being a bug.
EXPECTED = (AxError, OSError, *FAULTS)
# For a condition whose parameter is an `array`.
AMONG = "IN (SELECT value FROM json_each(?))"
# It has `UPDATE ... FROM`. RETURNING and DROP COLUMN need 3.35, which RHEL 9 and Debian 11 lack.
OLDEST_SQLITE = (3, 33)
_EXTENSIONS = {"JSON": "SELECT json('1')", "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)"}

Row = TypeVar("Row", bound=peewee.Model)


class NeedsUpgrade(AxError):
    """An earlier release wrote the file, and it was opened only for reading."""


class Database(peewee.SqliteDatabase):
    """Peewee for models and ordinary queries, with typed access to SQL for bulk work."""

    def __init__(self, name: str, synchronous: str, suffix: str = ".db") -> None:
        super().__init__(None, lock_type="IMMEDIATE")
        self.name, self._synchronous, self._suffix = name, synchronous, suffix
        self._file, self._opened = "", threading.local()

    @property
    def path(self) -> Path:
        return paths.data_folder() / f"{self.name}{self._suffix}"

    @property
    def sqlite(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = self.connection()  # type: ignore[no-untyped-call]
        return connection

    def rows(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.sqlite.execute(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def tuples(self, query: peewee.Query) -> sqlite3.Cursor:
        """The rows of a built query, with their values as they are stored."""
        cursor: sqlite3.Cursor = self.execute(query)  # type: ignore[no-untyped-call]
        return cursor

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.sqlite.executemany(sql, rows)

    def run_script(self, script: str) -> None:
        """Run a migration's statements inside its transaction, which `executescript` would end."""
        for statement in script.split(";\n"):
            self.rows(statement)

    def vacuum(self) -> bool:
        """Rewrite the file without what was deleted. False if a reader keeps the log from being emptied."""
        self.rows("VACUUM")
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def first_flaw(self, thorough: bool) -> str | None:
        """What SQLite's own check of the file finds, if anything."""
        verdict: str = self.value(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)")
        return None if verdict == "ok" else verdict

    def follow_file(self) -> int:
        """Connects again if a repair has put another file in this one's place. Returns its inode."""
        now = self._inode()
        if not self.is_closed() and not self.sqlite.in_transaction and now != self._opened.inode:
            self.close()
        return now

    def _inode(self) -> int:
        try:
            return os.stat(self._file).st_ino
        except OSError:
            return 0

    def _initialize_connection(self, conn: sqlite3.Connection) -> None:
        self._opened.inode = self._inode()

    def writing(self) -> AbstractContextManager[Any]:
        self.follow_file()
        transaction: AbstractContextManager[Any] = self.atomic()
        return transaction

    def reading(self) -> AbstractContextManager[Any]:
        """Several queries that see one state."""
        transaction: AbstractContextManager[Any] = self.atomic("DEFERRED")
        return transaction

    def attach_file(self, writable: bool) -> None:
        ensure_capable_sqlite()
        self._file, address = str(self.path), self.path.as_uri()
        if not writable:
            # With no log beside it, SQLite would try to make one unless told that nothing changes.
            has_log = all(Path(f"{self.path}-{each}").exists() for each in ("wal", "shm"))
            address += "?mode=ro" if has_log else "?mode=ro&immutable=1"
        elif not self.path.exists():  # Closing an existing file would drop this process's locks.
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        pragmas = {"synchronous": self._synchronous, "cache_size": -32_000, "secure_delete": "fast"}
        pragmas["fullfsync"] = self._synchronous == "full"  # A plain sync on macOS is not enough.
        # Keys are hashes, so a load writes the same pages again and again between checkpoints.
        pragmas |= {"wal_autocheckpoint": 10_000, "journal_size_limit": 4 << 20}
        self.init(address, uri=True, timeout=15, pragmas=pragmas)
        latest = len(list((_MIGRATIONS / self.name).glob("[0-9]*.py")))
        try:
            version = self.value("PRAGMA user_version")
            if version < latest and writable:
                version = self._migrate(latest)
        except UnicodeDecodeError:  # SQLite's message quotes the bytes that are wrong.
            damage = sqlite3.DatabaseError("its schema is malformed")
            raise explain(damage, self.path) from damage
        except FAULTS as error:
            raise explain(error, self.path) from error
        if version > latest:
            raise AxError(f"{self.path} was written by a newer ax. Upgrade ax to use it.")
        if version < latest and not writable:
            raise NeedsUpgrade(
                f"{self.path} needs an upgrade, but is read-only here. Run `ax ingest` outside the sandbox."
            )

    def blank_copy(self) -> sqlite3.Connection:
        """In memory, with the schema that this one should have."""
        from playhouse import migrations

        blank = Database(self.name, self._synchronous)
        blank.init(":memory:")
        migrations.run(blank, str(_MIGRATIONS / self.name))
        return blank.sqlite

    def attach_copy_of(self, source: sqlite3.Connection) -> None:
        """In memory, so that whatever is written is lost."""
        with closing(sqlite3.connect(":memory:")) as held:
            source.backup(held)
            self.init(":memory:")
            held.backup(self.sqlite)

    def _migrate(self, latest: int) -> int:
        from playhouse import migrations

        with lock("migrate"):
            is_lost = self.name == "ledger" and not self.value("SELECT count(*) FROM sqlite_master")
            is_restored = is_lost and ledger_backup.restore_into(self.sqlite)
            if is_lost and not is_restored and self is ledger:
                _log_a_ledger_lost_for_good()
            if (version := int(self.value("PRAGMA user_version"))) > latest:
                return version
            self.value("PRAGMA journal_mode = wal")
            migrations.run(self, str(_MIGRATIONS / self.name))
            if is_restored:
                self.rows("INSERT INTO restoration VALUES (?)", os.urandom(8).hex())
            self.rows(f"PRAGMA user_version = {latest}")
        return latest


graph = Database("graph", synchronous="normal")
# A decision cannot be read again from a transcript, so it must survive a power cut.
ledger = Database("ledger", synchronous="full")


@cache
def ensure_capable_sqlite() -> None:
    lacks = ["is too old"] if sqlite3.sqlite_version_info < OLDEST_SQLITE else []
    with closing(sqlite3.connect(":memory:")) as probe:
        for name, sql in _EXTENSIONS.items():
            try:
                probe.execute(sql)
            except sqlite3.OperationalError:
                lacks.append(f"has no {name}")
    if lacks:
        raise AxError(
            f"This Python's SQLite, {sqlite3.sqlite_version}, {' and '.join(lacks)}. ax needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later, with JSON and FTS5. Install ax with another "
            "Python: `uv tool install --managed-python .`, in its clone, brings one."
        )


def open_store(with_graph: bool = True) -> None:
    """Call once before anything reads or writes. Each thread then connects on its own."""
    writable = prepare_folder()
    for database in (graph, ledger) if with_graph else (ledger,):
        database.attach_file(writable)


def exists() -> bool:
    return graph.path.exists() and ledger.path.exists()


def open_as_it_is() -> None:
    """Only to read: nothing is made or migrated. Raises AxError if the store is missing or old."""
    for database in (graph, ledger):
        database.attach_file(writable=False)


@contextmanager
def rehearsing() -> Iterator[None]:
    """Where ax's folder is read-only, open the store with a ledger that can be written and is then dropped."""
    try:
        for database in (graph, ledger):
            if not database.path.exists():
                database.attach_copy_of(database.blank_copy())
                continue
            database.attach_file(writable=False)
            if database is ledger:
                ledger.attach_copy_of(ledger.sqlite)
        yield
    finally:
        if not ledger.deferred:
            ledger.close()


def _log_a_ledger_lost_for_good() -> None:
    if (paths.data_folder() / "primer.json").exists():  # It is compiled from a ledger.
        problem = "It and its backup were missing, so decisions and tombstones start afresh."
        faults.log(str(paths.data_folder()), "ledger", problem)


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


def is_damage(error: BaseException) -> bool:
    signs = (
        "malformed",
        "not a database",
        "corrupt",
        "unsupported file format",
        "Could not decode",
        "no such table",
        "no such column",
        "has no column",
        "values were supplied",
        "constraint failed",
    )
    return isinstance(error, _BAD_VALUE) or any(sign in str(error) for sign in signs)


def explain(error: Exception, where: Path | None = None) -> AxError:
    cause = str(error)
    if "locked" in cause:
        step = "Another ax is writing to it; try again in a moment."
    elif "readonly" in cause or "Read-only" in cause or "unable to open" in cause:
        step = "Run this outside the sandbox, or set AX_HOME to a folder that you can write to."
    elif is_damage(error):
        step = "Run `ax doctor --repair`, which keeps your decisions."
    else:
        step = "Check that the disk has space and that the folder is writable."
    return AxError(f"Cannot use ax's data in {where or paths.data_folder()}: {cause}. {step}")


def rows_of(model: type[Row], condition: str, *values: object) -> list[Row]:
    """Skips the query builder, which costs more than a small indexed query does."""
    return list(model.raw(f"SELECT * FROM {model._meta.table_name} WHERE {condition}", *values))


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def array(values: Iterable[object]) -> str:
    """A list for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return as_json(list(values))
