"""Put a new line where it belongs in a file, in that file's style."""

import re
from collections import Counter
from pathlib import Path

from ax_tui.core.findings import Draft
from ax_tui.core.language.words import is_negative, keywords
from ax_tui.core.markdown import CODE_SPAN, Part, spans_in
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.fixes.writing.outline import Outline, Section
from ax_tui.store.edits.edit import OWN_HEADING, Edit, insert_entry

# One shared command, or a heading's word with some support in the text, makes a home.
MIN_FIT = 3.0
_IN_ANY_LESSON = "run use always never before after make sure pass set call start command file"


def entry_at_home(path: Path, content: bytes | None, words: str, draft: Draft) -> Edit:
    """With no clear home it goes under ax's own heading, unless the file has no sections."""
    outline = Outline(content)
    own = next((each for each in outline.sections if each.title == OWN_HEADING), None)
    home = _best_section(outline, draft) or own
    if home:
        last = next(part for part in reversed(home.parts) if part.kind != "rule")
        return _entry_after(path, content, outline, last, words)
    ranks = [section.rank for section in outline.sections if section.rank]
    if ranks in ([], [1]) and outline.parts and outline.parts[-1].kind == "bullet":
        return _entry_after(path, content, outline, outline.parts[-1], words)
    lines = ["", f"{_bullet(outline)} {words}"]
    if ranks not in ([], [1]):
        lines = ["", f"{'#' if ranks.count(1) > 1 else '##'} {OWN_HEADING}", *lines]
    return insert_entry(path, content, len(outline.lines), lines)


def entry_beside(path: Path, content: bytes | None, words: str, line: int) -> Edit:
    outline = Outline(content)
    part = outline.part_at(line)
    if part.kind != "step":
        return _entry_after(path, content, outline, part, words)
    margin = len(re.split(r"(?<=[.)] )", outline.lines[part.first])[0])
    return insert_entry(path, content, part.end, [f"{' ' * margin}{_bullet(outline)} {words}"])


def _entry_after(
    path: Path, content: bytes | None, outline: Outline, part: Part, words: str
) -> Edit:
    index = outline.parts.index(part)
    following = outline.parts[index + 1 : index + 2]
    is_mid_list = part.kind == "bullet" and [each.kind for each in following] == ["bullet"]
    lead = next((each for each in outline.parts[index::-1] if each.kind != "bullet"), None)
    if part.kind != "bullet":
        lines = ["", f"{_bullet(outline)} {words}"]
    elif lead and outline.text_of(lead).rstrip("* ").endswith(":") and not is_mid_list:
        lines = ["", words]  # As an item it would go on with the sentence that leads the list.
    else:
        previous = outline.parts[max(index - 1, 0)]
        is_loose = previous.kind == "bullet" and previous.end < part.first
        margin = outline.lines[part.first].partition(part.markup)[0]
        lines = [""] * is_loose + [f"{margin}{part.markup} {words}"]
    if following and following[0].first == part.end and following[0].kind == "other":
        lines.append("")
    return insert_entry(path, content, part.end, lines)


def _bullet(outline: Outline) -> str:
    used = Counter(part.markup for part in outline.parts if part.kind == "bullet")
    return max(used, key=used.__getitem__, default="-")


def jobs_in(codes: list[str]) -> set[tuple[str, ...]]:
    return {tuple(cmd.head(command)) for code in codes for command in shell.parse(code)}


def _best_section(outline: Outline, draft: Draft) -> Section | None:
    """A word or a command counts for less the more sections have it."""
    jobs, common = jobs_in(spans_in(draft.text)), keywords(_IN_ANY_LESSON)
    words = keywords(draft.title) - common
    prose = keywords(CODE_SPAN.sub("", draft.title)) - common
    sections = [each for each in outline.sections if _takes_entries(outline, each)]
    shared = [words & keywords("\n".join(map(outline.text_of, each.parts))) for each in sections]
    spread = Counter(word for own in shared for word in own)

    def fit(section: Section, own: frozenset[str]) -> float:
        lines = range(section.parts[0].first, section.parts[-1].end)
        runs = jobs_in([each.code for each in outline.snippets if each.line in lines])
        title = keywords(section.title) - common
        # A tool is often named for its job, with a prefix.
        named = [
            a for a in title if any(a == b or (len(a) > 3 and b.endswith(a)) for b in words - prose)
        ]
        by_title = 4 * len({*named, *(title & prose)}) / max(len(title), 1)
        if section.rank > 2 and not named:  # Its heading is about the section above it.
            by_title /= 2
        return 3 * bool(runs & jobs) + by_title + sum(1 / spread[word] for word in own)

    fits = list(map(fit, sections, shared))
    return sections[fits.index(max(fits))] if fits and max(fits) >= MIN_FIT else None


def _takes_entries(outline: Outline, section: Section) -> bool:
    """Under a heading such as "Never", advice would read as its opposite."""
    is_the_title = section.rank == 1 and [each.rank for each in outline.sections].count(1) == 1
    return (
        section.rank > 0
        and section.title != OWN_HEADING
        and not (is_the_title or is_negative(section.title))
        and section.parts[-1].end - 1 not in outline.off_limits
    )
