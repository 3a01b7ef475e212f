"""A guidance file or a skill as its sections, and the commands that each of its lines names."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ax_tui.core import markdown, utf8
from ax_tui.core.documents import with_lf
from ax_tui.core.markdown import Part

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_OPENS, _CLOSES = (re.compile(rf"(?i)\b{word}\b") for word in ("(?:begin|start)", "end"))
_PROMPT = re.compile(r"(?m)^[ \t>]*\$ ")
_OPENS_TEXT = re.compile(r"""(?<!<)<<-? *['"]?(?P<word>[A-Za-z_]\w*)|[ =](?P<quote>['"])$""")
_MARGIN = re.compile(r"[\s>]*(?:\$ )?")


class Snippet(NamedTuple):
    """A code span, or a line of a block of shell commands. It begins at `column` of its `line`."""

    line: int
    column: int
    code: str
    is_fenced: bool


class Section(NamedTuple):
    """`parts` are its own, up to the next heading of any rank. The top of a file has rank 0."""

    title: str
    rank: int
    parts: list[Part]


class Outline:
    """Lines count from 0."""

    def __init__(self, content: bytes | None) -> None:
        self._text = with_lf(utf8.editable(content or b""))
        self.lines = self._text.split("\n")
        self.parts = markdown.parts_in(self._text)

    def text_of(self, part: Part) -> str:
        return "\n".join(self.lines[part.first : part.end])

    def part_at(self, line: int) -> Part:
        return next(part for part in self.parts if line < part.end)

    def section_at(self, line: int) -> Section:
        return next(each for each in self.sections if line < each.parts[-1].end)

    def titles_over(self, line: int) -> list[str]:
        """Its own heading and those that enclose it, but for the title of the whole file."""
        own = self.section_at(line)
        titles, rank = [own.title], own.rank
        has_a_title = [each.rank for each in self.sections].count(1) == 1
        for each in self.sections[: self.sections.index(own)][::-1]:
            if has_a_title < each.rank < rank:
                titles, rank = [each.title, *titles], each.rank
        return titles

    @cached_property
    def sections(self) -> list[Section]:
        found: list[Section] = []
        for part in self.parts:
            if part.kind == "heading":
                rank = {"=": 1, "-": 2}.get(part.markup, len(part.markup))
                found.append(Section(self.lines[part.first].strip("# "), rank, []))
            elif not found:
                found.append(Section("", 0, []))
            found[-1].parts.append(part)
        return found

    @cached_property
    def off_limits(self) -> set[int]:
        """Lines with a comment, and those between the markers of a tool that writes them afresh."""
        found: set[int] = set()
        opened = None
        for comment in _COMMENT.finditer(self._text):
            first, last = (self._text.count("\n", 0, at) for at in comment.span())
            if opened is not None and _CLOSES.search(comment[0]):
                first, opened = opened, None
            elif _OPENS.search(comment[0]):
                opened = first
            if "<!-- ax:" not in comment[0]:
                found.update(range(first, last + 1))
        return found

    @cached_property
    def snippets(self) -> list[Snippet]:
        return list(self._snippets()) if self.parts else []

    def _snippets(self) -> Iterator[Snippet]:
        unfinished = ""
        for number, line in enumerate(markdown.lines_in(self._text)):
            if not self.parts[0].first <= number < self.parts[-1].end or "<!-- ax:" in line.text:
                continue
            if line.kind == "prose":
                for span in markdown.CODE_SPAN.finditer(line.text):
                    yield Snippet(number, span.start(2), span[2], False)
            elif line.kind == "code" and line.language in markdown.SHELLS and not unfinished:
                code = _MARGIN.sub("", line.text, count=1)
                # In a block with prompts, the other lines are output.
                if _PROMPT.match(line.text) or not _PROMPT.search(
                    self.text_of(self.part_at(number))
                ):
                    yield Snippet(number, len(line.text) - len(code), code, True)
            command = f"{unfinished}{line.text}\n"
            unfinished = command if line.kind == "code" and _goes_on(command) else ""


def _goes_on(command: str) -> bool:
    """The next line is part of it: after a backslash, in a quoted script, or in a here-document."""
    first, *rest = command.splitlines() or [""]
    if opened := _OPENS_TEXT.search(first):
        closer = opened["quote"] or opened["word"]
        return not any(closer in line for line in rest)
    return command.endswith("\\\n")
