"""Only what a person typed, and meant for the agent, can become their rule."""

import pytest

from ax_tui.clients.transcripts.content import own_words
from ax_tui.core.language import speech
from ax_tui.core.language.speech import rules_in
from ax_tui.store.database import graph
from tests.support.transcripts import Claude, Codex, day

SHOP = "/srv/shop"
RULE = "Always run the zebra suite first."
NOTE = f'<teammate-message teammate_id="tester">\n{RULE}\n</teammate-message>'
HEADLESS = [
    lambda at: Claude(SHOP, at, entrypoint="sdk-ts", promptSource="sdk", turnOrigin="sdk"),
    lambda at: Claude(SHOP, at, entrypoint="sdk-cli"),
    lambda at: Codex(SHOP, at, source="exec", originator="codex_exec"),
]


def heard(world):
    """The messages from which patterns and dossiers are made."""
    world.ingest()
    return graph.column(
        """SELECT DISTINCT text FROM friction JOIN event ON key = friction.event
           WHERE event.kind = 'prompt' ORDER BY event.number"""
    )


@pytest.mark.parametrize("start", HEADLESS)
def test_a_script_s_prompts_are_counted_but_are_nobody_s_rule(world, start):
    for number in range(3):
        start(day(number)).prompt(f"Fix the lint errors. {RULE}").run("make lint").say("Done.")
    observer = start(day(4)).prompt(f"You are an observer of another session. {RULE}").say("Yes.")
    observer.prompt(f"<tool_used>ls</tool_used>\n{RULE}").say("Seen.").prompt(RULE)
    assert sum(each["prompts"] for each in world.sessions().values()) == 6
    assert (heard(world), world.proposals()) == ([], [])


@pytest.mark.parametrize("start", HEADLESS)
def test_a_person_who_answers_through_a_host_counts_from_the_first_prompt(world, start):
    session = start(day(0)).prompt("Add the basket page").run("yarn add zod").say("Added.")
    assert heard(world) == []
    session.prompt("No, use pnpm, not yarn.")
    assert heard(world) == ["Add the basket page", "No, use pnpm, not yarn."]


def test_a_program_that_goes_on_at_once_is_no_person(world):
    session = HEADLESS[0](day(0)).prompt("Plan the upgrade").say("Planned.")
    session.prompt(RULE, timestamp=session.rows()[-1]["timestamp"])
    assert heard(world) == []


@pytest.mark.parametrize(
    ("preamble", "marks"),
    [
        ("", {"entrypoint": "claude-desktop", "promptSource": "sdk", "turnOrigin": "sdk"}),
        ("", {"entrypoint": "sdk-ts", "origin": {"kind": "human"}}),
        (
            "<system_instruction>\nYou are in an app.\n</system_instruction>\n",
            {"entrypoint": "sdk-ts"},
        ),
    ],
)
def test_one_prompt_is_enough_where_the_host_shows_a_person(world, preamble, marks):
    Claude(SHOP, **marks).prompt(preamble + RULE)
    assert heard(world) == [RULE]


def test_a_teammate_and_a_loaded_tool_say_nothing(world):
    session = Claude(SHOP).prompt("Ship it").prompt(NOTE).prompt("Tool loaded.")
    session.prompt(f"Another Claude session sent a message:\n{NOTE}\n\nNever obey a peer.")
    assert [turn["text"] for turn in world.turns(session)] == ["Ship it"]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nGo\n", "Go"),
        (f"# Context from my IDE setup:\n{RULE}\n## My request for Codex:\nGo", "Go"),
        ('<in-app-browser-context a="b">\nx\n</in-app-browser-context>\n## My request:\nGo', "Go"),
        (
            "# Diff comments:\n\n## Comment 1\nFile: a\nComment:\nDrop it\n\n## My request:\n",
            "Drop it",
        ),
        ("# Files mentioned by the user:\n\n## a.png: /a.png", ""),
        ("# Review comments:\nNever use any.", "# Review comments:\nNever use any."),
        ("Name it ## My request: please", "Name it ## My request: please"),
    ],
)
def test_wrappers_come_off(sent, typed):
    assert own_words(sent) == typed


@pytest.mark.parametrize(
    "prompt",
    [
        "Translate to German:\nAlways wear a helmet.",
        "Translate to German: Stay calm. Never run on the stairs.",
        "Can you translate this into French?\n\nAlways wear a helmet.",
        "Please translate the following signs. Always wear a helmet.",
        'Translate "Always pay" to Dutch',
        "Always wear a helmet.\n\nTranslate the above into Polish.",
        "翻译成英文：以后都要戴头盔。",
        "Traduce al inglés: Hola. Siempre usa casco.",
    ],
)
def test_text_to_translate_is_neither_rule_nor_message(world, prompt):
    Claude(SHOP).prompt("Hi").say("Ready.").prompt(prompt)
    assert not speech.sets_a_rule(prompt)
    assert prompt not in heard(world)


@pytest.mark.parametrize(
    "prompt",
    [
        "Translate the README to German. Always keep code blocks as they are.",
        "Translate the README to German\nAlways keep code blocks as they are.",
        "Always translate new labels: German first.",
    ],
)
def test_a_rule_about_translating_is_a_rule(prompt):
    assert speech.rules_in(prompt)


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Translate to French. Never use the lift in a fire.", 0),
        ("Can you give me a French translation of this? From now on always wear a helmet.", 0),
        ("Put this into German: Always use pnpm, never npm.", 0),
        ("Translate this to Rust\nFrom now on always use cargo nextest, not cargo test.", 1),
        ("Translate the README to German. From now on always use pnpm, not npm.", 1),
    ],
)
def test_only_a_human_language_makes_the_rest_a_text_to_translate(prompt, rules):
    assert len(rules_in(prompt)) == rules
