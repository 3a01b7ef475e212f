"""Give sentences that say the same thing the same cause.

The first wording leads its group and later ones join the nearest leader, so a new session never
has all of history grouped again.
"""

from ax_tui.core.events import id_of
from ax_tui.core.findings import Phrase
from ax_tui.core.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.llm import embeddings
from ax_tui.store import frictions
from ax_tui.store.database import array, graph

SAME_WORDS = 0.66
SAME_MEANING = 0.7
# Embeddings put "tabs" beside "spaces", so a shared word is still required.
_CANDIDATES = """
    SELECT words, cause, meaning FROM phrase JOIN (
        SELECT phrase, count(*) AS shared FROM phrase_word
        WHERE word IN (SELECT value FROM json_each(?)) GROUP BY phrase ORDER BY shared DESC LIMIT 300
    ) ON phrase = id WHERE kind = ? ORDER BY id
"""


def cause_of(phrase: Phrase) -> str:
    """A prohibition never joins an instruction, however many words they share."""
    kind = f"{phrase.kind}:{'no' if phrase.kind != 'brief' and is_negative(phrase.text) else 'yes'}"
    words = _words_of(phrase)
    key = " ".join(sorted(words))
    if cause := graph.value("SELECT cause FROM phrase WHERE kind = ? AND words = ?", kind, key):
        return str(cause)
    leaders = graph.rows(_CANDIDATES, array(words), kind).fetchall()
    if phrase.kind == "rule":
        leaders = [each for each in leaders if not are_alternatives(words, set(each[0].split()))]
    scored = [(overlap(words, set(theirs.split())), cause) for theirs, cause, _ in leaders]
    score, cause = max(scored, key=lambda pair: pair[0], default=(0.0, ""))
    meaning = None
    if score < SAME_WORDS and phrase.kind in ("rule", "warning") and embeddings.is_ready():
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


def _words_of(phrase: Phrase) -> frozenset[str]:
    return frozenset(claim(phrase.text) if phrase.kind == "rule" else keywords(phrase.text))


def keep_only(cause: str, stated: list[Phrase]) -> None:
    """Drop the wordings that are neither these nor in its friction. The oldest that is left then leads."""
    said = [*stated, *filter(None, (each.friction.phrase for each in frictions.of_cause(cause)))]
    kept = {" ".join(sorted(_words_of(each))) for each in said}
    rows = graph.rows("SELECT id, words FROM phrase WHERE cause = ? ORDER BY id", cause).fetchall()
    for number, words in rows:
        if words not in kept:
            graph.rows("DELETE FROM phrase WHERE id = ?", number)
            sql = "DELETE FROM phrase_word WHERE word = ? AND phrase = ?"
            graph.run_many(sql, ((word, number) for word in words.split()))
    for number, words in [each for each in rows if each[1] in kept][:1]:
        sql = "INSERT OR IGNORE INTO phrase_word VALUES (?, ?)"
        graph.run_many(sql, ((word, number) for word in words.split()))


def forget_groups() -> None:
    graph.rows("DELETE FROM phrase")
    graph.rows("DELETE FROM phrase_word")
