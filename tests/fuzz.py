"""Targets that must never raise. `python -m tests.fuzz readers|matcher [libFuzzer's flags]` needs atheris."""

import contextlib
import copy
import json
import os
import random
import sys
import tempfile
from pathlib import Path

ODD = [
    None,
    True,
    -1,
    2**63 - 1,
    2**70,
    1e308,
    "",
    "\0",
    "/" * 5000,
    "9999-12-31T23:59:59Z",
    [],
    [[]],
    {},
]
PREDICATES = [
    {"command": {"starts": ["npm", "run"]}},
    {"command": {"starts": ["git", "*"], "has": ["--no-*"], "lacks": ["-n"]}},
    {"path": "src/**/*.py"},
]


def match(line):
    from ax_tui.core.checks.matcher import Step, matches
    from ax_tui.core.redaction import clean
    from ax_tui.core.shell import parser as shell

    clean(line)
    words = {word for command in shell.parse(line) for word in command.argv}
    unquoted = shell.without_quoting(line)
    assert all(word in unquoted for word in words if set(word).isdisjoint(shell.QUOTING))
    return [matches(each, Step("shell", line, paths=[line])) for each in PREDICATES]


def read(data):
    """As a transcript of each client, through to its retro. The store must be open, and is left as it was."""
    from ax_tui.clients.transcripts.files import Transcript
    from ax_tui.history.ingest.exclusions import Exclusions
    from ax_tui.history.ingest.plan import Job
    from ax_tui.history.ingest.reading import Reading
    from ax_tui.history.session.timeline import timeline_of
    from ax_tui.lessons.analysis import analyse
    from ax_tui.store.database import graph

    path = graph.path.with_name("fuzzed.jsonl")
    path.write_bytes(data)
    for client in ("claude", "codex"):
        with graph.writing() as transaction, contextlib.suppress(OSError):
            for chunk in Reading(
                Job(Transcript(client, str(path), len(data), 1), None), Exclusions([])
            ).chunks():
                for number in chunk.sessions:
                    analyse(timeline_of(number), [])
            transaction.rollback()


def mutate_fields(data, limit, seed):
    """Changed bytes seldom leave valid JSON, so most changes are made to one row's values."""
    import atheris

    chance, lines = random.Random(seed), data.splitlines() or [b"{}"]

    def spoil(value):
        if isinstance(value, dict | list) and value and chance.random() < 0.9:
            key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value[key] = spoil(value[key])
            return value
        if isinstance(value, str) and chance.random() < 0.7:
            return atheris.Mutate(value.encode(errors="replace"), len(value) + 40).decode(
                errors="surrogateescape"
            )
        return copy.deepcopy(chance.choice(ODD))

    for index in chance.choices(range(len(lines)), k=4):
        with contextlib.suppress(ValueError, RecursionError):
            lines[index] = json.dumps(spoil(json.loads(lines[index]))).encode()
    data = b"\n".join([*lines, b""])
    return atheris.Mutate(data, limit) if chance.random() < 0.1 else data[:limit]


def main():
    import atheris

    with atheris.instrument_imports(include=["ax_tui"]):
        import ax_tui.loop.analysing
        from ax_tui.history.ingest import reading  # noqa: F401
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(HOME=home, AX_HOME=home)
        ax_tui.store.database.open_store()
        seeds = Path(home, "seeds")
        seeds.mkdir()
        if sys.argv[1] == "readers":
            for path in Path(__file__).parent.glob("fixtures/recordings/**/*.jsonl"):
                rows = [each for each in path.read_bytes().splitlines(True) if len(each) < 3000]
                (seeds / path.name).write_bytes(b"".join(rows[:40]))
        target = (
            read if sys.argv[1] == "readers" else lambda data: match(data.decode(errors="replace"))
        )
        mutator = {"custom_mutator": mutate_fields} if target is read else {}
        atheris.Setup([sys.argv[0], str(seeds), *sys.argv[2:]], target, **mutator)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
