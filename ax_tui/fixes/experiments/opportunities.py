"""Where a lesson's situation came up, and how it went, for each of the three kinds of lesson."""

from collections.abc import Iterable
from typing import Literal

from ax_tui.core.findings import Draft, Friction
from ax_tui.core.verdicts import Opportunity
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.store.graph import frictions
from ax_tui.store.graph.check_matches import Result
from ax_tui.store.graph.occasions import Occasion, Since, of_any_work, of_check, of_skill
from ax_tui.store.ledger import lesson_sources, repositories

# By its check, by a repeated request being met, or only by whether the finding comes back.
Measure = Literal["check", "request", "recurrence"]


def measure_of(draft: Draft) -> Measure:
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
    """The friction that the lesson is made from, of which a check may see only a part."""
    in_scope = {each.session for each in of_any_work(Since(repositories.current(scope), since))}
    causes = lesson_sources.causes_of(lesson)
    return [
        Occasion(session, family, friction.at, _result(friction, draft, skill))
        for cause in causes
        for friction, session, family, _ in frictions.of_cause(cause)
        if session in in_scope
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


def is_telling(occasions: list[Occasion]) -> bool:
    """A session that only took the old way, and got away with it, shows nothing about the fix."""
    return any(occasion.result not in ("harmless", "unclear") for occasion in occasions)


def opportunity_of(occasions: list[Occasion]) -> Opportunity:
    """One family's occasions, in order. A stopped call is addressed only if the fix was then used."""
    mistake = next((occasion for occasion in occasions if occasion.result == "mistake"), None)
    stop = next((occasion for occasion in occasions if occasion.result == "prevented"), None)
    later = {occasion.result for occasion in occasions if stop and occasion.at >= stop.at}
    telling = mistake or stop or occasions[0]
    return Opportunity(
        telling.session,
        telling.at,
        mistake=bool(mistake or (stop and "right" not in later)),
        prevented=stop is not None,
        false_alarm="harmless" in later,
    )
