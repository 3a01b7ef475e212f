import json

import pytest

from tests.support.transcripts import Claude, suite_run

SHOP = "/srv/shop"


def test_a_retro_says_what_happened_in_plain_words(world):
    session = Claude(SHOP).prompt("Round the total").edit("cart.py")
    session.run("pytest -q 2>&1 | tail", "zsh: command not found: pytest").run(
        "uv run pytest -q", "3 passed"
    )
    session.run("git commit -m \"$(cat <<'EOF'\nRound totals\n\nMore.\nEOF\n)\"").edit("tax.py")
    session.say("Done.")
    assert world.retro(session) == {
        "session": session.id,
        "tried": ["Asked: “Round the total”", "Edited `cart.py` and `tax.py`"],
        "worked": [
            "`pytest` was not found; `uv run pytest` worked",
            "`uv run pytest` passed",
            "Committed “Round totals”",
        ],
        "failed": ["`pytest` was not found; `uv run pytest` worked"],
        "next": ["Check `tax.py`: no test or build followed the edit"],
        "author": "derived",
        "ending": {"kind": "edited", "text": "Committed “Round totals”, then edited `tax.py`."},
        "corrected": [],
    }


RED = "go test ./... | tail", "--- FAIL: TestTax (0.00s)"
REJECTED = "The user doesn't want to proceed"
STOP = "[Request interrupted by user]"


@pytest.mark.parametrize(
    ("go_on", "kind", "text"),
    [
        (
            lambda s: s.say("It is **rounded** twice."),
            "answered",
            "Answered: “It is rounded twice.”",
        ),
        (lambda s: s.say("Why? Tax.").prompt("/exit"), "answered", "Answered: “Why? Tax.”"),
        (lambda s: s.edit("a.md").say("Done."), "edited", "Edited `a.md` with no git commit."),
        (lambda s: s.edit("a.md").run("jj commit").say("Done."), "edited", "Edited `a.md`."),
        (
            lambda s: s.run("git commit -m Round && git push").say("Done."),
            "committed",
            "Committed and pushed “Round”.",
        ),
        (
            lambda s: s.run("git commit -m Round").run("git push", "fatal: no", 128).say("Done."),
            "committed",
            "Committed “Round”.",
        ),
        (
            lambda s: s.run("git commit -m Round", "error: no", 1).say("No."),
            "answered",
            "Answered: “No.”",
        ),
        (lambda s: s.run(*RED).say("Done."), "red", "Left a check failing."),
        (lambda s: s.say("Up or down?"), "waiting", "Ended on a question to you."),
        (lambda s: s.run("ls").prompt(STOP), "interrupted", "Was interrupted."),
        (
            lambda s: s.tool("Bash", {"command": "make deploy"}, REJECTED, failed=True),
            "interrupted",
            "Stopped when you rejected `make deploy`.",
        ),
        (
            lambda s: s.tool("ExitPlanMode", {}, REJECTED, failed=True),
            "planned",
            "Ended by proposing a plan.",
        ),
        (lambda s: s.run("jj commit").edit("a.md").say("Done."), "edited", "Edited `a.md`."),
        (lambda s: s.run("ls"), "unfinished", "Has not replied since `ls`."),
        (lambda s: s, "unfinished", "Has not answered the last message."),
    ],
)
def test_one_sentence_says_how_it_ended(world, go_on, kind, text):
    session = go_on(Claude(SHOP).prompt("Round the total"))
    assert world.retro(session)["ending"] == {"kind": kind, "text": text}


def test_a_check_that_was_left_red_is_told_once_as_the_next_thing_to_do(world):
    retro = world.retro(Claude(SHOP).run(*RED))
    assert retro["failed"] == []
    assert retro["next"] == [
        "Look at `go test`: its last run failed with `--- FAIL: TestTax (0.00s)`"
    ]


def test_red_tests_and_a_wrong_guess_on_the_way_leave_one_line(world):
    session = Claude(SHOP).prompt("Round the total").run(*RED).edit("tax.go")
    session.tool("Read", {"file_path": f"{SHOP}/gone.go"}, "File does not exist.", failed=True)
    session.run("make test", "ok").run("git commit -m Round").say("Done.")
    world.ingest()
    title, body, _ = world.run("retro", "show", session.id).out.split("\n\n")
    assert (title, body) == ("Round the total", "Committed “Round”.")


def test_an_open_question_and_a_request_that_was_cut_short_come_next(world):
    asked = Claude(SHOP).prompt("Round it").say("Done.\n\nTax is not rounded. Shall I?")
    assert world.retro(asked)["next"] == ["Answer: “Tax is not rounded. Shall I?”"]
    asked.prompt("Round the tax too").run("ls").prompt(STOP)
    assert world.retro(asked)["next"] == ["Pick up the last request: “Round the tax too”"]


def test_a_correction_is_told_in_the_person_s_words_whoever_wrote_the_retro(world):
    session = Claude(SHOP).prompt("Ship it").run("ls").prompt(STOP).prompt("continue")
    session.say("Done.").prompt("No, wait, is it live?")
    session.tool("Bash", {"command": "make deploy"}, REJECTED, failed=True).prompt("Use staging")
    told = [{"words": "Use staging", "after": "rejecting `make deploy`"}]
    assert (world.retro(session)["corrected"], world.retro(session)["failed"]) == (told, [])
    world.json("retro", "--session", session.id, stdin=json.dumps({"tried": "Shipping"}))
    assert (world.retro(session)["corrected"], world.retro(session)["tried"]) == (
        told,
        ["Shipping"],
    )


def test_one_fix_is_told_once(world):
    session = Claude(SHOP)
    for command in ("go list ./...", "go generate ./..."):
        session.run(command, f"open /cache/{command.split()[1]}: operation not permitted", 1)
        session.run(f"GOCACHE=/tmp/go {command}")
    (told,) = world.retro(session)["failed"]
    assert told.count("it worked with `GOCACHE=/tmp/go`") == 1


def test_a_sub_agent_has_a_retro_that_rolls_up_into_its_parent_s(world):
    parent = Claude(SHOP).prompt("Delegate")
    child = parent.subagent().prompt("Audit").run("lint", "zsh: command not found: lint", 127)
    assert world.retro(child)["failed"] == ["`lint` was not found"]
    assert world.retro(parent)["failed"] == ["Sub-agent: `lint` was not found"]


def test_a_resumed_session_s_retro_is_brought_up_to_date(world):
    session = suite_run(SHOP, mistake=False)
    assert world.retro(session)["failed"] == []
    session.run("lint", "zsh: command not found: lint", 127)
    assert world.retro(session)["failed"] == ["`lint` was not found"]


def test_only_a_standing_order_is_carried_into_next_time(world):
    session = Claude(SHOP).run("ls").prompt("No, don't touch the header")
    session.prompt("Always write commit messages in English")
    assert world.retro(session)["next"] == ["Always write commit messages in English"]
