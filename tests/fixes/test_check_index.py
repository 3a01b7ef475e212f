"""Checks and sessions find each other by leads, and never miss."""

import shlex
import sqlite3
from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st

from ax_tui.core.checks.builders import check_of, literal, starting
from ax_tui.core.checks.matcher import matches
from ax_tui.core.events import Event
from ax_tui.fixes.proposals.check_index import CheckIndex
from ax_tui.fixes.proposals.check_runner import ScopedCheck, step_of
from ax_tui.history.activity.summary import activity_of, count_calls
from ax_tui.history.session.timeline import Timeline
from ax_tui.store.backing_up import close_store
from ax_tui.store.database import graph, open_store
from ax_tui.store.graph import activity, queues, sessions
from tests.support.transcripts import Claude, day

PROGRAMS = ["git", "git", "uv", "gh", "cat", "rm", "mix", "/bin/sed", "my tool", "[", "é" * 79]
WORDS = [
    *"run -m commit git pr -C --no-pager --git-dir=x a.py manage.py x* é".split(),
    *("", "two words", "a\tb", "a\0b", "n" * 90),
]
NAMES = ["Bash", "Read", "mcp__db__" + "q" * 90, "a b", "x[1]"]
commands = st.builds(
    lambda program, rest: [program, *rest],
    st.sampled_from(PROGRAMS),
    st.lists(st.sampled_from(WORDS), max_size=5),
)
WRAPPINGS = ["{}", "cd app && A=1 timeout 5 {} | wc", "echo $({})"]


@st.composite
def a_call_and_a_predicate(draw):
    """The predicate is made from the call, so that most match."""
    argv, name = draw(commands), draw(st.sampled_from(NAMES))
    line = draw(st.sampled_from(WRAPPINGS)).format(shlex.join(argv))
    if argv[0] == "git" and draw(st.booleans()):
        line = shlex.join(["git", "-C", "app", *argv[1:]])
    starts = [
        draw(st.sampled_from([literal(word)] * 4 + ["*", literal(word[:1]) + "*"]))
        for word in argv[: draw(st.integers(1, len(argv)))]
    ]
    plain = st.sampled_from(
        [{"command": {"starts": starts}}] * 6
        + [{"name": literal(name)}, {"name": "*"}, {"command": {"has": [literal(argv[-1])]}}]
        + [{"tool": ["shell"]}, {"not": starting(["absent"])}]
    )
    when = draw(plain | plain.map(lambda each: {"any": [starting(["absent"]), each]}))
    return Event(1, "s", 1, "call", line, "shell", name, outcome="ok"), when


def scoped(when, *repositories):
    return ScopedCheck(check_of(when, {"outcome": ["failed"]}), "", repositories)


def numbers_of(world, *made):
    world.ingest()
    open_store()
    return [sessions.numbers_of([each.id])[0] for each in made]


def test_neither_look_up_misses_a_call_that_matches(world, repo):
    (number,), matched = numbers_of(world, Claude(repo).prompt("Hello").run("true")), []

    @settings(max_examples=1000)
    @given(a_call_and_a_predicate())
    def holds(drawn):
        call, check = drawn[0], scoped(drawn[1])
        timeline = Timeline("s", [call], "/p")
        activity.replace(number, None, activity_of(timeline, [], [count_calls(timeline)]))
        if matches(check.check["when"], step_of(timeline, call)):
            matched.append(call)
            assert check.candidates() == [number]
            assert CheckIndex([check]).possible_in(number, None) == [check]

    holds()
    assert len(matched) > 700


def test_a_look_up_leaves_out_other_commands_tools_and_repositories(world, repo):
    lines = "uv run lint", "uv run lint-all", "echo uv run lint", "uv run lint -q"
    made = [Claude(repo, day(n)).prompt("Go").run(line) for n, line in enumerate(lines)]
    first, longer, _, last = numbers_of(world, *made)
    lint = starting(["uv", "run", "lint"])
    here = sessions.setting_of(first)[3]
    checks = [scoped(lint, here), scoped(lint, "elsewhere"), scoped({"name": "Read"})]

    assert [check.candidates() for check in checks] == [[last, first], [], []]
    assert CheckIndex(checks).possible_in(first, here) == checks[:1]
    assert CheckIndex(checks).possible_in(longer, here) == []


def test_a_session_whose_leads_are_not_known_is_always_tried(world, repo):
    made = [Claude(repo, day(n)).prompt("Go").run("ls") for n in range(3)]
    failed, waiting, _ = numbers_of(world, *made)
    graph.rows("DELETE FROM lead WHERE session = ?", failed)
    queues.add("friction", [waiting])
    check = scoped(starting(["lint"]))

    assert check.candidates() == [waiting, failed]
    for number in (failed, waiting):
        assert CheckIndex([check]).possible_in(number, None) == [check]


def stored_leads(world):
    with closing(sqlite3.connect(world.data / "graph.db")) as database:
        return {words for (words,) in database.execute("SELECT words FROM lead")}


def test_forgetting_a_session_removes_its_leads(world, repo):
    Claude(repo).prompt("Go").run("make all")
    secret = Claude(repo, day(1)).prompt("Go").run("deploy zanzibar")
    world.ingest()
    assert "deploy zanzibar" in stored_leads(world)
    world.json("forget", secret.id, "--yes")
    assert stored_leads(world) == {"@", "@Bash", "make all"}


def test_redacting_again_renews_the_leads(world, repo):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    Claude(repo).prompt("Go").run("deploy to")
    world.ingest()
    open_store()
    graph.rows("UPDATE event SET text = ? WHERE tool = 'shell'", f"deploy {key}")
    graph.rows("UPDATE lead SET words = ? WHERE words = 'deploy to'", f"deploy {key}")
    queues.set_mark("redaction version", "0")
    close_store()
    for path in world.home.glob(".claude/projects/*/*.jsonl"):
        path.unlink()
    world.ingest()
    (lead,) = stored_leads(world) - {"@", "@Bash"}
    assert lead.startswith("deploy ") and key not in lead


def test_a_repair_derives_the_leads_of_a_session_whose_transcript_is_gone(world, repo):
    session = Claude(repo).prompt("Go").run("make all")
    world.ingest()
    close_store()
    session.path.unlink()
    with closing(sqlite3.connect(world.data / "graph.db")) as database:
        database.execute("DROP TABLE lead")
    world.run("doctor", "--repair")
    world.ingest()
    assert stored_leads(world) == {"@", "@Bash", "make all"}
