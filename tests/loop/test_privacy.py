"""Nothing leaves the machine by default, and no secret is stored or sent."""

import json

from tests.support.namespaces import isolated, needs_namespaces
from tests.support.states import files_that_hold
from tests.support.transcripts import Claude, day
from tests.support.world import tree

BODY = "Zq81Lm04Xc55Tr29Wv63Nb17Kd90Hs42Jf76"
KEYS = f"ghp_{BODY} sk-ant-api03-{BODY} AKIA{BODY[:16].upper()} postgres://app:{BODY}@db/app API_KEY={BODY}"


@needs_namespaces
def test_the_default_loop_opens_no_connection(world, here):
    """The kernel counts each attempt, by any process, in a namespace that has no route."""
    world.git(here, "remote", "add", "origin", "https://127.0.0.1/shop.git")
    sig = world.proposed(here)
    printed = isolated(f"""
        attempts() {{ cat /proc/net/snmp /proc/net/snmp6 2>/dev/null | cksum; }}
        rm $AX_HOME/graph.db; before=$(attempts)
        ax install --yes; ax ingest; ax improve accept {sig} --yes; ax improve verdict
        for event in SessionStart PreToolUse SessionEnd; do
            echo '{{"session_id": "a"}}' | sh $AX_HOME/ax-hook.sh claude $event
        done
        flock $AX_HOME/worker.lock true
        ax recall pytest; ax advisor ask "How do I test?"; ax flag "It broke"; ax doctor; ax mcp
        ax demo --keep ~/demo
        [ "$before" = "$(attempts)" ] && echo "no attempt"
        "$PYTHON" -c "import socket; socket.socket().connect_ex(('127.0.0.1', 9))"
        [ "$before" != "$(attempts)" ] && echo "an attempt shows" """)
    assert printed.endswith("no attempt\nan attempt shows\n")


def test_a_key_is_in_no_store_file_export_prompt_or_injection(world, here, server):
    world.json("install", "--yes")
    world.json("init", "--yes")
    world.json("config", "models.retro", server.url)
    world.commit(here, f"Rotate {KEYS}", day(0))
    for number in range(3):
        session = Claude(here, day(number)).prompt(f"Deploy with {KEYS}").say(f"Using {KEYS}")
        session.run(f"pytest --token {BODY}", f"zsh: command not found: pytest\n{KEYS}", 127)
        session.run(f"uv run pytest --token {BODY}").prompt(f"No, always deploy with {KEYS}")
    world.ingest()
    server.reply = json.dumps({"tried": [KEYS], "answer": KEYS, "confidence": "high"})
    review = dict.fromkeys(("expected", "actual", "why"), KEYS) | {
        "next": f"Run `make vault` for {KEYS}"
    }
    shown = [
        world.json("retro", "write", session.id),
        world.json("retro", "--session", session.id, stdin=json.dumps({"failed": [KEYS]})),
        world.json("aar", "--yes", stdin=json.dumps(review)),
        world.json(
            "flag",
            f"What happened: {KEYS} leaked\nFix: Rotate expired vault entries with `make rotate ghp_{BODY}`",
        ),
        added := world.json("lessons", "add", f"Run `make login` with {KEYS}"),
        world.json("improve", "edit", added["sig"], "--text", f"Run `make enter` with {KEYS}"),
        world.json("advisor", "ask", f"How do I deploy with {KEYS}?"),
        world.json("advisor", "feedback", 0.1, "--comment", KEYS, "--label", f"ghp_{BODY}"),
        world.json("improve", "reject", added["sig"], "--reason", KEYS),
    ]
    for each in world.proposals():
        world.accept(each["sig"], "guidance")
    world.json("diary", "pack", here / "pack.json", "--yes")
    with world.no_worker():
        world.hook("Stop", session.payload(last_assistant_message=KEYS))
        shown.append(
            told := world.hook("SessionStart", Claude(world.repo("other")).payload(prompt=KEYS))
        )
        assert files_that_hold(world, BODY[:12]) == []
    shown += [
        told,
        world.json("prime"),
        world.json("recall", "deploy"),
        world.json("project", "context"),
    ]
    world.ingest()
    assert len(server.prompts) >= 3 and "YOUR_SECRET" in (here / "AGENTS.md").read_text()
    assert BODY[:12].lower() not in str([shown, server.prompts, tree(here)]).lower()
    assert files_that_hold(world, BODY[:12]) == []
