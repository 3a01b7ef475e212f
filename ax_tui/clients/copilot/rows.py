"""The rows of a Copilot CLI transcript that ax reads, and only the fields that it needs."""

from typing import Any

from msgspec import Struct, field

from ax_tui.clients.transcripts.lines import RowDecoder


class _Part(Struct, rename="camel", gc=False):
    pass


class Context(_Part):
    cwd: str | None = None
    branch: str | None = None
    repository: str | None = None
    repository_host: str | None = None


class ToolRequest(_Part):
    tool_call_id: str = ""
    name: str = ""
    arguments: Any = None
    mcp_server_name: str | None = None
    mcp_tool_name: str | None = None


class Result(_Part):
    """Of a call, or of asking for permission."""

    content: str | None = None
    kind: str | None = None
    feedback: str | None = None


class Failure(_Part):
    message: str | None = None
    code: str | None = None


class ShellEnd(_Part):
    shell_id: str | None = None
    exit_code: int | None = None


class Question(_Part):
    tool_call_id: str | None = None


class TokenCounts(_Part):
    """`input_tokens` takes in those of the cache."""

    model: str | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None
    cache_read_tokens: float | None = None
    cache_write_tokens: float | None = None


class ModelMetrics(_Part):
    usage: TokenCounts | None = None


class Data(_Part):
    session_id: str | None = None
    copilot_version: str | None = None
    start_time: Any = None
    context: Context | None = None
    cwd: str | None = None
    branch: str | None = None
    info_type: str | None = None
    message: str | None = None
    reason: str | None = None
    content: str | None = None
    source: str | None = None
    is_autopilot_continuation: bool | None = None
    tool_requests: list[ToolRequest] | None = None
    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    permission_request: Question | None = None
    hook_type: str | None = None
    output: Any = None
    success: bool | None = None
    result: Result | None = None
    error: Failure | str | None = None
    shell_execution: ShellEnd | None = None
    kind: ShellEnd | None = None
    agent_name: str | None = None
    agent_description: str | None = None
    model: str | None = None
    selected_model: str | None = None
    new_model: str | None = None
    output_tokens: float | None = None
    usage: TokenCounts | None = None
    model_metrics: dict[str, ModelMetrics] | None = None


class Row(_Part):
    type: str
    data: Data = field(default_factory=Data)
    id: str | None = None
    timestamp: Any = None
    agent_id: str | None = None


WANTED = frozenset(
    (
        *("session.start", "session.resume", "session.context_changed", "session.info"),
        *("session.model_change", "session.usage_record", "session.shutdown", "session.error"),
        *("session.compaction_complete", "system.message", "system.notification", "abort"),
        *("user.message", "assistant.message", "subagent.started", "hook.end"),
        *("permission.requested", "permission.completed", "tool.execution_complete"),
    )
)
decode_row = RowDecoder(Row, WANTED)
