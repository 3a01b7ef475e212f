"""The check that a pattern of failures allows, whoever words its fix."""

from collections import Counter

from msgspec.structs import replace

from ax_tui.core.checks.builders import Predicate, any_of, check_of, literal, starting
from ax_tui.core.checks.matcher import can_guard
from ax_tui.core.findings import Change, Draft, Failure, Witnessed, changes_by_support
from ax_tui.lessons.learning.verifier import MIN_WITNESSES

MAX_ALTERNATIVES = 6


def with_check_of(draft: Draft, patterns: list[list[Witnessed]]) -> Draft:
    """Somebody's words for these patterns, with one check for all the errors among them."""
    failing = [own for own in patterns if own[0].friction.failure][:MAX_ALTERNATIVES]
    made = [(_failures(own), _change_named(own, draft.text)) for own in failing]
    checks = [
        (check, failures[0]) for failures, change in made if (check := check_for(failures, change))
    ]
    # Only what shows before the call can guard, and only its matches need telling from false alarms.
    checks = [check for check in checks if can_guard(check[0]) == can_guard(checks[0][0])]
    if not checks:
        return draft
    (_, main), whole = checks[0], [each for each, _ in checks]
    check = check_of(*(any_of(each[part] for each in whole) for part in ("when", "mistake")))
    has_a_symptom = main.symptom != "work" and (can_guard(check) or len(checks) == 1)
    symptom = main.signature if has_a_symptom else ""
    return replace(draft, check=check, symptom=symptom, is_from_failures=not symptom)


def with_check_by_result(draft: Draft, patterns: list[list[Witnessed]]) -> Draft:
    """For a lesson with a condition that no call shows, such as "in a new worktree": the error is the mistake."""
    failures = [replace(failure, telltale=None) for own in patterns for failure in _failures(own)]
    return replace(draft, check=check_for(failures), symptom="")


def _failures(seen: list[Witnessed]) -> list[Failure]:
    return [witnessed.friction.failure for witnessed in seen if witnessed.friction.failure]


def _change_named(seen: list[Witnessed], text: str) -> Change | None:
    """The best supported change that the words also give."""
    known = {change.key: change for failure in _failures(seen) for change in failure.changes}
    named = (
        known[key]
        for key, support in changes_by_support(seen)
        if support >= MIN_WITNESSES
        and all(word in text for word in (*known[key].new, *known[key].old))
    )
    return next(named, None)


def check_for(failures: list[Failure], change: Change | None = None) -> Predicate | None:
    """The check for a pattern of failures.

    It can guard where the error, or a proven `change`, blames something that shows before the call.
    """
    starts = [
        each
        for each, _ in Counter(failure.start for failure in failures).most_common(MAX_ALTERNATIVES)
    ]
    example = next(failure for failure in failures if failure.start == starts[0])
    signatures = Counter(failure.signature for failure in failures if failure.signature)
    errors = [{"error": each} for each, _ in signatures.most_common(MAX_ALTERNATIVES)]
    if not errors:
        return None
    if example.tool != "shell":
        return check_of(any_of({"name": literal(start[0])} for start in starts), any_of(errors))
    telltale = example.telltale if example.telltale is not None else _shown_by(change)
    if telltale and "launcher" in telltale:
        return check_of({"tool": ["shell"]}, {"command": telltale})
    if telltale and "unquoted" in telltale:  # The shell trips over it, whatever the command.
        return check_of({"command": {"has": [telltale["unquoted"]]}}, {"command": telltale})
    # Of a system tool's many uses, only the one in question is an opportunity.
    narrowed = telltale if telltale and example.is_about_machine else {}
    right = [change.new] if change and change.kind == "start" and change.new else []
    when = any_of([*(starting(start, **narrowed) for start in starts), *map(starting, right)])
    if change and change.kind == "step" and example.symptom == "work":
        return check_of(when, {"outcome": ["failed"]})
    if telltale is None or (change and change.kind == "step"):
        return check_of(when, any_of(errors))
    return check_of(when, any_of(starting(start, **telltale) for start in starts))


def _shown_by(change: Change | None) -> Predicate | None:
    match change:
        case Change(kind="start"):
            return {}
        case Change(kind="options", old=old) if old:
            return {"has": [literal(each.partition("=")[0]) for each in old]}
        case Change(kind="options", new=new):
            return {"lacks": [literal(new[0].partition("=")[0])]}
        case Change(kind="variable", new=new):
            return {"lacks_env": [each.partition("=")[0] for each in new]}
    return None
