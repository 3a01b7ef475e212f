from tests.support.transcripts import Claude, suite_run

SHOP = "/srv/shop"


def test_a_retro_says_what_happened_in_plain_words(world):
    session = Claude(SHOP).prompt("Round the total").edit("cart.py")
    session.run("pytest -q 2>&1 | tail", "zsh: command not found: pytest").run(
        "uv run pytest -q", "3 passed"
    )
    session.run("git commit -m \"$(cat <<'EOF'\nRound totals\n\nMore.\nEOF\n)\"").edit("tax.py")
    assert world.retro(session) == {
        "session": session.id,
        "tried": ["Asked: “Round the total”", "Edited `cart.py` and `tax.py`"],
        "worked": [
            "`pytest` was not found; `uv run pytest` worked",
            "`uv run pytest` passed",
            "Committed “Round totals”",
        ],
        "failed": ["`pytest` was not found"],
        "next": ["Check `tax.py`: edited after the last test or build"],
        "author": "derived",
    }


def test_a_check_that_was_left_red_is_the_next_thing_to_do(world):
    session = Claude(SHOP).run("go test ./... | tail", "--- FAIL: TestTax (0.00s)")
    retro = world.retro(session)
    assert retro["failed"] == ["`go test ./...` failed with `--- FAIL: TestTax (0.00s)`"]
    assert retro["next"] == ["Look at `go test`: its last run failed"]


def test_a_rejection_is_told_with_the_words_that_followed(world):
    session = Claude(SHOP).tool(
        "Bash", {"command": "make deploy"}, "The user doesn't want to proceed", failed=True
    )
    session.prompt("Use staging")
    assert world.retro(session)["failed"] == [
        "The user rejected `make deploy`, then said: “Use staging”"
    ]


def test_a_sub_agent_has_a_retro_that_rolls_up_into_its_parent_s(world):
    parent = Claude(SHOP).prompt("Delegate")
    child = parent.subagent().prompt("Audit").run("lint", "zsh: command not found: lint", 127)
    assert world.retro(child)["failed"] == ["`lint` was not found"]
    assert world.retro(parent)["failed"] == ["Sub-agent: `lint` was not found"]


def test_a_resumed_session_s_retro_is_brought_up_to_date(world):
    session = suite_run(SHOP, mistake=False)
    assert world.retro(session)["failed"] == []
    session.tool("Read", {"file_path": f"{SHOP}/gone.py"}, "File does not exist.", failed=True)
    assert world.retro(session)["failed"] == [
        "Read on `gone.py` failed with `File does not exist.`"
    ]


def test_only_a_standing_order_is_carried_into_next_time(world):
    session = Claude(SHOP).run("ls").prompt("No, don't touch the header")
    session.prompt("Always write commit messages in English")
    assert world.retro(session)["next"] == ["Always write commit messages in English"]
