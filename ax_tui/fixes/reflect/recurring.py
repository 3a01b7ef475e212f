"""The dossier's errors and repeated requests, each as pieces in order of worth."""

from collections import Counter
from collections.abc import Iterator

from ax_tui.core import times
from ax_tui.core.findings import Witnessed, changes_by_support
from ax_tui.core.language.words import keywords, overlap
from ax_tui.core.text import count, reference
from ax_tui.fixes.reflect import episodes
from ax_tui.fixes.reflect.patterns import Pattern
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.store.graph import events
from ax_tui.store.graph.events import Window

MAX_EPISODES = 3
MAX_WORDINGS = 4
MAX_REMARKS_READ = 16


def by_worth(patterns: list[Pattern], subject: Subject) -> list[Pattern]:
    """What is new leads, and then what the most sessions met."""
    return sorted(
        patterns,
        key=lambda pattern: (
            not subject.is_new(pattern.rows[0].at),
            -pattern.sessions,
            -pattern.cost,
            pattern.id,
        ),
    )


def error_pieces(pattern: Pattern, subject: Subject) -> Iterator[str]:
    heading = _heading(pattern, subject)
    if _is_settled(pattern):
        yield heading
        return
    best = next((key for key, _ in changes_by_support(pattern.seen)), "")

    def worth(each: Witnessed) -> tuple[bool, ...]:
        changes = each.friction.failure.changes if each.friction.failure else []
        is_here = each.repository == (subject.repository or "")
        return is_here, any(own.key == best for own in changes), bool(each.friction.remedy)

    examples = {
        witnessed.family: witnessed
        for witnessed in sorted(pattern.seen, key=worth, reverse=True)[::-1]
    }
    ranked = sorted(
        examples.values(),
        key=lambda witnessed: (worth(witnessed), witnessed.friction.at),
        reverse=True,
    )
    # One that shows the usual fix, and then the others, which may show another or none.
    usual = [witnessed for witnessed in ranked if worth(witnessed) == worth(ranked[0])]
    chosen = [
        *usual[:2],
        *(witnessed for witnessed in ranked if witnessed not in usual),
        *usual[2:],
    ]
    for number, each in enumerate(chosen[:MAX_EPISODES]):
        is_elsewhere = each.repository != (subject.repository or "")
        episode = episodes.error_episode(each, subject.is_new(each.friction.at), is_elsewhere)
        yield episode if number else f"{heading}\n{episode}"
    yield _typical_remarks(chosen[MAX_EPISODES:])


def _typical_remarks(others: list[Witnessed]) -> str:
    """What the agent says of an error again and again is often its cause."""
    windows = filter(
        None,
        (events.window(witnessed.friction.event, 0, 8) for witnessed in others[:MAX_REMARKS_READ]),
    )
    said = [(window, remark) for window in windows for remark in episodes.remarks_after(window)]
    words = {remark: keywords(remark) for _, remark in said}

    def typicality(window: Window, remark: str) -> float:
        return sum(overlap(words[remark], words[other]) for own, other in said if own is not window)

    best = {id(pair[0]): pair for pair in sorted(said, key=lambda pair: typicality(*pair))}
    shown = sorted(best.values(), key=lambda pair: -typicality(*pair))[:MAX_EPISODES]
    return "\n".join(
        f"- {episodes.label(window)}, the agent said: {remark}" for window, remark in shown
    )


def request_pieces(pattern: Pattern, subject: Subject) -> Iterator[str]:
    said = list({witnessed.family: witnessed for witnessed in reversed(pattern.seen)}.values())[
        ::-1
    ]
    wordings = {
        window.event.text.lower(): window
        for witnessed in said[:12][::-1]
        if (window := events.window(witnessed.friction.event, 12, 0))
    }
    shown = list(wordings.values())[::-1][:MAX_WORDINGS]
    lines = [_heading(pattern, subject)]
    for number, window in enumerate(shown):
        text = episodes.shortened(window.event.text, window.folder, 260 if number else 1_400)
        lines.append(f"- {episodes.label(window)}: {text}")
        if number < 2 and len(text) < 200 and (before := episodes.what_came_before(window, 110)):
            lines.append(f"  the agent had just: {before}")
    others = (
        witnessed
        for witnessed in said
        if all(witnessed.friction.event != w.event.key for w in shown)
    )
    places = filter(
        None, (events.place_of(witnessed.friction.event) for witnessed in list(others)[:3])
    )
    if refs := " ".join(f"[{reference(*place)}]" for place in places):
        lines.append(f"  also: {refs}")
    yield "\n".join(lines)
    if not _is_settled(pattern):
        for witnessed in _most_typical(said)[: 2 if pattern.sessions > 4 else 1]:
            label, run = episodes.run_after(witnessed)
            yield "\n    ".join([f"  what the agent did at {label}:", *run]) if run else ""


def _most_typical(said: list[Witnessed]) -> list[Witnessed]:
    """By how much its commands have in common with the others'."""
    runs = [set(witnessed.friction.ran) for witnessed in said[:30]]
    return sorted(
        said[:30],
        key=lambda witnessed: -sum(overlap(set(witnessed.friction.ran), run) for run in runs),
    )


def red_checks(patterns: list[Pattern]) -> list[str]:
    """Too little to teach anything alone, but it shows which checks the project has."""
    lines = []
    for pattern in sorted(patterns, key=lambda pattern: -pattern.sessions)[:5]:
        cured = [witnessed for witnessed in pattern.seen if witnessed.friction.remedy]
        shown = {witnessed.family: witnessed for witnessed in cured or pattern.seen}.values()
        places = filter(
            None, (events.place_of(witnessed.friction.event) for witnessed in list(shown)[:3])
        )
        refs = " ".join(f"[{reference(*place)}]" for place in places)
        remedies = Counter(
            remedy
            for remedy, _ in {(witnessed.friction.remedy, witnessed.family) for witnessed in cured}
        )
        usual = "".join(f"; in {n}, {remedy}" for remedy, n in sorted(remedies.items()) if n > 1)
        lines.append(f"- {pattern.title} in {count(pattern.sessions, 'session')}{usual} {refs}")
    return lines


def _is_settled(pattern: Pattern) -> bool:
    return pattern.proposal is not None and pattern.proposal.status in ("accepted", "rejected")


def _heading(pattern: Pattern, subject: Subject) -> str:
    rows = pattern.rows
    days = {times.local_date(row.at) for row in rows}
    facts = [
        f"{count(pattern.sessions, 'session')}, {count(len(rows), 'time')}",
        f"{count(len(days), 'day')}, from {min(days)} to {max(days)}",
    ]
    if others := len({row.repository for row in rows}) - 1:
        facts.append(f"also in {count(others, 'other project')}")
    if new := len({row.family for row in rows if subject.is_new(row.at)}):
        facts.append(f"NEW in {new}")
    if pattern.proposal and _is_settled(pattern):
        facts.append(f"its lesson was {pattern.proposal.status}, so leave it")
    elif pattern.proposal and pattern.proposal.draft.author == "ax":
        facts.append("ax has a rough lesson for this, which one that cites it will replace")
    return (
        f"\n### {episodes.shortened(pattern.title, subject.path or '', 200)} ({'; '.join(facts)})"
    )
