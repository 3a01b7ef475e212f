"""How each screen looks. Refresh the pictures with `pytest --snapshot-update`."""

import pytest

from tests.support.screens import new_app, settle, until
from tests.support.transcripts import Claude, Codex, day, suite_run

SHOP = "/srv/demo/shop"


@pytest.fixture
def history(world):
    for number, task in enumerate(
        ["Round the cart total after tax", "カートの合計を直して", "Add gift cards"]
    ):
        session = Claude(SHOP, day(number)).prompt(task).edit("cart.py")
        session.run("pytest -q", "zsh: command not found: pytest", 127).run(
            "uv run pytest -q", "9 passed"
        )
        session.say("Done. `total()` now rounds once, and the tests pass.")
    session.subagent().prompt("Find every caller of total()").run("rg total", "cart.py")
    for number in range(2):
        session = Codex(SHOP, day(number + 0.5)).prompt(
            ["Speed up the basket page", "Fix the logo"][number]
        )
        session.run("npm run test", 'npm error Missing script: "test"', 1).run("npm run test:unit")
    world.ingest()


def looks_right(snap_compare, keys, shows, size=(120, 36)):
    async def drive(pilot):
        await settle(pilot)
        for key in keys:
            await pilot.press(key)
        await until(pilot, shows)
        await settle(pilot)

    return snap_compare(new_app(), terminal_size=size, run_before=drive)


@pytest.mark.parametrize(
    ("keys", "shows"),
    [
        ("1", "Sub-agents"),
        ("2", "Worked"),
        ("3", "Backtest"),
        ("3a", "Write it"),
        ("3?", "Keys in"),
    ],
    ids=["sessions", "retros", "proposals", "accept", "help"],
)
def test_screen(snap_compare, history, keys, shows):
    assert looks_right(snap_compare, keys, shows)


def test_experiment_with_a_checkpoint_due(snap_compare, world, history):
    world.json("improve", "accept", world.proposals()[0]["sig"], "--scope", "user", "--yes")
    for number in range(14):
        suite_run(SHOP, day(11 + number / 4), mistake=False)
    world.set_day(18)
    world.ingest()
    assert looks_right(snap_compare, "4", "day 7 due")


def test_small_terminal(snap_compare, history):
    assert looks_right(snap_compare, "3", "Lesson", (80, 24))


def test_no_history(snap_compare):
    assert looks_right(snap_compare, "", "Found no sessions", (80, 24))
