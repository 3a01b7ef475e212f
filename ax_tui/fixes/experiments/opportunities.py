"""Where a lesson's situation came up, and how it went, for each of the three kinds of lesson."""

from collections.abc import Iterable
from typing import Literal

from ax_tui.core.findings import Draft, Form, Friction
from ax_tui.core.verdicts import Opportunity
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.store.graph import frictions
from ax_tui.store.graph.check_matches import Result
from ax_tui.store.graph.occasions import (
    Occasion,
    Since,
    members_of_new_families,
    of_any_work,
    of_check,
    of_skill,
)
from ax_tui.store.ledger import inspections, lesson_sources, repositories

# By its check, by a repeated request being met, only by whether the finding comes back or, for a
# hint, which comes after the mistake, by whether the session then got past it at once.
Measure = Literal["check", "request", "recurrence", "recovery"]


def measure_of(draft: Draft, form: Form) -> Measure:
    if form == "hint":
        return "recovery"
    return "check" if draft.check else "request" if draft.request else "recurrence"


def occasions_of(
    lesson: str, draft: Draft, scope: list[str], since: float = 0, skill: str = ""
) -> list[Occasion]:
    """In sessions in scope that started after `since`. `skill` is the one that was written for it."""
    bounds = Since(repositories.current(scope), since)
    findings = findings_of(lesson, draft, scope, since, skill)
    if scoped := ScopedCheck.of(draft, scope):
        return of_check(scoped.key, bounds) + findings
    if not draft.request:
        return of_any_work(bounds) + findings
    uses = of_skill(skill, bounds) if skill else []
    used_in = {occasion.family for occasion in uses}
    return uses + [occasion for occasion in findings if occasion.family not in used_in]


def findings_of(
    lesson: str, draft: Draft, scope: list[str], since: float = 0, skill: str = ""
) -> list[Occasion]:
    """The friction that the lesson is made from, of which a check may see only a part, and cited breaches."""
    in_scope = {each.session for each in of_any_work(Since(repositories.current(scope), since))}
    causes = lesson_sources.causes_of(lesson)
    return [
        Occasion(session, family, friction.at, _result(friction, draft, skill))
        for cause in causes
        for friction, session, family, _ in frictions.of_cause(cause)
        if session in in_scope
    ] + _cited_breaches(lesson, Since(repositories.current(scope), since))


def _cited_breaches(lesson: str, bounds: Since) -> list[Occasion]:
    if not (breaches := inspections.breaches_of(lesson, bounds.at)):
        return []
    families = {member.id: member.family for member in members_of_new_families(bounds, "")}
    return [
        Occasion(breach.session, families[breach.session], breach.at, "mistake")
        for breach in breaches
        if breach.session in families
    ]


def _result(friction: Friction, draft: Draft, skill: str) -> Result:
    """With no skill to use, a request is met when the agent takes nearly all of the lesson's steps."""
    taken = set(draft.commands) & set(friction.ran)
    return "right" if not skill and taken and len(taken) >= 0.8 * len(draft.commands) else "mistake"


def by_family(occasions: Iterable[Occasion]) -> dict[str, list[Occasion]]:
    families: dict[str, list[Occasion]] = {}
    for occasion in sorted(occasions, key=lambda occasion: occasion.at):
        families.setdefault(occasion.family, []).append(occasion)
    return families


def is_telling(occasions: list[Occasion], measure: Measure) -> bool:
    """Whether they say anything about the fix. Taking the old way and getting away with it does not."""
    if measure == "recovery":
        return any(occasion.result == "mistake" for occasion in occasions)
    return any(occasion.result not in ("harmless", "unclear") for occasion in occasions)


def opportunity_of(occasions: list[Occasion], measure: Measure) -> Opportunity:
    """One family's occasions, in order. A stopped call is addressed only if the fix was then used."""
    mistakes = [occasion for occasion in occasions if occasion.result == "mistake"]
    stop = next((occasion for occasion in occasions if occasion.result == "prevented"), None)
    later = {occasion.result for occasion in occasions if stop and occasion.at >= stop.at}
    results = {occasion.result for occasion in occasions}
    telling = mistakes[0] if mistakes else stop or occasions[0]
    # A check and a finding may both report one call.
    times_made = len({mistake.at for mistake in mistakes})
    return Opportunity(
        telling.session,
        telling.at,
        mistake=times_made > (measure == "recovery") or bool(stop and "right" not in later),
        prevented=stop is not None,
        false_alarm="harmless" in later,
        backfired="backfired" in results and "right" not in results,
    )
