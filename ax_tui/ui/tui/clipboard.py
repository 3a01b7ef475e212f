"""Copy text, in terminals that take the escape sequence for it and in those that do not."""

import contextlib
import shutil
import subprocess
from typing import Any

from textual.app import App

from ax_tui.core.text import plain

_PROGRAMS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"])


def copy(app: App[Any], text: str) -> None:
    app.copy_to_clipboard(plain(text))
    program = next((program for program in _PROGRAMS if shutil.which(program[0])), None)
    if program and not (app.is_headless or app.is_web):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            quiet = subprocess.DEVNULL
            subprocess.run(
                program, input=plain(text).encode(), stdout=quiet, stderr=quiet, timeout=2
            )
