import json

import pytest

from ax_tui.clients.pi.reader import PiReader
from ax_tui.clients.transcripts.files import Transcript
from tests.support.pi import TOKENS, Pi
from tests.support.transcripts import day, suite_run

each_version = pytest.mark.parametrize("version", [1, 3])
COUNTS = ("prompts", "tool_calls", "failed_calls", "interrupts")


def read(session, in_pieces=False):
    transcript, events, usage = Transcript("pi", str(session.path), 0, 0), {}, {}
    reader = PiReader(transcript, b"")
    for offset, line in enumerate(session.path.read_bytes().splitlines()):
        reader.feed(line, offset)
        batch, saved = reader.take()
        events, usage = events | batch.events, usage | batch.usage
        reader = PiReader(transcript, saved) if in_pieces else reader
    return list(events.values()), list(usage.values())


def mistaken(cwd, at=None, **options):
    session = Pi(cwd, at or day(0), **options).prompt("Run the tests")
    session.run("pytest tests/test_cart.py", "/bin/bash: line 1: pytest: command not found", 127)
    return session.run("uv run pytest tests/test_cart.py", "3 passed").say("The tests pass.")


def output_of(world, session, turn):
    return world.json("sessions", "show", session.id, "--full", "--output")["turns"][turn - 1][
        "output"
    ]


def counts(found):
    return (*(found[key] for key in COUNTS), found["tokens"]["input"])


@each_version
def test_a_session_is_read_with_its_output_and_resume_command(world, repo, version):
    session = mistaken(repo, version=version).row("session_info", name="Cart tests")
    found = world.sessions()[session.id]
    assert (found["client"], found["title"], counts(found)) == (
        "pi",
        "Cart tests",
        (1, 2, 1, 0, 21),
    )
    assert output_of(world, session, 3) == "3 passed"
    assert f"pi --session {session.id}" in json.dumps(world.json("sessions", "show", session.id))


@pytest.mark.parametrize(
    ("name", "output", "fields", "expected"),
    [
        ("bash", "Command exited with code 1", {}, ("failed", 1, "")),
        ("bash", "no\n\nCommand exited with code 2\nAn added note", {}, ("failed", 2, "no")),
        (
            "bash",
            "Command aborted\n\nCommand exited with code 3",
            {},
            ("failed", 3, "Command aborted"),
        ),
        ("bash", "half\n\nCommand aborted", {}, ("interrupted", None, "half")),
        (
            "bash",
            "Command timed out after 5 seconds",
            {},
            ("failed", None, "Command timed out after 5 seconds"),
        ),
        ("bash", "Not here", {"durationMs": None}, ("denied", None, "Not here")),
        (
            "view",
            "Tool view not found",
            {"durationMs": None},
            ("failed", None, "Tool view not found"),
        ),
        ("read", "ENOENT", {}, ("failed", None, "ENOENT")),
        ("edit", "Operation aborted", {}, ("interrupted", None, "Operation aborted")),
    ],
)
def test_an_error_has_its_true_outcome(name, output, fields, expected):
    call = read(Pi("/shop").tool(name, {"command": "make"}, output, True, **fields))[0][0]
    assert (call.outcome, call.exit_code, call.output) == expected


def test_an_error_in_an_untimed_version_is_no_denial():
    [call], _ = read(Pi("/shop", version=1).tool("read", {"path": "a"}, "ENOENT", True))
    assert (call.tool, call.text, call.outcome) == ("read", "a", "failed")


def test_only_what_was_typed_is_a_prompt():
    session = Pi("/shop").message("system", "Rules").message("bashExecution", [], command="ls")
    session.row("custom_message", content="Added").message("custom", "Added")
    session.prompt('<skill name="ship" location="/s/SKILL.md">\nNever rebase.\n</skill>\n\nto prod')
    session.prompt('<file name="/a.md">\nNever merge.\n</file>\n<file name="/b"></file>\nSum up')
    assert [(each.text, each.is_typed) for each in read(session)[0]] == [
        ("/ship to prod", True),
        ("Sum up", True),
    ]


def test_a_template_is_no_persons_words():
    [prompt], _ = read(Pi("/shop").prompt("You are a grader. Reply with only JSON."))
    assert not prompt.is_typed


def test_esc_is_one_interrupt_and_reading_in_pieces_changes_nothing():
    session = mistaken("/shop").tool("bash", {"command": "sleep 9"}, "Command aborted", True)
    session.say([], stopReason="aborted", usage={}).prompt("Go on")
    session.ask("bash", {"command": "rm"}, stopReason="aborted")
    events, usage = read(session)
    assert [each.outcome or each.kind for each in events[4:]] == [
        *("interrupted", "interrupt", "prompt", "cancelled", "interrupt")
    ]
    assert read(session, in_pieces=True) == (events, usage)


def test_the_calls_of_a_script_count():
    inner = {"id": "n", "name": "bash", "arguments": {"command": "make"}, "status": "error"}
    inner["error"] = "no rule\n\nCommand exited with code 2"
    events, _ = read(Pi("/shop").tool("codemode", {}, nestedCalls={"calls": [inner]}))
    assert [(each.tool, each.text, each.exit_code) for each in events] == [
        ("other", "", None),
        ("shell", "make", 2),
    ]


def test_tokens_outside_replies_count():
    session = Pi("/shop").say("Done", usage=TOKENS | {"cacheWrite1h": 5})
    session.row("compaction", usage=TOKENS).row("usage", model="other", usage=TOKENS)
    assert [(each.model, each.input, each.cache_write_1h) for each in read(session)[1]] == [
        ("claude-sonnet-4-5", 7, 5),
        ("claude-sonnet-4-5", 7, 0),
        ("other", 7, 0),
    ]


@each_version
def test_a_fork_has_only_its_own_rows(world, repo, version):
    original = mistaken(repo, version=version)
    fork = original.fork().prompt("Another way").run("make")
    found = world.sessions()
    assert counts(found[original.id]) == (1, 2, 1, 0, 21)
    assert counts(found[fork.id]) == (1, 1, 0, 0, 7)


def test_forks_of_a_deleted_session_are_one_witness(world, repo):
    original = Pi(repo)
    for number in (1, 2, 3):
        mistaken(repo, day(number), parentSession=str(original.path))
    original.path.unlink()
    assert world.proposals() == []


def test_a_file_that_pi_migrates_is_not_counted_twice(world, repo):
    session = mistaken(repo, version=1)
    world.ingest()
    session.migrate().prompt("Once more").run("make")
    assert counts(world.sessions()[session.id]) == (2, 3, 1, 0, 28)
    assert output_of(world, session, 3) == "3 passed"


def test_its_variables_and_its_setting_are_followed(world, repo, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/agent")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/moved")
    folders = enumerate(("agent/sessions/--a--", "moved", "set"))
    made = {mistaken(repo, day(n), folder=world.home / name).id for n, name in folders}
    (world.home / "agent/settings.json").write_text('{"sessionDir": "~/set"}')
    assert world.sessions().keys() == made


def test_a_later_format_or_damage_is_reported_and_stops_nothing(world, repo):
    later, damaged = mistaken(repo, version=4), mistaken(repo, day(1))
    damaged.path.write_text("x" + damaged.path.read_text())
    report = world.run("ingest", "--json")
    assert "version 4" in report.out + report.err
    assert json.loads(report.out)["skipped_lines"] == 1
    later.path.unlink()
    assert {key: counts(each) for key, each in world.sessions().items()} == {
        damaged.id: (1, 2, 1, 0, 21)
    }


def test_one_mistake_with_two_agents_is_one_pattern(world, repo):
    suite_run(repo, day(0))
    mistaken(repo, day(1))
    mistaken(repo, day(2), version=1)
    [proposal] = world.proposals()
    assert proposal["sessions"] == 3


def test_its_sessions_can_be_recalled_excluded_and_forgotten(world, repo):
    suite_run(repo, day(0)).prompt("Tidy the ledger")
    kept = Pi(repo, day(1)).prompt("Round the ledger").say("Done.")
    Pi(hidden := world.repo("blog"), day(2)).prompt("Publish the ledger").say("Done.")
    world.json("config", "ingest.exclude", hidden)

    def recalled():
        world.ingest()
        found = json.dumps(world.json("recall", "ledger", "--all", "--client", "pi"))
        return [word for word in ("Tidy", "Round", "Publish") if word in found]

    assert recalled() == ["Round"]
    world.json("forget", kept.id, "--yes")
    kept.prompt("Round the ledger again")
    assert recalled() == []
