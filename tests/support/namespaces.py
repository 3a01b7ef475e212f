"""Run a script in namespaces of its own, where it may mount disks and has no network."""

import os
import shutil
import subprocess
import sys

import pytest

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount", "--net"]
needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare")
    or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0,
    reason="Needs Linux with user namespaces",
)


def isolated(script):
    """The script may call `ax`. Returns what it printed, to either stream."""
    prelude = 'set -e; exec 2>&1; ax() { "$PYTHON" -m ax_tui "$@"; }\n'
    done = subprocess.run(
        [*UNSHARE, "sh", "-c", prelude + script],
        env=os.environ | {"PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0 and "Traceback" not in done.stdout, done.stdout
    return done.stdout
