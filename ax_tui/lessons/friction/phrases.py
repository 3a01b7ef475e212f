"""Give sentences that say the same thing the same cause.

The first wording leads its group and later ones join the nearest leader, so a new session never
has all of history grouped again.
"""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from ax_tui.clients.models import embeddings
from ax_tui.core.events import id_of
from ax_tui.core.findings import Phrase
from ax_tui.core.language.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.store.graph import frictions, phrases
from ax_tui.store.graph.phrases import Leader

SAME_WORDS = 0.66
SAME_MEANING = 0.7
# A word finds only its first leaders, which keeps the work for each sentence the same at any size.
# One that is common finds the oldest groups, and the sentence's rarer words find the rest.
LEADERS_PER_WORD = 30
MAX_CANDIDATES = 60
_REMEMBERED = 10_000


class Grouping:
    """It remembers the leaders that it has met, so use one only while no wording is dropped."""

    def __init__(self) -> None:
        self._leader = lru_cache(maxsize=_REMEMBERED)(phrases.leader)
        self._of_common_words: dict[str, array[int]] = {}

    def cause_of(self, phrase: Phrase) -> str:
        """A prohibition never joins an instruction, however many words they share."""
        is_a_rule = phrase.kind == "rule"
        kind = f"{phrase.kind}:{'no' if is_a_rule and is_negative(phrase.text) else 'yes'}"
        words = _words_of(phrase)
        key = " ".join(sorted(words))
        if cause := phrases.cause_of(kind, key):
            return cause
        # Embeddings put "tabs" beside "spaces", so a shared word is always required.
        leaders = [leader for leader in self._leaders_sharing(words) if leader.kind == kind]
        if is_a_rule:
            leaders = [each for each in leaders if not are_alternatives(words, set(each.words))]
        scored = [(overlap(words, leader.words), leader.cause) for leader in leaders]
        score, cause = max(scored, key=itemgetter(0), default=(0.0, ""))
        meaning = None
        if score < SAME_WORDS and is_a_rule and embeddings.is_ready():
            meaning = embeddings.embed(phrase.text)
            if known := [(leader.cause, leader.meaning) for leader in leaders if leader.meaning]:
                index, cosine = embeddings.nearest(meaning, [vector for _, vector in known])
                score, cause = float(cosine >= SAME_MEANING), known[index][0]
        leads = score < SAME_WORDS
        cause = f"{kind}:{id_of(key)}" if leads else cause
        phrases.add(kind, key, cause, meaning, leads)
        return cause

    def _leaders_sharing(self, words: frozenset[str]) -> Iterator[Leader]:
        """Those that share the most words, oldest first."""
        shared = Counter(chain.from_iterable(map(self._leaders_with, sorted(words))))
        best = sorted(shared, key=shared.__getitem__, reverse=True)[:MAX_CANDIDATES]
        return map(self._leader, sorted(best))

    def _leaders_with(self, word: str) -> Sequence[int]:
        if known := self._of_common_words.get(word):
            return known
        found = phrases.first_leaders_with(word, LEADERS_PER_WORD)
        if len(found) == LEADERS_PER_WORD and len(self._of_common_words) < _REMEMBERED:
            self._of_common_words[word] = array("q", found)
        return found


def _words_of(phrase: Phrase) -> frozenset[str]:
    return frozenset(claim(phrase.text) if phrase.kind == "rule" else keywords(phrase.text))


def keep_only(cause: str, stated: list[Phrase]) -> None:
    """Drop the wordings that are neither these nor in its friction. The oldest that is left then leads."""
    said = [
        *stated,
        *filter(None, (witnessed.friction.phrase for witnessed in frictions.of_cause(cause))),
    ]
    kept = {" ".join(sorted(_words_of(phrase))) for phrase in said}
    phrases.keep_only(cause, kept)
