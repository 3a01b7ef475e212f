"""What the hook must know of Copilot CLI, as `HookCode` describes it."""

from __future__ import annotations

import os
import re

from ax_tui.hook import files
from ax_tui.hook.loading import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

CALL = rb'"type": ?"tool.execution_start"'
FAILED = rb'"exitCode": ?[1-9]'
WORKED = rb'"exitCode": ?0'
RESULT_WORDS = (b"exitCode",)
# Only the instructions that the model is given say that nobody is there.
HEADLESS = "You are running in non-interactive mode"


def beginning(payload: Json, last_version: str) -> tuple[str, str]:
    """What it loads does not depend on its version."""
    return files.cwd_of(payload), ""


def forked_from(transcript: str) -> str | None:
    """The first reply names the session that paid for it, which in a copy is the original."""
    found = re.search(rb'"sourceSessionId": ?"([\w-]+)"', read_start(transcript))
    origin = found[1].decode() if found else None
    return None if origin == os.path.basename(os.path.dirname(transcript)) else origin


def is_interactive(head: bytes, rows: bytes) -> bool:
    """Only a terminal picks its model at start-up. A headless resume writes new instructions."""
    return bool(re.search(rb'"source": ?"startup"', head)) and HEADLESS.encode() not in rows
