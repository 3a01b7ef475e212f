import os
import pty
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from ax_tui.core.ids import short_id
from ax_tui.ui import cli
from tests.support.experiments import accepted, follow_up, verdict, work
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree
from tests.ui.test_cli import commands

# These take --limit, but are about one thing that is named.
NO_LISTS = {"ax sessions show", "ax sessions around", "ax sessions near", "ax evidence"}


def added(world, *texts):
    return [world.json("lessons", "add", text) for text in texts]


def two_lessons(world):
    return added(world, "Run `make lint` before committing", "Never edit `dist/app.js` by hand")


def statuses(world):
    return sorted(each["status"] for each in world.proposals("all"))


def completions(world, line):
    words = {"COMP_WORDS": f"ax {line}", "COMP_CWORD": str(line.count(" ") + 1)}
    process = world.spawn(env=os.environ | words | {"_AX_COMPLETE": "bash_complete"}, text=True)
    out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    return [each.partition(",")[2] for each in out.split()]


def on_a_terminal(*args, columns=80):
    ours, theirs = pty.openpty()
    env, shown = os.environ | {"TERM": "xterm", "COLUMNS": str(columns)}, b""
    with subprocess.Popen([sys.executable, "-m", "ax_tui", *args], stdout=theirs, env=env):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode()


def test_the_help_has_each_command_in_a_group_with_an_example(world):
    groups = world.run("--help").out.split("\n\n")[-len(cli.COMMANDS) :]
    assert groups[0].startswith("The daily loop:")
    for group, names in zip(groups, cli.COMMANDS.values(), strict=True):
        assert re.findall(r"^  ([a-z]+) ", group, re.M) == list(names)
        assert re.search(r"Example: ax (\w+)", group)[1] in names


def test_every_list_takes_the_same_filters():
    for name, command in commands():
        flags = {flag for option in command.params for flag in option.opts}
        if ("--limit" in flags or name.endswith((" list", " verdict"))) and name not in NO_LISTS:
            assert {"--since", "--repo", "--all"} <= flags, name


def test_the_filters_narrow_every_list(world, here):
    other = world.repo("blog")
    accepted(world, here)
    world.json("flag", "What happened: It was stale\nFix: Run `make clients` before building")
    world.json("advisor", "ask", "How do I run the tests?")
    world.set_day(12)
    for words in (
        *("improve list", "improve verdict", "lessons list", "sessions list", "sessions here"),
        *(
            "retro list",
            "reflect patterns",
            "diary list --kind episodic",
            "diary list --kind learning",
            "advisor traces",
        ),
    ):
        filters = ([], ["--repo", "shop"], ["--all", "--since", day(-1).date()])
        filters += (["--repo", other], ["--since", day(11).date()])
        found = [next(iter(world.json(*words.split(), *each).values())) for each in filters]
        assert found[0], words
        assert found[1:] == [found[0], found[0], [], []], words


def test_either_id_works_in_the_commands_of_both(world, here):
    lesson, _ = two_lessons(world)
    for given in (lesson["id"], lesson["sig"], short_id(lesson["id"]), short_id(lesson["sig"])):
        assert world.json("improve", "show", given)["sig"] == lesson["sig"]
        assert world.json("lessons", "show", given)["id"] == lesson["id"]
        assert world.json("evidence", given)["id"] in (lesson["id"], lesson["sig"])
    said = world.run("improve", "accept", short_id(lesson["id"]), "--yes").out
    assert said.endswith(f"ax improve undo {short_id(lesson['sig'])}\n")
    assert world.json("improve", "verdict", lesson["id"])["sig"] == lesson["sig"]


def test_a_lessons_id_means_the_fix_in_force(world, here):
    sig = accepted(world, here)
    work(here, "x" * 12)
    verdict(world, sig, 45)
    later, lesson = follow_up(world)["sig"], world.json("lessons", "show", sig)["id"]
    assert world.json("lessons", "show", short_id(later))["id"] == lesson
    assert world.json("improve", "show", lesson)["sig"] == sig
    world.json("improve", "accept", short_id(later), "--yes")
    assert world.json("improve", "verdict", lesson)["sig"] == later
    assert world.json("improve", "undo", lesson, "--yes") == {"sig": later, "status": "open"}


def test_a_listed_session_is_told_from_those_that_are_not_listed(world):
    made = [Codex("/srv/shop", day(1 + number / 86400)).prompt("Hello") for number in range(2)]
    assert made[0].id[:8] == made[1].id[:8]
    world.ingest()
    for name in ("sessions", "retro"):
        short = world.run(name, "list", "--limit", 1).out.splitlines()[1].split()[0]
        assert world.json("sessions", "show", short)["id"] == made[1].id != short


@pytest.mark.parametrize(("verb", "status"), [("reject", "rejected"), ("skip", "skipped")])
def test_several_are_decided_together_or_not_at_all(world, here, verb, status):
    one, two = (each["sig"] for each in two_lessons(world))
    (taken,) = added(world, "Use `pnpm`, not `npm`")
    world.accept(taken["sig"], "guidance")
    for wrong in ("nothing", taken["sig"], "guidance"):
        assert world.run("improve", verb, one, wrong).code == 1
        assert statuses(world) == ["accepted", "open", "open"]
    assert world.json("improve", verb, one) == {"sig": one, "status": status}
    assert world.run("improve", "undo", one, two).code == 1
    assert statuses(world) == ["accepted", "open", status]
    assert world.json("improve", verb, one, two, short_id(two)) == {
        "proposals": [{"sig": one, "status": status}, {"sig": two, "status": status}]
    }
    world.json("improve", "undo", one, two)
    assert statuses(world) == ["accepted", "open", "open"]


def test_fixes_in_one_file_are_undone_together(world, here):
    before, sigs = tree(here), [each["sig"] for each in two_lessons(world)]
    for sig in sigs:
        world.accept(sig, "guidance")
    assert (world.run("improve", "undo", *sigs).code, statuses(world)) == (2, ["accepted"] * 2)
    world.json("improve", "undo", *sigs, "--yes")
    assert (tree(here), statuses(world)) == (before, ["open"] * 2)


def test_completion_knows_ids(world, here):
    one, two = two_lessons(world)
    first, second = short_id(one["sig"]), short_id(two["sig"])
    session = suite_run(here, day(1))
    world.ingest()
    assert completions(world, f"improve reject {first} ") == [second]
    assert completions(world, f"improve show {one['id'][:6]}") == [short_id(one["id"])]
    assert completions(world, f"lessons show {first[:6]}") == [first]
    assert completions(world, "retro show ") == [session.id[:8]]
    world.json("improve", "skip", first)
    assert completions(world, "improve undo ") == [first]


def test_completion_makes_and_migrates_nothing(world, here):
    assert (completions(world, "improve show "), world.data.exists()) == ([], False)
    two_lessons(world)
    with closing(sqlite3.connect(world.data / "ledger.db")) as old:
        old.execute("PRAGMA user_version = 1")
    before = sorted(world.data.iterdir()), (world.data / "ledger.db").read_bytes()
    assert completions(world, "lessons show ") == []
    assert (sorted(world.data.iterdir()), (world.data / "ledger.db").read_bytes()) == before


def test_a_terminal_gets_titles_that_differ_and_verdicts_in_colour(world, here):
    start = "Before you commit any change to the checkout service or to its shared libraries, run"
    for name in ("apples", "pears"):
        Codex(here, day(1)).prompt(f"{start} {name}")
    (lesson,) = added(world, "Run `make lint` before committing")
    world.accept(lesson["sig"], "guidance")
    world.json("improve", "verdict", lesson["id"], "--set", "adopted")
    world.ingest()
    lines = re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal("sessions", "list")).splitlines()
    assert sorted(line.split()[-1] for line in lines[1:]) == ["apples", "pears"]
    assert max(map(len, lines)) <= 80
    for words in (("improve", "verdict"), ("lessons", "list")):
        shown = on_a_terminal(*words)
        assert ("\x1b[32madopted" in shown, "`" in shown) == (True, False)
    assert f"{start} pears\n" in world.run("sessions", "list").out


def test_sessions_can_be_listed_for_one_client(world, repo):
    Claude(repo).prompt("Hello")
    own = Codex(repo).prompt("Hello again")
    world.ingest()
    found = world.json("sessions", "list", "--client", "codex")["sessions"]
    assert [each["id"] for each in found] == [own.id]
