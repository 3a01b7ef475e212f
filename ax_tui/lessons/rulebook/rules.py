"""Split a guidance file into its rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core import markdown

_IMPORT = re.compile(r"@\S+")


class WrittenRule(NamedTuple):
    """`lead` is the sentence that introduces it, as in "Before committing:". A title is no `heading`."""

    line: int
    text: str
    heading: str = ""
    lead: str = ""
    is_code: bool = False


def rules_in(text: str) -> Iterator[WrittenRule]:
    """Each list item, paragraph and table row, and each line of a block of shell commands."""
    heading, leads = "", dict[int, str]()
    for block in markdown.blocks_in(text):
        outer = {depth: words for depth, words in leads.items() if depth < block.depth}
        lead = " ".join(outer.values())
        if block.kind == "code":
            yield from _in_a_fence(block, heading, " ".join(leads.values()))
        elif block.kind == "row":
            yield WrittenRule(block.line, block.text, heading, lead)
        elif block.kind == "heading":
            heading, leads = block.text if block.depth > 1 else "", {}
        else:
            words, leads = " ".join(block.text.split()), outer
            if words.rstrip("*_").endswith(":"):
                leads[block.depth] = words
            if not all(map(_IMPORT.fullmatch, words.split())):
                yield WrittenRule(block.line, words, heading, lead)


def _in_a_fence(block: markdown.Block, heading: str, lead: str) -> Iterator[WrittenRule]:
    is_a_picture = any(mark in block.text for mark in "│├└─{}") and not block.language
    if block.language not in markdown.SHELLS or is_a_picture:
        yield WrittenRule(block.line + 1, block.text.strip())
        return
    for line, each in enumerate(block.text.splitlines(), block.line + 1):
        if each.strip() and not each.lstrip().startswith("#"):
            yield WrittenRule(line, each.strip().removeprefix("$ "), heading, lead, is_code=True)
