"""A repository's evidence, bounded and cited, with the instruction for whoever writes its lessons."""

from functools import cache
from pathlib import Path

from msgspec import Struct

from ax_tui.clients.models.backend import BYTES_PER_TOKEN
from ax_tui.core import times
from ax_tui.core.clients import EXAMPLES
from ax_tui.core.redaction import clean
from ax_tui.core.text import count, series
from ax_tui.fixes.reflect import in_force, known, recurring
from ax_tui.fixes.reflect.messages import message_blocks
from ax_tui.fixes.reflect.patterns import patterns_of
from ax_tui.fixes.reflect.room import fill
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.fixes.reflect.usual_commands import usual_commands
from ax_tui.lessons.friction.dossier_readers import DOSSIER_MARK
from ax_tui.store.database import graph
from ax_tui.store.graph import dossiers

MAX_CHARACTERS = 100_000
# Claude Code cuts a command's output at 30,000 characters, and Codex at about 10,000 tokens.
PAGE_BYTES = 24_000
# The most that each may take. The person's messages get all that is left, so at least a third.
_SHARES = {
    "decisions": 0.04,
    "skills": 0.02,
    "guidance": 0.07,
    "retros": 0.02,
    "commands": 0.03,
    "requests": 0.16,
    "errors": 0.33,
}
_HEADINGS = {
    "decisions": "Lessons that the user has already been offered",
    "skills": "Skills and commands that exist",
    "guidance": "Guidance that sessions here are given today (long files are cut)",
    "messages": "The user's other messages, oldest first",
    "requests": "What the user says again and again",
    "errors": "Errors that recur",
    "checks": "Checks that often fail, which is mostly the work itself",
    "commands": "The commands that are run most, each as it last worked",
    "retros": "What retros said to do next time",
}
# They go in the opening, since whoever reads a part of the messages must have them.
_IN_FORCE_SHARE = 0.06
_MAX_CHECK_LINES = 1_500


class Dossier(Struct, frozen=True):
    """`opening` is the instruction and the project's outline. Each section is a heading and its blocks."""

    subject: Subject
    opening: str
    sections: list[tuple[str, list[str]]]

    @property
    def text(self) -> str:
        return self.parts(None)[0]

    def parts(self, size: int | None) -> list[str]:
        """Whole texts of at most `size` bytes, each with the opening, for a model with a small context."""
        parts, last_heading = [self.opening], ""
        for heading, blocks in self.sections:
            for block in blocks:
                headed = f"\n\n## {heading}\n{block}"
                addition = f"\n{block}" if heading == last_heading else headed
                if size and len((parts[-1] + addition).encode()) > size:
                    if len((self.opening + headed).encode()) > size:
                        continue
                    parts.append(self.opening)
                    addition = headed
                parts[-1] += addition
                last_heading = heading
        return parts


def dossier_of(subject: Subject, limit: int = MAX_CHARACTERS) -> Dossier:
    with graph.reading():
        task, _, warning = _instruction().rpartition("\n\n")
        lessons = in_force.section_for(subject.repository, int(limit * _IN_FORCE_SHARE))
        opening = f"{DOSSIER_MARK}{clean(subject.name)}\n\n{task}\n\n{lessons}{warning}\n{_outline(subject)}"
        room = limit - len(opening) - sum(len(each) + 6 for each in _HEADINGS.values())
        share = {name: int(room * each) for name, each in _SHARES.items()}
        patterns = recurring.by_worth(patterns_of(subject), subject)
        errors = [
            pattern
            for pattern in patterns
            if pattern.kind == "error" and not pattern.is_a_red_check
        ]
        requests = [
            pattern
            for pattern in patterns
            if pattern.kind != "error" and any(row.event for row in pattern.rows)
        ]
        checks = recurring.red_checks([pattern for pattern in patterns if pattern.is_a_red_check])
        blocks = {
            "decisions": known.decisions(subject, share["decisions"]),
            "skills": known.skills(subject, share["skills"]),
            "guidance": known.guidance(subject, share["guidance"]),
            "requests": fill(
                (recurring.request_pieces(pattern, subject) for pattern in requests),
                share["requests"],
            ),
            "errors": fill(
                (recurring.error_pieces(pattern, subject) for pattern in errors), share["errors"]
            ),
            "checks": fill((iter([check]) for check in checks), min(_MAX_CHECK_LINES, room // 50)),
            "commands": usual_commands(subject, share["commands"]),
            "retros": known.retro_notes(subject, share["retros"]),
        }
        room -= sum(len(block) + 1 for own in blocks.values() for block in own)
        shown = {pattern.cause for pattern in requests[: len(blocks["requests"])]}
        blocks["messages"] = message_blocks(subject, shown, room)
    return Dossier(
        subject, opening, [(_HEADINGS[name], blocks[name]) for name in _HEADINGS if blocks[name]]
    )


def pages_of(text: str) -> list[str]:
    """Cut between lines, so that each fits in a client's limit on a command's output."""
    pages: list[list[str]] = [[]]
    size = 0
    for line in text.split("\n"):
        if (size := size + len(line.encode()) + 1) > PAGE_BYTES:
            pages.append([])
            size = len(line.encode()) + 1
        pages[-1].append(line)
    return ["\n".join(page) for page in pages]


def tokens_in(text: str) -> int:
    return len(text.encode()) // BYTES_PER_TOKEN


@cache
def _instruction() -> str:
    text = (Path(__file__).parent / "instruction.md").read_text(encoding="utf-8")
    return text.replace("{guidance_file}", EXAMPLES["guidance_file"])


def _outline(subject: Subject) -> str:
    first, last = dossiers.period(subject.shown)
    clients = [
        f"{count(n, 'session')} with {name}" for name, n in subject.sessions_by_client().items()
    ]
    outline = f"## The project\n{series(clients)}, from {times.local_date(first)} to {times.local_date(last)}."
    if subject.reflected_at:
        date = times.local_date(subject.reflected_at)
        outline += f" It was last reflected on {date}. What has come since is marked NEW, and leads each section."
    return outline
