"""`ax sessions here`, `around` and `show`, and `ax skills`."""

import pytest

from ax_tui.store.ledger import skill_roles
from tests.support.lessons import INTERRUPTED
from tests.support.transcripts import Claude, Codex, day


@pytest.fixture
def session(world, repo):
    made = Claude(repo).prompt("Add gift cards").tool("Skill", {"skill": "brainstorm"}, "Launching")
    made.tool("Read", {"file_path": f"{repo}/cart.py"}).run("rg total").say("I see.")
    made.subagent().prompt("Find the callers").run("rg cart").say("Two callers")
    made.tool("Agent", {"description": "Find callers"}).edit("cart.py").run("cat cart.py").edit(
        "gift.py"
    )
    made.prompt(INTERRUPTED).prompt("Keep the old totals").run("pytest", "1 failed", 1)
    made.run("git commit -m 'Add gift cards'", "[main 1a2b3c4] Add gift cards").say("Done.")
    world.ingest()
    return made


def test_a_session_reads_as_ordered_steps(world, session):
    shown = world.json("sessions", "show", session.id, "--by-role", "--expand", "all")
    assert [(each["turn"], each["kind"], each["text"]) for each in shown["steps"]] == [
        (1, "prompt", "Add gift cards"),
        (2, "skill", "brainstorm"),
        (3, "look", "cart.py and rg total"),
        (6, "agent", "Find callers"),
        (7, "edit", "cart.py and gift.py"),
        (10, "steer", "(interrupted)"),
        (11, "steer", "Keep the old totals"),
        (12, "check", "pytest ✗"),
        (13, "commit", "1a2b3c4 Add gift cards"),
        (14, "reply", "Done."),
    ]
    assert (shown["by_role"]["framing"], shown["by_role"]["verification"]) == (
        [1, 2, 3, 10, 11],
        [12],
    )
    (child,) = shown["children"]
    assert (shown["steps"][3]["agent"], child["steps"][-1]["text"]) == (child["id"], "Two callers")
    assert (shown["files"], shown["skills"]) == (["cart.py", "gift.py"], ["brainstorm"])
    assert (
        "Two callers" in world.run("sessions", "show", session.id, "--expand", child["id"][:6]).out
    )


def test_pages_cover_every_turn_once(world, session):
    pages = [
        world.json("sessions", "show", session.id, "--limit", 5, "--page", n) for n in (1, 2, 3)
    ]
    assert [turn["turn"] for page in pages for turn in page["turns"]] == list(range(1, 15))
    assert "--page 2" in world.run("sessions", "show", session.id, "--limit", 5).out
    assert "1 failed" in world.run("sessions", "show", session.id, "--turn", "12-12").out


@pytest.mark.parametrize(
    "wrong", ["--page=9", "--turn=99", "--turn=5-2", "--turn=x", "--expand=zz"]
)
def test_a_wrong_page_turn_or_sub_agent_is_a_usage_error(world, session, wrong):
    assert world.run("sessions", "show", session.id, wrong).code == 2


def test_here_and_around(world, here):
    old, near, far = (Claude(here, day(number)).prompt("Hello") for number in (-20, 3, 5))
    Claude(world.repo("blog"), day(3)).prompt("Hello")
    world.ingest()

    def ids(*arguments):
        return [each["id"] for each in world.json("sessions", *arguments)["sessions"]]

    assert (ids("here"), ids("here", "--days", 0)) == ([far.id, near.id], [far.id, near.id, old.id])
    assert ids("around", "2026-05-07") == [near.id, far.id]
    assert ids("around", "2026-05-07", "--days", 0) == [near.id]
    assert "The last was on 2026-05-09" in world.run("sessions", "here", "--days", 1).err


def write_skill(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def test_skills_of_every_scope_with_their_use_cost_and_role(world, here):
    home = world.home
    write_skill(
        home / ".claude/skills/idle/SKILL.md",
        "\ufeff---\r\ndescription: Use it: plan a move\r\n---\r\n",
    )
    write_skill(
        here / ".agents/skills/run-suite/SKILL.md", "---\ndescription: x\nrole: Verification\n---\n"
    )
    write_skill(home / ".claude/plugins/cache/shop/kit/1.0/skills/ship/SKILL.md", "# Ship it")
    Claude(here, day(1)).prompt("/kit:ship").tool("Skill", {"skill": "ship"}).run(
        "make", "Error 1", 2
    ).run("ls")
    Codex(here, day(2)).prompt("Go").run("sed -n 1,99p .agents/skills/run-suite/SKILL.md")
    Codex(here, day(3)).prompt("Use $run-suite on $HOME").run("ls .claude/skills/idle/SKILL.md")
    world.ingest()
    found = {each["name"]: each for each in world.json("skills")["skills"]}
    assert {name: (e["uses"], e["role"], e["files"][0]["scope"]) for name, e in found.items()} == {
        "run-suite": (2, "verification", "project"),
        "kit:ship": (1, "delivery", "plugin"),
        "idle": (0, "framing", "user"),
    }
    assert (found["kit:ship"]["failures_after"], found["run-suite"]["last_used_at"][:10]) == (
        1,
        "2026-05-07",
    )
    assert found["idle"]["context_tokens"] == len("idle Use it: plan a move") // 4
    assert [each["name"] for each in world.json("skills", "--unused")["skills"]] == ["idle"]
    for role, expected in (
        ("reference", ("reference", "user")),
        ("auto", ("verification", "front matter")),
    ):
        (skill,) = world.json("skills", "run-suite", "--role", role)["skills"]
        assert (skill["role"], skill["role_from"]) == expected


def test_a_person_s_answer_to_a_question_is_a_steer(world, repo):
    answer = 'User has answered your questions: "Which store?"="SQLite". You can now continue.'
    session = Claude(repo).prompt("Add storage").tool("AskUserQuestion", {}, answer)
    world.ingest()
    step = world.json("sessions", "show", session.id)["steps"][1]
    assert (step["kind"], step["text"]) == ("steer", '(answered) "Which store?"="SQLite"')


def test_skills_keep_their_prefix(world, here):
    write_skill(world.home / ".claude/commands/gsd/quick.md", "# Do a small task")
    write_skill(world.home / ".claude/skills/review/SKILL.md", "# Review")
    Claude(here, day(1)).prompt("/gsd:quick the cart").tool("Skill", {"skill": "kit:review"}).tool(
        "Skill", {"skill": "lab:review"}
    )
    Codex(here, day(2)).prompt("$ship it").run(
        "cat ~/.codex/plugins/cache/market/forge/0.1-ab/skills/ship/SKILL.md"
    )
    world.ingest()
    assert {each["name"]: each["uses"] for each in world.json("skills")["skills"]} == {
        "gsd:quick": 1,
        "kit:review": 1,
        "lab:review": 1,
        "forge:ship": 1,
        "review": 0,
    }
    skill_roles.choose("quick", "delivery")
    assert world.json("skills", "quick")["skills"][0]["role"] == "delivery"
    assert world.json("skills", "quick", "--role", "auto")["skills"][0]["role_from"] == "inferred"


def test_a_message_is_shown_without_its_marks_but_code_keeps_them(world, repo):
    session = Claude(repo).prompt("See [https://a.example/1](https://a.example/1)")
    session.run("echo **x**").say("**Done:** ran **`a`** on `b **c** d`.")
    world.ingest()
    shown = world.run("sessions", "show", session.id).out
    assert "Done: ran `a` on `b **c** d`." in shown
    assert "See https://a.example/1\n" in shown
