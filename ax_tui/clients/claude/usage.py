"""Count each reply's tokens once, though its rows repeat them and its id may not be its own."""

import re

from msgspec import Struct

from ax_tui.clients.claude.rows import Message, Row, TokenCounts
from ax_tui.core.events import Usage, key_of

_ANTHROPIC_ID = re.compile(r"msg_\w{20,}")
# The reply's own counts leave out these steps.
_COUNTED_APART = ("advisor_message", "compaction")


class Reply(Struct):
    """The latest reply in a session. `name` is the same in every copy of it."""

    name: str
    message_id: str
    request_id: str
    context: int
    has_a_result: bool = False
    has_a_prompt: bool = False


def reply_of(row: Row, message: Message, counts: TokenCounts, last: Reply | None) -> Reply:
    """A side question replays a reply under a new request id, and a gateway may have one message id."""
    own, request = message.id or "", row.request_id or ""
    context = sum(
        each or 0
        for each in (
            counts.input_tokens,
            counts.cache_read_input_tokens,
            counts.cache_creation_input_tokens,
        )
    )
    is_anthropics = request.startswith("req_") or "claude" in (message.model or "")
    is_unique = is_anthropics and _ANTHROPIC_ID.fullmatch(own) is not None
    if last and own and own == last.message_id:
        has_grown = context != last.context
        if is_unique:
            is_another = has_grown and (last.has_a_prompt or last.has_a_result)
        else:
            # Of calls that are sent together, the first may end before the next is written.
            is_a_call = any(block.type == "tool_use" for block in message.blocks())
            is_another = (
                request != last.request_id
                or last.has_a_prompt
                or (last.has_a_result and (has_grown or not is_a_call))
            )
        if not is_another:
            return Reply(last.name, own, request, context)
        is_unique = False
    name = own if is_unique else f"{own}:{row.uuid or row.timestamp}"
    return Reply(name, own, request, context)


def usage_of(reply: Reply, session: str, model: str, counts: TokenCounts, at: float) -> list[Usage]:
    """The reply's own, then that of each advisor whom it consulted."""
    apart = [
        token_counts
        for token_counts in counts.iterations or []
        if token_counts.type in _COUNTED_APART
    ]
    return [
        Usage(
            key_of(reply.name, str(number)),
            session,
            (each.model or model)[:100],
            each.input_tokens or 0,
            each.output_tokens or 0,
            each.cache_read_input_tokens or 0,
            each.cache_creation_input_tokens or 0,
            at,
            _kept_for_an_hour(each),
        )
        for number, each in enumerate([counts, *apart])
    ]


def _kept_for_an_hour(counts: TokenCounts) -> int:
    tokens = counts.cache_creation and counts.cache_creation.ephemeral_1h_input_tokens
    return min(tokens or 0, counts.cache_creation_input_tokens or 0)
