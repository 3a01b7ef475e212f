"""Lessons that somebody states outright. They join the mined ones, and gain evidence like them."""

from msgspec import Struct
from msgspec.structs import asdict

from ax_tui.core import clock
from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft, Origin, Phrase
from ax_tui.lessons.friction import phrases
from ax_tui.lessons.learning import merging, records
from ax_tui.store.database import as_json, graph, ledger
from ax_tui.store.graph import queues
from ax_tui.store.ledger import evidence, lesson_sources, lessons, proposals, statements
from ax_tui.store.ledger.models import Statement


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
    at: float = 0


def state(draft: Draft, source: Source, new_id: str = "") -> str:
    """Returns the lesson's id, which is `new_id` for a new one if it can be.

    Saying it again adds nothing. Only the ledger is written."""
    own_id = id_of(as_json(draft), source.repository, source.session or source.signer)
    with ledger.writing():
        if known := statements.find(own_id):
            if source.incidents > known.incidents:
                statements.set_incidents(own_id, source.incidents)
                records.rebuild(known.lesson)
            return known.lesson
        is_free = bool(new_id) and not lessons.find(new_id)
        lesson = _lesson_that_says(draft, source) or (
            new_id if is_free else records.new_id(own_id, source.repository)
        )
        _store(own_id, lesson, draft, source)
        if source.cause:
            lesson_sources.feed_if_free(lesson, source.cause, source.repository)
        records.rebuild(lesson)
    return lesson


def state_with_evidence(
    draft: Draft, sources: list[Source], causes: dict[str, set[str]], twins: list[str]
) -> str:
    """A writer's words for what history shows. `causes` feed it, each in these repositories.

    It takes the place of its undecided `twins`, and keeps the id of the first. Returns that id.
    """
    lesson = next(iter(twins), None) or records.new_id(as_json(draft), sources[0].repository)
    affected = [*causes, *(cause for twin in twins for cause in lesson_sources.causes_of(twin))]
    _learn_again(affected)  # No transaction spans both files, so a crash must find them queued.
    with ledger.writing():
        for other in twins[1:]:
            lessons.merge(other, lesson)
        # Rules join the errors that one change cures. Those that these words leave out start again.
        if not (draft.about_machine or statements.of_lesson(lesson)):
            lesson_sources.remove_of_lesson(lesson)
        statements.reword(lesson, draft)
        lessons.reword([lesson], draft)
        for source in sources:
            own_id = id_of(lesson, source.session, str(source.event))
            if not statements.find(own_id):
                _store(own_id, lesson, draft, source)
        for cause, place in ((c, place) for c, places in causes.items() for place in places):
            holder = lesson_sources.lesson_fed_by(cause, place)
            if holder is None or (holder != lesson and _is_only_mined(holder)):
                lesson_sources.feed(lesson, [(cause, place)])
                if holder:
                    records.rebuild(holder)
        records.rebuild(lesson)
    _learn_again(affected)  # A catch-up may have taken them meanwhile.
    return lesson


def _learn_again(causes: list[str]) -> None:
    with graph.writing():
        queues.add("lessons", causes)


def _is_only_mined(lesson: str) -> bool:
    return not (statements.of_lesson(lesson) or proposals.any_is_decided(lesson))


def is_vouched_for(lesson: str) -> bool:
    """Somebody stated it outright, where a model only words what others showed."""
    return any(statement.draft.author != "model" for statement in statements.of_lesson(lesson))


def _store(own_id: str, lesson: str, draft: Draft, source: Source) -> None:
    fields = asdict(source) | {"at": source.at or clock.now()}
    statements.add(Statement(id=own_id, lesson=lesson, draft=draft, **fields))


def withdraw(withdrawn: list[Statement]) -> None:
    """A lesson with nothing else behind it is no longer proposed."""
    with ledger.writing():
        for statement in withdrawn:
            statements.remove([statement])
            evidence.remove_quote(statement.lesson, statement.quote)
            records.rebuild(statement.lesson)


def _lesson_that_says(draft: Draft, source: Source) -> str | None:
    own = merging.Known("", draft, frozenset([source.repository]) if source.repository else None)
    alike = (
        known_lesson.id
        for known_lesson in merging.known_lessons().values()
        if known_lesson.places in (None, own.places)
        or source.repository in (known_lesson.places or ())
        if merging.are_the_same(own, known_lesson)
    )
    fed = lesson_sources.lesson_fed_by(source.cause, source.repository) if source.cause else None
    return fed or next(alike, None)


def tie_to_friction() -> None:
    """Give each stated lesson a cause. So that a later correction or retro in like words is one more witness."""
    for stated in statements.without_a_cause():
        draft = stated.draft
        with graph.writing():
            cause = (
                f"prefer:{draft.prefer}"
                if draft.prefer
                else phrases.Grouping().cause_of(Phrase("rule", draft.title))
            )
            queues.add("lessons", [cause])
        with ledger.writing():
            lesson_sources.feed_if_free(stated.lesson, cause, stated.repository)
            statements.set_cause(stated.id, cause)
