"""Give sentences that say the same thing the same cause.

The first wording leads its group and later ones join the nearest leader, so a new session never
has all of history grouped again.
"""

from collections import Counter

from ax_tui.clients.models import embeddings
from ax_tui.core.events import id_of
from ax_tui.core.findings import Phrase
from ax_tui.core.language.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.store import frictions
from ax_tui.store.database import AMONG, array, graph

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
    if cause := graph.value("SELECT cause FROM phrase WHERE kind = ? AND words = ?", kind, key):
        return str(cause)
    leaders = _leaders_near(words, kind)
    if phrase.kind == "rule":
        leaders = [
            leader for leader in leaders if not are_alternatives(words, set(leader[0].split()))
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
    number = graph.rows(
        "INSERT INTO phrase VALUES (NULL, ?, ?, ?, ?)", kind, key, cause, meaning
    ).lastrowid
    if leads:
        graph.run_many("INSERT INTO phrase_word VALUES (?, ?)", ((word, number) for word in words))
    return str(cause)


def _leaders_near(words: frozenset[str], kind: str) -> list[tuple[str, str, bytes | None]]:
    """Embeddings put "tabs" beside "spaces", so a shared word is always required."""
    sql = "SELECT phrase FROM phrase_word WHERE word = ? ORDER BY phrase LIMIT ?"
    shared = Counter(
        each for word in sorted(words) for each in graph.column(sql, word, LEADERS_PER_WORD)
    )
    return graph.rows(
        f"SELECT words, cause, meaning FROM phrase WHERE id {AMONG} AND +kind = ? ORDER BY id",
        array(number for number, _ in shared.most_common(MAX_CANDIDATES)),
        kind,
    ).fetchall()


def _words_of(phrase: Phrase) -> frozenset[str]:
    return frozenset(claim(phrase.text) if phrase.kind == "rule" else keywords(phrase.text))


def keep_only(cause: str, stated: list[Phrase]) -> None:
    """Drop the wordings that are neither these nor in its friction. The oldest that is left then leads."""
    said = [
        *stated,
        *filter(None, (witnessed.friction.phrase for witnessed in frictions.of_cause(cause))),
    ]
    kept = {" ".join(sorted(_words_of(phrase))) for phrase in said}
    rows = graph.rows("SELECT id, words FROM phrase WHERE cause = ? ORDER BY id", cause).fetchall()
    for number, words in rows:
        if words not in kept:
            graph.rows("DELETE FROM phrase WHERE id = ?", number)
            sql = "DELETE FROM phrase_word WHERE word = ? AND phrase = ?"
            graph.run_many(sql, ((word, number) for word in words.split()))
    for number, words in [row for row in rows if row[1] in kept][:1]:
        sql = "INSERT OR IGNORE INTO phrase_word VALUES (?, ?)"
        graph.run_many(sql, ((word, number) for word in words.split()))


def forget_groups() -> None:
    graph.rows("DELETE FROM phrase")
    graph.rows("DELETE FROM phrase_word")
