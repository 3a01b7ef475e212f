"""Read and change JSON that has comments, leaving every other byte where it is."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_TOKEN = re.compile(r"[^\s:]")
_LINE_END = re.compile(r",?\r?\n")
_decode = json.JSONDecoder().raw_decode
_GONE = object()
# Where a piece of the text starts and ends, and what takes its place.
_Change = tuple[int, int, str]


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int
    comma: int | None


def without_comments(text: str) -> str:
    """Spaces stand in for them, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text
    )


def changed_to(text: str, values: dict[str, Any], indent: str) -> str:
    """What is new goes at the end of its object or list. No comment is removed."""
    text += "" if without_comments(text).strip() else "\n{}\n"
    document = _Document(text, indent)
    for start, end, new in sorted(document.changes(document.token_at(0), values, 0))[::-1]:
        text = text[:start] + new + text[end:]
    return text


class _Document:
    def __init__(self, text: str, indent: str) -> None:
        self._text, self._bare, self._indent = text, without_comments(text), indent
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def token_at(self, position: int) -> int:
        found = _TOKEN.search(self._bare, position)
        return found.start() if found else len(self._bare)

    def changes(self, start: int, new: Any, depth: int) -> Iterator[_Change]:
        old, end = _decode(self._bare, start)
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            fates = [new.get(key, _GONE) for key in old]
            added = [(f"{json.dumps(key)}: ", new[key]) for key in new if key not in old]
        elif isinstance(old, list) and isinstance(new, list):
            fates, rest = _aligned(old, new)
            added = [("", value) for value in rest]
        else:
            yield start, end, self._comments_in(start, end) + self._written(new, depth)
            return
        members = list(self._members(start, len(old)))
        last_kept = max((at for at, fate in enumerate(fates) if fate is not _GONE), default=-1)
        for at, (member, fate) in enumerate(zip(members, fates, strict=True)):
            if fate is _GONE:
                yield self._removal(member)
            else:
                yield from self.changes(member.value_start, fate, depth + 1)
            if member.comma and (fate is _GONE or at == last_kept):
                yield member.comma, member.comma + 1, ""
        if added:
            after = members[last_kept].end if last_kept >= 0 else None
            yield from self._additions(added, after, end - 1, depth)

    def _members(self, start: int, count: int) -> Iterator[_Member]:
        position = start
        for _ in range(count):
            first = value = self.token_at(position + 1)
            if self._bare[start] == "{":
                value = self.token_at(_decode(self._bare, first)[1])
            end = _decode(self._bare, value)[1]
            position = self.token_at(end)
            yield _Member(first, value, end, position if self._bare[position] == "," else None)

    def _removal(self, member: _Member) -> _Change:
        """The line break before it stays if it is all that ends a comment."""
        if comments := self._comments_in(member.start, member.end):
            return member.start, member.end, comments
        start = len(self._text[: member.start].rstrip())
        is_safe = self._bare[start - 1] != " " or _LINE_END.match(self._text, member.end)
        return start if is_safe else member.start, member.end, ""

    def _additions(
        self, added: list[tuple[str, Any]], after: int | None, closing: int, depth: int
    ) -> Iterator[_Change]:
        line = self._newline + self._indent * (depth + 1)
        text = ",".join(line + key + self._written(value, depth + 1) for key, value in added)
        at = len(self._text[:closing].rstrip())
        if after is not None and after < at:
            yield after, after, ","
        yield at, at, f",{text}" if after == at else text

    def _comments_in(self, start: int, end: int) -> str:
        found = _STRING_OR_COMMENT.findall(self._text, start, end)
        return "".join(comment + self._newline for comment in found if comment)

    def _written(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + self._indent * depth)


def _aligned(old: list[Any], new: list[Any]) -> tuple[list[Any], list[Any]]:
    """What becomes of each old item, and the new items that are left over."""
    fates, rest = [], list(new)
    for at, item in enumerate(old):
        stays = rest and (rest[0] == item or len(rest) >= len(old) - at)
        fates.append(rest.pop(0) if stays else _GONE)
    return fates, rest
