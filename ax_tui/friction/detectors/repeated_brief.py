"""A long brief that the person pastes again with small changes. Its own words become the skill."""

import re
from collections.abc import Iterator

from ax_tui.core.findings import Draft, Friction, Phrase, Witnessed, witnesses
from ax_tui.core.text import clip, one_line
from ax_tui.core.words import keywords, overlap, without_links
from ax_tui.friction import symptoms
from ax_tui.friction.bypass import advises_a_bypass
from ax_tui.friction.timeline import CHARACTERS_PER_TOKEN, Timeline
from ax_tui.friction.wording import most_typical, slug

NAME = "repeated_brief"
LENGTHS = range(120, 4_000)
COMPARED = 600
MIN_WITNESSES = 3
MAX_STEPS = 15
_SENTENCE = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!\s\d\.)\s+|(?<=[。！？])|\n+")
_LIST_MARK = re.compile(r"^(?:[-*•#]+|\d+[.)])\s*")
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.]\w)")


def detect(timeline: Timeline) -> Iterator[Friction]:
    """Only what opens a session: later on, a long message is a reply or a pasted log."""
    opening = next((each for each in timeline.events if each.kind in ("prompt", "brief")), None)
    if (
        opening is None
        or opening.kind != "prompt"
        or len(opening.text) not in LENGTHS
        or opening.text.startswith(tuple("/$❯"))
    ):
        return
    if not symptoms.find(opening.text[:COMPARED]):
        quote = f"The user pasted: “{one_line(opening.text, 140)}”"
        friction = Friction(
            NAME, "", opening.key, opening.at, quote, origin="person", is_told=False, wasted_calls=0
        )
        friction.phrase, friction.detail = (
            Phrase("brief", opening.text[:COMPARED]),
            {"text": opening.text},
        )
        friction.wasted_tokens = len(opening.text) // CHARACTERS_PER_TOKEN
        yield friction


def draft(seen: list[Witnessed]) -> Draft | None:
    if witnesses(seen) < MIN_WITNESSES:
        return None
    texts = [without_links(each.friction.detail["text"]) for each in seen[:12]]
    copies = [[keywords(each) for each in _sentences(text)] for text in texts]

    def recurs(sentence: str) -> bool:
        words = keywords(sentence)
        return 2 * sum(any(overlap(words, each) >= 0.7 for each in copy) for copy in copies) > len(
            copies
        )

    constants = set.intersection(*(set(_NUMBER.findall(text)) for text in texts))
    steps = [
        _NUMBER.sub(lambda number: number[0] if number[0] in constants else "N", each)
        for each in _sentences(most_typical(texts))
        if recurs(each) and not advises_a_bypass(each)
    ]
    if len(steps) < 2:
        return None
    job = clip(steps[0].rstrip(".:"), 70)
    return Draft(
        title=f"Keep the brief for “{job}” as a skill",
        text=clip(
            f"When the user asks “{job}”, follow these steps from their usual brief. {' '.join(steps[1:])}",
            700,
        ),
        name=slug(*job.split()[:6]),
        when=f"when the user asks “{job}”, with or without the rest of their usual brief",
        steps=steps[:MAX_STEPS],
        form="skill",
        request=job,
    )


def _sentences(text: str) -> list[str]:
    sentences = (_LIST_MARK.sub("", one_line(each, 400)) for each in _SENTENCE.split(text))
    return [each for each in sentences if keywords(each)]
