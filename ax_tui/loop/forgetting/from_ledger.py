"""Remove what the ledger quotes from sessions and repositories, and the lessons that rested on it."""

from msgspec.structs import replace

from ax_tui.core.entry_bodies import Trace
from ax_tui.core.findings import Draft, Phrase
from ax_tui.fixes.experiments.counting import save_observed
from ax_tui.lessons.friction import phrases
from ax_tui.lessons.learning import records
from ax_tui.lessons.learning.stage import learn_lessons
from ax_tui.lessons.learning.stated import is_vouched_for
from ax_tui.store import entries, frictions
from ax_tui.store.database import AMONG, array, as_json, graph, ledger
from ax_tui.store.diary import writing
from ax_tui.store.entries import Entry
from ax_tui.store.ledger import Experiment, Lesson, Statement, running_experiments
from ax_tui.store.tombstones import Covers

_WORDLESS = Draft(
    "A lesson whose words were forgotten", "Its words were forgotten.", "forgotten", "", []
)


def remove_from_ledger(covers: Covers) -> None:
    sessions, places = array(covers.sessions), array(covers.repositories)
    _remove_stated_phrases(covers)
    with ledger.writing():
        for table in ("evidence", "statement", "hooked_session", "delivery", "read_retro"):
            ledger.rows(f"DELETE FROM {table} WHERE session {AMONG}", sessions)
        for table in ("statement", "lesson_source", "reflection"):
            ledger.rows(f"DELETE FROM {table} WHERE repository {AMONG}", places)
        ledger.rows(f"DELETE FROM evidence WHERE event {AMONG}", array(covers.turns))
        _remove_opportunities(set(covers.sessions))
    learn_lessons()
    with ledger.writing():
        gone = {each for lesson in covers.lessons for each in _reconsider(lesson)}
        writing.erase(_entries_about(covers, gone))
        in_use = {repository for own in running_experiments() for repository in own.repositories}
        if in_use.isdisjoint(covers.repositories):  # A guard finds its repository by these rows.
            ledger.rows(f"DELETE FROM checkout WHERE clone {AMONG}", places)
            ledger.rows(f"DELETE FROM clone WHERE id {AMONG}", places)
            ledger.rows(f"DELETE FROM repository WHERE id {AMONG}", places)


def _remove_stated_phrases(covers: Covers) -> None:
    """The graph groups the words of a stated lesson with those of corrections."""
    stated = list(Statement.select())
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
    for experiment in list(Experiment.select()):
        experiment.observed.opportunities = [
            o for o in experiment.observed.opportunities if o.session not in sessions
        ]
        save_observed(experiment, experiment.observed)
        baseline = [o for o in experiment.baseline if o.session not in sessions]
        ledger.rows(
            "UPDATE experiment SET baseline = ? WHERE id = ?", as_json(baseline), experiment.id
        )


def _reconsider(lesson_id: str) -> list[str]:
    """Word it again from the evidence that is left, or remove it. Returns the ids that are gone."""
    lesson_id = ledger.value("SELECT merged_into FROM lesson WHERE id = ?", lesson_id) or lesson_id
    records.rebuild(lesson_id)
    _drop_model_wording(lesson_id)
    if (lesson := Lesson.get_or_none(Lesson.id == lesson_id)) is None:
        return []
    for cause in ledger.column("SELECT cause FROM lesson_source WHERE lesson = ?", lesson_id):
        is_stated = ledger.value("SELECT 1 FROM statement WHERE cause = ?", cause)
        if not (is_stated or frictions.has_cause(cause)):
            ledger.rows("DELETE FROM lesson_source WHERE cause = ?", cause)
    ids = ledger.column("SELECT id FROM lesson WHERE ?1 IN (id, merged_into)", lesson_id)
    running = f"SELECT 1 FROM experiment WHERE closed_at IS NULL AND lesson {AMONG}"
    if ledger.value(running, array(ids)):
        ledger.rows(
            "UPDATE lesson SET witnesses = 0, occurrences = 0 WHERE id = ? AND NOT supported",
            lesson_id,
        )
        return []
    if lesson.supported:
        sql = "UPDATE lesson SET draft = ? WHERE merged_into = ?"
        ledger.rows(sql, as_json(lesson.draft), lesson_id)
        return []
    _remove_lessons(array(ids), keep_rejection=_is_rejected_and_still_fed(lesson_id))
    return ids


def _drop_model_wording(lesson_id: str) -> None:
    """If too little is left of what it was shown. The rules may still be able to word the lesson."""
    lesson = Lesson.get_or_none(Lesson.id == lesson_id)
    if lesson is None or lesson.draft.author != "model" or is_vouched_for(lesson_id):
        return
    is_cited = ledger.value("SELECT 1 FROM statement WHERE lesson = ?", lesson_id)
    if not is_cited or lesson.witnesses < lesson.draft.needs_witnesses:
        ledger.rows("DELETE FROM statement WHERE lesson = ?", lesson_id)
        lesson.draft = replace(lesson.draft, author="ax")
        lesson.save()
        records.rebuild(lesson_id)


def _is_rejected_and_still_fed(lesson_id: str) -> bool:
    """Too little is left to word it, but one more witness must not offer it again."""
    sql = "SELECT 1 FROM proposal JOIN lesson_source USING (lesson) WHERE lesson = ? AND status = 'rejected'"
    return bool(ledger.value(sql, lesson_id))


def _remove_lessons(ids: str, keep_rejection: bool) -> None:
    for table, column, key in (
        ("journal", "id", "journal"),
        ("locked_verdict", "experiment", "id"),
        ("delivery", "experiment", "id"),
    ):
        owned = f"SELECT {key} FROM experiment WHERE lesson {AMONG}"
        ledger.rows(f"DELETE FROM {table} WHERE {column} IN ({owned})", ids)
    for table in ("experiment", "evidence"):
        ledger.rows(f"DELETE FROM {table} WHERE lesson {AMONG}", ids)
    proposals = f"FROM proposal WHERE lesson {AMONG} AND NOT (? AND purpose = 'fix')"
    ledger.rows(f"DELETE FROM decision WHERE sig IN (SELECT sig {proposals})", ids, keep_rejection)
    ledger.rows(f"DELETE {proposals}", ids, keep_rejection)
    if keep_rejection:
        ledger.rows(f"UPDATE lesson SET draft = ? WHERE id {AMONG}", as_json(_WORDLESS), ids)
    else:
        ledger.rows(f"DELETE FROM lesson_source WHERE lesson {AMONG}", ids)
        ledger.rows(f"DELETE FROM lesson WHERE id {AMONG}", ids)


def _entries_about(covers: Covers, lessons: set[str]) -> list[Entry]:
    """Oldest first, so that what was derived from a doomed entry is met after it."""
    gone = {*covers.sessions, *covers.repositories, *lessons}
    gone |= {alias[5:] for alias in covers.aliases if alias.startswith("path:")}
    doomed = []
    for entry in entries.where("form NOT IN ('checkpoint', 'tombstone')"):
        rests_on = {entry.session, entry.body.get("repository"), entry.body.get("lesson")}
        rests_on |= set(entry.related("derived_from"))
        if entry.form == "trace":
            rests_on |= {excerpt.id.partition("#")[0] for excerpt in entry.read_as(Trace).sources}
        if not gone.isdisjoint(rests_on):
            gone.add(entry.id)
            doomed.append(entry)
    return doomed
