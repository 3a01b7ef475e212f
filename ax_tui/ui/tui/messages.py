"""What a pane or a screen asks of the app."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message


@dataclass
class TurnChosen(Message):
    session: str
    turn: int | None = None


@dataclass
class Noted(Message):
    """Something for the status line."""

    text: str


@dataclass
class Failed(Message):
    """A fault for the status line to hold until it is read."""

    text: str


@dataclass
class PaneChosen(Message):
    """`key` is the row to select there."""

    name: str
    key: str | None = None


class CountsChanged(Message):
    pass


@dataclass
class Acted(Message):
    """Something that the undo key takes back: by `undo`, or as the ledger's latest decision."""

    text: str
    undo: Callable[[], None] | None = None
