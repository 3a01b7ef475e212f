"""The diary's entries as they are stored. `ax_tui.store.diary` writes and verifies them."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from peewee import SQL, Value, fn

from ax_tui.core.entry_bodies import Review, Reviewed
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Author, Retro
from ax_tui.store.database import as_json, ledger
from ax_tui.store.fields import among, has_prefix, json_at
from ax_tui.store.ledger import lessons
from ax_tui.store.ledger.models import DiaryEntry, DiaryHead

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
    author: Author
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
    values = msgspec.structs.asdict(entry)
    values |= {name: as_json(values[name]) for name in ("tags", "relations", "body")}
    DiaryEntry.insert(values).on_conflict_ignore().execute()


def rewrite(entry: Entry) -> None:
    """Its tags and its body."""
    DiaryEntry.update(tags=as_json(entry.tags), body=as_json(entry.body)).where(
        DiaryEntry.id == entry.id
    ).execute()


def remove(ids: Iterable[str]) -> None:
    DiaryEntry.delete().where(among(DiaryEntry.id, ids)).execute()


def heads() -> list[tuple[str, str, str]]:
    """The id, signer and signature of each mark that names the latest entry. A sound diary has one."""
    return list(
        ledger.tuples(DiaryHead.select(DiaryHead.id, DiaryHead.signer, DiaryHead.signature))
    )


def set_head(entry: Entry, signature: str) -> None:
    DiaryHead.delete().execute()
    DiaryHead.insert(id=entry.id, signer=entry.signer, signature=signature).execute()


def all_rows() -> list[tuple[Any, ...]]:
    """Oldest first, with those that cannot be read as entries."""
    return _rows_where()


def _rows_where(*conditions: Any, last: int = 0) -> list[tuple[Any, ...]]:
    found = DiaryEntry.select(SQL(_AS_BYTES)).order_by(DiaryEntry.number.desc()).limit(last or None)
    return _as_text(ledger.tuples(found.where(*conditions) if conditions else found))[::-1]


def _as_text(rows: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Text is read as bytes, because a damaged character would stop SQLite's reader."""
    return [
        tuple(each.decode(errors="replace") if isinstance(each, bytes) else each for each in row)
        for row in rows
    ]


def from_row(row: tuple[Any, ...]) -> Entry:
    """Raises ValueError."""
    values = [*row[:-3], *map(msgspec.json.decode, row[-3:])]
    return msgspec.convert(dict(zip(Entry.__struct_fields__, values, strict=True)), Entry)


def _readable(rows: list[tuple[Any, ...]]) -> list[Entry]:
    """One that cannot be read is left for `verify` to name."""
    found = []
    for row in rows:
        try:
            found.append(from_row(row))
        except ValueError:
            continue
    return found


def _where(*conditions: Any, last: int = 0) -> list[Entry]:
    """Oldest first, as is every list of entries here."""
    return _readable(_rows_where(*conditions, last=last))


def with_id(own_id: str) -> list[Entry]:
    """One, or none."""
    return _where(DiaryEntry.id == own_id)


def starting(prefix: str, or_prefix: str) -> list[Entry]:
    return _where(has_prefix(DiaryEntry.id, prefix) | has_prefix(DiaryEntry.id, or_prefix))


def of_form(form: EntryForm, last: int = 0) -> list[Entry]:
    return _where(DiaryEntry.form == form, last=last)


def except_forms(*forms: EntryForm) -> list[Entry]:
    return _where(DiaryEntry.form.not_in(forms))


def of_session(session: str | None, form: str) -> list[Entry]:
    return _where(DiaryEntry.form == form, DiaryEntry.session == session)


def saying(body: Struct, form: EntryForm, session: str | None) -> list[Entry]:
    return _where(
        DiaryEntry.form == form, DiaryEntry.session == session, DiaryEntry.body == as_json(body)
    )


def filtered(kind_or_form: str | None, tag: str | None, last: int) -> list[Entry]:
    conditions: list[Any] = []
    if kind_or_form is not None:
        conditions.append((DiaryEntry.kind == kind_or_form) | (DiaryEntry.form == kind_or_form))
    if tag is not None:
        tags = SQL("(SELECT value FROM json_each(iif(json_valid(tags), tags, '[]')))")
        conditions.append(Value(tag).in_(tags))
    return _where(*conditions, last=last)


def numbered(form: str, key: str, number: str) -> list[Entry]:
    """Those whose body has this number under `key`."""
    return _where(DiaryEntry.form == form, json_at(DiaryEntry.body, key).cast("TEXT") == number)


def about_lesson(lesson: str, form: EntryForm, last: int = 0) -> list[Entry]:
    """The entries about a lesson. Or about one that was merged into it."""
    is_about = json_at(DiaryEntry.body, "lesson").in_(lessons.ids_of(lesson))
    return _where(DiaryEntry.form == form, is_about, last=last)


def referring_to(own_id: str) -> list[Entry]:
    return _where(fn.instr(DiaryEntry.relations, own_id) > 0)


def latest_trace(repository: str | None) -> list[Entry]:
    """One, or none. With no `repository`, it may be from any."""
    here = [] if repository is None else [json_at(DiaryEntry.body, "repository") == repository]
    return _where(DiaryEntry.form == "trace", *here, last=1)


def last_trace_index() -> int:
    highest = DiaryEntry.select(fn.max(json_at(DiaryEntry.body, "index")).coerce(False))
    return int(
        highest.where(DiaryEntry.form == "trace", fn.json_valid(DiaryEntry.body)).scalar() or 0
    )


class Written(Struct, frozen=True):
    retro: Retro
    author: Author
    at: float
    phase: str = ""
    id: str = ""


def sessions_since(number: int) -> dict[int, str | None]:
    """The session of each later entry, by the entry's number."""
    return dict(
        ledger.tuples(
            DiaryEntry.select(DiaryEntry.number, DiaryEntry.session).where(
                DiaryEntry.number > number
            )
        )
    )


def retros_of(session: str) -> list[Written]:
    """The latest for each phase, and for none, oldest first."""
    # This runs for each session in the history, where the query builder would cost the most.
    sql = f"SELECT {_AS_BYTES} FROM entry WHERE session = ? AND +form = 'retro' ORDER BY number"
    own = sorted(_readable(_as_text(ledger.rows(sql, session))), key=lambda entry: entry.at)
    latest = {
        entry.phase: Written(entry.read_as(Retro), entry.author, entry.at, entry.phase, entry.id)
        for entry in own
    }
    return sorted(latest.values(), key=lambda lesson: lesson.at)


def latest_retro(session: str) -> Written | None:
    """A session's written retro. With the items of every phase."""
    if not (own := retros_of(session)):
        return None
    sections = zip(*(msgspec.structs.astuple(lesson.retro) for lesson in own), strict=True)
    merged = (
        list(dict.fromkeys(item for items in section for item in items)) for section in sections
    )
    return Written(Retro(*merged), own[-1].author, own[-1].at)


def reviews_of(lesson: str) -> list[tuple[float, Review]]:
    own = about_lesson(lesson, "review")
    return [(entry.at, entry.read_as(Reviewed).review) for entry in own]
