"""Payloads and replies in the common form. A client that has another brings a `dialect` module."""

from __future__ import annotations

import sys

from ax_tui.core.clients import CLIENTS, HOOKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from ax_tui.hook.files import Json

    class Dialect(Protocol):
        """It uses the standard library alone, and little of that. Events have ax's names."""

        def in_common_form(self, event: str, payload: Json) -> Json:
            """With `session_id`, `transcript_path` and `cwd`, and the event's own keys.

            Those are `source` at a start, `tool_name` and `tool_input` at a call, and after it
            the text as `tool_response` or `error`. `has_failed` overrules what the event implies.
            Of payloads with one `event_id`, only the first is handled.
            """

        def context(self, event: str, text: str) -> Json:
            """The reply that puts the text before the model."""

        def denial(self, reason: str) -> Json:
            """The reply that stops a call."""


def dialect_of(client: str) -> Dialect:
    is_own = HOOKS[client].has_own_dialect
    dialect: Dialect = CLIENTS[client].code("dialect") if is_own else sys.modules[__name__]
    return dialect


def in_common_form(event: str, payload: Json) -> Json:
    return payload


def context(event: str, text: str) -> Json:
    return _specific(event, additionalContext=text)


def denial(reason: str) -> Json:
    return _specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def _specific(event: str, **fields: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}
