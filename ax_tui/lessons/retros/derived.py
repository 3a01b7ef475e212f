"""Write a session's retro from its transcript alone, with no model."""

import re
from collections import Counter
from itertools import islice

from msgspec.structs import replace

from ax_tui.core.events import Event
from ax_tui.core.findings import Friction, Retro
from ax_tui.core.shell import commands as cmd
from ax_tui.core.text import code, count, gist, one_line, series
from ax_tui.history.session.timeline import Timeline

MAX_ITEMS = 8
MAX_ASKS = 4
# Only these calls are parsed, which keeps a long session cheap.
_MAY_VERIFY = re.compile(r"test|spec|lint|check|build|clippy|vet|tsc|mypy|ruff|make|compile")
_COMMIT_MESSAGE = re.compile(r"<<-?\s*['\"]?\w+['\"]?\n\s*(.+)")
_PROSE_FILES = (".md", ".txt", ".rst")


def derive(timeline: Timeline, frictions: list[Friction]) -> Retro:
    """Its `failed` has only the API's errors, until `with_failures` adds the friction."""
    edits = [call for call in timeline.calls if call.tool == "edit" and call.outcome == "ok"]
    checks = _last_checks(timeline)
    passed = [name for name, call in checks.items() if timeline.succeeded(call)]
    failing = [name for name, call in checks.items() if name not in passed]
    worked = [friction.quote for friction in frictions if friction.remedy]
    worked += [f"{code(name)} passed" for name in passed] + _commits(timeline)
    following = [
        friction.rule.text for friction in frictions if friction.rule and friction.rule.is_standing
    ]
    following += [f"Look at {code(name)}: its last run failed" for name in failing]
    following += _unchecked(timeline, edits, list(checks.values()))
    return Retro(
        tried=_asks(timeline) + _activity(timeline, edits),
        worked=list(dict.fromkeys(worked))[:MAX_ITEMS],
        failed=_api_errors(timeline),
        next=list(dict.fromkeys(following))[:MAX_ITEMS],
    )


def _asks(timeline: Timeline) -> list[str]:
    asks = [event.text for event in timeline.events if event.kind in ("prompt", "brief")]
    substantial = asks[:1] + [text for text in asks[1:] if len(text) > 15]
    shown = [gist(text, 160) for text in islice(dict.fromkeys(substantial), MAX_ASKS)]
    return [f"Asked: “{text}”" for text in shown]


def _activity(timeline: Timeline, edits: list[Event]) -> list[str]:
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


def _last_checks(timeline: Timeline) -> dict[str, Event]:
    """The last run of the latest few tests, builds and linters that got as far as running."""
    last: dict[str, Event] = {}
    shells = (
        c for c in reversed(timeline.calls) if c.tool == "shell" and c.outcome in ("ok", "failed")
    )
    for call in islice((c for c in shells if _MAY_VERIFY.search(c.text, 0, 120)), 8):
        diagnosis = timeline.diagnosis(call)
        if diagnosis and diagnosis.symptom not in ("work", "other", "unclear"):
            continue
        for command in diagnosis.suspects[:1] if diagnosis else timeline.commands(call):
            if cmd.is_verification(command) and len(last) < 3:
                last.setdefault(" ".join(cmd.head(command)), call)
    return last


def _commits(timeline: Timeline) -> list[str]:
    subjects = []
    for call in timeline.calls:
        if call.outcome != "ok" or "git commit" not in call.text or not timeline.succeeded(call):
            continue
        for command in timeline.commands(call):
            argv = command.argv
            flags = [
                n for n, word in enumerate(argv[:-1]) if re.fullmatch(r"-\w*m|--message", word)
            ]
            if argv[:2] == ["git", "commit"] and flags:
                message = argv[flags[0] + 1]
                heredoc = _COMMIT_MESSAGE.search(message) if message.startswith("$(") else None
                subjects.append((heredoc[1] if heredoc else message).strip().partition("\n")[0])
    return [f"Committed “{one_line(subject, 100)}”" for subject in subjects[-3:]]


def _unchecked(timeline: Timeline, edits: list[Event], checks: list[Event]) -> list[str]:
    last_check = max((call.at for call in checks), default=None)
    if last_check is None:
        return []
    late = [
        timeline.relative(path) for call in edits if call.at > last_check for path in call.paths
    ]
    names = [
        code(p, 70) for p in dict.fromkeys(late) if not p.endswith(_PROSE_FILES) and p[0] != "/"
    ]
    return [f"Check {series(names)}: edited after the last test or build"] if names else []


def _api_errors(timeline: Timeline) -> list[str]:
    notices = (event.text for event in timeline.events if event.kind == "notice")
    return [
        one_line(text, 140) for text in dict.fromkeys(notices) if text[:9].lower() == "api error"
    ]


def with_failures(retro: Retro, frictions: list[Friction]) -> Retro:
    """Lead `failed` with one line for each cause of friction, those with a fix first."""
    groups: dict[str, list[Friction]] = {}
    for friction in frictions:
        groups.setdefault(friction.cause or friction.problem.partition(" with `")[0], []).append(
            friction
        )
    ranked = sorted(
        groups.values(), key=lambda group: not any(friction.remedy for friction in group)
    )
    lines = [
        group[0].problem + (f" ({count(len(group), 'time')})" if len(group) > 1 else "")
        for group in ranked
    ]
    lines += retro.failed
    if len(lines) > MAX_ITEMS:
        lines[MAX_ITEMS - 1 :] = [f"…and {len(lines) - MAX_ITEMS + 1} more, in the transcript"]
    return replace(retro, failed=lines)
