"""A request that the person keeps typing. It becomes a skill."""

import re
from collections.abc import Iterator

import msgspec

from ax_tui.core.events import Event
from ax_tui.core.findings import Friction, Phrase
from ax_tui.core.patterns import lazy
from ax_tui.core.text import one_line
from ax_tui.core.words import is_negative, keywords, without_links
from ax_tui.friction import routines
from ax_tui.friction.routines import Episode
from ax_tui.friction.timeline import Timeline

NAME = "repeated_request"
MAX_PROMPT = 240
MAX_WORDS = 6
MAX_CLAUSES_IN_A_NAME = 2
_CLAUSE_END = lazy(
    r"[,;!?\n、，。！？；]|\.(?:\s|$)|\b(?:and then|and|then|y luego|und dann|puis|e depois)\b",
    re.IGNORECASE,
)
_POLITE = lazy(
    r"^(?:(?:ok|okay|yes|yeah|now|also|please|pls|just|first|so|great|let['’]?s|(?:can|could|would"
    r"|will) (?:you|we))\b[\s,]*)+"
    r"|\s+(?:please|pls|again|now|too)$",
    re.IGNORECASE,
)
# Questions, statements, preferences, go-aheads and bare paths, none of which is a job with steps.
_NOT_A_REQUEST = lazy(
    r"(?:wh(?:at|y|ere|ich|o|en)|how|is|are|was|does|did|do (?:we|you)|should|i|it|its|that|this"
    r"|the|we|they|there|if|but|still|use)\b|[~.]*/[!-~]*$",
    re.IGNORECASE,
)
_GO_AHEAD = keywords(
    """continue proceed done fix implement apply plan try retry great good perfect nice work works worked
    merged agree keep going start next step phase both option exit hi hello resume finish sounds check
    run add update change changes create help si sim oui ja vale dale weiter continua 继续 繼續 好的 可以 修正 続行"""
)
draft = routines.draft


def detect(timeline: Timeline) -> Iterator[Friction]:
    for index, event in enumerate(timeline.events):
        if event.tool == "skill" and event.outcome == "ok":
            yield from _has_a_skill(event, event.text)
        elif event.kind == "prompt" and event.text.startswith(tuple("/$")):
            yield from _has_a_skill(event, event.text.split()[0])
        elif event.kind == "prompt" and (clauses := _requests_in(event.text)):
            episode = routines.episode_after(timeline, index, " ".join(clauses))
            episode.whole = ", ".join(clauses) if len(clauses) <= MAX_CLAUSES_IN_A_NAME else ""
            for clause in clauses:
                episode.asked = clause
                yield _friction(
                    event, episode, f"The user asked: “{one_line(without_links(event.text), 140)}”"
                )


def _has_a_skill(event: Event, name: str) -> Iterator[Friction]:
    """Not friction, but it joins the requests for the same job and so stops a second skill."""
    if keywords(job := name.rpartition(":")[2].replace("-", " ").lstrip("/$")):
        yield _friction(event, Episode(job, has_skill=True), f"The skill {name} was used")


def _friction(event: Event, episode: Episode, quote: str) -> Friction:
    friction = Friction(
        NAME, "", event.key, event.at, quote, origin="person", is_told=False, wasted_calls=0
    )
    friction.phrase, friction.detail = (
        Phrase("request", episode.asked),
        msgspec.to_builtins(episode),
    )
    return friction


def _requests_in(prompt: str) -> list[str]:
    text = without_links(prompt[: MAX_PROMPT * 4])
    if len(text) > MAX_PROMPT:
        return []
    requests = []
    for part in _CLAUSE_END.split(text):
        clause = _POLITE.sub("", part.strip()).strip()
        words = keywords(clause)
        if (
            words - _GO_AHEAD
            and len(words) <= MAX_WORDS
            and not (_NOT_A_REQUEST.match(clause) or is_negative(clause))
        ):
            requests.append(clause[0].lower() + clause[1:] if clause[1:2].islower() else clause)
    return requests[:4]
