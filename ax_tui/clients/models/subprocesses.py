"""Run a client so that it fires no hooks, uses the right profile, and leaves no process behind."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection
from pathlib import Path

from ax_tui.clients.models.backend import Cancelled, ModelError
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS, PROGRAMS
from ax_tui.core.paths import Client
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line

MAX_OUTPUT_BYTES = 4 << 20
# These tie a process to the session whose hook started it.
_OF_THE_SESSION = (
    *(name for program in PROGRAMS.values() for name in program.session_variables),
    *(record.session_variable for record in CLIENTS.values() if record.session_variable),
)


def find_program(client: Client) -> str | None:
    elsewhere = os.pathsep.join(map(os.path.expanduser, PROGRAMS[client].folders))
    return shutil.which(client) or shutil.which(client, path=elsewhere)


def missing_program(client: Client) -> str | None:
    return None if find_program(client) else f"`{client}` is not on the PATH"


def environment(client: Client, profile: Path | None) -> dict[str, str]:
    dropped: tuple[str, ...] = _OF_THE_SESSION
    is_foreign = profile is not None and profile != paths.client_folder(client)
    if is_foreign:  # Keys that came with one profile must not be used for another's session.
        dropped += (*PROGRAMS[client].account_variables, CLIENTS[client].profile_variable)
    env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    # Claude Code looks for its login elsewhere when the variable is set, even to the default.
    if is_foreign and profile != Path(CLIENTS[client].profile).expanduser():
        env[CLIENTS[client].profile_variable] = str(profile)
    return env | {"AX_DISABLE": "1"}


def run(
    client: Client,
    arguments: list[str],
    stdin: str,
    *,
    cwd: str,
    profile: Path | None,
    timeout: float,
    cancel: threading.Event | None = None,
    withheld: Collection[str] = (),
) -> tuple[int, str, str]:
    """The exit code, stdout and stderr of a child that does not get the `withheld` variables.

    Files stand in for pipes, which a grandchild could hold open.
    """
    env = {k: v for k, v in environment(client, profile).items() if k not in withheld}
    program = find_program(client)
    if program is None:
        raise ModelError(f"`{client}` is not on the PATH.")
    with contextlib.ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            child = subprocess.Popen(
                [program, *arguments],
                stdin=given,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(f"`{client}` could not be started: {error.strerror}.") from error
        try:
            deadline = time.monotonic() + timeout
            while (code := child.poll()) is None:
                if cancel and cancel.is_set():
                    raise Cancelled(f"The call to `{client}` was cancelled.")
                if time.monotonic() > deadline:
                    raise ModelError(f"`{client}` gave no answer within {timeout:.0f} seconds.")
                time.sleep(0.02)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        out.seek(0)
        err.seek(0)
        return (
            code,
            out.read(MAX_OUTPUT_BYTES).decode(errors="replace"),
            err.read(4096).decode(errors="replace"),
        )


def failure(who: str, said: object) -> ModelError:
    return ModelError(f"{who} failed: {one_line(clean(str(said)), 200) or 'it gave no reason'}")
