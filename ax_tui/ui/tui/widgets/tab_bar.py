"""The tabs, with their counts, on one line."""

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from ax_tui.core.text import compact

PANES = (
    "start",
    "sessions",
    "retros",
    "proposals",
    "experiments",
    "insights",
    "lessons",
    "patterns",
)
# The counts that give way first where there is no room.
_DISPENSABLE = ("sessions", "retros")
# Where a count is not that of the list.
_COUNTED = {"retros": " new", "experiments": " due"}
_SHORT_NAMES = {
    "experiments": "Exp.",
    "sessions": "Sess.",
    "insights": "Ins.",
    "patterns": "Pat.",
    "proposals": "Prop.",
}


def pane_title(name: str) -> str:
    return "Home" if name == "start" else name.capitalize()


class TabBar(Widget):
    COMPONENT_CLASSES = {"tab-bar--current", "tab-bar--key", "tab-bar--count"}
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._current, self._counts = PANES[0], dict[str, int]()

    def show_current(self, name: str) -> None:
        self._current = name
        self.refresh()

    def show_counts(self, counts: dict[str, int]) -> None:
        if counts != self._counts:
            self._counts = counts
            self.refresh()

    def render(self) -> Text:
        ways = [("  ", ()), (" ", ()), ("", ()), ("", _DISPENSABLE[:1]), ("", _DISPENSABLE)]
        lines = [self._line(*each, shortened=[]) for each in ways]
        lines += [
            self._line("", _DISPENSABLE, [*_SHORT_NAMES][:n])
            for n in range(1, len(_SHORT_NAMES) + 1)
        ]
        return next((text for text in lines if text.cell_len <= self.size.width), lines[-1])

    def _line(self, gap: str, uncounted: tuple[str, ...], shortened: list[str]) -> Text:
        tabs = []
        for number, name in enumerate(PANES):
            is_current, amount = name == self._current, self._counts.get(name, 0)
            key, count = (
                Style() if is_current else self.get_component_rich_style(f"tab-bar--{part}")
                for part in ("key", "count")
            )
            is_short = name in shortened and not is_current
            label = _SHORT_NAMES[name] if is_short else pane_title(name)
            tab = Text.assemble(" ", (f"{number} ", key), label)
            if amount and name not in uncounted:
                # With no gap between tabs, a count must not look like the next tab's key.
                tab.append(f" {compact(amount)}" if gap else f":{compact(amount)}", count)
                tab.append(_COUNTED.get(name, "") if gap else "", count)
            tab.append(" " if gap or is_current else "")
            if is_current:
                tab.stylize(self.get_component_rich_style("tab-bar--current"))
            tab.apply_meta({"@click": f"app.open('{name}')"})
            tabs.append(tab)
        return Text(gap[1:], no_wrap=True, overflow="crop").join(tabs)
