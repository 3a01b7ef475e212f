"""Hand some text to the user's own editor."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App

from ax_tui.core import utf8
from ax_tui.core.documents import with_lf
from ax_tui.core.errors import AxError


def edited_outside(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with contextlib.ExitStack() as cleanup:
        folder = tempfile.mkdtemp()
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        file = Path(folder, "lesson.md")
        file.write_text(text + "\n", encoding="utf-8")
        with contextlib.nullcontext() if app.is_headless else app.suspend():
            # Ctrl+C is for the editor. A handler, unlike ignoring it, is not passed on to that.
            before = signal.signal(signal.SIGINT, lambda number, frame: None)
            try:
                code = subprocess.run(f"{editor} {shlex.quote(str(file))}", shell=True).returncode
            finally:
                signal.signal(signal.SIGINT, before)
        if code:
            raise AxError(
                f"`{editor}` ended with status {code}, so the text is as it was. Check $EDITOR."
            )
        try:
            saved = file.read_bytes() if file.is_file() else b""
            return with_lf(utf8.decode(saved, str(file))).rstrip("\n")
        except utf8.NotUtf8:
            cleanup.pop_all()  # The file holds the only copy of what was typed.
            raise
