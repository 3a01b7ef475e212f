"""Short ways to write a history that teaches something, and to read what it taught."""

from tests.support.transcripts import Claude, day

SHOP = "/srv/shop"
# The skill that the lesson of `suite_run` is written as.
PYTEST_SKILL = "when-running-pytest-uv-run-pytest"
REJECTED = "The user doesn't want to proceed with this tool use."
INTERRUPTED = "[Request interrupted by user]"


def sessions(count=2, cwd=SHOP, client=Claude, first_day=0):
    """Independent sessions, a day apart, each opened with a prompt that asks for no routine."""
    return [
        client(cwd, day(number)).prompt(f"What is ticket {number} about?").say("It is the cart.")
        for number in range(first_day, first_day + count)
    ]


def titles(world, status="open"):
    return [each["title"] for each in world.proposals(status)]


def shown(world, proposal):
    return world.json("improve", "show", proposal["sig"])


def only(world):
    """The one open proposal, in full."""
    found = world.proposals()
    assert len(found) == 1, [each["title"] for each in found]
    return shown(world, found[0])


def quotes(proposal):
    return [each["quote"] for each in proposal["evidence"]]


def written(proposal):
    """The diff that accepting it would apply."""
    return "".join(each["diff"] for each in proposal["edits"])


def guard_answer(world, session, command):
    """Why the installed hook stopped this command, or an empty string if it let it through."""
    payload = session.payload(tool_name="Bash", tool_input={"command": command})
    return world.hook("PreToolUse", payload).get("permissionDecisionReason", "")
