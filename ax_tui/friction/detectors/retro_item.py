"""The `failed` and `next` items of a written retro."""

import re
from collections.abc import Iterator

from ax_tui.core.findings import Friction, Origin
from ax_tui.friction import rule_lessons
from ax_tui.friction.speech import Steer, preference_in
from ax_tui.friction.timeline import Timeline
from ax_tui.store import entries

NAME = "retro_item"
MAX_LENGTH = 300
_NOTHING = re.compile(r"(?:none|nothing|n/a|no (?:issues|problems|failures))\b", re.IGNORECASE)
draft = rule_lessons.draft


def detect(timeline: Timeline) -> Iterator[Friction]:
    for written in entries.retros_of(timeline.session):
        yield from _in(written, timeline)


def _in(written: entries.Written, timeline: Timeline) -> Iterator[Friction]:
    origin: Origin = "person" if written.author == "user" else "agent"
    for items, is_warning in ((written.retro.next, False), (written.retro.failed, True)):
        for item in items:
            if len(item) > MAX_LENGTH or _NOTHING.match(item):
                continue
            friction = Friction(
                NAME, "", 0, written.at, f"From a retro: “{item}”", origin=origin, is_told=False
            )
            text = item.rstrip(". ")
            steer = Steer(text, origin == "person" and not is_warning, *preference_in(text))
            rule_lessons.attach(friction, steer, timeline, timeline.calls, is_warning)
            if friction.detail:
                friction.detail |= {"phase": written.phase} if written.phase else {}
                yield friction
