"""Nothing is decided, or undone, but what the user saw and meant."""

import pytest

from tests.support.experiments import accepted
from tests.support.screens import burst, click_on, running, screen_text, settle, until
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree


@pytest.fixture
def sigs(world, repo):
    for number in range(4):
        suite_run(repo, day(number))
    for tool in ("jest", "eslint"):
        for number in range(2):
            Claude(repo, day(number)).run(tool, f"sh: {tool}: not found", 127).run(f"npx {tool}")
    return [proposal["sig"] for proposal in world.proposals()]


def with_status(world, status):
    return {proposal["sig"] for proposal in world.proposals(status)}


def lessons(world):
    return world.json("lessons", "list", "--all")


async def test_a_double_click_on_reject_rejects_one(world, sigs):
    async with running(first_key="3") as pilot:
        await click_on(pilot, "Reject", times=2)
        await until(pilot, "Rejected “")
        await settle(pilot)
    assert with_status(world, "rejected") == {sigs[0]}


async def test_the_footer_holds_still_under_the_pointer(world, repo):
    world.proposed(repo)
    async with running(first_key="3") as pilot:
        before = screen_text(pilot.app).splitlines()[-1].rstrip()
        await click_on(pilot, "Reject")
        await until(pilot, "Nothing to triage")
        await settle(pilot)
        assert screen_text(pilot.app).splitlines()[-1].startswith(before)
        await click_on(pilot, "Undo")
        await until(pilot, "Undone")
    assert len(world.proposals()) == 1


@pytest.mark.parametrize(
    "keys",
    [
        ["e", *"Always ", "ctrl+s"],
        ["6", "e", *"Always ", "ctrl+s"],
        ["6", "n", *"Run `make gen` after editing api.yaml", "ctrl+s"],
        ["6", "r"],
    ],
    ids=["edit", "reword", "add", "retire"],
)
async def test_undo_takes_back_the_last_thing_and_no_earlier_rejection(world, sigs, keys):
    async with running(first_key="3") as pilot:
        await pilot.press("r")
        before = lessons(world)
        await pilot.press(*keys)
        await until(pilot, lambda: lessons(world) != before)
        await pilot.press("u")
        await until(pilot, "Undone")
    assert (lessons(world), with_status(world, "rejected")) == (before, {sigs[0]})


async def test_undo_names_a_decision_made_elsewhere_and_asks(world, sigs):
    world.json("improve", "reject", sigs[0])
    async with running(first_key="3") as pilot:
        await pilot.press("u")
        await until(pilot, "You rejected this")
        await pilot.press("escape")
        assert with_status(world, "rejected") == {sigs[0]}
        await pilot.press("u", "enter")
        await until(pilot, "Reopened")
    assert with_status(world, "rejected") == set()


async def test_undo_leaves_alone_what_was_decided_elsewhere_since(world, sigs):
    async with running(first_key="3") as pilot:
        await pilot.press("s", "s")
        world.json("improve", "reject", sigs[1])
        world.json("improve", "reject", sigs[2])
        await pilot.press("u")
        await until(pilot, "has been rejected since")
        await pilot.press("escape", "u")
        await until(pilot, "Undone")
    assert with_status(world, "rejected") == set(sigs[1:])
    assert with_status(world, "open") == {sigs[0]}


async def test_undo_brings_back_the_skip_that_a_rejection_replaced(world, sigs):
    async with running(first_key="3") as pilot:
        await pilot.press("s", "v")
        await burst(pilot, "r", "u")
        await until(pilot, "Undone: Rejected")
    assert with_status(world, "skipped") == {sigs[0]}


@pytest.mark.parametrize("keys", [["r"], ["e", *"Always ", "ctrl+s"]], ids=["retire", "reword"])
@pytest.mark.parametrize("is_reloaded", [False, True])
async def test_one_undo_puts_a_lesson_back_in_force(world, repo, keys, is_reloaded):
    sig = accepted(world, repo, before=3)
    files = tree(repo)

    async def undo(pilot):
        await pilot.press("u")
        await until(pilot, "Undo it")
        await pilot.press("enter")
        await until(pilot, lambda: tree(repo) == files)

    async with running(first_key="6") as pilot:
        await pilot.press(*keys)
        await until(pilot, "These files will change")
        await pilot.press("enter")
        await until(pilot, lambda: tree(repo) != files)
        if not is_reloaded:
            await undo(pilot)
    if is_reloaded:
        async with running(first_key="6") as pilot:
            await undo(pilot)
    assert (with_status(world, "accepted"), with_status(world, "open")) == ({sig}, set())


async def test_an_undo_that_is_called_off_can_be_asked_for_again(world, repo, sigs):
    async with running(first_key="3") as pilot:
        await pilot.press("s", "a", "enter", "u", "escape", "u")
        await until(pilot, "Undo it")
    assert with_status(world, "skipped") == {sigs[0]}


@pytest.mark.parametrize("keys", [["a", "enter"], ["R", "enter"], ["e", "ctrl+s"]], ids=str)
@pytest.mark.parametrize(
    ("elsewhere", "told"),
    [(["reject"], "rejected since"), (["edit", "--text", "Go through uv"], "reworded since")],
)
async def test_a_dialog_left_open_overrides_nothing(world, repo, keys, elsewhere, told):
    sig = world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press(keys[0])
        world.json("improve", elsewhere[0], sig, *elsewhere[1:])
        before = world.proposals("all")
        await pilot.press(keys[1])
        await until(pilot, told)
    assert (world.proposals("all"), tree(repo)) == (before, {})


async def test_choices_in_dialogs_take_clicks(world, repo):
    sig = world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press("a")
        for choice in ("skill", "user"):
            await click_on(pilot, f"○ {choice}")
            await until(pilot, f"● {choice}")
        await click_on(pilot, "Write it")
        await until(pilot, "Accepted.")
        await pilot.press("4", "v")
        await click_on(pilot, "partial")
        await until(pilot, "Locked as partial")
    assert [(each["sig"], each["form"]) for each in world.proposals("accepted")] == [(sig, "skill")]
    assert tree(repo) == {}


async def test_a_fix_accepted_for_the_user_is_every_project_s(world, here):
    sig = world.proposed(here)
    world.accept(sig, "guidance", "--scope", "user")
    Claude(world.repo("blog"), day(3)).prompt("Hello")
    world.ingest()
    async with running(first_key="6") as pilot:
        await until(pilot, "all projects")
        await pilot.press("P")
        await click_on(pilot, "blog", times=2)
        await until(pilot, "Lessons in blog")
        await until(pilot, "uv run pytest")


@pytest.mark.parametrize(
    ("keys", "status"),
    [(["r"], "rejected"), (["R", *"old", "enter"], "rejected"), (["s"], "skipped")],
)
async def test_marked_rows_are_decided_and_undone_together(world, sigs, keys, status):
    async with running(first_key="3") as pilot:
        await pilot.press("space", "escape", "space", "space", "g", "a", *keys)
        await until(pilot, f"{status.capitalize()} 2 proposals")
        assert with_status(world, status) == set(sigs[1:])
        await pilot.press("u")
        await until(pilot, "Undone")
    assert with_status(world, "open") == set(sigs)


async def test_a_batch_is_refused_whole_if_one_of_it_has_changed(world, sigs):
    async with running(first_key="3") as pilot:
        await pilot.press("space", "space", "R")
        world.accept(sigs[1], "guidance")
        await pilot.press("enter")
        await until(pilot, "accepted since")
    assert with_status(world, "rejected") == set()


async def test_a_quick_rejection_is_not_hidden_by_the_note_on_the_marks(world, sigs):
    async with running(first_key="3") as pilot:
        await settle(pilot)
        await burst(pilot, "space", "space", "r")
        await settle(pilot)
        assert "Rejected 2 proposals" in screen_text(pilot.app)
