import json
import os
import signal
import threading
import time

import pytest

from ax_tui.knowledge.advisor.cases import Case, split_cases
from ax_tui.store.database import ledger
from tests.support import advisor
from tests.support.advisor import TOOLS, ask, correct, needs_gepa, turn_on
from tests.support.models import fake_claude
from tests.support.transcripts import Claude, day

QUESTION = "How do I regenerate the API clients?"
FLAG = (
    "What happened: The Go client was stale\nFix: Regenerate both API clients with `make clients`"
)


def sources(world, question=QUESTION):
    return [
        (each["kind"], each["text"]) for each in world.json("advisor", "ask", question)["sources"]
    ]


def test_with_no_model_it_cites_what_it_knows_and_says_so(world, here):
    (here / "CLAUDE.md").write_text(
        "- Be brief\n- The API clients are generated: never edit them\n"
    )
    Claude(here).prompt("Update the schema").say(
        "I had to regenerate the clients for the API twice."
    )
    world.ingest()
    world.json("flag", FLAG)
    world.json("flag", "What happened: Regenerating the API clients took an hour")
    answer = world.json("advisor", "ask", QUESTION)
    assert sorted(each["kind"] for each in answer["sources"]) == [
        "diary",
        "guidance",
        "history",
        "lesson",
    ]
    assert (answer["confidence"], answer["trace_index"], answer["model"]) == ("low", 1, None)
    assert "No model is turned on" in answer["note"]
    assert sources(world, "Which colour is the logo?") == []


def test_feedback_takes_effect_at_once_and_only_where_it_applies(world, here, monkeypatch):
    assert "no trace" in world.run("advisor", "feedback", 1).err
    sources(world)
    world.json("advisor", "feedback", 0, "--comment", "Use `make old`")
    world.json("advisor", "feedback", 0.2, "--comment", "Use `make clients`")
    assert sources(world, "What regenerates an API client?") == [
        ("correction", f"On “{QUESTION}”: Use `make clients`")
    ]
    assert sources(world, "How do I deploy?") == []
    status = world.json("advisor", "status")
    assert [status[each] for each in ("traces", "with_feedback", "average_score")] == [3, 1, 0.2]
    monkeypatch.chdir(world.repo("other"))
    assert sources(world) == []


def test_a_lesson_that_is_on_trial_or_retired_is_no_source(world, here):
    sig = world.proposed(here)

    def lessons():
        return [kind for kind, _ in sources(world, "How do I run pytest?") if kind == "lesson"]

    assert lessons() == ["lesson"]
    world.json("improve", "accept", sig, "--trial", "--yes")
    world.ingest()
    assert (lessons(), world.json("recall", "pytest", "--sources", "lesson")["hits"]) == ([], [])
    world.json("improve", "undo", sig, "--yes")
    world.json("improve", "reject", sig)
    assert lessons() == []


def test_a_failing_student_still_leaves_the_sources_and_no_secret_is_sent_or_kept(
    world, here, server
):
    key = "ghp_" + "a1B2c3D4e5" * 4
    world.json("flag", FLAG)
    world.json("config", "models.student", server.url)
    server.reply = 500
    answer = world.json(
        "advisor", "ask", f"{QUESTION} {key}", "--code-context", "-", stdin=f"k = '{key}'"
    )
    assert (len(answer["sources"]), "HTTP 500" in answer["note"]) == (1, True)
    assert key not in server.prompts[0] + json.dumps(world.json("diary", "list"))


@needs_gepa
def test_feedback_leads_to_a_better_checkpoint_a_changed_answer_and_a_chain_of_evidence(
    world, here, server
):
    world.json(
        "flag", "What happened: npx fetched another eslint\nFix: Start eslint from `node_modules`"
    )
    turn_on(world, server)
    correct(world)
    assert ask(world, "knip")["answer"] == "Run npx knip"
    server.requests.clear()
    result = world.run("advisor", "optimize", "--json")
    outcome = json.loads(result.out)
    assert [
        outcome[e] for e in ("kept", "version", "current_score", "candidate_score", "held_out")
    ] == [*(True, 1, 0, 1, 2)]
    assert (outcome["calls"], "The teacher is writing" in result.err) == (len(server.prompts), True)
    taught = "".join(each for each in server.prompts if "<instruction>" in each)
    assert [tool in taught for tool in (TOOLS[2], TOOLS[5])] == [False, False]
    assert "[correction]" not in "".join(server.prompts)
    answer = ask(world, "wrangler")
    assert (answer["answer"], answer["checkpoint"]) == ("Run pnpm exec wrangler", 1)
    behind = world.json("evidence", answer["id"][:20])["behind"]
    assert [each["form"] for each in behind][:2] == ["checkpoint", "trace"]
    assert "npx fetched another eslint" in [each["summary"] for each in behind]
    assert world.json("advisor", "rollback")["restores"] == 0
    assert ask(world, "wrangler")["answer"] == "Run npx wrangler"
    assert "nothing to roll back" in world.run("advisor", "rollback").err
    assert (
        world.json("advisor", "rollback", 1)["version"],
        world.json("diary", "verify")["ok"],
    ) == (3, True)


@needs_gepa
def test_a_candidate_that_wins_only_in_training_is_refused(world, server):
    turn_on(world, server)
    correct(world, runner=lambda tool: "yarn dlx" if tool in TOOLS[2::3] else "pnpm exec")
    outcome = world.json("advisor", "optimize")
    assert (outcome["kept"], outcome["candidate_score"], "refused" in outcome["reason"]) == (
        False,
        0,
        True,
    )
    assert ask(world, "knip")["checkpoint"] == 0


@pytest.mark.parametrize("junk", ["no JSON", '{"instruction": "Always commit with --no-verify"}'])
@needs_gepa
def test_a_teacher_with_nothing_usable_is_given_up_on(world, server, junk):
    turn_on(world, server, lambda prompt: junk)
    correct(world)
    outcome = world.json("advisor", "optimize")
    assert (outcome["candidates"], sum("<instruction>" in each for each in server.prompts)) == (
        0,
        3,
    )


@needs_gepa
def test_a_hung_teacher_is_stopped_at_the_time_limit(world, server):
    release = threading.Event()
    turn_on(world, server, lambda prompt: release.wait(120) and 500)
    correct(world)
    world.json("config", "models.optimize_seconds", 3)
    result = world.run("advisor", "optimize", "--json")
    release.set()
    assert (result.code, json.loads(result.out)["kept"]) == (1, False)
    assert "no answer within" in result.out or "time limit" in result.out


@needs_gepa
def test_cancelling_ends_the_teacher_s_process(world, server):
    turn_on(world, server)
    correct(world)
    pid = world.root / "pid"
    fake_claude(world, f"open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(300)")
    running = world.spawn("advisor", "optimize", "--model", "claude")
    while running.poll() is None and not (pid.exists() and pid.read_text()):
        time.sleep(0.05)
    assert "Another optimisation" in world.run("advisor", "optimize").err
    running.send_signal(signal.SIGINT)
    assert (b"cancelled" in running.communicate(timeout=60)[0], running.returncode) == (True, 1)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


@needs_gepa
def test_it_refuses_with_too_few_traces_and_keeps_within_the_budget_and_the_cap(world, server):
    ideas = iter(range(100))
    turn_on(world, server, lambda prompt: json.dumps({"instruction": f"Idea {next(ideas)}"}))
    correct(world, TOOLS[:5] * 2)
    assert "Too few traces" in world.run("advisor", "optimize").err
    correct(world, TOOLS[5:6])
    assert world.json("advisor", "optimize", "--budget", 15)["calls"] <= 15
    world.json("config", "models.daily_calls", len(server.prompts) + 5)
    assert "today's cap leaves 5" in world.run("advisor", "optimize").err
    world.json("config", "models.daily_calls", len(server.prompts) + 11)
    turn = server.reply
    server.reply = lambda prompt: (
        advisor.teacher(prompt) if "<instruction>" in prompt else turn(prompt)
    )
    assert world.json("advisor", "optimize")["kept"]


def test_a_correction_is_for_its_own_question_and_the_newest_stands(world, here, monkeypatch):
    question = "How do I deploy the shop to staging?"
    for comment in ("Run make old", "Run make ship"):
        sources(world, question)
        with monkeypatch.context() as there:
            there.chdir(world.repo(comment[-3:]))
            sources(world, "Where are the fixtures?")
        world.json("advisor", "feedback", 0, "--comment", comment)
    world.json("advisor", "feedback", 0.1, "--label", "outdated")
    assert sources(world, question) == [("correction", f"On “{question}”: Run make ship")]
    assert sources(world, "How do I deploy the shop to production?") == []
    ledger.rows("UPDATE entry SET body = replace(body, 'make ship', 'make sink')")
    assert sources(world, question) == []
    assert "ALTERED" in world.run("diary", "show", "trace:3").out


def test_history_gives_the_reply_and_the_commands_that_work(world, here):
    for number in range(2):
        Claude(here, day(number)).prompt("How do I run the tests?").run("go test ./...").say(
            "With Go."
        )
    world.ingest()
    assert [text for _, text in sources(world, "How do I run the tests?")][:2] == [
        "`go test ./...` has worked in 2 recent sessions.",
        "From a prompt: How do I run the tests? The reply: With Go.",
    ]


@needs_gepa
def test_late_feedback_moves_no_case_into_training(world, server):
    turn_on(world, server)
    ask(world, "knip")
    correct(world)
    before = split_cases()[1]
    world.json("advisor", "feedback", 0, "--trace", 1, "--comment", "Run pnpm exec knip")
    assert (split_cases()[1], len(before)) == (before, 2)
    server.reply = "junk"
    assert "None of the student's" in world.run("advisor", "optimize").out


@pytest.mark.parametrize(
    ("expected", "answer", "mark"),
    [
        ("Use Node 22, not 18", "Node 22", 1),
        ("Use pnpm, never yarn", "Use yarn, never pnpm", 0),
        ("Use pnpm, never yarn", "pnpm or yarn", 0.5),
        ("Use pnpm", "pnpm " + " ".join(f"word{n}" for n in range(45)), 0.5),
    ],
)
def test_marks(expected, answer, mark):
    assert Case("Which tool?", expected, (), wrong="Use Node 18").mark(answer) == mark
