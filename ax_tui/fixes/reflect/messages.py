"""The person's own messages: those most likely to hold a lesson, with what they were an answer to."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core.language.speech import sets_a_rule
from ax_tui.core.language.words import is_negative, keywords
from ax_tui.core.text import one_line
from ax_tui.fixes.reflect import episodes
from ax_tui.fixes.reflect.room import fill
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.store.graph import dossiers, events

# Of each kind, the newest are read. Far fewer fit in a dossier.
MAX_READ = 1_500
MAX_ALIKE = 3
LONG = 500


class _Message(NamedTuple):
    key: int
    cause: str
    family: str
    at: float
    text: str
    is_a_correction: bool
    opens: bool


def message_blocks(subject: Subject, shown_causes: set[str], room: int) -> list[str]:
    """In the order in which they were said, the new ones first. `shown_causes` are listed elsewhere."""
    said = {
        key: _Message(key, cause, family, at, text, kind == "correction", text[:300] == opening)
        for kind in ("request", "correction")
        for key, cause, family, at, text, opening in dossiers.prompts(subject.shown, kind, MAX_READ)
        if cause not in shown_causes or kind == "correction"
    }
    ranked = _by_worth(list(said.values()), subject)
    order: dict[str, tuple[bool, float]] = {}

    def pieces(message: _Message) -> Iterator[str]:
        if window := events.window(message.key, 12, 12):
            limit = 240 if message.opens and not sets_a_rule(message.text) else 900
            head = f"- {episodes.label(window, subject.is_new(message.at))}:"
            order[head] = not subject.is_new(message.at), message.at
            first = f"{head} {episodes.shortened(window.event.text, window.folder, limit)}"
            before = episodes.what_came_before(window, 110)
            before = before and f"  the agent had just: {before}"
            yield from (
                [f"{first}\n{before}"] if before and message.is_a_correction else (first, before)
            )
            after = episodes.what_came_after(window, 2, 90) if not message.opens else []
            yield f"  it then: {'; '.join(after)}" if after else ""

    blocks = filter(None, fill(map(pieces, ranked), room, breadth=0.85))
    return sorted(blocks, key=lambda block: order[block[: block.index(":", block.index("]")) + 1]])


def _by_worth(said: list[_Message], subject: Subject) -> list[_Message]:
    """A lesson is a rule, a correction, or something that the person has to say in many sessions."""
    words = {message.key: keywords(one_line(message.text, LONG)) for message in said}
    spread = Counter(
        word for word, _ in {(w, message.family) for message in said for w in words[message.key]}
    )

    def worth(message: _Message) -> float:
        own = words[message.key]
        recurs = sum(min(spread[word] - 1, 4) for word in own) / (4 * len(own) + 4)
        return (
            4 * subject.is_new(message.at)
            + 3 * sets_a_rule(message.text)
            + 1.5 * message.is_a_correction
            + 0.7 * is_negative(message.text[:LONG])
            + 2 * recurs
            - 1.2 * message.opens
            - min(len(message.text), 4 * LONG) / LONG / 2
        )

    alike: Counter[str] = Counter()
    ranked = []
    for message in sorted(said, key=worth, reverse=True):
        alike[message.cause] += 1
        if not message.cause or alike[message.cause] <= MAX_ALIKE:
            ranked.append(message)
    return ranked
