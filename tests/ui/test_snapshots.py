"""How each screen looks. Refresh the pictures with `pytest --snapshot-update`."""

from pathlib import Path

import pytest

from ax_tui.core.events import id_of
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
        for key in keys.split():
            await pilot.press(key)
            await settle(pilot)
        await until(pilot, shows)
        for each in pilot.app.screen.query("Input, TextArea"):
            each.cursor_blink = False
        await settle(pilot)

    return snap_compare(new_app(), terminal_size=size, run_before=drive)


SCREENS = {
    "start": ("0", "Review the top fix"),
    "sessions": ("1", "Sub-agents"),
    "transcript": ("1 enter n enter", "│ zsh"),
    "retros": ("2 enter", "Went wrong"),
    "proposals": ("3", "Backtest"),
    "accept": ("3 a", "Write it"),
    "edit": ("3 e", "Edit the lesson"),
    "reason": ("3 R", "Why reject"),
    "marked": ("3 space", "1 marked"),
    "hit": ("slash g i f t enter", "Copy resume"),
    "project": ("3 P", "All projects"),
    "help": ("3 question_mark", "proposals.accept"),
    "lessons": ("6", "Not in force"),
    "new-lesson": ("6 n", "A new lesson"),
    "insights": ("5", "estimated, at API prices ·"),
    "cost-by-model": ("5 f m o d e l enter", "unpriced"),
    "patterns": ("7", "Its proposal is open"),
    "search": ("slash g i f t", "1 match"),
    "no-match": ("1 f z z enter", "Nothing matches"),
    "error": ("3 m", "No model is turned on"),
}
EMPTY = {
    "0": "Try the demo",
    "1": "Found no",
    "2": "No retros",
    "3": "Nothing to",
    "4": "No exp",
    "6": "No lessons",
    "5": "No insights",
    "7": "No patterns",
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, history, name):
    assert looks_right(snap_compare, *SCREENS[name])


@pytest.mark.parametrize(
    ("keys", "shows"),
    [("4", "due: adopted"), ("4 v", "Lock a verdict"), ("4 U", "Undo it")],
    ids=["due", "lock", "undo"],
)
def test_experiment(snap_compare, world, history, keys, shows):
    world.json("improve", "accept", world.proposals()[0]["sig"], "--scope", "user", "--yes")
    for number in range(14):
        suite_run(SHOP, day(11 + number / 4), mistake=False)
    world.set_day(18)
    world.ingest()
    assert looks_right(snap_compare, keys, shows)


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)], ids=lambda s: f"{s[0]}x{s[1]}")
def test_home_with_a_broken_fix(snap_compare, world, history, size):
    world.json("improve", "accept", world.proposals()[0]["sig"], "--scope", "user", "--yes")
    for number in range(6):
        suite_run(SHOP, day(11 + number))
    world.set_day(18)
    world.ingest()
    assert looks_right(snap_compare, "0", "being broken", size)


def test_small_light_terminal(snap_compare, world, history):
    world.json("config", "tui.theme", "textual-light")
    assert looks_right(snap_compare, "3", "Why", (80, 24))


@pytest.mark.parametrize("key", EMPTY)
def test_no_history(snap_compare, key):
    assert looks_right(snap_compare, key, EMPTY[key], (80, 24))


def test_install(snap_compare, monkeypatch):
    monkeypatch.setattr(
        "ax_tui.clients.setup.hooks.launcher_path", lambda: Path("/data/ax-hook.sh")
    )
    monkeypatch.setattr("ax_tui.actions.install.servers", lambda *given, **named: ([], []))
    monkeypatch.setattr("ax_tui.clients.setup.shipped_skills.SOURCES", [])
    assert looks_right(snap_compare, "0 i", "Who writes retros")


@pytest.mark.parametrize(
    ("keys", "shows"),
    [("2 r", "Why do they differ?"), ("6 r", "These files will")],
    ids=["review", "retire"],
)
def test_in_a_checkout(snap_compare, world, repo, monkeypatch, keys, shows):
    # An id is made from the checkout's path, which differs from run to run.
    monkeypatch.setattr(
        "ax_tui.lessons.learning.records.new_id", lambda cause, repository: id_of(cause)
    )
    world.accept(world.proposed(repo), "guidance")
    assert looks_right(snap_compare, keys, shows, (80, 24))
