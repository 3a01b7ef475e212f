"""The diary's entries as they are stored. `ax_tui.store.diary` writes and verifies them."""

from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from ax_tui.core.entry_bodies import Review, Reviewed
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Retro, Writer
from ax_tui.store.database import as_json, ledger

Kind = Literal["episodic", "semantic", "procedural", "reflection"]
EntryForm = Literal[
    "retro",
    "review",
    "incident",
    "learning",
    "trace",
    "feedback",
    "checkpoint",
    "import",
    "tombstone",
]
Relation = tuple[Literal["derived_from", "supersedes"], str]
Body = TypeVar("Body", bound=Struct)


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """`id` is that of everything after `signature`.

    `previous` is the entry written here before it: empty for the first, and None for one from a pack.
    """

    id: str
    signature: str
    signer: str
    previous: str | None
    kind: Kind
    form: EntryForm
    author: Writer
    at: float
    session: str | None
    phase: str
    tags: list[str]
    relations: list[Relation]
    body: dict[str, Any]

    @property
    def is_imported(self) -> bool:
        return self.previous is None

    def read_as(self, shape: type[Body]) -> Body:
        try:
            return msgspec.convert(self.body, shape)
        except ValueError:
            raise damaged(self.id) from None

    def related(self, how: str) -> list[str]:
        return [other for relation, other in self.relations if relation == how]


_AS_BYTES = ", ".join(
    field if field == "at" else f"CAST({field} AS BLOB)" for field in Entry.__struct_fields__
)


def damaged(entry: str) -> AxError:
    return AxError(f"The diary's entry {entry} is damaged. Run `ax diary verify`.")


def insert(entry: Entry) -> None:
    columns, values = ", ".join(Entry.__struct_fields__), msgspec.structs.astuple(entry)
    ledger.rows(
        f"INSERT OR IGNORE INTO entry ({columns}) VALUES ({', '.join('?' * len(values))})",
        *values[:-3],
        *map(as_json, values[-3:]),
    )


def rows_where(condition: str, *values: object, last: int = 0) -> list[tuple[Any, ...]]:
    """Oldest first. Text is read as bytes, because a damaged character would stop SQLite's reader."""
    sql = f"SELECT {_AS_BYTES} FROM entry WHERE {condition} ORDER BY number DESC LIMIT {last or -1}"
    return [
        tuple(each.decode(errors="replace") if isinstance(each, bytes) else each for each in row)
        for row in ledger.rows(sql, *values).fetchall()[::-1]
    ]


def from_row(row: tuple[Any, ...]) -> Entry:
    """Raises ValueError."""
    values = [*row[:-3], *map(msgspec.json.decode, row[-3:])]
    return msgspec.convert(dict(zip(Entry.__struct_fields__, values, strict=True)), Entry)


def where(condition: str, *values: object, last: int = 0) -> list[Entry]:
    """Oldest first. One that cannot be read is left for `verify` to name."""
    found = []
    for row in rows_where(condition, *values, last=last):
        try:
            found.append(from_row(row))
        except ValueError:
            continue
    return found


def of_form(form: EntryForm, last: int = 0) -> list[Entry]:
    return where("form = ?", form, last=last)


def weights() -> dict[str, float]:
    """An author who is not here weighs nothing."""
    return dict(ledger.rows("SELECT signer, weight FROM trust"))


class Written(Struct, frozen=True):
    retro: Retro
    author: Writer
    at: float
    phase: str = ""
    id: str = ""


def sessions_since(number: int) -> dict[int, str | None]:
    """The session of each later entry, by the entry's number."""
    return dict(ledger.rows("SELECT number, session FROM entry WHERE number > ?", number))


def retros_of(session: str) -> list[Written]:
    """The latest for each phase, and for none, oldest first."""
    own = sorted(where("session = ? AND +form = 'retro'", session), key=lambda entry: entry.at)
    latest = {
        entry.phase: Written(entry.read_as(Retro), entry.author, entry.at, entry.phase, entry.id)
        for entry in own
    }
    return sorted(latest.values(), key=lambda lesson: lesson.at)


def latest_retro(session: str) -> Written | None:
    """With the items of every phase."""
    if not (own := retros_of(session)):
        return None
    sections = zip(*(msgspec.structs.astuple(lesson.retro) for lesson in own), strict=True)
    merged = (
        list(dict.fromkeys(item for items in section for item in items)) for section in sections
    )
    return Written(Retro(*merged), own[-1].author, own[-1].at)


def reviews_of(lesson: str) -> list[tuple[float, Review]]:
    own = where(
        """form = 'review' AND json_extract(body, '$.lesson')
           IN (SELECT id FROM lesson WHERE ?1 IN (id, merged_into))""",
        lesson,
    )
    return [(entry.at, entry.read_as(Reviewed).review) for entry in own]
