import shutil

import pytest
from textual.worker import Worker, WorkerState

from ax_tui.core.locks import lock
from ax_tui.ui.tui import feed
from ax_tui.ui.tui.feed import FeedReported
from tests.support.lessons import PYTEST_SKILL
from tests.support.screens import running, screen_text, settle, until
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree


@pytest.fixture
def two_proposals(repo):
    for number in range(3):
        suite_run(repo, day(number))
    for number in range(2):
        Claude(repo, day(number)).run("jest", "sh: jest: not found", 127).run("npx jest")


async def test_from_transcripts_to_a_skill_on_disk_and_back(repo, two_proposals):
    async with running() as pilot:
        await until(pilot, "Proposals 2")
        await pilot.press("3", "a")
        while pilot.app.screen.plan.form != "skill":
            await pilot.press("f")
        await until(pilot, f"+name: {PYTEST_SKILL}")
        assert tree(repo) == {}
        await pilot.press("enter")
        await until(pilot, "Accepted.")
        assert (repo / f".claude/skills/{PYTEST_SKILL}/SKILL.md").is_file()
        await pilot.press("4")
        await until(pilot, "✗✗✗ ┃accepted┃")
        await pilot.press("u")
        await until(pilot, "Delete ")
        await pilot.press("enter")
        await until(pilot, "undone · skill")
        assert tree(repo) == {}


async def test_the_scope_can_be_switched_and_escape_writes_nothing(world, repo, two_proposals):
    async with running() as pilot:
        await pilot.press("3", "a", "s")
        await until(pilot, "Create ~/.claude/")
        await pilot.press("r", "1", "escape")
        assert pilot.app.pane.id == "proposals"
    assert (tree(repo), len(world.proposals())) == ({}, 2)


async def test_each_key_decides_one_row_and_undo_walks_back(world, two_proposals):
    async with running() as pilot:
        await pilot.press("3", "s", "r")
        await until(pilot, "Nothing to triage")
        await pilot.press("v")
        await until(pilot, "Skipped proposals")
        assert "uv run pytest" in screen_text(pilot.app)
        await pilot.press("u", "u", "u")
        await until(pilot, "Proposals 2")
        await until(pilot, lambda: not pilot.app.check_action("undo", ()))
    assert len(world.proposals()) == 2


async def test_an_error_stays_until_it_is_read(repo, two_proposals):
    async with running() as pilot:
        await pilot.press("3", "a")
        target = pilot.app.screen.plan.edits[0].path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text("Mine")
        await pilot.press("enter")
        await until(pilot, "That did not work")
        assert target.read_text() == "Mine"


async def test_a_new_session_appears_and_the_cursor_keeps_its_place(repo):
    middle = [Claude(repo, day(number)).prompt(f"Session {number}") for number in range(3)][1]
    async with running() as pilot:
        await pilot.press("j")
        Codex(repo, day(9)).prompt("Fix [/b] list[int] \x1b]2;x\x07now")
        await until(pilot, "Fix [/b] list[int] now")
        assert pilot.app.pane.rows.current == middle.id


async def test_a_folder_that_is_deleted_and_made_again_is_still_watched(world, repo):
    Claude(repo).prompt("First")
    async with running() as pilot:
        shutil.rmtree(world.home / ".claude")
        Claude(repo, day(1)).prompt("Second life")
        await until(pilot, "Second life")


async def test_the_screen_works_while_another_ax_is_reading(world, repo):
    Claude(repo).prompt("Already known")
    world.ingest()
    with lock("catch-up"):
        async with running() as pilot:
            await until(pilot, "Already known")
            await until(pilot, "Another ax is reading")


async def test_a_killed_worker_is_shown_until_read_and_started_again(repo, monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.1)
    async with running() as pilot:
        pilot.app.feed.process.kill()
        Claude(repo).prompt("Read at last")
        await until(pilot, "Read at last")
        await until(pilot, "Watching for new sessions")
        assert "its worker was killed" in screen_text(pilot.app)
        await pilot.press("exclamation_mark")
        await until(pilot, "That did not work")
        await pilot.press("escape")
        await until(pilot, lambda: "its worker was" not in screen_text(pilot.app))
    assert pilot.app.feed.process.poll() is not None


async def test_a_query_that_fails_is_shown_and_the_app_goes_on(repo, monkeypatch):
    Claude(repo).prompt("Still here")
    monkeypatch.setattr("ax_tui.ui.tui.panes.sessions.story_of", lambda session: 1 / 0)
    async with running() as pilot:
        await until(pilot, "ax has a bug: ZeroDivisionError")
        await pilot.press("2")
        await until(pilot, "Has not answered")


async def test_retros_can_be_stepped_through_and_filtered(repo):
    suite_run(repo, day(0))
    Claude(repo, day(1)).prompt("Newer one")
    async with running() as pilot:
        await pilot.press("2", "n")
        await until(pilot, "pytest was not found")
        await pilot.press("f", *"NEWER", "enter")
        await until(pilot, "1 of 1")
        await pilot.press("f", *" q3f")
        await until(pilot, "Nothing matches")
        await pilot.press("escape")
        await until(pilot, "of 2")


async def test_only_the_visible_part_of_a_long_list_or_transcript_is_drawn(repo):
    for number in range(300):
        session = Claude(repo, day(number / 100)).prompt(f"Session {number}")
    for number in range(600):
        session.say(f"Reply {number}")
    async with running() as pilot:
        await until(pilot, "1 of 300")
        await settle(pilot)
        pane = pilot.app.pane
        assert len(pane.rows._rows) < 100
        await pilot.press("enter")
        await until(pilot, "turn 1 of 601")
        await pilot.press("G")
        await until(pilot, "Reply 599")
        assert len(pilot.app.screen.cards._laid_out) < 100
        await pilot.press("escape", "G")
        await until(pilot, "prompt Session 0")


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("1", "Found no sessions"),
        ("2", "No retros yet"),
        ("3", "Nothing to triage"),
        ("4", "Press 3"),
        ("5", "No insights yet"),
    ],
)
async def test_an_empty_pane_says_what_to_do(key, advice):
    async with running((80, 24)) as pilot:
        await pilot.press(key, "j", "G", "enter", "a", "s")
        await until(pilot, advice)


async def test_help_and_the_palette_come_from_the_bindings(world, two_proposals):
    async with running() as pilot:
        await pilot.press("3", "question_mark")
        await until(pilot, "Never propose this again")
        await until(pilot, "Go to Home")
        await pilot.press("escape", "ctrl+p", *"Skip")
        await until(pilot, "Put it aside")
        await pilot.press("enter")
        await until(pilot, "Skipped “")


async def test_a_query_that_fails_while_the_app_closes_does_not_crash_it(world):
    async with running() as pilot:
        app = pilot.app
        close_screens = app._close_all

        async def close_then_fail():
            await close_screens()
            failed = Worker(app, close_screens)
            failed._error = LookupError("its widget has gone")
            app.on_worker_state_changed(Worker.StateChanged(failed, WorkerState.ERROR))
            app.on_feed_reported(FeedReported("Watching for new sessions"))

        app._close_all = close_then_fail
    assert app.return_code in (None, 0)
