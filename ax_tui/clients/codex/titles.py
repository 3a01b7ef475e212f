"""Codex keeps the names of its threads apart from their rollouts."""

from pathlib import Path

from msgspec import Struct

from ax_tui.clients.transcripts.content import label
from ax_tui.clients.transcripts.files import open_transcript
from ax_tui.clients.transcripts.lines import BadLine, RowDecoder, read_lines
from ax_tui.core import paths


class _Entry(Struct):
    type: str = "title"
    id: str = ""
    thread_name: str = ""


def index_file() -> Path:
    return paths.client_folder("codex") / "session_index.jsonl"


def read_titles() -> dict[str, str]:
    """Each thread's latest name. Raises OSError if the index cannot be read."""
    decode, titles = RowDecoder(_Entry, frozenset()), {}
    with open_transcript(str(index_file())) as stream:
        for _, _, line in read_lines(stream, 0):
            try:
                entry = decode(line or b"")
            except BadLine:
                continue
            if entry and entry.thread_name:
                titles[entry.id] = label(entry.thread_name, 200)
    return titles
