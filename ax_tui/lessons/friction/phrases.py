"""Give sentences that say the same thing the same cause.

The first wording leads its group and later ones join the nearest leader, so a new session never
has all of history grouped again.
"""

from ax_tui.clients.models import embeddings
from ax_tui.core.events import id_of
from ax_tui.core.findings import Phrase
from ax_tui.core.language.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.store.graph import frictions, phrases

SAME_WORDS = 0.66
SAME_MEANING = 0.7
# A word finds only its first leaders, which keeps the work for each sentence the same at any size.
# One that is common finds the oldest groups, and the sentence's rarer words find the rest.
LEADERS_PER_WORD = 30
MAX_CANDIDATES = 60


def cause_of(phrase: Phrase) -> str:
    """A prohibition never joins an instruction, however many words they share."""
    kind = f"{phrase.kind}:{'no' if phrase.kind == 'rule' and is_negative(phrase.text) else 'yes'}"
    words = _words_of(phrase)
    key = " ".join(sorted(words))
    if cause := phrases.cause_of(kind, key):
        return cause
    # Embeddings put "tabs" beside "spaces", so a shared word is always required.
    leaders = phrases.leaders_sharing(words, kind, LEADERS_PER_WORD, MAX_CANDIDATES)
    if phrase.kind == "rule":
        leaders = [
            leader for leader in leaders if not are_alternatives(words, set(leader.words.split()))
        ]
    scored = [(overlap(words, set(theirs.split())), cause) for theirs, cause, _ in leaders]
    score, cause = max(scored, key=lambda pair: pair[0], default=(0.0, ""))
    meaning = None
    if score < SAME_WORDS and phrase.kind == "rule" and embeddings.is_ready():
        meaning = embeddings.embed(phrase.text)
        if known := [(theirs, vector) for _, theirs, vector in leaders if vector]:
            index, cosine = embeddings.nearest(meaning, [vector for _, vector in known])
            score, cause = float(cosine >= SAME_MEANING), known[index][0]
    leads = score < SAME_WORDS
    cause = f"{kind}:{id_of(key)}" if leads else cause
    phrases.add(kind, key, cause, meaning, leads)
    return cause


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
