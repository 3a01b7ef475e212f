"""The parts of Gemini CLI's rows that are read."""

from typing import Any

import msgspec
from msgspec import Struct, field

from ax_tui.clients.transcripts.lines import BadLine, repaired
from ax_tui.core import utf8


class Tokens(Struct):
    """`input` includes `cached`, while `thoughts` and `tool` are extra to output and input."""

    input: int | None = None
    output: int | None = None
    cached: int | None = None
    thoughts: int | None = None
    tool: int | None = None


class ToolCall(Struct):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Any = None
    display: msgspec.Raw = field(default=msgspec.Raw(), name="resultDisplay")


class Change(Struct, rename="camel"):
    """What a `$set` or a `$patch` row does to the session."""

    summary: str | None = None
    messages: "list[Row] | None" = None
    remove_ids: list[str] | None = None


class Row(Struct, rename="camel"):
    """A header, a message or a change."""

    session_id: str = ""
    project_hash: str = ""
    start_time: str | None = None
    kind: str | None = None
    summary: str | None = None
    messages: list[msgspec.Raw] | None = None
    id: str = ""
    timestamp: str | None = None
    type: str = ""
    content: Any = None
    display_content: Any = None
    model: str | None = None
    tokens: Tokens | None = None
    tool_calls: list[ToolCall] | None = None
    update: Change | None = field(default=None, name="$set")
    patch: Change | None = field(default=None, name="$patch")


_decode = msgspec.json.Decoder(Row).decode


def decode_row(data: bytes) -> Row:
    """Raises BadLine."""
    try:
        return _decode(data) if data.strip() else Row()
    except (ValueError, RecursionError):
        data = repaired(data)
    try:
        return _decode(data)
    except (ValueError, RecursionError) as error:
        raise BadLine from error


def rows_in_object(data: bytes) -> list[bytes]:
    """The header and the messages of an older transcript, which is one object. Raises OSError."""
    try:
        whole = decode_row(utf8.without_bom(data))
    except BadLine:
        raise OSError(0, "it is not a whole JSON object; restore it or move it away") from None
    if data.strip() and not whole.session_id:
        raise OSError(0, "it has no session id; update ax, or move it away")
    messages, whole.messages = whole.messages or [], None
    return [msgspec.json.encode(whole), *map(bytes, messages)] if whole.session_id else []
