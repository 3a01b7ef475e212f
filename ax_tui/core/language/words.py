"""Reduce a sentence to the words that carry its meaning, so that two wordings can be compared."""

import math
import re
import threading
import unicodedata
from collections.abc import Callable, Collection, Set
from functools import cache, lru_cache

from ax_tui.core.lazy_regex import lazy

_STOP = frozenset(
    """a an the this that these those it its i me my we us our you your they them there here is are was
    were be been am do does did have has had can could would will shall should must may might need
    needs want please pls just also now then again so to of in on at for from with by as into about up
    out and or but if when any all some ok okay yes yeah yep sure let lets ll ve re d s t m go ahead
    really maybe too very first thanks thank always never not no don dont forget remember use using used take
    el la los las un una de del en y que por favor para con al lo se siempre nunca usa
    der die das den dem ein eine und bitte mit zu im ist du immer nie nicht kein keine
    le les une des et dans pour avec tu il est ne pas toujours jamais
    o os um uma do da em e com sempre nao""".split()
)
_LINK = lazy(r"\[[^\]\n]*\]\((https?://[^\s)]+)\)|(https?://[^\s)]+)")
_LINK_KIND = lazy(r"/(pull|merge_requests|issues|discussions|actions|pipelines)\b")
_WORD = lazy(
    r"[a-z\u0400-\u04ff][a-z0-9_\u0400-\u04ff]*|[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
)
_MAY_BE_ACCENTED = lazy(r"[\x80-\u036f]")
_LIGHT_VERBS = frozenset("add put write leav includ run creat keep call get give execut".split())
_ORDER = lazy(r"\b(?:before|after|over|than|instead of)\b", re.IGNORECASE)
NEGATION = lazy(
    r"\b(?:(?:never|not|don['’]?t)(?! forget)|avoid|stop|without|no more|nunca|jamás|no (?=\w+[ae]s\b)|evita|nie"
    r"|niemals|nicht|keine?n?"
    r"|jamais|pas|évite|não)\b|不要|不能|不可|不准|不得|別|别|禁止|勿|ないで|ないこと|ないよう|てはいけ|禁止|やめ",
    re.IGNORECASE,
)


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    stemmer, turn = snowballstemmer.stemmer("english"), threading.Lock()

    def stem(word: str) -> str:
        with turn:  # A stemmer has state.
            return str(stemmer.stemWord(word))

    return lru_cache(maxsize=20_000)(stem)


def without_links(text: str) -> str:
    """A link becomes the kind of thing that it points to."""

    def kind(link: re.Match[str]) -> str:
        found = _LINK_KIND.search(link[1] or link[2])
        names = {"pull": "PR", "merge_requests": "PR", "actions": "CI run", "pipelines": "CI run"}
        return f"this {names.get(found[1], found[1].removesuffix('s'))}" if found else "this link"

    return _LINK.sub(kind, text) if "http" in text else text


@lru_cache(maxsize=1024)  # A sentence is weighed when it is grouped, worded and merged.
def keywords(text: str) -> frozenset[str]:
    """Stems, without accents. Chinese and Japanese, which have no spaces, go by pairs of characters."""
    text = without_links(text).lower()
    if not text.isascii():
        text = _MAY_BE_ACCENTED.sub(lambda each: unicodedata.normalize("NFD", each[0])[0], text)
    found = set()
    for word in _WORD.findall(text):
        if word[0] >= "\u3000":
            found |= {word[n : n + 2] for n in range(len(word) - 1)}
        elif word not in _STOP:
            found.add(_stemmer()(word))
    return frozenset(found)


def overlap(one: set[str] | frozenset[str], other: Collection[str]) -> float:
    """From 0 for no word in common to 1 for the same words. Neither repeats one."""
    return 2 * len(one.intersection(other)) / (len(one) + len(other)) if one and other else 0.0


def cosine(one: Set[str], other: Set[str]) -> float:
    """How alike two sets of words are. As `overlap`, but fairer where one text is far longer than the other."""
    return len(one & other) / math.sqrt(len(one) * len(other)) if one and other else 0.0


def share_of(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def is_negative(text: str) -> bool:
    return NEGATION.search(text) is not None


def claim(text: str) -> frozenset[str]:
    """A rule's keywords, and one more for which side of "before" or "over" a thing is on."""
    found = _ORDER.search(text)
    later = next(filter(None, map(keywords, text[found.end() :].split())), None) if found else None
    return keywords(text) | ({f"then:{min(later)}"} if later else set())


def are_alternatives(one: Set[str], other: Set[str]) -> bool:
    """Two claims with one word exchanged, as tabs for spaces, are two rules."""
    ours, theirs = (
        {word for word in each if ":" not in word} - _LIGHT_VERBS for each in (one, other)
    )
    if ours == theirs:
        return len({word for word in (*one, *other) if ":" in word}) == 2
    return len(ours - theirs) == len(theirs - ours) == 1
