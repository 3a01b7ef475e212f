"""A lesson's line, given beside the result of a call that met its error."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ax_tui.core.checks.builders import check_of, starting
from ax_tui.store.ledger import hook_reports
from ax_tui.store.ledger.models import Experiment, HookedSession
from tests.support.experiments import verdict
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree

ERROR = "zsh: command not found: pytest"


@pytest.fixture(autouse=True)
def installed(world):
    world.json("install", "--yes")
    with world.no_worker():
        yield


def hint(world, session, command="pytest -x", output=ERROR, exit_code=127, tool="Bash", **more):
    """What is added to the result, which each client reports in its own way."""
    call = session.payload(tool_name=tool, tool_input={"command": command}, **more)
    if isinstance(session, Codex):
        answer = world.hook("PostToolUse", call | {"tool_response": output}, "codex")
    elif exit_code:
        answer = world.hook(
            "PostToolUseFailure", call | {"error": f"Exit code {exit_code}\n{output}"}
        )
    else:
        answer = world.hook(
            "PostToolUse", call | {"tool_response": {"stdout": output, "stderr": ""}}
        )
    return answer.get("additionalContext", "")


def notes(world, sig, form):
    return world.run("improve", "accept", sig, "--form", form, "--dry-run").out


def test_as_the_only_form_it_writes_no_file_and_is_not_primed(world, repo):
    assert world.accept(world.proposed(repo), "hint") == [str(world.data / "hints.json")]
    assert tree(repo) == {}
    assert world.hook("SessionStart", Claude(repo).payload()) == {}


def test_a_lesson_that_knows_no_error_cannot_be_one(world, repo, monkeypatch):
    monkeypatch.chdir(repo)
    sig = world.json("lessons", "add", "Never run `make clean`")["sig"]
    refused = world.run("improve", "accept", sig, "--form", "hint", "--yes")
    assert "cannot be a hint: the lesson knows no error" in refused.err
    world.accept(sig, "guidance")
    assert not (world.data / "hints.json").exists()


@pytest.mark.parametrize("client", [Claude, Codex])
@pytest.mark.parametrize("form", ["hint", "guidance", "skill", "hook"])
def test_each_agent_is_told_once_whatever_the_form(world, repo, form, client):
    world.accept(world.proposed(repo), form)
    session = client(repo)
    for agent in ({}, {"agent_id": "helper"}):
        assert "] Run `uv run pytest`" in hint(world, session, **agent)
        assert not hint(world, session, **agent)


def test_it_is_given_for_the_call_s_own_error(world, repo):
    world.accept(world.proposed(repo), "hint")
    for command, output, code in [
        ("pytest", "bash: line 1: pytest: command not found", 127),
        ("pytest -q 2>&1 | tail -5", ERROR, 0),
        ("pytest; echo done", f"{ERROR}\ndone", 0),
        ("cat setup.cfg && pytest", f"[tool]\n{ERROR}", 127),
        ("cat >a.py <<EOF\nb\nEOF\npytest", f"{ERROR}\nSee the manual", 127),
        ("cat list.txt | pytest", f"{ERROR}\nSee the manual", 127),
        ("pytest; npm test", f"{ERROR}\n3 passed", 0),
        ("npm test && pytest", f"3 passed\n{ERROR}", 127),
        ("pytest", "\x1b[31mpytest: command not found\x1b[0m", 127),
        ("pytest; git diff", f"{ERROR}\n+a", 0),
        ("make && pytest", "built\n" * 200_000 + ERROR, 127),
    ]:
        for client in (Claude, Codex):
            assert hint(world, client(repo), command, output, code), (client, command)


def test_it_is_not_given_for_a_quotation_or_another_error(world, repo):
    world.accept(world.proposed(repo), "hint")
    for command, output, code in [
        ("cat notes.md", ERROR, 0),
        ("rg pytest", f"notes.md:3:{ERROR}", 0),
        ("./show-log pytest", ERROR, 1),
        ("cat notes.md; pytest", f"{ERROR}\n1 failed", 1),
        ("pytest; tail ci.log", f"3 passed\n{ERROR}", 0),
        (f"echo {ERROR}; pytest", f"{ERROR}\n3 passed", 0),
        ("pytest", f'E   assert out == "{ERROR}"\n1 failed', 1),
        ("pytest", "1 failed", 1),
        ("pytest", f"[ax guard 1a2b3c4d] Run `uv run pytest`\n{ERROR}", 1),
        ("cd / && pytest", ERROR, 127),
        ('cd "$HOME/other" && pytest', ERROR, 127),
        ("pytest", f"{ERROR}-watch", 127),
        ("pytest", "sh: mypytest: command not found", 127),
        ("pytest -s | tail", f"{ERROR}\n3 passed in 1s", 0),
        ("pytest", f"--- Captured stderr ---\n{ERROR}\n1 failed, 2 passed", 1),
    ]:
        for client in (Claude, Codex):
            assert not hint(world, client(repo), command, output, code), (client, command)
    assert not hint(world, Claude(repo), "pytest -s", f"{ERROR}\n3 passed", 0)


@pytest.mark.parametrize(
    ("tally", "is_given"),
    [
        ("3 passed in 0.1s", False),
        ("Ran 3 tests\n\nOK", False),
        ("ok  \tshop/cart\t0.1s", False),
        ("test result: ok. 3 passed; 0 failed", False),
        ("3 examples, 0 failures", False),
        ("Tests run: 3, Failures: 0, Errors: 0", False),
        ("Tests run: 3, Failures: 0, Errors: 2", True),
        ("1 failed, 2 passed", True),
        ("2 passed, 1 error", True),
        ("", True),
    ],
)
def test_a_green_run_only_logged_the_error(world, repo, tally, is_given):
    world.accept(world.proposed(repo), "hint")
    experiment = Experiment.get()
    check = check_of(starting(["tox"]), {"error": "database is not running"})
    experiment.draft = replace(experiment.draft, check=check, symptom="")
    experiment.save()
    world.ingest()
    for client in (Claude, Codex):
        given = hint(world, client(repo), "tox | tail", f"database is not running\n{tally}", 0)
        assert bool(given) == is_given


def test_a_hint_s_trial_compares_how_often_the_error_came_again(world, repo):
    sig = world.proposed(repo)
    world.accept(sig, "hint", "--trial")
    for number in range(24):
        session = Claude(repo, day(11 + number / 10)).run("pytest", ERROR, 127)
        world.hook("SessionStart", session.payload(source="startup"))
        if not hint(world, session):
            session.run("pytest -x", ERROR, 127)
    found = verdict(world, sig, 15)
    assert (found["measure"], found["after"]["mistakes"]) == ("recovery", 0)
    assert found["opportunities"] and not world.proposals()


def test_an_error_that_got_no_hint_is_not_said_to_have_stayed_away(world, repo):
    sig = world.proposed(repo)
    world.accept(sig, "hint")
    world.set_day(11)
    world.hook("SessionStart", suite_run(repo, day(11)).payload(source="startup"))
    assert "1 session met the error and got no hint" in verdict(world, sig, 12)["reason"]


def test_a_lesson_about_a_search_tool_tells_its_error_from_its_finds(world, repo):
    error = "zsh: command not found: rg"
    for number in range(3):
        Claude(repo, day(number)).run("rg cart src", error, 127).run("npx rg cart src", "a.py")
    world.accept(world.proposals()[0]["sig"], "hint")
    assert hint(world, Codex(repo), "rg total", error)
    assert not hint(world, Codex(repo), "rg zsh", f"notes.md:3:{error}")
    assert not hint(world, Codex(repo), "rg 'not found' notes.md", error)


@pytest.mark.parametrize(
    "check", [None, check_of(starting(["tox"]), {"error": "no interpreter for *"})]
)
def test_a_writer_s_lesson_needs_no_check_that_can_guard(world, repo, check):
    world.accept(world.proposed(repo), "guidance")
    experiment = Experiment.get()
    experiment.draft = replace(experiment.draft, check=check, symptom="", author="model")
    experiment.save()
    world.ingest()
    assert hint(world, Codex(repo))
    assert bool(hint(world, Codex(repo), "tox", "no interpreter for py38")) == bool(check)


def test_a_lesson_for_one_client_goes_to_no_other(world, repo):
    world.accept(world.proposed(repo), "hint")
    experiment = Experiment.get()
    experiment.draft = replace(experiment.draft, client="codex")
    experiment.save()
    world.ingest()
    assert [bool(hint(world, client(repo))) for client in (Claude, Codex)] == [False, True]


def test_it_is_recorded_beside_the_first_way_and_holds_no_text(world, repo):
    world.accept(world.proposed(repo), "guidance")
    greeted, ungreeted = Claude(repo), Claude(repo)
    world.hook("SessionStart", greeted.payload())
    for session, agent in ((greeted, {}), (greeted, {"agent_id": "helper"}), (ungreeted, {})):
        assert hint(world, session, "pytest private", **agent)
    kept = [
        data for name, data in tree(world.data).items() if name.startswith(("spool/", "sessions/"))
    ]
    assert not any(b"private" in data or b"not found" in data for data in kept)
    world.ingest()
    number = Experiment.get().id
    assert hook_reports.deliveries_of(number) == {greeted.id: "file"}
    assert set(hook_reports.hints_of(number)) == {greeted.id, "helper", ungreeted.id}
    assert [each.session for each in HookedSession.select()] == [greeted.id]


def test_a_hint_counts_only_the_sessions_that_it_reached(world, repo):
    world.accept(world.proposed(repo), "hint")
    later = datetime.fromtimestamp(Experiment.get().accepted_at + 60, UTC)
    reached, _ = suite_run(repo, later), suite_run(repo, later)
    assert hint(world, reached)
    world.ingest()
    assert [each.session for each in Experiment.get().observed.opportunities] == [reached.id]


@pytest.mark.parametrize(("form", "way"), [("guidance", "hook"), ("hint", "armed")])
def test_only_a_trial_s_treated_half_gets_it(world, repo, form, way):
    world.accept(world.proposed(repo), form, "--trial")
    sessions, hinted = [Claude(repo) for _ in range(24)], {}
    for session in sessions:
        told = world.hook("SessionStart", session.payload(source="startup"))
        hinted[session.id] = bool(hint(world, session, agent_id="helper"))
        assert bool(told) == (hinted[session.id] and form != "hint")
    assert not any(hint(world, Claude(repo)) for _ in range(6))
    world.ingest()
    ways = hook_reports.deliveries_of(Experiment.get().id)
    assert ways == {session: way if was else "withheld" for session, was in hinted.items()}
    assert set(ways.values()) == {way, "withheld"}


def test_a_fork_stays_in_its_origin_s_half_of_a_trial(world, repo):
    world.accept(world.proposed(repo), "hint", "--trial")
    for is_greeted in [True] * 8 + [False] * 4:
        origin, fork = Codex(repo), Codex(repo)
        fork.path.write_text(json.dumps({"payload": {"forked_from_id": origin.id}}))
        if is_greeted:
            world.hook("SessionStart", origin.payload(source="startup"), "codex")
        world.hook("SessionStart", fork.payload(source="fork"), "codex")
        assert hint(world, fork) == hint(world, origin)


def test_with_no_hint_python_is_not_started(world, repo):
    sig = world.proposed(repo)
    world.accept(sig, "hint")
    world.json("improve", "undo", sig, "--yes")
    launcher = world.data / "ax-hook.sh"
    launcher.write_text(launcher.read_text().replace("python=", "python=/gone"))
    assert not any(hint(world, Claude(repo), exit_code=code) for code in (0, 127))
    assert not (world.data / "launcher-fault").exists()


def test_hooks_from_before_hints_are_named_and_then_only_added_to(world, repo):
    sig, before = world.proposed(repo), {}
    assert "Codex gets no hint at the error until you trust" in notes(world, sig, "hint")
    assert "Claude Code gets no hint" not in notes(world, sig, "hint")
    for client in ("claude", "codex"):
        events = json.loads(world.settings_file(client).read_text())["hooks"]
        before[client] = {k: v for k, v in events.items() if not k.startswith("PostToolUse")}
        world.settings_file(client).write_text(json.dumps({"hooks": before[client]}))
    for form in ("hint", "guidance"):
        assert notes(world, sig, form).count("no hint at the error until you run `ax install`") == 2
    checks = {
        each["name"]: each for each in json.loads(world.run("doctor", "--json").out)["checks"]
    }
    for client in before:
        assert "no hint" in checks[f"{client} hooks"]["detail"]
        assert "Run `ax install` again." in str(checks[f"{client} hooks"])
    world.json("install", "--yes")
    for client, old in before.items():
        events = json.loads(world.settings_file(client).read_text())["hooks"]
        assert list(events.items())[: len(old)] == list(old.items())
        assert ("PostToolUseFailure" in events) == (client == "claude")
