"""Turn whatever was typed into a full-text query that cannot fail."""

import re
from typing import NamedTuple

from ax_tui.store.graph.search import GAP, UNSPACED, spaced

MAX_TERMS = 24
_TERM = re.compile(r'"([^"]+)"|([^\s、。，？！]+)')
_HAS_A_WORD = re.compile(r"[^\W_]")
_FILLER = frozenset(
    """a an the this that it its i we you is are was were be been do does did to of in on at for
    from with by and or how what when where why which who""".split()
)


class Query(NamedTuple):
    """Two MATCH expressions: for every word, and for any. Both are empty if there is no word."""

    every: str
    some: str


def query_for(typed: str, is_unfinished: bool = False) -> Query:
    """Quoted words are a phrase, and a final `*` makes a prefix. Nothing else is an operator."""
    found = _TERM.findall(typed[:2_000].replace("\0", " ").encode(errors="replace").decode())
    terms = [
        (phrase or word, bool(phrase))
        for phrase, word in found
        if _HAS_A_WORD.search(phrase or word)
    ]
    telling = [
        (text, quoted)
        for text, quoted in terms
        if quoted or text.lower().strip("?.,") not in _FILLER
    ]
    terms = (telling or terms)[:MAX_TERMS]
    every = [_phrase(text) for text, _ in terms]
    if is_unfinished and terms and len(terms[-1][0]) > 2 and not every[-1].endswith("*"):
        every[-1] = f"({every[-1]} OR {every[-1]}*)"
    loose = [part for text, quoted in terms for part in ([text] if quoted else _parts(text))]
    return Query(
        " AND ".join(every), " OR ".join(dict.fromkeys(map(_phrase, loose[: 2 * MAX_TERMS])))
    )


def _parts(term: str) -> list[str]:
    """A sentence with no spaces goes by pairs of characters, as its words cannot be told apart."""
    if term.isascii():
        return [term]
    parts = []
    for index, part in enumerate(re.split(f"([{UNSPACED}]+)", term)):
        parts += (
            [part[n : n + 2] for n in range(len(part) - 1)]
            if index % 2 and len(part) > 2
            else [part]
        )
    return [each for each in parts if _HAS_A_WORD.search(each)]


def _phrase(text: str) -> str:
    words = spaced(text).replace(GAP, " ").replace('"', " ")
    return f'"{words}"' + ("*" if text.endswith("*") and len(text) > 2 else "")
