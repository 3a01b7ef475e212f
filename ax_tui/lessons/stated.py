"""Lessons that somebody states outright. They join the mined ones, and gain evidence like them."""

from msgspec import Struct

from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft, Origin, Phrase
from ax_tui.friction import phrases
from ax_tui.lessons import merging, records
from ax_tui.rules import clock
from ax_tui.store import queues
from ax_tui.store.database import as_json, graph, ledger
from ax_tui.store.ledger import Statement


class Source(Struct, frozen=True):
    """Who said it, where and in what words. `cause` is that of the friction that it is about."""

    origin: Origin
    quote: str
    repository: str = ""
    session: str = ""
    event: int = 0
    cause: str | None = None
    signer: str = ""
    incidents: int = 0


def state(draft: Draft, source: Source, new_id: str = "") -> str:
    """Returns the lesson's id, which is `new_id` for a new one if it can be.

    Saying it again adds nothing. Only the ledger is written."""
    own_id = id_of(as_json(draft), source.repository, source.session or source.signer)
    with ledger.writing():
        if known := Statement.get_or_none(Statement.id == own_id):
            if source.incidents > known.incidents:
                ledger.rows(
                    "UPDATE statement SET incidents = ? WHERE id = ?", source.incidents, own_id
                )
                records.rebuild(known.lesson)
            return known.lesson
        is_free = bool(new_id) and not ledger.value("SELECT 1 FROM lesson WHERE id = ?", new_id)
        lesson = _lesson_that_says(draft, source) or (
            new_id if is_free else records.new_id(own_id, source.repository)
        )
        Statement.create(
            id=own_id,
            lesson=lesson,
            repository=source.repository,
            session=source.session,
            event=source.event,
            at=clock.now(),
            origin=source.origin,
            quote=source.quote,
            draft=draft,
            cause=source.cause,
            signer=source.signer,
            incidents=source.incidents,
        )
        if source.cause:
            _feed(lesson, source.cause, source.repository)
        records.rebuild(lesson)
    return lesson


def withdraw(statements: list[Statement]) -> None:
    """A lesson with nothing else behind it is no longer proposed."""
    with ledger.writing():
        for each in statements:
            each.delete_instance()
            ledger.rows(
                "DELETE FROM evidence WHERE lesson = ? AND quote = ?", each.lesson, each.quote
            )
            records.rebuild(each.lesson)


def _lesson_that_says(draft: Draft, source: Source) -> str | None:
    sql = "SELECT lesson FROM lesson_source WHERE cause = ? AND repository = ?"
    own = merging.Known("", draft, frozenset([source.repository]) if source.repository else None)
    alike = (
        each.id
        for each in merging.known_lessons().values()
        if each.places in (None, own.places) or source.repository in (each.places or ())
        if merging.are_the_same(own, each)
    )
    found: str | None = ledger.value(sql, source.cause, source.repository) or next(alike, None)
    return found


def _feed(lesson: str, cause: str, repository: str) -> None:
    ledger.rows("INSERT OR IGNORE INTO lesson_source VALUES (?, ?, ?)", cause, repository, lesson)


def tie_to_friction() -> None:
    """So that a later correction or retro in like words is one more witness."""
    for stated in list(Statement.select().where(Statement.cause.is_null())):
        draft = stated.draft
        with graph.writing():
            cause = (
                f"prefer:{draft.prefer}"
                if draft.prefer
                else phrases.cause_of(Phrase("rule", draft.title))
            )
            queues.add("lessons", [cause])
        with ledger.writing():
            _feed(stated.lesson, cause, stated.repository)
            ledger.rows("UPDATE statement SET cause = ? WHERE id = ?", cause, stated.id)
