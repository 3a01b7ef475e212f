"""Save a report's page to a file."""

from pathlib import Path

from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.paths import tilde
from ax_tui.store.edits.edit import content_of, resolved

# Every page has this in its head.
MARK = b'<meta name="generator" content="ax report">'
HEAD_BYTES = 512


def save_page(page: str, file: Path, replace_any: bool) -> Path:
    """Write it, and return where. Without `replace_any`, only an earlier report is written over."""
    path = resolved(file)
    if path.exists() and not path.is_file():
        raise UsageError(f"{tilde(file)} is not a file. Name one, or give - for stdout.")
    before = content_of(path)
    if before and MARK not in before[:HEAD_BYTES] and not replace_any:
        raise UsageError(
            f"{tilde(file)} is not an ax report, so nothing was written. "
            "Name another file, or add --yes to replace it."
        )
    try:
        path.write_bytes(page.encode())
    except OSError as error:
        raise AxError(
            f"Cannot write {tilde(file)}: {error.strerror}. Name another file."
        ) from error
    return path
