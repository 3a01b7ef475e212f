"""The turns that a lesson cites: whether each exists, is a witness, and bears on the lesson."""

import re
from collections import Counter
from collections.abc import Set
from functools import cached_property

from ax_tui.core.findings import Witnessed
from ax_tui.core.language.speech import lasting_sentences
from ax_tui.core.language.words import keywords
from ax_tui.core.text import gist, one_line
from ax_tui.fixes.reflect import episodes
from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.verifier import Refused
from ax_tui.store.graph import dossiers, events, frictions
from ax_tui.store.graph.events import Window

MAX_READ = 24
QUOTE_LENGTH = 220
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_REF = re.compile(r"\[?(?:[a-z]+:)?([^\s#\[\]]+)#(\d{1,9})\]?")


class Citation:
    """A message of the person's, a call that they rejected, or a call that failed."""

    def __init__(self, window: Window, family: str, repository: str) -> None:
        self.window, self.event = window, window.event
        self.family, self.repository = family, repository
        self.found = frictions.at_turns(self.event.session, [self.event.key])
        self.is_the_person = self.event.is_typed or self.event.outcome == "rejected"
        self._nearest_part = ""

    @cached_property
    def said(self) -> str:
        """The person's words. Those for a rejected call come in the next message."""
        near = [self.event, *self.window.after[:3]] if self.is_the_person else []
        return next((event.text for event in near if event.is_typed), "")

    @property
    def orders(self) -> list[str]:
        rules = (witnessed.friction.rule for witnessed in self.found)
        return [*lasting_sentences(self.said), *(rule.text for rule in rules if rule)]

    @property
    def quote(self) -> str:
        if self.is_the_person:
            return f"The user said: “{gist(self._nearest_part, QUOTE_LENGTH)}”"
        return self.found[0].friction.quote

    def narrow_to(self, words: Set[str]) -> bool:
        """Whether it bears on a lesson of these words. Of several errors, only those that do are kept."""
        if self.is_the_person:
            self._nearest_part = _from_where_it_bears(self.said, words)
            around = [episodes.what_came_before(self.window, 200)]
            around += episodes.what_came_after(self.window, 6, 120)
            own = keywords(self.said[:2_000])
            # A bare "no", or words in another language, can be known only by the work around them.
            is_a_correction = any(
                witnessed.friction.kind == "correction" for witnessed in self.found
            )
            is_foreign = sum(e.isalpha() and not e.isascii() for e in self.said[:2_000]) > 3
            may_bear = (
                bool(own & words) or is_a_correction or is_foreign or self.event.kind == "call"
            )
            return may_bear and verifier.bears_on(words, own, keywords(" ".join(around)))
        shares = [(_share_named(witnessed, words), witnessed) for witnessed in self.found]
        best = max(share for share, _ in shares)
        self.found = [each for share, each in shares if share == best]
        line = self.found[0].friction.failure.line if self.found[0].friction.failure else ""
        return verifier.bears_on(words, keywords(line), keywords(self.event.text[:600]))


def _from_where_it_bears(said: str, words: Set[str]) -> str:
    """A long message may come to the point far from its start."""
    if len(said) <= QUOTE_LENGTH:
        return said
    sentences = _SENTENCE_END.split(said)
    shared = [len(keywords(sentence) & words) for sentence in sentences]
    best = shared.index(max(shared))
    return "…" * (best > 0) + " ".join(sentences[best:])


def _share_named(seen: Witnessed, words: Set[str]) -> tuple[float, bool]:
    """How much of an error a lesson names. A line of its own says more than a red check does."""
    own = keywords(seen.friction.failure.line) if seen.friction.failure else frozenset()
    return len(own & words) / (len(own) + 1), seen.friction.kind == "error"


def citations_of(
    refs: list[str], lesson: str, scope: Scope, reader: str
) -> tuple[str, list[Citation], list[str]]:
    """The lesson's repository, the citations that count, and what is wrong with each of the others."""
    cited: dict[int, tuple[str, Citation]] = {}
    faults, words = [], keywords(lesson)
    for ref in list(dict.fromkeys(one_line(ref, 80) for ref in refs))[:MAX_READ]:
        try:
            citation = _cited_by(ref, scope, reader)
            if not citation.narrow_to(words):
                raise Refused("is about something else")
            if any(verifier.reverses(lesson, order) for order in citation.orders):
                raise Refused("says the opposite")
            cited[citation.event.key] = ref, citation
        except Refused as fault:
            faults.append(f"{ref} {fault}")
    places = Counter(place for _, place in {(e.family, e.repository): 0 for _, e in cited.values()})
    home = scope.repository or next((each for each, _ in places.most_common(1)), "")
    counted = []
    for ref, each in cited.values():
        if each.repository == home or any(own.friction.is_pooled for own in each.found):
            counted.append(each)
        else:
            faults.append(f"{ref} is in another repository")
    return home, counted, faults


def _cited_by(ref: str, scope: Scope, reader: str) -> Citation:
    if not (parts := _REF.fullmatch(ref)):
        raise Refused("is not of the form SESSION#TURN")
    found = dossiers.citable(parts[1], reader)
    found = (
        [each for each in found if each.id == parts[1]]
        or [each for each in found if each.repository == scope.repository]
        or found
    )
    if len(found) > 1:
        raise Refused("matches several sessions")
    key = events.key_at(found[0].number, int(parts[2])) if found else None
    if key is None or (window := events.window(key, 12, 24)) is None:
        raise Refused("does not exist")
    _, _, family, repository, role, is_a_witness = found[0]
    if not is_a_witness:
        raise Refused("is in a session that read a dossier")
    citation = Citation(window, family, repository)
    is_a_failure = any(witnessed.friction.failure for witnessed in citation.found)
    if not (is_a_failure or (citation.is_the_person and citation.said and not role)):
        raise Refused("is neither a failed call nor a message of the user's")
    return citation
