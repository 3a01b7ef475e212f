"""What every back end takes and gives."""

import threading
from typing import Any, Protocol

from msgspec import Struct, field

from ax_tui.core.errors import AxError


class ModelError(AxError):
    """No usable answer came."""


class Unusable(ModelError):
    """It answered, but not in the shape that was asked for."""


class Unavailable(ModelError):
    """Nothing was tried: the cap is reached, or ax is backing off after failures."""


class Request(Struct, frozen=True):
    prompt: str
    schema: dict[str, Any]
    timeout: float
    cancel: threading.Event = field(default_factory=threading.Event)


class Completion(Struct, frozen=True):
    """`input_tokens` includes cached input, and is None when the back end does not say."""

    text: str
    input_tokens: int | None = None
    output_tokens: int = 0


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def overhead_tokens(self) -> int:
        """What it sends besides the prompt: its own instructions, or a forked history."""

    def complete(self, request: Request) -> Completion:
        """Raises ModelError."""

    def fault(self) -> str | None:
        """Why it cannot work, found without calling the model."""
