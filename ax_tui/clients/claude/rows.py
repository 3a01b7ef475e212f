"""The fields of Claude Code's rows that ax needs. Everything else is skipped unparsed."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from ax_tui.clients.transcripts.lines import RowDecoder

Tokens = Annotated[int, Meta(ge=0, le=1 << 40)] | None


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Tokens = 0


class TokenCounts(Struct, gc=False):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_creation: CacheWrites | None = None
    iterations: "list[TokenCounts] | None" = None
    # Only an iteration has these.
    type: Any = None
    model: str | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block | str] | None = None
    usage: TokenCounts | None = None

    def blocks(self) -> list[Block]:
        content = [self.content] if isinstance(self.content, str) else self.content or []
        return [Block("text", each) if isinstance(each, str) else each for each in content]


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: Any = None
    command_mode: Any = None
    origin: Any = None


class Row(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: Any = None
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: Any = None
    session_id: str | None = None
    request_session_id: str | None = None
    request_id: str | None = None
    forked_from: Any = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: Any = None
    version: Any = None
    message: Message | None = None
    is_sidechain: Any = False
    agent_id: str | None = None
    is_meta: Any = False
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    turn_origin: Any = None
    prompt_source: Any = None
    origin: Any = None
    plan_content: Raw = Raw()
    tool_denial_by_person: Any = False
    tool_call_ended: Any = None
    permission_decision: Any = None
    attachment: Attachment | None = None
    operation: Any = None
    content: Raw = Raw()
    data: Raw = Raw()
    ai_title: Any = None
    custom_title: Any = None


class Progress(Struct, rename="camel", gc=False):
    """The `data` of a progress row, which for a sub-agent wraps one of its own rows."""

    type: str = ""
    agent_id: str | None = None
    message: Row | None = None


decode_row = RowDecoder(
    Row, frozenset(("user", "assistant", "system", "attachment", "queue-operation", "progress"))
)
decode_progress = RowDecoder(Progress, frozenset(("agent_progress",)))
