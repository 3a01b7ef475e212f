"""LESSONS.md, which its owner may edit. ax only adds entries, and changes the tags of its own."""

import re
from pathlib import Path

from ax_tui.clients.setup import placement
from ax_tui.clients.setup.serving import served_clients
from ax_tui.core import markdown, paths, times, utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.core.entry_bodies import Review
from ax_tui.core.language.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.core.publishing import shareable
from ax_tui.store.edits.pending import Pending
from ax_tui.store.ledger import entries

NAME = "LESSONS.md"
APPLIED = "fix-applied"
SAME_LESSON = 0.85
_POINTER = "- Before you start, read `{}`: it has what earlier work here taught."
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"^\W*(?:\d{{1,4}}[-/.年]\d\d?[-/.月]\d{{1,4}}日?|(?:\d\d?\w{{0,2}} )?{_MONTH}(?: \d\d?\w{{0,2}})?,? \d{{4}})"
    r"[\s\])]*(?:--|[-–—:|])?\s*",
    re.IGNORECASE,
)
_TAGS = re.compile(r"(?<![^\r\n])[-*+] +\**tags\**:\**([^\r\n]*)", re.IGNORECASE)


def path_in(checkout: Path) -> Path:
    return next(
        (path for path in checkout.glob("*.[mM][dD]") if path.name.lower() == NAME.lower()),
        checkout / NAME,
    )


def lessons_in(text: str) -> list[str]:
    """The heading of each entry that has a date."""
    headings = (each.content for each in _headings(text))
    return [_DATE.sub("", each).strip() for each in headings if _DATE.match(each)]


def _headings(text: str) -> list[markdown.Line]:
    return [line for line in markdown.lines_in(text) if 2 <= line.rank <= 4]


def record_reviews(pending: Pending, checkout: Path, lesson: str, is_applied: bool) -> None:
    """Write each review of this lesson that is not there yet, and point the agents to the file."""
    file, reviews = path_in(checkout), entries.reviews_of(lesson)
    for at, review in reviews:
        content = pending.content(file) or b""
        text = utf8.editable(content)
        if (span := _entry_for(shareable(review.next), text)) is not None:
            entry = _TAGS.sub(lambda line: _retagged(line, is_applied), text[span], count=1)
            pending.write(
                file, utf8.encode_like(content, text[: span.start] + entry + text[span.stop :])
            )
        else:
            end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
            title = [] if text.strip() else ["# Lessons", ""]
            pending.append(
                file, end.join([*title, *map(shareable, _entry(at, review, is_applied))])
            )
    if reviews:
        clients = served_clients(checkout) or [
            name for name in paths.clients_in_view() if "AGENTS.md" in CLIENTS[name].guidance.names
        ]
        placement.point_to(pending, checkout, clients, file.name, _POINTER)


def _entry_for(lesson: str, text: str) -> slice | None:
    headings = _headings(text)
    for heading, end in zip(
        headings, [*(heading.offset for heading in headings[1:]), len(text)], strict=False
    ):
        said = _DATE.sub("", heading.content)
        is_alike = (
            overlap(keywords(said), keywords(lesson)) >= SAME_LESSON or said.strip() == lesson
        )
        if (
            is_alike
            and is_negative(said) == is_negative(lesson)
            and not are_alternatives(claim(said), claim(lesson))
            and not any(
                a & b for a, b in zip(_order_in(said), _order_in(lesson)[::-1], strict=False)
            )
        ):
            return slice(heading.offset, end)
    return None


def _order_in(lesson: str) -> list[frozenset[str]]:
    """What comes first and what later, so that "A before B" is not taken for "B before A" or "A after B"."""
    first, word, later = [*re.split(r"(?i)(?<=\w) (before|after) ", lesson, maxsplit=1), "", ""][:3]
    sides = [keywords(first) - keywords(later), keywords(later) - keywords(first)]
    return [] if not word else sides if word.lower() == "before" else sides[::-1]


def _retagged(line: re.Match[str], is_applied: bool) -> str:
    tags = [each.strip() for each in line[1].split(",") if each.strip()]
    if (APPLIED in map(str.lower, tags)) == is_applied:
        return line[0]
    tags = [*tags, APPLIED] if is_applied else [tag for tag in tags if tag.lower() != APPLIED]
    return f"{line[0].removesuffix(line[1])} {', '.join(tags)}".rstrip()


def _entry(at: float, review: Review, is_applied: bool) -> list[str]:
    tags = [tag for tag in review.tags if tag != APPLIED] + [APPLIED] * is_applied
    return [
        f"## {times.local_date(at)} -- {review.next}",
        "",
        f"- Expected: {review.expected}",
        f"- Actual: {review.actual}",
        f"- Why: {review.why}",
        f"- tags: {', '.join(tags)}".rstrip(),
    ]
