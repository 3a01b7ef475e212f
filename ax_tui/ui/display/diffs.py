"""Planned edits as coloured diffs."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core.paths import tilde
from ax_tui.core.text import clip
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.display.text import Paragraph, line, literal

_STYLES = {"+": "green", "-": "red"}


def edit_lines(edits: list[Edit], notes: list[str]) -> Iterator[Paragraph]:
    for note in notes:
        yield line(note, "yellow")
    for index, edit in enumerate(edits):
        verb = "Create" if edit.before is None else "Delete" if edit.after is None else "Change"
        if index or notes:
            yield line()
        yield Paragraph(literal(f"{verb} {tilde(edit.path)}", "bold"))
        if any((other.before, other.after) == (edit.before, edit.after) for other in edits[:index]):
            yield line("The same as above.", "dim")
            continue
        yield from _changes(edit.diff.split("\n")[2:-1])


def _changes(lines: list[str]) -> Iterator[Paragraph]:
    """With one short line of context on each side, so that the change itself is what fills a small screen."""
    for index, text in enumerate(lines):
        if style := _STYLES.get(text[:1]):
            yield Paragraph(literal(text[1:], style), Text(text[:1], style))
        elif text[:1] == "@" and index:
            yield Paragraph(Text("⋮", "dim"))
        elif text[:1] == " " and any(
            each[:1] in _STYLES for each in lines[max(0, index - 1) : index + 2]
        ):
            yield Paragraph(literal(clip(text[1:], 64), "dim"), Text("│", "dim"))
