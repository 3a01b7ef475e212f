"""Turn a stream into whole lines, and a line into a typed row, forgiving what can be forgiven."""

import io
import json
from collections.abc import Iterator
from datetime import datetime
from typing import Generic, TypeVar

import msgspec

from ax_tui.core import utf8

MAX_LINE_BYTES = 32 << 20
_LATEST_TIME = 32_503_680_000  # The year 3000: later times are damage, and cannot be shown.

Row = TypeVar("Row")


class BadLine(Exception):
    """The line is counted and skipped."""


class _Typed(msgspec.Struct):
    type: object = None


def read_lines(stream: io.BufferedIOBase, offset: int) -> Iterator[tuple[int, int, bytes | None]]:
    """Yield each line with its start and end. One that is too long to hold is None.

    A last line with no newline is still being written, unless it is a whole JSON object.
    """
    stream.seek(offset)
    while line := stream.readline(MAX_LINE_BYTES):
        start = offset
        offset += len(line)
        if start == 0:
            if not utf8.is_text(line):
                _ensure_a_line_is_text(stream)
                stream.seek(offset)
            line = utf8.without_bom(line)
        if line.endswith(b"\n"):
            yield start, offset, line
        elif offset - start < MAX_LINE_BYTES:
            if _is_whole(line):
                yield start, offset, line
            return
        else:
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 20)
                offset += len(line)
            if line:
                yield start, offset, None


def _ensure_a_line_is_text(stream: io.BufferedIOBase) -> None:
    """A damaged row costs only itself, but a file with no other rows is named."""
    if not any(map(utf8.is_text, iter(lambda: stream.readline(MAX_LINE_BYTES), b""))):
        raise OSError(0, "it is not UTF-8; save it as UTF-8")


def _is_whole(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=_Typed)
    except (ValueError, RecursionError):
        return False
    return True


def repaired(data: bytes) -> bytes:
    """JSON with invalid UTF-8 and lone surrogates replaced, both of which msgspec refuses."""
    try:
        value = json.loads(utf8.mended(data), strict=False)
        return json.dumps(value, ensure_ascii=False).encode(errors="replace")
    except (ValueError, RecursionError) as error:
        raise BadLine from error


class RowDecoder(Generic[Row]):
    """Decodes rows of the `wanted` types. Any other type may have any shape."""

    def __init__(self, row_type: type[Row], wanted: frozenset[str]) -> None:
        self._decode, self._wanted = msgspec.json.Decoder(row_type).decode, wanted

    def __call__(self, line: bytes) -> Row | None:
        try:
            return self._decode(line)
        except (ValueError, RecursionError):
            if not line.strip():
                return None
        line = repaired(line)
        try:
            kind = msgspec.json.decode(line, type=_Typed).type
            return self._decode(line) if isinstance(kind, str) and kind in self._wanted else None
        except (ValueError, RecursionError) as error:
            raise BadLine from error


def value_of(raw: msgspec.Raw) -> object:
    """Decode a field that was left raw because it is large and seldom needed."""
    if not raw:
        return None
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        return json.loads(repaired(bytes(raw)))


def texts_of(content: object) -> list[str]:
    """The text in a string, or in a list of content blocks."""
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        return []
    texts = (block.get("text") if isinstance(block, dict) else block for block in content)
    return [text for text in texts if isinstance(text, str)]


def seconds(timestamp: object, otherwise: float) -> float:
    if not isinstance(timestamp, str):
        return otherwise
    try:
        moment = datetime.fromisoformat(timestamp)
        at = (moment if moment.tzinfo else datetime.fromisoformat(timestamp + "Z")).timestamp()
    except (ValueError, OverflowError):
        return otherwise
    return at if 0 < at < _LATEST_TIME else otherwise
