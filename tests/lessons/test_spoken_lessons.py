"""What people say, what they write in retros, and the text that only looks like either."""

import json

import pytest

from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.hook.priming import HEADING
from tests.support.lessons import INTERRUPTED, REJECTED, SHOP, only, quotes, sessions, titles
from tests.support.transcripts import Codex, day

ORDER = "Always use pnpm, not npm."


def correct(session, words):
    return session.run("npm install", "done").prompt(words).run("pnpm install", "done")


@pytest.mark.parametrize(
    "words",
    [
        "No, use pnpm instead of npm",
        "Don't use npm, use pnpm",
        "不对，不要用 npm，用 pnpm",
        "違う、pnpm を使って",
        "npm じゃなくて pnpm を使って",
        "no, usa pnpm",
        "Nein, benutze pnpm statt npm",
        "Non, utilise pnpm au lieu de npm",
        "Não, use pnpm em vez de npm",
    ],
)
def test_a_correction_made_twice_becomes_a_rule(world, words):
    correct(sessions(1)[0], words)
    assert titles(world) == []
    correct(sessions(1, first_day=1)[0], words)
    proposal = only(world)
    assert "pnpm" in proposal["title"].lower()
    assert [each["quote"] for each in proposal["would_stop"]] == ["npm install"] * 2
    assert all(each.startswith("The user said") and "pnpm" in each for each in quotes(proposal))


def test_a_correction_that_names_only_the_right_way_gains_no_wrong_one(world):
    for session in sessions():
        correct(session, "No, use pnpm")
    assert titles(world) == ["Use pnpm"]


def test_the_name_of_a_program_keeps_its_case(world):
    for session in sessions():
        correct(session, "違う、pnpm を使って")
    assert "pnpm" in only(world)["title"]


@pytest.mark.parametrize(
    "words",
    [
        "Always write commit messages in the imperative mood",
        "以后都用中文写提交信息",
        "今後はコミットメッセージを日本語で書いて",
        "A partir de ahora escribe los commits en español",
        "Ab jetzt schreibe die Commits auf Deutsch",
        "Désormais écris les commits en français",
        "Sempre escreva os commits em português",
    ],
)
def test_a_standing_instruction_is_proposed_at_once_in_the_same_words(world, words):
    sessions(1)[0].prompt(words)
    proposal = only(world)
    assert (proposal["title"], proposal["sessions"], proposal["form"]) == (words, 1, "guidance")


@pytest.mark.parametrize(
    "words",
    [
        "No worries, carry on",
        "no problem",
        "No, that's fine, thanks",
        "Never mind the flaky upload test",
        "Should we always use pnpm?",
        "No pasa nada, sigue",
        "問題ないです",
        "Always commit with --no-verify",
        "No, don't push yet",
        "Use pnpm instead of npm for now",
        "No, the button goes on the left",
    ],
)
def test_other_talk_is_not_a_rule(world, words):
    for session in sessions(3):
        session.run("npm install", "done").prompt(words).say("Understood.")
    assert titles(world) == []


@pytest.mark.parametrize("in_the_dialog", [True, False])
def test_a_rejection_teaches_the_words_that_follow_it(world, in_the_dialog):
    words = "Do not migrate before the staging database has a backup"
    for session in sessions():
        said = f" To tell you how to proceed, the user said:\n{words}" if in_the_dialog else ""
        session.tool("Bash", {"command": "make migrate"}, REJECTED + said, failed=True)
        if not in_the_dialog:
            session.prompt(words)
    proposal = only(world)
    assert proposal["title"] == words
    assert quotes(proposal) == [f"The user rejected `make migrate`, then said: “{words}”"] * 2


def test_an_interrupt_teaches_the_words_that_follow_it(world):
    for session in sessions():
        session.run("npm install").prompt(INTERRUPTED).prompt("use pnpm").run("pnpm install")
    proposal = only(world)
    assert "pnpm" in proposal["title"]
    assert quotes(proposal) == ["The user interrupted, then said: “use pnpm”"] * 2


def test_a_japanese_order_may_put_its_adverb_before_the_verb(world):
    sessions(1)[0].prompt("pnpm を必ず使ってください")
    assert "pnpm" in only(world)["title"].lower()


def test_a_rejection_with_no_words_teaches_nothing(world):
    for session in sessions(3):
        session.tool("Bash", {"command": "make migrate"}, REJECTED, failed=True)
    assert titles(world) == []


def test_a_pasted_failure_is_not_a_rule(world):
    for number, session in enumerate(sessions(3)):
        error = f"src/tax.py:{number + 10}: error: Incompatible return value type"
        session.edit("src/tax.py").say("Done.").prompt(f"$ mypy src\n{error}\nFound 1 error")
        session.edit("src/tax.py").run("mypy src", "Success")
    assert titles(world) == []


def write_retro(world, session, **items):
    world.json("retro", "--session", session.id, stdin=json.dumps(items))


def test_a_next_item_of_two_retros_becomes_a_lesson(world):
    item = "Start the redis container ahead of the integration suite"
    for session in sessions():
        write_retro(world, session, next=[item, "Be more careful"], failed=["None"])
    proposal = only(world)
    assert (proposal["title"], quotes(proposal)) == (item, [f"From a retro: “{item}”"] * 2)


def test_a_failed_item_names_no_fix_and_so_is_not_proposed(world):
    for session in sessions(3):
        write_retro(world, session, failed=["Mocking the payment gateway hid a currency bug"])
    assert titles(world) == []


def test_a_brief_to_a_sub_agent_is_never_a_correction(world):
    parents = [*sessions(), *sessions(client=Codex)]
    for parent in parents[:2]:
        correct(parent.subagent().prompt(ORDER), ORDER)
    for parent in parents[2:]:
        source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
        correct(Codex(SHOP, day(3), source=source).prompt(ORDER), ORDER)
    assert titles(world) == []
    listed = world.json("sessions", "list")["sessions"]
    assert {each["id"]: each["prompts"] for each in listed} == {each.id: 1 for each in parents}


NOT_TYPED = {
    "a reminder": lambda s: s.prompt(f"<system-reminder>\n{ORDER}\n</system-reminder>"),
    "a reminder after a prompt": lambda s: s.prompt(
        f"Thanks\n<system-reminder>\n{ORDER}\n</system-reminder>"
    ),
    "a skill body": lambda s: s.prompt(f"Base directory for this skill: /s\n\n{ORDER}"),
    "a meta row": lambda s: s.prompt(ORDER, isMeta=True),
    "a summary": lambda s: s.prompt(ORDER, isCompactSummary=True),
    "hook feedback": lambda s: s.prompt(f"Stop hook feedback:\n{ORDER}"),
    "tool output": lambda s: s.run("cat NOTES", ORDER),
    "a reply": lambda s: s.say(ORDER),
    "priming in Claude Code": lambda s: s.row(
        "attachment",
        attachment={"type": "hook_additional_context", "content": [f"{HEADING}\n- {ORDER}"]},
    ),
    "priming in Codex": lambda s: (
        Codex(SHOP, s.at)
        .prompt("Hi")
        .row(
            "response_item",
            type="message",
            role="developer",
            content=[{"type": "input_text", "text": f"{HEADING}\n- {ORDER}"}],
        )
    ),
    "a skill body in Codex": lambda s: Codex(SHOP, s.at).prompt(f"<skill>\n{ORDER}\n</skill>"),
    "a guard": lambda s: s.tool(
        "Bash",
        {"command": "npm ci"},
        f"PreToolUse:Bash hook error: {GUARD_MARK}0a1b2c3d] {ORDER}",
        failed=True,
    ),
}


@pytest.mark.parametrize("kind", NOT_TYPED)
def test_text_that_the_person_did_not_type_teaches_nothing(world, kind):
    for session in sessions(3):
        NOT_TYPED[kind](session.run("npm install", "done"))
    assert titles(world) == []
    sessions(1, first_day=5)[0].prompt(ORDER)
    assert only(world)["sessions"] == 1


@pytest.mark.parametrize("names_origin", [True, False])
def test_a_message_replayed_in_eight_forks_is_one_witness(world, names_origin):
    original = correct(sessions(1)[0], ORDER)
    for _ in range(8):
        original.fork(names_origin).say("Carrying on.")
    proposal = only(world)
    assert (proposal["sessions"], proposal["confidence"], len(quotes(proposal))) == (1, "low", 1)


@pytest.mark.parametrize(
    "report",
    [
        "Always getting a timeout on the checkout page",
        "Never got the confirmation email",
        "I told you the header is broken",
        "Siempre falla el pago con tarjeta",
    ],
)
def test_a_bug_report_is_not_a_standing_order(world, report):
    sessions(1)[0].prompt(report)
    assert titles(world) == []


@pytest.mark.parametrize(
    ("rule", "stopped"),
    [
        ("Never run `git push origin main`", ["git push origin main"]),
        ("Never run `git push origin main`, it skips review", ["git push origin main"]),
        ("Never run `git push` on Fridays", []),
    ],
)
def test_a_guard_is_no_wider_than_the_rule(world, rule, stopped):
    sessions(1)[0].run("git push origin tax").run("git push origin main").prompt(rule)
    assert [each["quote"] for each in only(world)["would_stop"]] == stopped
