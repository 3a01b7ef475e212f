"""Write a session's retro from its transcript alone, with no model."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ax_tui.core.events import Event
from ax_tui.core.findings import DerivedRetro, Ending, Friction
from ax_tui.core.shell import commands as cmd
from ax_tui.core.text import code, gist, one_line, series
from ax_tui.history.session import verifications
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.retros.corrections import corrections_in
from ax_tui.lessons.retros.ending import ending_of, is_api_error, open_question
from ax_tui.lessons.retros.mishaps import mishaps
from ax_tui.store.graph.commits import CommitCall

MAX_ITEMS = 8
# Only the last few of these calls are parsed, which keeps a long session cheap.
_MAY_VERIFY = re.compile(r"test|spec|lint|check|build|clippy|vet|tsc|mypy|ruff|make|compile")
CHECKS_READ = 8


class _Check(NamedTuple):
    name: str
    call: Event
    passed: bool | None


def derive(
    timeline: Timeline, frictions: list[Friction], commits: list[CommitCall]
) -> DerivedRetro:
    checks = _last_checks(timeline)
    red = [check for check in checks if _is_left_red(timeline, check)]
    worked = [friction.quote for friction in frictions if friction.remedy and friction.is_told]
    worked += [f"{code(check.name)} passed" for check in checks if check.passed]
    worked += [f"Committed “{one_line(c.subject, 100)}”" for c in commits[-3:] if c.subject]
    errors = (one_line(event.text, 140) for event in timeline.events if is_api_error(event))
    ending = ending_of(timeline, commits, bool(red))
    to_do = [*_cut_short(timeline, frictions, ending), *_to_do(timeline, frictions, red)]
    return DerivedRetro(
        tried=_first_ask(timeline) + _activity(timeline),
        worked=list(dict.fromkeys(worked))[-MAX_ITEMS:],
        failed=mishaps(frictions) + list(dict.fromkeys(errors))[-1:],
        next=list(dict.fromkeys(to_do))[:MAX_ITEMS],
        ending=ending,
        corrected=corrections_in(timeline, frictions)[-MAX_ITEMS:],
    )


def _cut_short(timeline: Timeline, frictions: list[Friction], ending: Ending) -> list[str]:
    """The request that was under way, unless it is the title, a correction or a bare go-ahead."""
    prompts = [event for event in timeline.events if event.kind == "prompt"]
    if ending.kind not in ("interrupted", "error", "unfinished") or len(prompts) < 2:
        return []
    if ending.kind == "interrupted" and all(call.at < prompts[-1].at for call in timeline.calls):
        return []  # It was taken back before any work began.
    return [
        f"Pick up the last request: “{gist(prompts[-1].text, 200)}”"
        for friction in frictions
        if friction.event == prompts[-1].key and friction.kind == "request"
    ]


def _to_do(timeline: Timeline, frictions: list[Friction], red: list[_Check]) -> Iterator[str]:
    if question := open_question(timeline):
        yield f"Answer: “{question}”"
    for check in red:
        diagnosis = timeline.diagnosis(check.call)
        error = f" with {code(diagnosis.line)}" if diagnosis and diagnosis.line else ""
        yield f"Look at {code(check.name)}: its last run failed{error}"
    for friction in frictions:
        if friction.kind == "unverified":
            files = series([code(path, 60) for path in friction.ran], 2)
            yield f"Check {files}: no test or build followed the edit"
        elif friction.rule and friction.rule.is_standing and friction.is_told:
            yield friction.rule.text


def _first_ask(timeline: Timeline) -> list[str]:
    asks = (event.text for event in timeline.events if event.kind in ("prompt", "brief"))
    return [f"Asked: “{gist(text, 160)}”" for text in islice(asks, 1)]


def _activity(timeline: Timeline) -> list[str]:
    edits = (call for call in timeline.calls if call.tool == "edit" and call.outcome == "ok")
    edited = Counter(timeline.relative(path) for call in edits for path in call.paths)
    if edited:
        return [f"Edited {series([code(path, 70) for path, _ in edited.most_common()])}"]
    read = Counter(timeline.relative(path) for call in timeline.calls for path in call.paths)
    if read:
        return [f"Read {series([code(path, 70) for path, _ in read.most_common()])}"]
    shells = (call for call in timeline.calls if call.tool == "shell")
    heads = [
        " ".join(cmd.head(c)) for call in islice(shells, 12) for c in timeline.commands(call)[:1]
    ]
    names = heads or [call.name for call in timeline.calls]
    return [f"Ran {series([code(name, 50) for name in dict.fromkeys(names)])}"] if names else []


def _last_checks(timeline: Timeline) -> list[_Check]:
    """The last run of each kind of check, since tests that pass answer for those that failed before."""
    last: dict[str, _Check] = {}
    shells = (
        c for c in reversed(timeline.calls) if c.tool == "shell" and c.outcome in ("ok", "failed")
    )
    for call in islice((c for c in shells if _MAY_VERIFY.search(c.text, 0, 400)), CHECKS_READ):
        for command in reversed(timeline.commands(call)):
            if kind := verifications.check_kind(command):
                passed = verifications.passed(timeline, call, command)
                last.setdefault(kind, _Check(" ".join(cmd.head(command)), call, passed))
    return list(last.values())


def _is_left_red(timeline: Timeline, check: _Check) -> bool:
    """It ran and failed, and no edit since then may have mended it."""
    diagnosis = timeline.diagnosis(check.call)
    if check.passed is not False or not diagnosis:
        return False
    has_run = diagnosis.symptom in ("work", "other", "unclear")
    return has_run and all(call.at <= check.call.at for call, _ in timeline.edits)
