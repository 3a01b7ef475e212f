"""The errors that a lesson knows surely enough to be given as a hint when a call meets one."""

from collections.abc import Iterator

from msgspec import Struct

from ax_tui.core.checks.builders import Predicate, check_of, literal, starting
from ax_tui.core.checks.matcher import can_guard
from ax_tui.core.clients import HOOKS
from ax_tui.core.findings import Draft, Failure, Friction
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.graph import frictions
from ax_tui.store.ledger import lesson_sources

MAX_ERRORS = 24
# A signature with fewer characters of its own than this could be part of any line.
MIN_SIGNATURE = 8
_MISSING_PROGRAM = ("command not found: {}", "{}: command not found", "{}: not found")


class KnownError(Struct, frozen=True):
    """A call that matches every predicate of `call`, and whose result has a line with this signature."""

    call: list[Predicate]
    signature: str


def errors_known_to(lesson: str, draft: Draft) -> list[KnownError]:
    """From the failures that it was learned from, and from its check for those that are not in this history."""
    seen = list(_frictions_of(lesson))
    signatures = {friction.failure.signature for friction in seen if friction.failure}
    found = [
        *(error for friction in seen for error in _from_friction(friction)),
        *(error for error in _from_check(draft) if error.signature not in signatures),
    ]
    only = only_client(lesson, draft)
    hears_any_tool = any(h.failure_event for name, h in HOOKS.items() if only in (None, name))
    sure = {
        repr(error): error
        for error in found
        if len(error.signature.replace("*", "")) >= MIN_SIGNATURE
        and (hears_any_tool or any(_names(part, "command") for part in error.call))
    }
    return list(sure.values())[:MAX_ERRORS]


def why_no_hint(lesson: str, draft: Draft) -> str | None:
    if errors_known_to(lesson, draft):
        return None
    return "the lesson knows no error that a hook can recognise in a call's result"


def _frictions_of(lesson: str) -> Iterator[Friction]:
    sources = set(lesson_sources.of_lesson(lesson))
    for cause in sorted({cause for cause, _ in sources}):
        for witnessed in frictions.of_cause(cause):
            if (cause, witnessed.repository) in sources:
                yield witnessed.friction


def _from_friction(friction: Friction) -> Iterator[KnownError]:
    """A red check fails for many reasons, and no hook hears of a call that was refused."""
    failure = friction.failure
    if not failure or friction.kind == "check" or failure.symptom == "refused":
        return
    if failure.tool == "shell":
        for signature in _wordings(failure):
            yield KnownError([_call_of(failure)], signature)
    elif failure.changes or failure.tool not in ("read", "search", "edit"):
        # Otherwise the error is about one file, which a signature does not tell from the next.
        yield KnownError([{"name": literal(failure.start[0])}], failure.signature)


def _call_of(failure: Failure) -> Predicate:
    telltale = failure.telltale or {}
    is_about_any_command = "launcher" in telltale or "unquoted" in telltale
    return {"command": telltale} if is_about_any_command else starting(failure.start, **telltale)


def _wordings(failure: Failure) -> list[str]:
    if failure.symptom == "missing_path":  # Its signature would fit any other path too.
        return [failure.line.lower()]
    if failure.symptom == "missing_program":  # Each shell words this in its own way.
        return [failure.signature, *(each.format(failure.start[-1]) for each in _MISSING_PROGRAM)]
    return [failure.signature]


def _from_check(draft: Draft) -> Iterator[KnownError]:
    if not draft.check:
        return
    when = draft.check["when"]
    for mistake, signature in _with_signatures(draft.check["mistake"], draft.symptom):
        names_a_call = any(_names(part, "command", "name") for part in (when, mistake))
        if names_a_call and can_guard(check_of(when, mistake)):
            yield KnownError([when, mistake], signature)


def _with_signatures(mistake: Predicate, signature: str) -> Iterator[tuple[Predicate, str]]:
    """Each way to make the mistake, as what shows before the call and the error that follows."""
    signature = mistake.get("error", signature)
    rest = {k: v for k, v in mistake.items() if k not in ("error", "outcome", "without")}
    if list(rest) == ["any"]:
        for option in rest["any"]:
            yield from _with_signatures(option, signature)
    elif signature:
        yield rest, signature


def _names(predicate: Predicate, *keys: str) -> bool:
    """Whether every step that it matches has to pass a test of one of these kinds."""
    if any(key in predicate for key in keys):
        return True
    return "any" in predicate and all(_names(option, *keys) for option in predicate["any"])
