import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests.e2e.rig.other_clients import OTHERS, PACKAGES
from tests.e2e.rig.runner import CLIENTS, Rig, is_isolated


@pytest.fixture
def tmp_path():
    """Outside /tmp, which Codex's sandbox leaves writable."""
    with tempfile.TemporaryDirectory(
        prefix="ax-", dir="/var/tmp", ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


@pytest.fixture
def rig(world, request):
    if not (sys.platform == "linux" and (CLIENTS / "codex").exists() and is_isolated()):
        give_up = pytest.fail if request.config.getoption("--require-clients") else pytest.skip
        give_up("needs the real clients and a loopback-only network: run .ci/e2e")
    del os.environ["AX_NOW"]
    made = Rig(world.root, {})
    made.env["AX_HOME"] = os.environ["AX_HOME"]
    made.write(
        "home/.claude/settings.json",
        '{"permissions": {"allow": ["Bash", "Agent", "Write", "mcp__db", "mcp__ax"]}}',
    )
    yield made
    world.wait_for_worker()
    made.mock.shutdown()
    made.mock.server_close()


@pytest.fixture
def other(rig):
    """Sets up one of OTHERS by name. These are optional, even with --require-clients."""

    def set_up(name):
        if not (PACKAGES / OTHERS[name].program).exists():
            pytest.skip(f"{name} is not in .ci/other/node_modules: run .ci/e2e --all-clients")
        return OTHERS[name](rig)

    return set_up
