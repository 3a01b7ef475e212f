"""Mark the words that a search found, and find the line that shows them best."""

import re
from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from ax_tui.ui.display.text import Paragraph

_FOUND = Style(color="yellow", bold=True, reverse=True)


def marked(paragraph: Paragraph, words: Sequence[str]) -> Paragraph:
    """Each of `words` may be a phrase, which the index holds with other spacing and punctuation."""
    phrases = filter(None, (r"[\W_]*".join(re.findall(r"[^\W_]+", each)) for each in words))
    if not (pattern := "|".join(sorted(phrases, key=len, reverse=True))):
        return paragraph
    text = paragraph.text.copy()
    text.highlight_regex(f"(?i)(?<![a-z])(?:{pattern})(?![a-z])", lambda _: _FOUND)
    return Paragraph(text, paragraph.lead)


def best_line(lines: Sequence[Text]) -> int:
    """The first of those with the most different words marked."""
    found = [
        {line.plain[span.start : span.end].lower() for span in line.spans if span.style == _FOUND}
        for line in lines
    ]
    return max(range(len(found)), key=lambda number: len(found[number]), default=0)
