"""Confidence, phases, promotion without asking, and `ax lessons`."""

import json

import pytest

from tests.support.screens import running, until
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree


def leave_a_retro(world, repo, number, words, *flags, author="agent"):
    session = Claude(repo, day(number)).prompt("Hello")
    world.json(
        "retro",
        "--session",
        session.id,
        "--author",
        author,
        *flags,
        stdin=json.dumps({"next": [words]}),
    )
    world.ingest()
    return session


def lessons(world, *flags):
    return world.json("lessons", "list", *flags)["lessons"]


def test_a_finding_is_recorded_then_recurring_then_a_procedure_that_leads(world, here):
    for number in range(2):
        suite_run(here, day(9 + number / 9))
    stages = []
    for number in range(3):
        leave_a_retro(world, here, number - 300, "Use snake_case for DB columns")
        stages += [(e["stage"], e["standing"]) for e in lessons(world) if "snake" in e["text"]]
    assert stages == [("recorded", "noted"), ("recurring", "proposed"), ("procedure", "proposed")]
    assert "snake_case" in world.proposals()[0]["text"]


def test_auto_primes_a_procedure_with_no_file_and_no_guard_until_it_is_undone(world, here):
    sig = world.proposed(here)
    assert world.json("prime")["text"] == ""
    world.json("config", "gates.promote", "auto")
    world.ingest()
    assert "uv run pytest" in world.json("prime")["text"]
    assert (tree(here), (world.data / "guards.json").exists()) == ({}, False)
    world.json("improve", "undo", sig, "--yes")
    world.ingest()
    assert world.json("prime")["text"] == ""


@pytest.mark.parametrize(
    ("author", "sessions", "is_primed"),
    [("user", 3, True), ("user", 2, False), ("agent", 3, False)],
)
def test_auto_needs_three_witnesses_that_are_a_person_or_an_outcome(
    world, here, author, sessions, is_primed
):
    world.json("config", "gates.promote", "auto")
    for number in range(sessions):
        leave_a_retro(world, here, number, "Use snake_case for DB columns", author=author)
    assert bool(world.json("prime")["lessons"]) == is_primed


def test_each_phase_keeps_its_retro_and_primes_its_own_lessons(world, here):
    words = {
        "design": "Sketch the schema diagram first",
        "release": "Sign the tarball with the team key",
    }
    session = leave_a_retro(world, here, 0, words["design"], "--phase", "design", author="user")
    later = json.dumps({"next": [words["release"]]})
    saved = world.json(
        "retro", "--session", session.id, "--author", "user", "--phase", "release", stdin=later
    )
    assert saved["next"] == list(words.values())
    for proposal in world.proposals():
        world.accept(proposal["sig"], "guidance")
    (here / "AGENTS.md").unlink()
    for phase, own in words.items():
        assert world.json("prime", "--phase", phase)["text"].splitlines()[1:] == [f"- {own}."]
    assert len(world.json("prime")["lessons"]) == 2


def test_prime_leaves_out_what_a_loaded_file_says_in_the_user_s_own_layout(world, here):
    added = world.json("lessons", "add", "Never run `git push --force`")
    world.accept(added["sig"], "hook")
    assert world.json("prime")["lessons"] == [added["id"]]
    (here / "AGENTS.md").write_text("* Never run\n  `git push --force`\n")
    assert world.json("prime")["lessons"] == []


def test_a_lesson_is_added_reworded_where_it_stands_and_retired(world, here):
    added = world.json("lessons", "add", "Run `make lint` before committing")
    assert (added["confidence"], added["repository"], bool(added["check"])) == (
        "low",
        str(here),
        True,
    )
    world.json("lessons", "edit", added["id"][:8], "--text", "Run `make lint` before each commit")
    world.accept(added["sig"], "guidance")
    assert world.run("lessons", "edit", added["id"], "Run `make lint` last").code == 2
    assert world.proposals() == []
    world.json("lessons", "edit", added["id"], "Run `make lint` last", "--yes")
    assert (here / "AGENTS.md").read_text().startswith("- Run `make lint` last <!--")
    assert world.json("lessons", "retire", added["id"], "--yes")["standing"] == "retired"
    assert (tree(here), lessons(world), world.proposals(), len(lessons(world, "--retired"))) == (
        {},
        [],
        [],
        1,
    )
    assert world.run("lessons", "add", "Do good work").code == 1


async def test_the_lessons_pane_adds_opens_and_retires(world, here):
    sig = world.proposed(here)
    world.accept(sig, "guidance")
    world.json("improve", "verdict", sig, "--set", "adopted")
    async with running(first_key="6") as pilot:
        await until(pilot, "●●●  adopted           shop")
        await pilot.press("r")
        await until(pilot, "Delete ~/code/shop/AGENTS.md")
        await pilot.press("enter")
        await until(pilot, "No lessons yet")
        await pilot.press("n", *"Use `rg`", "ctrl+s")
        await until(pilot, "●○○  proposed")
        await pilot.press("e", "end", *" first", "ctrl+s")
        await until(pilot, "Reworded “")
        await pilot.press("a")
        await until(pilot, "+- Use `rg`. first")
    assert tree(here) == {}
