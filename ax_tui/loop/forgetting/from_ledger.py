"""Remove what the ledger quotes from sessions and repositories, and the lessons that rested on it."""

from msgspec.structs import replace

from ax_tui.core.entry_bodies import Trace
from ax_tui.core.findings import Draft, Phrase
from ax_tui.lessons.friction import phrases
from ax_tui.lessons.learning import records
from ax_tui.lessons.learning.stage import learn_lessons
from ax_tui.lessons.learning.stated import is_vouched_for
from ax_tui.store.database import graph, ledger
from ax_tui.store.diary import writing
from ax_tui.store.graph import frictions
from ax_tui.store.ledger import (
    entries,
    erasure,
    experiments,
    lesson_sources,
    lessons,
    proposals,
    statements,
)
from ax_tui.store.ledger.entries import Entry
from ax_tui.store.ledger.tombstones import Covers

_WORDLESS = Draft(
    "A lesson whose words were forgotten", "Its words were forgotten.", "forgotten", "", []
)


def remove_from_ledger(covers: Covers) -> None:
    _remove_stated_phrases(covers)
    with ledger.writing():
        erasure.erase_what_came_from(covers)
        _remove_opportunities(set(covers.sessions))
    learn_lessons()
    with ledger.writing():
        gone = {each for lesson in covers.lessons for each in _reconsider(lesson)}
        writing.erase(_entries_about(covers, gone))
        in_use = {repository for own in experiments.running() for repository in own.repositories}
        if in_use.isdisjoint(covers.repositories):  # A guard finds its repository by these rows.
            erasure.erase_repositories(covers.repositories)


def _remove_stated_phrases(covers: Covers) -> None:
    """The graph groups the words of a stated lesson with those of corrections."""
    stated = statements.listed()
    doomed = [
        statement
        for statement in stated
        if statement.session in covers.sessions or statement.repository in covers.repositories
    ]
    with graph.writing():
        for cause in {statement.cause for statement in doomed if statement.cause}:
            kept = [
                Phrase("rule", statement.draft.title)
                for statement in stated
                if statement.cause == cause and statement not in doomed
            ]
            phrases.keep_only(cause, kept)


def _remove_opportunities(sessions: set[str]) -> None:
    for experiment in experiments.listed():
        experiment.observed.opportunities = [
            o for o in experiment.observed.opportunities if o.session not in sessions
        ]
        experiments.set_observed(experiment.id, experiment.observed)
        baseline = [o for o in experiment.baseline if o.session not in sessions]
        experiments.set_baseline(experiment.id, baseline)


def _reconsider(lesson_id: str) -> list[str]:
    """Word it again from the evidence that is left, or remove it. Returns the ids that are gone."""
    lesson_id = lessons.standing_id(lesson_id) or lesson_id
    records.rebuild(lesson_id)
    _drop_model_wording(lesson_id)
    if (lesson := lessons.find(lesson_id)) is None:
        return []
    for cause in lesson_sources.causes_of(lesson_id):
        is_stated = statements.any_has_cause(cause)
        if not (is_stated or frictions.has_cause(cause)):
            lesson_sources.remove_of_cause(cause)
    ids = lessons.ids_of(lesson_id)
    if any(map(experiments.in_force_for_lesson, ids)):
        lessons.clear_counts_if_unsupported(lesson_id)
        return []
    if lesson.supported:
        lessons.reword(ids, lesson.draft)
        return []
    keep_rejection = _is_rejected_and_still_fed(lesson_id)
    erasure.erase_lessons(ids, keep_rejection)
    if keep_rejection:
        lessons.reword(ids, _WORDLESS)
    return ids


def _drop_model_wording(lesson_id: str) -> None:
    """If too little is left of what it was shown. The rules may still be able to word the lesson."""
    lesson = lessons.find(lesson_id)
    if lesson is None or lesson.draft.author != "model" or is_vouched_for(lesson_id):
        return
    cited = statements.of_lesson(lesson_id)
    if not cited or lesson.witnesses < lesson.draft.needs_witnesses:
        statements.remove(cited)
        lesson.draft = replace(lesson.draft, author="ax")
        lesson.save()
        records.rebuild(lesson_id)


def _is_rejected_and_still_fed(lesson_id: str) -> bool:
    """Too little is left to word it, but one more witness must not offer it again."""
    return proposals.any_is_rejected(lesson_id) and bool(lesson_sources.of_lesson(lesson_id))


def _entries_about(covers: Covers, lessons: set[str]) -> list[Entry]:
    """Oldest first, so that what was derived from a doomed entry is met after it."""
    gone = {*covers.sessions, *covers.repositories, *lessons}
    gone |= {alias[5:] for alias in covers.aliases if alias.startswith("path:")}
    doomed = []
    for entry in entries.except_forms("checkpoint", "tombstone"):
        rests_on = {entry.session, entry.body.get("repository"), entry.body.get("lesson")}
        rests_on |= set(entry.related("derived_from"))
        if entry.form == "trace":
            rests_on |= {excerpt.id.partition("#")[0] for excerpt in entry.read_as(Trace).sources}
        if not gone.isdisjoint(rests_on):
            gone.add(entry.id)
            doomed.append(entry)
    return doomed
