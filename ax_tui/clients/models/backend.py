"""What every back end takes and gives."""

import threading
from typing import Any, Protocol

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.paths import Client

# On the careful side: code and other scripts take more tokens than English prose does.
BYTES_PER_TOKEN = 3


class ModelError(AxError):
    """No usable answer came."""


class Unusable(ModelError):
    """It answered, but not in the shape that was asked for."""


class Unavailable(ModelError):
    """Nothing was tried: the cap is reached, or ax is backing off after failures."""


class PromptTooLong(ModelError):
    """The prompt and its answer do not fit. `context_tokens` is the best estimate of what does."""

    def __init__(self, message: str, context_tokens: int) -> None:
        super().__init__(message)
        self.context_tokens = context_tokens


class Cancelled(ModelError):
    """The caller's `cancel` event was set."""


class Request(Struct, frozen=True):
    """`estimate` is a careful count of the input. `answer_tokens` leaves out any thinking."""

    prompt: str
    schema: dict[str, Any]
    estimate: int
    answer_tokens: int
    timeout: float
    cancel: threading.Event


class Completion(Struct, frozen=True):
    """`input_tokens` includes cached input, and is None when the back end does not say.

    With a `problem`, the call was paid for but its text must not be used.
    """

    text: str
    input_tokens: int | None = None
    output_tokens: int = 0
    problem: ModelError | None = None


class Terms(Struct, frozen=True):
    """`provider` can follow "Sends 30k tokens to ", and `payer` can follow "Paid by: "."""

    provider: str
    payer: str
    client: Client | None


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

    def context_tokens(self) -> int | None:
        """The context, if it can be known without calling the model."""

    def terms(self) -> Terms:
        """Where the text goes and who pays, found without calling the model. It holds no secret."""
