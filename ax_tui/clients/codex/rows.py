"""The fields of Codex's rows that ax needs. Everything else is skipped unparsed."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from ax_tui.clients.transcripts.lines import RowDecoder

Tokens = Annotated[int, Meta(ge=0, le=1 << 40)]


class TokenCounts(Struct, gc=False):
    input_tokens: Tokens = 0
    cached_input_tokens: Tokens = 0
    cache_write_input_tokens: Tokens = 0
    output_tokens: Tokens = 0


class TokenInfo(Struct, gc=False):
    total_token_usage: TokenCounts | None = None
    last_token_usage: TokenCounts | None = None


class Payload(Struct, gc=False):
    """One shape for every payload and completed item, since few of their field names clash."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    turn_id: str | None = None
    response_id: str | None = None
    cwd: Any = None
    model: Any = None
    model_provider: Any = None
    git: Any = None
    source: Any = None
    originator: Any = None
    thread_source: Any = None
    session_id: Any = None
    parent_thread_id: Any = None
    forked_from_id: Any = None
    history_mode: Any = None
    subagent_history_start_ordinal: int | None = None
    name: str | None = None
    namespace: str | None = None
    author: Any = None
    message: Any = None
    content: Raw = Raw()
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Raw = Raw()
    command: Any = None
    aggregated_output: Raw = Raw()
    exit_code: int | None = None
    status: Any = None
    changes: Raw = Raw()
    server: Any = None
    tool: Any = None
    result: Raw = Raw()
    error: Any = None
    reason: Any = None
    info: TokenInfo | None = None
    usage: TokenCounts | None = None
    item: "Payload | None" = None


class Row(Struct, gc=False):
    type: str = ""
    timestamp: Any = None
    ordinal: int | None = None
    payload: Payload | None = None


decode_row = RowDecoder(
    Row,
    frozenset(("session_meta", "turn_context", "response_item", "event_msg", "token_usage_record")),
)
