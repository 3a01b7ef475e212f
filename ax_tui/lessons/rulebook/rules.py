"""Split a guidance file into its rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core.documents import front_matter

_COMMENT = re.compile(r"<!--(?! ax:).*?-->", re.DOTALL)
_IMPORT = re.compile(r"@\S+")
_SHELLS = frozenset(("", "sh", "bash", "shell", "zsh", "console"))


class WrittenRule(NamedTuple):
    """`lead` is the sentence that introduces it, as in "Before committing:". A title is no `heading`."""

    line: int
    text: str
    heading: str = ""
    lead: str = ""
    is_code: bool = False


def rules_in(text: str) -> Iterator[WrittenRule]:
    """Each list item, paragraph and table row, and each line of a block of shell commands."""
    from markdown_it import MarkdownIt  # Slow to load, and a catch-up seldom needs it.

    body = front_matter(text)[1]
    start = text.count("\n") - body.count("\n") + 1
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(body)
    heading, leads = "", dict[int, str]()
    for index, token in enumerate(tokens):
        line = start + (token.map[0] if token.map else 0)
        lead = " ".join(words for level, words in leads.items() if level < token.level)
        if token.type == "fence":
            yield from _in_a_fence(
                token.content, token.info, line + 1, heading, " ".join(leads.values())
            )
        elif token.type == "tr_open" and tokens[index + 1].type == "td_open":
            yield WrittenRule(line, body.split("\n")[line - start].strip("| "), heading, lead)
        elif token.type == "inline" and tokens[index - 1].type == "heading_open":
            heading, leads = token.content if tokens[index - 1].tag != "h1" else "", {}
        elif token.type == "inline" and tokens[index - 1].type == "paragraph_open":
            words = " ".join(token.content.split())
            leads = {level: each for level, each in leads.items() if level < token.level}
            if words.rstrip("*_").endswith(":"):
                leads[token.level] = words
            if not all(map(_IMPORT.fullmatch, words.split())):
                yield WrittenRule(line, words, heading, lead)


def _in_a_fence(
    content: str, language: str, line: int, heading: str, lead: str
) -> Iterator[WrittenRule]:
    lines = content.splitlines()
    is_a_picture = any(mark in content for mark in "│├└─{}") and not language
    if language.strip().lower() not in _SHELLS or is_a_picture:
        yield WrittenRule(line, content.strip())
        return
    for offset, each in enumerate(lines):
        if each.strip() and not each.lstrip().startswith("#"):
            yield WrittenRule(
                line + offset, each.strip().removeprefix("$ "), heading, lead, is_code=True
            )
