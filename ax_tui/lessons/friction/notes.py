"""What a written retro says to do next time."""

from collections.abc import Iterator

from ax_tui.core.findings import Friction, Origin, Rule
from ax_tui.core.language.speech import preference_in
from ax_tui.lessons.friction.prompts import with_rule
from ax_tui.store.ledger.entries import Written

MAX_LENGTH = 300


def find(retros: list[Written]) -> Iterator[Friction]:
    for written in retros:
        origin: Origin = "person" if written.author == "user" else "agent"
        for item in written.retro.next:
            if len(text := item.rstrip(". ")) <= MAX_LENGTH:
                quote = f"From a retro: “{item}”"
                friction = Friction("", 0, written.at, quote, "note", origin=origin, is_told=False)
                prefer, over = preference_in(text)
                rule = Rule(text, origin == "person", prefer if over else "", over, written.phase)
                yield with_rule(friction, rule)
