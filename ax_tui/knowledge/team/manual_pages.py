"""L2, L1 and L0 of `.ax/`. Each is built from the records alone, and points down to them."""

import os
from collections import Counter
from itertools import groupby
from pathlib import Path

from ax_tui.clients.setup import placement
from ax_tui.clients.setup.hiding import planned_by
from ax_tui.clients.setup.serving import team_clients
from ax_tui.core.clients import CLIENTS
from ax_tui.core.text import count, series
from ax_tui.fixes.proposals.artifacts import guidance_mark
from ax_tui.hook.loading import Start, guides_at, has_line
from ax_tui.knowledge.team import records
from ax_tui.knowledge.team.records import Record, own_path
from ax_tui.store.edits.pending import Pending

MANUAL = ".ax/MANUAL.md"
MAX_MANUAL_LINES = 40
GENERATED = "<!-- Built by ax from records/. Edit those, and run `ax knowledge release`. -->"
# Built files take both sides of a merge, and are put right the next time that they are built.
_ATTRIBUTES = b"*.md merge=union linguist-generated\n"
_BY_VERDICT = {"adopted": 0, "partial": 1, "": 2}


def regenerate(pending: Pending, checkout: Path, outdated: str = "") -> list[str]:
    """L2 and L1, and L0 too if it has the `outdated` words. Returns what is wrong with any record.

    A file that ax did not build is left alone.
    """
    if outdated and outdated.encode() in (pending.content(own_path(checkout, "MANUAL.md")) or b""):
        release(pending, checkout)
    found, problems = records.read_all(pending, checkout)
    found.sort(key=lambda record: (record.domain, record.topic, _rank(record)))
    wanted: dict[Path, list[str]] = {}
    for domain, in_domain in groupby(found, lambda record: record.domain):
        topics = {
            topic: list(own) for topic, own in groupby(in_domain, lambda record: record.topic)
        }
        wanted[own_path(checkout, "domains", f"{domain}.md")] = _domain(domain, topics)
        for topic, own in topics.items():
            wanted[own_path(checkout, "topics", f"{domain}-{topic}.md")] = _topic(
                domain, topic, own
            )
    built = (
        file
        for level in ("domains", "topics")
        for file in pending.files_in(own_path(checkout, level), "*.md")
    )
    # While a record cannot be read, the pages that may tell of it stay.
    for path in [path for path in built if path not in wanted and not problems]:
        if GENERATED.encode() in (pending.content(path) or b"") and not path.is_symlink():
            pending.write(path, None)
    for path, lines in wanted.items():
        _write(pending, path, lines)
    return problems


def release(pending: Pending, checkout: Path) -> None:
    """L0: the strongest lessons that no loaded file gives already, and the way to all the others."""
    found = sorted(records.read_all(pending, checkout)[0], key=_rank)
    domains = Counter(record.domain for record in found)
    index = [
        f"- [{name}](domains/{name}.md): {count(domains[name], 'lesson')}"
        for name in sorted(domains)
    ]
    if len(index) > 10:
        index = [f"- `.ax/domains/` has a page for each of {len(index)} domains"]
    head = ["# What earlier work here taught", ""]
    tail = ["", "## More, in `.ax/`, by domain", "", *index] if found else ["No lessons yet."]
    own = [
        f"- {record.text}"
        for record in found
        if record.verdict in _BY_VERDICT
        and not (record.client or _is_given(record, pending, checkout))
    ]
    lines = [*head, *own[: MAX_MANUAL_LINES - len(head) - len(tail) - 1], *tail]
    _write(pending, own_path(checkout, "MANUAL.md"), lines)
    if pending.content(attributes := own_path(checkout, ".gitattributes")) is None:
        pending.write(attributes, _ATTRIBUTES)


def load_the_manual(pending: Pending, checkout: Path) -> None:
    """Claude Code imports a path after `@`. Codex has no imports, so the line asks it to read the file."""
    line = "Before you start, read @{} and keep to it."
    placement.point_to(pending, checkout, team_clients(checkout), MANUAL, line)


def _is_given(record: Record, pending: Pending, checkout: Path) -> bool:
    """To every client, by the repository's own files. A hint is to cost no context until its error."""
    if record.form in ("skill", "hint"):
        return True
    said = [
        (guidance_mark(record.id), ""),
        (record.text.rstrip("."), ""),
        *(record.corrected or ()),
    ]
    for client in team_clients(checkout):
        guides = guides_at(Start(client, str(checkout), os.devnull), planned_by(pending.edits))
        text = b" ".join(
            word
            for guide in guides
            if guide.path.startswith(f"{checkout}/") and not guide.path.endswith(MANUAL)
            for word in guide.loaded.split()
        )
        if not any(has_line(text, *each) for each in said):
            return False
    return True


def _rank(record: Record) -> tuple[int, int, str]:
    return _BY_VERDICT.get(record.verdict, 3), -record.provenance.sessions, record.id


def _domain(domain: str, topics: dict[str, list[Record]]) -> list[str]:
    lines = [f"# {domain.capitalize()}", ""]
    for topic, own in topics.items():
        verdicts = [
            f"{number} {verdict}"
            for verdict, number in Counter(
                record.verdict for record in own if record.verdict
            ).items()
        ]
        state = count(len(own), "lesson") + (f", {series(verdicts)}" if verdicts else "")
        lines.append(
            f"- [{topic}](../topics/{domain}-{topic}.md): {state}. Chiefly: {own[0].title}"
        )
    return lines


def _topic(domain: str, topic: str, own: list[Record]) -> list[str]:
    lines = [f"# {domain.capitalize()}: {topic}", ""]
    for record in own:
        delivery = {
            "hook": "Guarded",
            "skill": "Has a skill",
            "guidance": "Guidance",
            "hint": "Hinted at the error",
        }[record.form]
        verdict = f"judged {record.verdict}" if record.verdict else "no verdict yet"
        lines += [
            f"- {f'{CLIENTS[record.client].title} only: ' if record.client else ''}{record.text}",
            f"  {record.reason} {delivery}, {verdict}: [record](../records/{record.id}.toml)",
        ]
    return lines


def _write(pending: Pending, path: Path, lines: list[str]) -> None:
    """A checkout with other line ends has the same file."""
    text = "\n".join([*lines, GENERATED, ""]).encode()
    if (pending.content(path) or b"").replace(b"\r\n", b"\n") != text:
        pending.write(path, text)
