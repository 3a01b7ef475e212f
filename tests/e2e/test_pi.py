"""What the real Pi writes is read back."""

import json

from tests.e2e.rig.mock_model import Step
from tests.support.pi import Pi


def counts(session):
    return *(session[key] for key in ("prompts", "tool_calls", "failed_calls")), session["tokens"][
        "input"
    ]


def test_a_session_is_read_as_it_is_resumed_and_forked(world, rig, other):
    pi, folder = other("pi"), world.home / "elsewhere"
    pi.write_json(".pi/agent/settings.json", {"sessionDir": str(folder)})
    rig.mock.script["Build it"] = [pi.shell("no-such-tool"), pi.shell("echo built"), Step("Built.")]
    rig.mock.script["File a retro"] = [
        pi.shell("""echo '{"worked": ["echo built it"]}' | ax retro"""),
        Step("Filed."),
    ]
    pi.ask("Build it")
    [(first, found)] = world.sessions().items()
    assert (found["client"], counts(found)) == ("pi", (1, 2, 1, 300))

    pi.ask("File a retro", "--session", first)
    assert "echo built it" in json.dumps(world.json("retro", "show", first))
    pi.ask("Build it", "--fork", first)
    found = world.sessions()
    assert counts(found.pop(first)) == (2, 3, 1, 500)
    assert [counts(each) for each in found.values()] == [(1, 2, 1, 300)]


def test_a_session_of_version_1_is_counted_once_after_pi_migrates_it(world, rig, other):
    pi = other("pi")
    old = Pi(rig.repo, version=1).prompt("Look around").run("ls", "cart.py").say("One file.")
    assert counts(world.sessions()[old.id]) == (1, 1, 0, 14)
    rig.mock.script["Go on"] = [Step("Done.")]
    pi.ask("Go on", "--session", str(old.path))
    assert old.rows()[0]["version"] == 3
    assert counts(world.sessions()[old.id]) == (2, 1, 0, 114)
