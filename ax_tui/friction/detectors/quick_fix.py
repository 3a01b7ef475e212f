"""Files in which one session's feature after another has needed a fix within days."""

from collections import Counter
from collections.abc import Iterator

from ax_tui.commits.linking import links_of
from ax_tui.commits.quick_fixes import SOON_DAYS, quick_fixes
from ax_tui.core.findings import Draft, Friction, Witnessed
from ax_tui.core.text import clip, code, series
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import slug
from ax_tui.store import activity
from ax_tui.store.frictions import ACROSS_SESSIONS

NAME = "quick_fix"
MIN_WITNESSES = 3
MAX_PAIRS = 100


def detect(timeline: Timeline) -> Iterator[Friction]:
    """No one session shows it: see `find_in`."""
    return iter(())


def cause_for(repository: str) -> str:
    return f"{ACROSS_SESSIONS}{NAME}:{repository}"


def find_in(repository: str) -> Iterator[tuple[str, Friction]]:
    """With the session that made the feature. A fix made in that same session is just the work."""
    for feature, fix, files in quick_fixes(repository)[:MAX_PAIRS]:
        for maker in links_of(feature)[:1]:
            if all(each.session != maker.session for each in links_of(fix)):
                quote = f"“{clip(feature.subject, 70)}” was followed by “{clip(fix.subject, 70)}” ({fix.sha[:7]})"
                friction = Friction(
                    NAME, cause_for(repository), maker.event, feature.authored_at, quote
                )
                friction.detail, friction.is_told = {"files": files}, False
                yield maker.session, friction


def draft(seen: list[Witnessed]) -> Draft | None:
    pairs = dict.fromkeys((path, e.family) for e in seen for path in e.friction.detail["files"])
    counted = Counter(path for path, _ in pairs).most_common(3)
    files = [path for path, number in counted if number >= MIN_WITNESSES]
    if not files or (check := activity.usual_check(seen[0].repository, in_sessions=2)) is None:
        return None
    named = " or ".join(map(code, files))
    steps = [
        "List the callers and the edge cases that the change can reach.",
        f"Add a test for each, and run {code(check.name)} before you commit.",
    ]
    return Draft(
        title=f"Test the edge cases of a feature in {series([code(each.rpartition('/')[2]) for each in files])}",
        text=f"When a feature changes {named}, add tests for its edge cases and run {code(check.name)} "
        f"before you commit. Features there have kept needing a fix within {SOON_DAYS} days.",
        name=slug("when changing", files[0].rpartition("/")[2], "test edge cases"),
        when=f"when a feature changes {' or '.join(files)}",
        steps=steps,
    )
