"""A quick run of `tests/bench/calibration.py`, and the arithmetic under it."""

import random

import pytest

from ax_tui.fixes.experiments.statistics import Rate, chance_lower
from tests.bench.calibration import (
    COMMON_RATES,
    DRIFTS,
    FALLING,
    useful,
    useful_called_ignored,
    useless_caught_early,
    worst_useless,
)


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.3, 0.7])
def test_a_useless_fix_is_seldom_adopted_before_and_after(rate):
    assert worst_useless(200, rate) <= 0.10


@pytest.mark.parametrize("rate", [0.1, 0.4])
def test_a_useless_fix_is_seldom_adopted_in_a_trial_while_the_rate_drifts(rate):
    assert worst_useless(200, rate, DRIFTS, is_trial=True) <= 0.05


def test_a_rate_that_falls_by_itself_seldom_earns_a_fix_credit():
    assert worst_useless(200, 0.7, (FALLING,)) <= 0.10


def test_a_useless_fix_for_a_common_mistake_is_caught_within_ten_opportunities():
    assert useless_caught_early(600, 0.5) >= 0.85


@pytest.mark.parametrize("is_trial", [False, True])
def test_a_fix_that_works_is_seldom_called_ignored(is_trial):
    assert useful_called_ignored(400, 0.5, is_trial) <= 0.10


@pytest.mark.parametrize("is_trial", [False, True])
@pytest.mark.parametrize("rate", COMMON_RATES)
def test_a_fix_that_works_is_usually_adopted(rate, is_trial):
    assert useful(600, rate, is_trial) >= 0.8


@pytest.mark.parametrize("rates", [((1, 10), (6, 12)), ((9, 30), (2, 20)), ((0, 0), (3, 3))])
def test_the_exact_posterior_agrees_with_sampling(rates):
    chance, (one, other) = random.Random(1), (Rate(*each) for each in rates)

    def draw(rate):
        return chance.betavariate(rate.mistakes + 1, rate.addressed + 1)

    sampled = sum(draw(one) < draw(other) for _ in range(20_000)) / 20_000
    assert chance_lower(one, other) == pytest.approx(sampled, abs=0.01)


def test_intervals_are_wilson_s():
    assert Rate(0, 10).interval == pytest.approx((0, 0.2775), abs=1e-4)
    assert Rate(5, 10).interval == pytest.approx((0.2366, 0.7634), abs=1e-4)
