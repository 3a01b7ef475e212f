"""Copy text in terminals that do not take the escape sequence for it."""

import contextlib
import shutil
import subprocess

_PROGRAMS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"])


def copy_by_program(text: str) -> None:
    if program := next((program for program in _PROGRAMS if shutil.which(program[0])), None):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            quiet = subprocess.DEVNULL
            subprocess.run(program, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2)
