"""Run `ax ingest`, and print how much of this process's CPU no worker could have taken.

The parent does workers' tasks too rather than wait, so its CPU alone does not tell.
"""

import contextlib
import io
import sys
import time

from ax_tui.core import pool
from ax_tui.ui import cli


def main():
    run_here, in_tasks = pool._Task.run_here, 0.0

    def timed(task):
        nonlocal in_tasks
        started = time.process_time()
        run_here(task)
        in_tasks += time.process_time() - started

    pool._Task.run_here, sys.argv = timed, ["ax", "ingest"]
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            cli.main()
    finally:
        print(time.process_time() - in_tasks)


if __name__ == "__main__":
    main()
