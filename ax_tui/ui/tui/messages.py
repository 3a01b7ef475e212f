"""What a pane or a screen asks of the app."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.message import Message

if TYPE_CHECKING:
    from ax_tui.actions.undo import UndoPlan


@dataclass
class TurnChosen(Message):
    """`words` are marked there, and scrolled to."""

    session: str
    turn: int | None = None
    words: Sequence[str] = ()


@dataclass
class Failed(Message):
    """A fault for the status line to hold until it is read."""

    text: str


@dataclass
class PaneChosen(Message):
    """`key` is the row to select there, and `words` are marked in its preview."""

    name: str
    key: str | None = None
    words: Sequence[str] = ()


class CountsChanged(Message):
    pass


@dataclass
class Acted:
    """Something that the user did, and the row to select after it.

    `undo` takes it back or, where that would change a fix, returns the plan to ask about.
    """

    text: str
    undo: Callable[[], "UndoPlan | None"] | None
    select: str | None = None
