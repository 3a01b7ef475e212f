"""Rebuild a lesson's words, counts and evidence from the friction that feeds it."""

from msgspec.structs import replace

from ax_tui.core import clock, tolls
from ax_tui.core.checks import schema
from ax_tui.core.events import id_of
from ax_tui.core.findings import Draft, Friction, Witnessed, changes_by_support
from ax_tui.lessons.learning.reach import scope_of
from ax_tui.lessons.learning.rules_writer import write_or_none
from ax_tui.store.graph import frictions, sessions
from ax_tui.store.graph.families import family_of
from ax_tui.store.ledger import (
    authors,
    evidence,
    experiments,
    lesson_sources,
    lessons,
    repositories,
    statements,
)
from ax_tui.store.ledger.models import Lesson, Statement

MAX_QUOTED_WITNESSES = 100
MAX_REPEAT_QUOTES = 20


def new_id(cause: str, repository: str) -> str:
    minted = id_of(cause, repository)
    while lessons.find(minted):
        minted = id_of(minted)
    return minted


def rebuild(lesson_id: str) -> None:
    places: dict[str, list[str]] = {}
    for cause, repository in lesson_sources.of_lesson(lesson_id):
        places.setdefault(cause, []).append(repository)
    fed = []
    for cause, ids in places.items():
        wanted = set(repositories.current(ids))
        fed += [
            witnessed for witnessed in frictions.of_cause(cause) if witnessed.repository in wanted
        ]
    fed.sort(key=lambda witnessed: -witnessed.friction.at)
    stated = statements.of_lesson(lesson_id)
    stated.sort(
        key=lambda statement: bool(statement.signer)
    )  # A pack's words do not replace this machine's.
    # Exact edits say the most, then a writer's words, and then a check.
    draft = max(
        [*(statement.draft for statement in stated), *filter(None, [write_or_none(fed)])],
        key=lambda draft: (bool(draft.fixes), draft.author != "ax", draft.check is not None),
        default=None,
    )
    by_turn = {
        (witnessed.session, witnessed.friction.event or witnessed.friction.problem): witnessed
        for witnessed in [*map(_as_a_witness, stated), *fed]
    }
    seen = sorted(by_turn.values(), key=lambda witnessed: -witnessed.friction.at)
    lost = _witnesses_lost_from_the_graph(lesson_id)
    lost = {
        each: lost[each]
        for each in lost.keys() - {"", *(statement.session for statement in stated)}
    }
    if draft:
        if any(
            statement.draft.author != "model" for statement in stated
        ):  # Somebody vouches for it.
            draft = replace(draft, needs_witnesses=0)
        _save(lesson_id, draft, seen, lost, [statement for statement in stated if statement.signer])
    elif not lost:
        lessons.mark_unsupported(lesson_id)


def _as_a_witness(stated: Statement) -> Witnessed:
    family = family_of(stated.session)
    friction = Friction(
        "", stated.event, stated.at, stated.quote, origin=stated.origin, wasted_calls=0
    )
    cited = frictions.at_turns(stated.session, [stated.event])
    friction.toll = tolls.total(witnessed.friction.toll for witnessed in cited)
    (repository,) = repositories.current([stated.repository])
    return Witnessed(friction, stated.session, family or stated.session or stated.id, repository)


def _witnesses_lost_from_the_graph(lesson_id: str) -> dict[str, str]:
    """Session to family. After a graph is rebuilt, the ledger's quotes may be all that is left."""
    quoted = evidence.families_of(lesson_id)
    known = sessions.known_among(quoted)
    return {session: family for session, family in quoted.items() if session not in known}


def _save(
    lesson_id: str,
    draft: Draft,
    seen: list[Witnessed],
    lost: dict[str, str],
    packed: list[Statement],
) -> None:
    if draft.check:
        schema.validate(draft.check)
    known = lessons.find(lesson_id)
    lesson = known or Lesson(id=lesson_id, created_at=clock.now())
    if not experiments.in_force_for_lesson(lesson_id):
        if known and known.draft.author != "ax":
            draft = replace(known.draft, needs_witnesses=draft.needs_witnesses)
        lesson.draft = draft
        lesson.repository = scope_of(lesson.draft, seen)
    lesson.supported = True
    lesson.repositories = sorted({witnessed.repository for witnessed in seen} - {""})
    families = {*lost.values(), *(witnessed.family for witnessed in seen)} - {
        statement.id for statement in packed
    }
    weights = authors.weights() if packed else {}
    lent = sum(
        weights.get(statement.signer, 0) * max(1, statement.incidents) for statement in packed
    )
    lesson.witnesses = len(families) + int(lent + 0.5)
    lesson.occurrences = len(seen) + len(lost)
    lesson.wasted_calls = sum(witnessed.friction.wasted_calls for witnessed in seen)
    lesson.wasted_tokens = sum(witnessed.friction.wasted_tokens for witnessed in seen)
    lesson.toll = tolls.total(witnessed.friction.toll for witnessed in seen)
    lesson.first_at, lesson.last_at = seen[-1].friction.at, seen[0].friction.at
    lesson.save(force_insert=known is None)
    evidence.replace(lesson_id, _evidence(seen), keeping=lost)


def _evidence(seen: list[Witnessed]) -> list[Witnessed]:
    """One entry for each witness, those that show the fix first, and then some repeats."""
    best = next((key for key, _ in changes_by_support(seen)), "")

    def lacks_the_fix(each: Witnessed) -> tuple[bool, bool]:
        changes = each.friction.failure.changes if each.friction.failure else []
        return all(change.key != best for change in changes), not each.friction.remedy

    leading: dict[str, Witnessed] = {}
    repeats = []
    for witnessed in sorted(seen, key=lacks_the_fix):
        if leading.setdefault(witnessed.family, witnessed) is not witnessed:
            repeats.append(witnessed)
    return [*list(leading.values())[:MAX_QUOTED_WITNESSES], *repeats[:MAX_REPEAT_QUOTES]]
