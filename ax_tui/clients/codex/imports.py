"""Codex imports a Claude Code session by replaying its words as the first turns of a new thread."""

from functools import lru_cache
from pathlib import Path, PureWindowsPath

import msgspec

from ax_tui.clients.claude.prompts import INTERRUPTED, typed
from ax_tui.core import utf8
from ax_tui.core.events import Kind
from ax_tui.core.lazy_regex import lazy

TURN = "external-import-turn-"
_LEDGER = "external_agent_session_imports.json"
_NOTES = lazy(
    r"(?s)\[(external_agent_tool_\w+)[^\]\n]*\].*?(?:\[/\1\]|\Z)|<EXTERNAL SESSION IMPORTED>"
)


class _Record(msgspec.Struct):
    source_path: str = ""
    imported_thread_id: str = ""


class _Ledger(msgspec.Struct):
    records: list[_Record] = []


def words_in(kind: Kind, text: str) -> str:
    """The words of an imported message.

    Without the importer's notes of calls, or what Claude Code wrote in the person's name.
    """
    text = _NOTES.sub("", text).strip()
    if kind != "prompt":
        return text
    return "" if text.startswith(INTERRUPTED) else typed([text])


def original_of(thread: str, rollout: str) -> str | None:
    """The id of the imported session, if Codex's ledger has it."""
    for folder in Path(rollout).parents:
        if folder.name in ("sessions", "archived_sessions"):
            ledger = folder.parent / _LEDGER
            try:
                return _originals(ledger, ledger.stat().st_mtime_ns).get(thread)
            except (OSError, ValueError):  # The original is then found by its words.
                return None
    return None


@lru_cache(maxsize=2)
def _originals(ledger: Path, modified_ns: int) -> dict[str, str]:
    records = msgspec.json.decode(utf8.mended(ledger.read_bytes()), type=_Ledger).records
    return {
        record.imported_thread_id: PureWindowsPath(record.source_path).stem for record in records
    }
