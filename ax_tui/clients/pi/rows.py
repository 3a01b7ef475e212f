"""The fields of Pi's rows that ax needs. Everything else is skipped unparsed."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from ax_tui.clients.transcripts.lines import RowDecoder

Tokens = Annotated[int, Meta(ge=0, le=1 << 40)] | None


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    arguments: Any = None


class TokenCounts(Struct, rename="camel", gc=False):
    input: Tokens = 0
    output: Tokens = 0
    cache_read: Tokens = 0
    cache_write: Tokens = 0
    cache_write_1h: Tokens = field(default=0, name="cacheWrite1h")


class NestedCall(Block, gc=False):
    """One that a tool made, as a script does in code mode. Only its error is recorded."""

    status: str = ""
    error: str | None = None


class NestedCalls(Struct, gc=False):
    calls: list[NestedCall] = []


class Message(Struct, rename="camel", gc=False):
    role: str = ""
    timestamp: Any = None
    content: str | list[Block] | None = None
    model: str | None = None
    response_id: str | None = None
    usage: TokenCounts | None = None
    stop_reason: str | None = None
    error_message: str | None = None
    tool_call_id: str = ""
    is_error: bool | None = None
    duration_ms: float | None = None
    nested_calls: NestedCalls | None = None

    def blocks(self) -> list[Block]:
        content = self.content or []
        return [Block("text", content)] if isinstance(content, str) else content

    def text(self) -> str:
        return "\n".join(each.text for each in self.blocks() if each.type == "text" and each.text)

    def nested(self) -> list[NestedCall]:
        return self.nested_calls.calls if self.nested_calls else []


class Row(Struct, rename="camel", gc=False):
    type: str = ""
    id: Any = None
    timestamp: Any = None
    version: Any = None
    cwd: Any = None
    parent_session: Any = None
    branched_from: Any = None
    name: Any = None
    model: Any = None
    message: Message | None = None
    usage: TokenCounts | None = None


WANTED = frozenset(("session", "message", "session_info", "usage", "compaction", "branch_summary"))
decode_row = RowDecoder(Row, WANTED)
