"""How the CPU grows with what real histories have more and more of."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.bench.histories import new_repository
from tests.bench.processes import Home
from tests.bench.words import Words
from tests.bench.writers import ClaudeWriter
from tests.support.transcripts import day

EACH_SESSION = 10
SESSIONS_EACH_REPOSITORY = 30
FAILURES_EACH_TOOL = 4


def figures(failures):
    """The smaller history of each pair has that many failures, or three times as many prompts."""
    for name, fill, small, options in (
        ("distinct prompts", _ask, failures * 3, {}),
        ("distinct failures", _fail, failures, {}),
        ("distinct failures, in many repositories and two halves", _fail, failures, _SCATTERED),
    ):
        few, many = (_cpu(fill, size, **options) for size in (small, small * 10))
        yield f"{small * 10:,} {name}, over {small:,}", f"{many / few:.1f}x the CPU"
    few, many = map(_one_more_turn, (100, 10_000))
    yield "One more turn after 10,000 calls, over one after 100", f"{many / few:.1f}x the CPU"


_SCATTERED = {"is_spread": True, "parts": 2}


@contextmanager
def _empty_folder():
    with tempfile.TemporaryDirectory() as root:
        yield Path(root).resolve() / "home"


def _cpu(fill, size, is_spread=False, parts=1):
    words, sessions, total = Words(size), size // EACH_SESSION, 0.0
    with _empty_folder() as folder:
        count = max(1, sessions // SESSIONS_EACH_REPOSITORY) if is_spread else 1
        tools = {
            new_repository(folder, f"project{number}"): [
                words.coin(4) for _ in range(size // count // FAILURES_EACH_TOOL)
            ]
            for number in range(count)
        }
        for number in range(sessions):
            repository = words.chance.choice(list(tools))
            session = ClaudeWriter(folder, repository, day(20 * number / sessions))
            session.prompt(" ".join(words.coin(4) for _ in range(3)))
            for _ in range(EACH_SESSION):
                fill(session, words, tools[repository])
            session.save()
            if (number + 1) * parts // sessions > number * parts // sessions:
                total += Home(folder).ax("ingest").cpu
    return total


def _ask(session, words, _):
    verb = words.chance.choice(["refactor", "rename", "move", "remove", "show"])
    session.prompt(f"{verb} the {words.prose(5)}").run("npm run lint", "ok").say("Done.")


def _fail(session, words, tools):
    tool = words.chance.choice(tools)
    session.run(f"{tool} run", f"zsh: command not found: {tool}", 127)
    session.run(f"uv run {tool} run" if words.chance.random() < 0.5 else "ls", "ok")


def _one_more_turn(calls):
    words = Words(calls)
    with _empty_folder() as folder:
        session = ClaudeWriter(folder, new_repository(folder, "project"), day(0))
        for _ in range(calls // 5):
            session.prompt(f"refactor the {words.prose(5)}").edit(f"{words.word()}.py")
            session.run(f"npm test -- {words.word()}", f"Error: {words.prose(4)} failed", 1)
            session.run("npm test", "ok").run("git status", "ok").run("git diff")
            session.say(words.prose(30))
        costs = []
        for _ in range(4):
            session.prompt(words.prose(6)).run("ls", "ok").say("Done.").save()
            costs.append(Home(folder).ax("ingest").cpu)
    return min(costs[1:])
