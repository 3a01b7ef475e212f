"""What a mistake really took. It is an estimate."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple

# For ranking only, in dollars. None of them is ever shown as a cost.
A_MINUTE, AN_INTERVENTION, AN_UNPRICED_TOKEN = 0.10, 0.50, 1e-6
LEAST_FOR_AN_ERROR, LEAST_FOR_WORDS = 0.02, 0.25


class Toll(Struct, frozen=True):
    """`dollars` leave out the `unpriced_tokens`. `interventions` are the times that the person stepped in."""

    dollars: float = 0.0
    model_calls: int = 0
    minutes: float = 0.0
    interventions: int = 0
    unpriced_tokens: int = 0

    def __bool__(self) -> bool:
        return any(astuple(self))

    @property
    def weight(self) -> float:
        return (
            self.dollars
            + self.unpriced_tokens * AN_UNPRICED_TOKEN
            + self.minutes * A_MINUTE
            + self.interventions * AN_INTERVENTION
        )

    def times(self, factor: float) -> "Toll":
        return Toll(
            self.dollars * factor,
            round(self.model_calls * factor),
            self.minutes * factor,
            round(self.interventions * factor),
            round(self.unpriced_tokens * factor),
        )

    def weight_for(self, times: int, is_an_error: bool) -> float:
        """Of something seen so many times. What no model call measures, such as a rule, is not free."""
        return max(self.weight, times * (LEAST_FOR_AN_ERROR if is_an_error else LEAST_FOR_WORDS))


NO_TOLL = Toll()


def total(tolls: Iterable[Toll]) -> Toll:
    return Toll(*map(sum, zip(*map(astuple, tolls), strict=True)))
