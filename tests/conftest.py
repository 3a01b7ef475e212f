import contextlib
import os
import time
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from pytest_textual_snapshot import SVGImageExtension

from ax_tui.clients.setup.base import setup_of
from ax_tui.core.clients import CLIENTS
from ax_tui.store import backing_up
from tests.support import transcripts
from tests.support.models import ChatServer
from tests.support.workers import Workers
from tests.support.world import World

ROOT = Path(__file__).parent.parent
SVGImageExtension.dirname = classmethod(
    lambda cls, *, test_location: str(ROOT / "snapshots" / test_location.basename)
)
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """Every test gets an empty home and environment, so that none can touch the real ones."""
    made = World(tmp_path.resolve())
    for client in (".claude", ".codex"):
        (made.home / client).mkdir(parents=True)
    (made.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "PATH" or name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT_"))
    }
    fresh = {"HOME": str(made.home), "AX_HOME": str(made.data), "TZ": "UTC", "LANG": "C.UTF-8"}
    monkeypatch.chdir(made.home)
    for client in CLIENTS:
        monkeypatch.setattr(setup_of(client), "managed_folder", made.root / "managed", False)
    transcripts.restart_ids()
    with mock.patch.dict(os.environ, kept | fresh, clear=True):
        time.tzset()
        made.set_day(10)
        yield made
        backing_up.close_store()
    log = made.data / "faults.log"
    assert not log.exists() or "\tdetectors\t" not in log.read_text()


@pytest.fixture
def repo(world):
    return world.repo()


@pytest.fixture
def here(repo, monkeypatch):
    """A repository, as the current folder."""
    monkeypatch.chdir(repo)
    return repo


def pytest_addoption(parser):
    parser.addoption(
        "--require-browser", action="store_true", help="Fail without Chromium instead of skipping."
    )
    parser.addoption(
        "--require-clients", action="store_true", help="Fail tests/e2e instead of skipping it."
    )
    parser.addoption(
        "--all-kills", action="store_true", help="Kill commands 1,000 times, which takes minutes."
    )


@pytest.fixture
def server():
    with ChatServer() as made:
        yield made
        made.shutdown()


@pytest.fixture
def workers(monkeypatch):
    """The workers that pools start. None may outlive the test."""
    with contextlib.closing(Workers(monkeypatch)) as made:
        yield made
        assert made.have_all_ended()
