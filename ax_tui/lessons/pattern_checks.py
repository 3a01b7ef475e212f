"""The check that a pattern of failures allows, whoever words its fix."""

from collections import Counter

from ax_tui.core.findings import Change, Failure
from ax_tui.friction.check_builders import Predicate, any_of, check_of, literal, starting

MAX_ALTERNATIVES = 6


def check_for(
    failures: list[Failure], right: list[list[str]], change: Change | None = None
) -> Predicate | None:
    """It can guard where the error, or a proven `change`, blames something that shows before the call.

    `right` are the first words of the commands that do the job properly, which are opportunities too.
    """
    starts = [each for each, _ in Counter(e.start for e in failures).most_common(MAX_ALTERNATIVES)]
    example = next(each for each in failures if each.start == starts[0])
    signatures = Counter(each.signature for each in failures if each.signature)
    errors = [{"error": each} for each, _ in signatures.most_common(MAX_ALTERNATIVES)]
    if not errors:
        return None
    if example.tool != "shell":
        return check_of(any_of({"name": literal(each[0])} for each in starts), any_of(errors))
    telltale = example.telltale if example.telltale is not None else _shown_by(change)
    if telltale and "launcher" in telltale:
        return check_of({"tool": ["shell"]}, {"command": telltale})
    if telltale and "unquoted" in telltale:  # The shell trips over it, whatever the command.
        return check_of({"command": {"has": [telltale["unquoted"]]}}, {"command": telltale})
    # Of a system tool's many uses, only the one in question is an opportunity.
    narrowed = telltale if telltale and example.is_about_machine else {}
    when = any_of([*(starting(each, **narrowed) for each in starts), *map(starting, right)])
    if change and change.kind == "step" and example.symptom == "work":
        return check_of(when, {"outcome": ["failed"]})
    if telltale is None or (change and change.kind == "step"):
        return check_of(when, any_of(errors))
    return check_of(when, any_of(starting(each, **telltale) for each in starts))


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
