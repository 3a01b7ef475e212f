"""Planned edits as coloured diffs."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core.paths import tilde
from ax_tui.display.text import Paragraph, line, literal
from ax_tui.edits.edit import Edit

_STYLES = {"+": "green", "-": "red", "@": "dim"}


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
        for text in edit.diff.split("\n")[2:-1]:
            style = _STYLES.get(text[:1], "")
            if not text.startswith("@") or None not in (edit.before, edit.after):
                yield Paragraph(literal(text[1:], style), Text(text[:1], style))
