"""Make a lesson of somebody's own words."""

from ax_tui.core.findings import Draft
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.rules_writer import from_words

MAX_TEXT = 600


def tidied(words: str, limit: int = MAX_TEXT) -> str:
    return one_line(clean(words).replace("<!--", "").replace("-->", ""), limit)


def draft_from(words: str) -> Draft:
    text = tidied(words)
    verifier.ensure_safe([text], asked_for=text)
    return from_words(text)
