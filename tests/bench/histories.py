"""Fill a home with a history of any size."""

import re
from itertools import count
from pathlib import Path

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
