"""The help screen and the command palette, both made from the key bindings that apply now."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from rich.text import Text
from textual.app import App, SystemCommand
from textual.binding import ActiveBinding
from textual.screen import Screen

from ax_tui.ui.display.text import CODE, Paragraph

# The screen's own actions lead.
_LAST = {"pane": 1, "list": 2, "reader": 2, "app": 3}


def _by_action(screen: Screen[Any]) -> list[list[ActiveBinding]]:
    """Only ax's own bindings have an id."""
    grouped: dict[str, list[ActiveBinding]] = {}
    for active in screen.active_bindings.values():
        if active.binding.id and active.binding.tooltip:
            grouped.setdefault(active.binding.id, []).append(active)
    return list(grouped.values())


def help_lines(app: App[Any]) -> list[Paragraph]:
    """Each with the name by which `keys` in the settings remaps it."""
    rows = [
        (
            " ".join(app.get_key_display(active.binding) for active in keys),
            keys[0].binding.tooltip,
            keys[0].binding.id,
        )
        for keys in _by_action(app.screen)
    ]
    rows.sort(key=lambda row: _LAST.get(str(row[2]).partition(".")[0], 0))
    rows.append(("^p", "Command palette, and themes", ""))
    key_width = max(len(keys) for keys, _, _ in rows) + 2
    width = max(len(meaning) for _, meaning, _ in rows) + 2
    return [
        Paragraph(
            Text.assemble(meaning.ljust(width), (name or "", "dim")),
            Text(keys.ljust(key_width), CODE),
        )
        for keys, meaning, name in rows
    ]


def palette_commands(app: App[Any], screen: Screen[Any]) -> Iterator[SystemCommand]:
    for first, *_ in _by_action(screen):
        binding = first.binding
        if not (binding.id or "").startswith(("list.", "reader.")):
            run = partial(app.run_action, binding.action, first.node)
            yield SystemCommand(binding.description, binding.tooltip, run)
