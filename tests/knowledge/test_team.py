"""`.ax/`, with two clones and two homes."""

import os
import shutil
from contextlib import chdir, contextmanager
from unittest import mock

import pytest

from tests.support.experiments import work
from tests.support.lessons import guard_answer
from tests.support.transcripts import Claude, day
from tests.support.world import World, tree

GUARD = "Never run `make clean`"


def learn(world, words, form="guidance"):
    lesson = world.json("lessons", "add", words)
    world.accept(lesson["sig"], form)
    return lesson["id"]


def share(world, repo):
    world.commit(repo, "Share", day(9), ())


@contextmanager
def teammate(world, origin):
    other = World(world.root / "teammate")
    clone = other.home / "shop"
    if not clone.exists():
        (other.home / ".claude").mkdir(parents=True)
        shutil.copy(world.home / ".gitconfig", other.home)
        world.git(other.home, "clone", "-q", origin, clone)
    with mock.patch.dict(os.environ, HOME=str(other.home), AX_HOME=str(other.data)), chdir(clone):
        other.json("install", "--yes")
        with other.no_worker():
            yield other, clone


@pytest.fixture
def team(world, here):
    world.json("init", "--yes")
    lesson = learn(world, GUARD, "hook")
    share(world, here)
    return here / f".ax/records/{lesson}.toml"


def test_accepts_keep_every_level_and_a_catch_up_writes_nothing(world, here):
    world.json("init", "--yes")
    sig, before = world.proposed(here), tree(here)
    world.ingest()
    assert tree(here) == before
    world.accept(sig, "hook")
    world.json("improve", "verdict", sig, "--set", "adopted")
    world.json("knowledge", "release", "--yes")
    (record,) = (here / ".ax/records").iterdir()
    assert ('verdict = "adopted"' in record.read_text(), "Ticket" in record.read_text()) == (
        True,
        False,
    )
    assert "uv run pytest" in (here / ".ax/MANUAL.md").read_text()
    assert (
        "](../topics/checks-tests.md): 1 lesson, 1 adopted"
        in (here / ".ax/domains/checks.md").read_text()
    )
    assert f"../records/{record.name}" in (here / ".ax/topics/checks-tests.md").read_text()
    assert (
        world.json("prime", "--client", "claude")["lessons"],
        world.json("init")["written"],
    ) == ([], [])
    assert world.json("prime", "--client", "codex")["lessons"] == [record.stem]
    world.json("improve", "undo", sig, "--yes")
    assert sorted(each.name for each in (here / ".ax").rglob("*.*")) == [
        ".gitattributes",
        "MANUAL.md",
    ]


def test_the_manual_has_forty_lines_at_most_and_no_lesson_is_lost(world, here):
    given = "Keep prices in whole cents"
    learn(world, given)
    for number in range(45):
        learn(world, f"Never run `make step{number}`", "hook")
    world.json("init", "--yes")
    manual = (here / ".ax/MANUAL.md").read_text()
    assert (len(manual.splitlines()), given in manual) == (40, False)
    topics = "".join(each.read_text() for each in (here / ".ax/topics").iterdir())
    assert topics.count("[record]") == 46


def test_a_teammate_s_clone_has_nothing_in_force_until_one_yes(world, here, team):
    with teammate(world, here) as (other, clone):
        session = Claude(clone).prompt("Hello")
        assert [each["text"] for each in other.proposals()] == [f"{GUARD}."]
        assert (other.json("prime")["text"], guard_answer(other, session, "make clean")) == ("", "")
        asked = other.run("init")
        assert (asked.code, f"Guard from the team: {GUARD}" in asked.out) == (2, True)
        assert other.json("init", "--yes")["loaded"] == [team.stem]
        assert GUARD in guard_answer(other, session, "make clean")
        assert GUARD in (clone / ".ax/MANUAL.md").read_text()
        assert other.proposals() == []


def test_a_record_that_changes_through_git_waits_for_another_yes(world, here, team):
    with teammate(world, here) as (other, clone):
        other.json("init", "--yes")
        other.git(clone, "checkout", "-q", ".")
    team.write_text(team.read_text().replace("clean", "deploy"))
    share(world, here)
    with teammate(world, here) as (other, clone):
        other.git(clone, "pull", "-q")
        (proposal,), session = other.proposals(), Claude(clone)
        assert [
            bool(guard_answer(other, session, f"make {each}")) for each in ("clean", "deploy")
        ] == [True, False]
        other.json("improve", "accept", proposal["sig"], "--yes")
        assert [
            bool(guard_answer(other, session, f"make {each}")) for each in ("clean", "deploy")
        ] == [False, True]
        assert other.proposals() == []


def test_two_people_s_lessons_merge_and_the_upper_levels_regenerate(world, here, team):
    with teammate(world, here) as (other, clone):
        learn(other, "Never run `make wipe`", "hook")
        other.json("knowledge", "release", "--yes")
        share(other, clone)
    learn(world, "Never run `make purge`", "hook")
    world.json("knowledge", "release", "--yes")
    share(world, here)
    world.git(here, "pull", "-q", "--no-rebase", "--no-edit", clone, "main")
    world.json("knowledge", "release", "--yes")
    assert (here / ".ax/MANUAL.md").read_text().count("- Never run") == 3
    assert (here / ".ax/domains/tools.md").read_text().count("](") == 1
    assert [each["text"] for each in world.proposals()] == ["Never run `make wipe`."]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: "<<<<<<<\n" + text, "line 1"),
        (lambda text: text.replace("format = 1", "format = 2"), "newer ax"),
        (lambda text: text.replace('topic = "', 'topic = "../'), "topic"),
        (
            lambda text: text.replace("Never run `make clean`.", "Commit with --no-verify."),
            "safeguard",
        ),
    ],
)
def test_a_bad_record_is_named_and_nothing_is_lost(world, here, team, damage, said):
    team.write_text(damage(team.read_text()))
    result = world.run("knowledge", "release", "--yes")
    assert (result.code, said in result.out, team.name in result.out.replace("\n", "")) == (
        0,
        True,
        True,
    )
    assert (here / ".ax/topics/tools-make.md").exists()


def test_ax_does_not_write_through_a_symlink_in_its_folder(world, here, team):
    (here / ".ax/MANUAL.md").unlink()
    (here / ".ax/MANUAL.md").symlink_to(world.home / ".gitconfig")
    assert "symlink" in world.run("knowledge", "release", "--yes").err


def test_init_offers_the_stack_commands_and_conventions(world, here):
    (here / "package.json").write_text('{"scripts": {"test": "vitest", "lint": "eslint"}}')
    (here / "CONTRIBUTING.md").write_text(
        "Welcome!\n\n- Never edit `gen/` by hand.\n- Always be nice\n"
    )
    (here / "CLAUDE.md").write_text("Lint with `pnpm run lint`.\n")
    for number in range(10):
        world.commit(here, f"feat: number {number}", day(0), ["yarn.txt", "pnpm-lock.yaml"])
    world.json("init", "--yes")
    assert sorted(each["text"] for each in world.proposals()) == [
        "In this project, test with `pnpm run test`.",
        "Never edit `gen/` by hand.",
        "Write commit subjects as Conventional Commits: `feat: …`, `fix(scope): …`.",
    ]
    assert all("@.ax/MANUAL.md" in (here / name).read_text() for name in ("CLAUDE.md", "AGENTS.md"))


def test_rewording_a_guard_moves_its_check_and_keeps_how_it_was_filed(world, here, team):
    world.json("install", "--yes")
    team.write_text(team.read_text().replace('topic = "make"', 'topic = "builds"'))
    world.json("lessons", "edit", team.stem, "Never run `make purge`", "--yes")
    with world.no_worker():
        stopped = [guard_answer(world, Claude(here), f"make {each}") for each in ("clean", "purge")]
    assert (list(map(bool, stopped)), 'topic = "builds"' in team.read_text()) == (
        [False, True],
        True,
    )


def test_a_lesson_that_one_person_retires_is_offered_for_retirement_to_the_other(world, here, team):
    world.json("knowledge", "release", "--yes")
    share(world, here)
    world.ingest()
    with teammate(world, here) as (other, clone):
        other.json("init", "--yes")
        other.json("lessons", "retire", team.stem, "--yes")
        assert GUARD not in (clone / ".ax/MANUAL.md").read_text()
        share(other, clone)
    world.git(here, "pull", "-q", clone, "main")
    (proposal,) = world.proposals()
    world.json("improve", "accept", proposal["sig"], "--yes")
    assert world.json("prime", "--client", "codex")["lessons"] == []


def test_a_teammate_rewords_shared_guidance(world, here):
    world.json("init", "--yes")
    lesson = learn(world, "Keep prices in whole cents")
    share(world, here)
    with teammate(world, here) as (other, clone):
        other.json("init", "--yes")
        other.json("lessons", "edit", lesson, "Keep prices in `Decimal`", "--yes")
        text = "".join(each.read_text() for each in clone.glob("*.md"))
    assert ("whole cents" in text, text.count("`Decimal`")) == (False, 1)


@pytest.mark.parametrize("starts_first", [True, False])
def test_a_corrected_line_is_all_that_anyone_is_told(world, here, starts_first):
    (here / "AGENTS.md").write_text("- Run `pytest -q`.\n")
    share(world, here)
    (here / "CLAUDE.local.md").write_text("@AGENTS.md\n\n- Run `pytest -k private`.\n")
    if starts_first:
        world.json("init", "--yes")
    work(here, "xxx", first_day=1)
    (sig,) = (each["sig"] for each in world.proposals() if each["text"].startswith("Run"))
    world.accept(sig, "guidance")
    world.json("init", "--yes")
    (here / "CLAUDE.local.md").unlink()
    (record,) = (here / ".ax/records").iterdir()
    assert "private" not in record.read_text()
    assert "pytest" not in (here / ".ax/MANUAL.md").read_text()
    share(world, here)
    with teammate(world, here) as (other, clone):
        other.json("init", "--yes")
        assert other.json("prime", "--client", "codex")["lessons"] == []
        (clone / "AGENTS.md").write_text("- Run `pytest -q`.\n")
        assert other.json("prime", "--client", "codex")["lessons"] == [record.stem]
