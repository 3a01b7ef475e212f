"""Whether a lesson is advice for one client alone."""

import re

from ax_tui.core.clients import CLIENTS, ClientRecord, of_every_client
from ax_tui.core.findings import Draft
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.paths import Client
from ax_tui.store.graph import frictions, sessions
from ax_tui.store.ledger import evidence, lesson_sources


def _own_tools(record: ClientRecord) -> str:
    marks = [rf"^In {re.escape(record.title)}\b", *(rf"\b{word}\b" for word in record.tool_words)]
    return "|".join(marks + [rf"`{word}`|\b{word} tool\b" for word in record.common_tool_words])


_OWN_TOOLS = {name: lazy(_own_tools(record)) for name, record in CLIENTS.items()}
_ANY_CLIENT = "|".join(map(re.escape, of_every_client(lambda record: (record.name, record.title))))
# A project may have a sandbox of its own, such as a payment provider's, so the word is not enough.
_SANDBOX = lazy(
    r"(?i)\b(?:outside(?: of)?|out of) (?:the|your) sandbox\b(?! (?:account|folder|director|env))"
    rf"|\b(?:{_ANY_CLIENT})(?:['’]s)? sandbox|\bunsandboxed\b|\bescalated permissions\b"
    r"|\bsandbox (?:blocks|denies|forbids|has no network)"
)


def only_client(lesson: str, draft: Draft) -> Client | None:
    """The client whose sandbox or own tools it is about, unless another's sessions taught it too."""
    if draft.client:
        return draft.client
    named = [client for client in CLIENTS if _OWN_TOOLS[client].search(draft.text)]
    about_any = _names_a_built_in_tool(draft) or _is_about_the_sandbox(lesson, draft.text)
    if not (named or about_any):
        return None
    teachers = sessions.clients_of(evidence.families_of(lesson))
    clients = teachers or named
    return clients[0] if len(clients) == 1 and (about_any or clients == named) else None


def _names_a_built_in_tool(draft: Draft) -> bool:
    """An MCP server's tools are the same in every client."""
    name = (draft.check or {}).get("when", {}).get("name", "")
    return bool(name) and not name.startswith(("mcp", "*"))


def _is_about_the_sandbox(lesson: str, text: str) -> bool:
    if _SANDBOX.search(text):
        return True
    if "sandbox" not in text.lower():
        return False
    causes = lesson_sources.causes_of(lesson)
    return any(
        failure.symptom == "blocked"
        or any(change.kind == "escalation" for change in failure.changes)
        for cause in causes
        for seen in frictions.of_cause(cause)
        if (failure := seen.friction.failure)
    )
