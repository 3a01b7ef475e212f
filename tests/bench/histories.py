"""Fill a home with a history of any size."""

import os
import random
import re
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from unittest import mock

from tests.support.transcripts import Claude, Codex, day

_IDS = re.compile(
    rb"\b(toolu_|call_|msg_|req_)(?!id\b)"
    rb"|(?:(?<=-[0-9a-f]{4}-[0-9a-f]{8})|(?<=agent-a)|(?<=\"agentId\":\"a))([0-9a-f]{4})"
)


def transcripts_in(folder):
    """Each transcript below a folder, with its place in a home."""
    for path in sorted(Path(folder).rglob("*.jsonl")):
        profile = next(
            (n for n, part in enumerate(path.parts) if part in (".claude", ".codex")), None
        )
        if profile is not None and path.parts[profile + 1] in ("projects", "sessions"):
            yield path, "/".join(path.parts[profile:])


def replicate(source, home, megabytes):
    """Copies of the transcripts in `source`, each under fresh ids. Returns their size in bytes."""
    originals, size = [(path.read_bytes(), name) for path, name in transcripts_in(source)], 0
    if not originals:
        raise SystemExit(
            f"{source} holds no .claude/projects or .codex/sessions folder with transcripts."
        )
    pieces = [(_IDS.split(data), _IDS.split(name.encode())) for data, name in originals]
    for copy in count():
        for data, name in pieces:
            target = home / _renewed(name, copy).decode()
            if target.exists():
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            size += target.write_bytes(_renewed(data, copy))
        if size >= megabytes * 1e6:
            return size
    return size


def _renewed(pieces, copy):
    made = list(pieces)
    made[1::3] = [b"%s%d" % (each, copy) if each else b"" for each in pieces[1::3]]
    made[2::3] = [
        b"%04x" % ((int(each, 16) + copy) % 65536) if each else b"" for each in pieces[2::3]
    ]
    return b"".join(made)


def invent(home, sessions=120):
    """A seeded history of both clients, with long outputs, failures and corrections."""
    chance = random.Random(0)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(2, 9))) for _ in range(4000)]

    def text(length):
        return " ".join(chance.choices(words, k=int(length)))

    with mock.patch.dict(os.environ, HOME=str(home)):
        for number in range(sessions):
            session = (Claude, Codex)[number % 2](f"/srv/project{number % 7}", day(number / 4))
            for _ in range(chance.randint(1, 8)):
                session.prompt(text(25) if chance.random() < 0.9 else "No, use pnpm, not npm")
                for _ in range(chance.randint(2, 20)):
                    path = f"src/{chance.choice(words)}.py"
                    if chance.random() < 0.06:
                        session.run(f"pytest {path}", "zsh: command not found: pytest", 127)
                    program = chance.choice(["cat", "git diff", f"rg {text(1)}", "uv run pytest"])
                    session.run(f"{program} {path}", text(chance.lognormvariate(6, 1.2)))
                session.say(text(80))
                if isinstance(session, Codex):
                    session.tokens(session.path.stat().st_size)
