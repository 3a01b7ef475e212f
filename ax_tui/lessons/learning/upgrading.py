"""After an upgrade, tie each stored lesson to today's causes, by the turns that its evidence quotes.

So a rejection still holds and an experiment still counts. An undecided lesson that no writer
stands behind any longer is withdrawn.
"""

from collections import Counter

from ax_tui.core.events import id_of
from ax_tui.lessons.learning import records
from ax_tui.store.database import graph, ledger
from ax_tui.store.graph import frictions, queues
from ax_tui.store.ledger import (
    evidence,
    experiments,
    lesson_sources,
    lessons,
    repositories,
    statements,
)
from ax_tui.store.ledger.models import Lesson, Statement

# The firmest decision goes last, and so keeps a cause that two lessons share.


def tie_stored_lessons() -> None:
    if not (untied := lessons.untied()):
        return
    sources = {lesson: _sources_of(lesson) for lesson in untied}
    with graph.writing():
        queues.add("lessons", {cause for own in sources.values() for cause, _ in own})
    with ledger.writing():
        lessons.untie_all()
        for lesson, own in sources.items():
            lesson_sources.feed(lesson, own)
        for stored in lessons.with_ids(untied):
            _keep_the_user_s_words(stored)
            lessons.mark_unsupported(stored.id)
            records.rebuild(stored.id)
        lessons.mark_all_tied()


def _sources_of(lesson: str) -> set[tuple[str, str]]:
    """Each cause with a repository. Of several errors in one output, only the main one is meant."""
    quotes = evidence.of_lesson(lesson)
    seen = [
        witnessed
        for quote in quotes
        for witnessed in frictions.at_turns(quote.session, [quote.event or 0])
        if witnessed.friction.cause
        and (witnessed.friction.is_told or not witnessed.friction.failure)
        and (quote.event or witnessed.friction.problem == quote.quote)
    ]
    # Where one message gave several rules, the lesson is the one that it quotes.
    said = {quote.quote for quote in quotes}
    shared = Counter(witnessed.friction.event for witnessed in seen if witnessed.friction.event)
    # A fix that is written into one project does nothing for another that the evidence is now in.
    own = [experiment for experiment in experiments.running() if experiment.lesson == lesson]
    written_in = repositories.current(
        place for experiment in own for place in experiment.repositories
    )
    return {
        (witnessed.friction.cause, place)
        for witnessed in seen
        for place in written_in or [witnessed.repository]
        if shared[witnessed.friction.event] <= 1 or witnessed.friction.problem in said
    }


def _keep_the_user_s_words(lesson: Lesson) -> None:
    """Words that the user typed stand by themselves, whatever guess they replaced."""
    quote = next(iter(evidence.of_lesson(lesson.id)), None)
    if lesson.draft.author == "user" and lesson.supported and quote:
        statements.add(
            Statement(
                id=id_of(lesson.id, "reworded"),
                lesson=lesson.id,
                repository=lesson.repository or "",
                session=quote.session,
                event=quote.event or 0,
                at=quote.at,
                origin=quote.origin,
                quote=quote.quote,
                draft=lesson.draft,
            )
        )
