"""The reader for each client, and output fetched from a transcript on demand."""

from ax_tui.clients.claude.reader import ClaudeReader
from ax_tui.clients.codex.reader import CodexReader
from ax_tui.clients.transcripts.content import bounded
from ax_tui.clients.transcripts.files import open_transcript
from ax_tui.clients.transcripts.lines import BadLine, read_lines
from ax_tui.core.paths import Client

READERS: dict[Client, type[ClaudeReader] | type[CodexReader]] = {
    "claude": ClaudeReader,
    "codex": CodexReader,
}


def read_output(client: Client, path: str, offset: int, call_id: str) -> str | None:
    """A call's output, redacted and bounded, or None once the transcript no longer has it."""
    try:
        with open_transcript(path) as stream:
            _, _, line = next(read_lines(stream, offset), (0, 0, None))
        output = READERS[client].output_in(line, call_id) if line else None
    except (OSError, BadLine):
        return None
    return None if output is None else bounded(output, 6_000, 2_000)
