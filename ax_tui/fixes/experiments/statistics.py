"""Mistake rates, and how sure one can be that two of them differ."""

from collections.abc import Iterable
from functools import lru_cache
from math import exp, lgamma, sqrt
from typing import NamedTuple

from ax_tui.core.verdicts import Opportunity

_Z_95 = 1.96


class Rate(NamedTuple):
    mistakes: int
    opportunities: int

    @classmethod
    def of(cls, opportunities: Iterable[Opportunity]) -> "Rate":
        mistakes = [opportunity.mistake for opportunity in opportunities]
        return cls(sum(mistakes), len(mistakes))

    @property
    def addressed(self) -> int:
        return self.opportunities - self.mistakes

    @property
    def share(self) -> float:
        return self.mistakes / self.opportunities if self.opportunities else 0.0

    @property
    def expected_share(self) -> float:
        """The posterior mean, which a short run cannot take to 0% or 100%."""
        return (self.mistakes + 1) / (self.opportunities + 2)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which holds up for small counts and for 0% and 100%."""
        spread = _Z_95**2
        centre = self.mistakes + spread / 2
        margin = _Z_95 * sqrt(self.share * self.addressed + spread / 4)
        total = self.opportunities + spread
        return max(0.0, (centre - margin) / total), min(1.0, (centre + margin) / total)

    def without_mistakes(self, number: int) -> "Rate":
        dropped = min(number, self.mistakes)
        return Rate(self.mistakes - dropped, self.opportunities - dropped)


@lru_cache(maxsize=50_000)
def chance_lower(one: Rate, other: Rate) -> float:
    """The exact posterior probability that `one` is the lower rate, from Beta(1, 1) priors."""
    if other.mistakes > one.mistakes:  # The same sum from the other side has fewer terms.
        return 1 - chance_lower(other, one)
    a, b, d = one.mistakes + 1, one.addressed + 1, other.addressed + 1
    return sum(
        exp(_log_beta(a + i, b + d) - _log_beta(1 + i, d) - _log_beta(a, b)) / (d + i)
        for i in range(other.mistakes + 1)
    )


def _log_beta(a: int, b: int) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
