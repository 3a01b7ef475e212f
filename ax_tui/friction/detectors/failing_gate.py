"""A linter, formatter or commit hook that keeps failing, and what clears it."""

import re
from collections.abc import Iterator
from itertools import takewhile

import msgspec
from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, fixes_by_support
from ax_tui.core.hints import Hints
from ax_tui.core.patterns import lazy
from ax_tui.core.text import code, one_line
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates
from ax_tui.friction.bypass import bypasses
from ax_tui.friction.timeline import Timeline, tokens_of
from ax_tui.friction.wording import any_of, check_of, commonest, literal, slug
from ax_tui.rules.shell import Command

NAME = "failing_gate"
CALLS_AHEAD = 12
BRANCH_WITHIN = 40
BRANCH = "branch"
_PROTECTED = Hints(
    (
        "no-commit-to-branch",
        "protected branch",
        "not allowed to commit",
        "not allowed to push",
        "commit directly to",
        "committing directly to",
    )
)
_COMMIT_HOOK = re.compile(
    r"pre-commit|husky|lefthook|lint-staged|hook id:|overcommit", re.IGNORECASE
)
_ABOUT_FORMATTING = lazy(rf'fmt(?![."])|{gates.FORMATTING}|^Diff in ', re.IGNORECASE)


class Gate(Struct):
    gate: tuple[str, ...]
    cure: tuple[str, ...]
    line: str


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        if call.tool != "shell" or not call.output or call.outcome not in ("ok", "failed"):
            continue
        later = timeline.calls[position + 1 : position + 1 + BRANCH_WITHIN]
        found = _on_a_protected_branch(timeline, call, later) or _check_that_failed(
            timeline, call, later[:CALLS_AHEAD]
        )
        if found:
            gate = " ".join(found.gate)
            cause = "gate:branch" if found.cure == (BRANCH,) else f"gate:{gate}"
            friction = Friction(
                NAME, cause, call.key, call.at, f"{code(gate)} failed with {code(found.line)}"
            )
            friction.wasted_calls, friction.wasted_tokens = 2, tokens_of([call])
            friction.detail, friction.fix = msgspec.to_builtins(found), " ".join(found.cure)
            if found.cure:
                friction.remedy = (
                    "a new branch cleared it"
                    if found.cure == (BRANCH,)
                    else f"{code(friction.fix)} cleared it"
                )
                friction.advice = _instruction(found)
            yield friction


def _on_a_protected_branch(timeline: Timeline, call: Event, later: list[Event]) -> Gate | None:
    is_about_branches = "branch" in call.output or "directly" in call.output
    if not (refusals := is_about_branches and _PROTECTED.lines_in(call.output)):
        return None
    doers = [each for each in timeline.commands(call) if not cmd.is_look_around(each)]
    gate = next(filter(gates.is_commit, doers), doers[-1] if doers else None)
    texts = [each for each in later if "checkout -b" in each.text or "switch -c" in each.text]
    if gate is None or not texts:
        return None
    line = call.output.split("\n")[min(own[0] for own in refusals.values())]
    return Gate(tuple(cmd.head(gate)), (BRANCH,), one_line(line.strip("- "), 100))


def _check_that_failed(timeline: Timeline, call: Event, later: list[Event]) -> Gate | None:
    diagnosis = timeline.diagnosis(call)
    if diagnosis is None or diagnosis.symptom not in ("work", "other", "unclear"):
        return None
    worked = [
        each for other in later if timeline.succeeded(other) for each in timeline.commands(other)
    ]
    if any(map(gates.is_commit, timeline.commands(call))) and _COMMIT_HOOK.search(call.output):
        return Gate(("git", "commit"), _before_the_next_commit(worked), diagnosis.line)
    gate = next(
        (each for each in diagnosis.suspects if gates.kind_of(each) in ("lint", "format")), None
    )
    if gate is None or gates.is_fixer(gate):
        return None
    fixer = next((each for each in worked if gates.is_fixer(each) and not bypasses(each)), None)
    if fixer and gates.kind_of(fixer) == "format":
        # It cannot have cured what was not about formatting. Output that only mentions
        # that, as a runner's list of tasks does, proves nothing if an edit came first.
        until_then = takewhile(lambda each: fixer not in timeline.commands(each), later)
        said = diagnosis.line if any(each.tool == "edit" for each in until_then) else call.output
        fixer = fixer if _ABOUT_FORMATTING.search(said) else None
    # A formatter's own check mode, followed by the formatter, is the check doing its job.
    if fixer and gates.words_of(fixer) == cmd.head(gate):
        return None
    return Gate(
        tuple(cmd.head(gate)), tuple(gates.words_of(fixer)) if fixer else (), diagnosis.line
    )


def _before_the_next_commit(worked: list[Command]) -> tuple[str, ...]:
    commit = next(filter(gates.is_commit, worked), None)
    if commit is None or bypasses(commit):
        return ()
    between = [each for each in worked[: worked.index(commit)] if not bypasses(each)]
    cure = next(filter(gates.is_fixer, between), None) or next(filter(gates.kind_of, between), None)
    return tuple(gates.words_of(cure)) if cure else ()


def _instruction(found: Gate) -> str:
    gate = code(" ".join(found.gate))
    if found.cure == (BRANCH,):
        return f"Create a feature branch before running {gate}"
    return f"After editing, run {code(' '.join(found.cure))} before {gate}"


def draft(seen: list[Witnessed]) -> Draft | None:
    fixes = fixes_by_support(seen)
    if not fixes or fixes[0][1] < 2:
        return None
    cured = [
        msgspec.convert(e.friction.detail, Gate) for e in seen if e.friction.fix == fixes[0][0]
    ]
    usual = commonest(each.gate for each in cured)
    found = next(each for each in cured if each.gate == usual)
    instruction, gate = _instruction(found), code(" ".join(found.gate))
    if found.cure == (BRANCH,):
        when = any_of({"command": {"starts": list(map(literal, each.gate))}} for each in cured)
        text = (
            f"{instruction} or committing. On the default branch it fails with {code(found.line)}."
        )
        steps = [
            "Run `git branch --show-current`.",
            "On the default branch, run `git switch -c <name>`.",
            f"Run {gate}.",
        ]
        return Draft(
            *(
                instruction,
                text,
                "before-committing-create-a-branch",
                f"before running {gate} or committing",
                steps,
            ),
            check=check_of(when, {"error": found.line}),
            is_safety_rule=True,
        )
    cure = " ".join(found.cure)
    return Draft(
        title=instruction,
        text=f"{instruction}. Without it, {gate} keeps failing on things that it would have caught or fixed.",
        name=slug("before committing run", cure),
        when="after editing files, and before a commit",
        steps=[
            f"Run {code(cure)}.",
            "Fix by hand whatever it still reports.",
            f"Run {gate}, without skipping any hook.",
        ],
        check=gates.before_commit(list(found.cure)),
        prefer=cure,
    )
