"""Read Markdown: its front matter, blocks, lines and code spans.

The parsers are loaded on first use, as they are slow to load and most commands need neither.
"""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from ax_tui.core.lazy_regex import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Patterns, because markdown-it does not tell where in a line something stands.
CODE_SPAN = lazy(r"(?<!`)(`+) ?([^`].*?) ?(?<!`)\1(?!`)")
SPAN_OR_LINK = lazy(r"`([^`]+)`|\]\(([^)#\s]+)")
BOLD = lazy(r"(?<![\w`/])\*\*(?=\S)([^*]{1,200})(?<=\S)\*\*")
SELF_LINK = lazy(r"\[(https?://[^\s\]]+)\]\(\1\)")
ITEM_MARK = lazy(r"\s*(?:[-*+]|\d+\.)?\s*")
SHELLS = frozenset(("", "sh", "bash", "shell", "zsh", "console"))

_COMMENT = lazy(r"<!--(?! ax:).*?-->", re.DOTALL)
_FRONT_MATTER = lazy(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = lazy(r"^([\w-]+):[ \t]*(?:[>|][-+]?\s)?(.*(?:\n[ \t]+.+)*)", re.MULTILINE)


class Block(NamedTuple):
    """`line` counts from 1. `depth` is a heading's rank, and how deep any other block is nested."""

    kind: Literal["heading", "paragraph", "row", "code"]
    line: int
    text: str
    depth: int
    language: str = ""


class Line(NamedTuple):
    """`text` is as written, and begins at `offset`. A `fence` opens or closes a block of `code`.

    `content` is a heading's words, or code without its margin. A line `continues` a paragraph.
    """

    offset: int
    text: str
    kind: Literal["prose", "heading", "fence", "code"] = "prose"
    content: str = ""
    rank: int = 0
    language: str = ""
    continues: bool = False


def spans_in(text: str) -> list[str]:
    """What each code span holds."""
    return [each[2] for each in CODE_SPAN.finditer(text)]


def runs_in(text: str) -> list[tuple[str, bool]]:
    """The prose and what each code span holds, in order, each with whether it is code."""
    parts = CODE_SPAN.split(text)
    return [(part, index % 3 == 2) for index, part in enumerate(parts) if part and index % 3 != 1]


def blocks_in(text: str) -> Iterator[Block]:
    """What an agent is given to read: no front matter, and no comments but ax's own marks."""
    body = front_matter(text)[1]
    start = text.count("\n") - body.count("\n") + 1
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    tokens, written = _tokens(body), body.split("\n")
    for token, following in zip(tokens, [*tokens[1:], *tokens[-1:]], strict=True):
        first = token.map[0] if token.map else 0
        if token.type == "fence":
            yield Block("code", start + first, token.content, token.level, _language(token.info))
        elif token.type == "tr_open" and following.type == "td_open":
            yield Block("row", start + first, written[first].strip("| "), token.level)
        elif token.type == "heading_open":
            yield Block("heading", start + first, following.content, int(token.tag[1]))
        elif token.type == "paragraph_open":
            yield Block("paragraph", start + first, following.content, following.level)


def lines_in(text: str) -> list[Line]:
    """Every line, with the part that it plays. Only a line that has `#` is taken for a heading."""
    lines, offset = [], 0
    for written in io.StringIO(text, newline=""):
        lines.append(Line(offset, written.rstrip("\r\n")))
        offset += len(written)
    tokens = _tokens(text, "code", "lheading")
    for index, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "heading_open":
            words, rank = tokens[index + 1].content, len(token.markup)
            lines[first] = lines[first]._replace(kind="heading", content=words, rank=rank)
        elif token.type == "paragraph_open":
            lines[first + 1 : end] = [it._replace(continues=True) for it in lines[first + 1 : end]]
        elif token.type == "fence":
            lines[first:end] = [each._replace(kind="fence") for each in lines[first:end]]
            inside, language = range(first + 1, min(end, len(lines))), _language(token.info)
            for at, code in zip(inside, io.StringIO(token.content), strict=False):
                lines[at] = lines[at]._replace(
                    kind="code", content=code.rstrip("\n"), language=language
                )
    return lines


def _language(info: str) -> str:
    return info.strip().lower()


def _tokens(text: str, *without: str) -> list["Token"]:
    """Text that was pasted from a page has no-break spaces, which would hide a list or a heading."""
    return _parser(*without).parse(text.replace("\xa0", " "))


@cache
def _parser(*without: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", *without])


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields, those under `metadata` too, and the text after them."""
    found = _FRONT_MATTER.match(text)
    if found is None:
        return {}, text
    import yaml

    try:
        values = yaml.load(found[1], getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        values = None
    if not isinstance(values, dict):  # The clients forgive a colon in an unquoted description.
        values = dict(_FIELD.findall(found[1]))
    nested = values.get("metadata")
    fields = (nested if isinstance(nested, dict) else {}) | values
    texts = {str(key).lower(): _as_text(value) for key, value in fields.items()}
    return {key: value for key, value in texts.items() if value}, text[found.end() :]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(each for each in value if isinstance(each, str))
    return " ".join(value.split()) if isinstance(value, str) else ""


class Part(NamedTuple):
    """A top-level block, or one item of a top-level list: the lines from `first` up to `end`.

    They count from 0. `markup` is a heading's `#`s, a bullet, or what follows an item's number.
    """

    kind: Literal["heading", "bullet", "step", "rule", "other"]
    first: int
    end: int
    markup: str = ""


def parts_in(text: str) -> list[Part]:
    """Without the front matter, and without the blank lines that end a part."""
    body = front_matter(text)[1]
    body = "\n" * (text.count("\n") - body.count("\n")) + body
    written, parts = body.split("\n"), []
    for token in _tokens(body):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (is_item or (token.level == 0 and "list" not in token.type)):
            first, end = token.map
            while end > first + 1 and not written[end - 1].strip():
                end -= 1
            part = Part("other", first, end, token.markup)
            if is_item:
                part = part._replace(kind="step" if token.markup in ".)" else "bullet")
            elif token.type in ("heading_open", "hr"):
                part = part._replace(kind="rule" if token.type == "hr" else "heading")
            parts.append(part)
    return parts
