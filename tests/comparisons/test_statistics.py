import math

import numpy as np
import pytest
from scipy import stats

from playground.comparisons import effects
from playground.comparisons.arms import arms_from
from playground.comparisons.factors import factors_of
from playground.comparisons.statistics import (
    differ,
    estimate,
    figures,
    gap,
    intervals,
    seeds_to_show,
)


def two_peaked(random, size):
    return np.where(random.random(size) < 0.7, 450, 100) + random.normal(0, 25, size)


SCORES = {  # and their true means
    "normal": (lambda random, size: random.normal(300, 50, size), 300),
    "two-peaked": (two_peaked, 345),
    "capped": (
        lambda random, size: np.minimum(random.normal(500, 100, size), 500),
        500 - 100 / math.sqrt(2 * math.pi),
    ),
}


def factors(varied):
    arms = arms_from(varied, 1)
    return factors_of(arms, list(arms))


@pytest.mark.parametrize("seeds", [5, 10, 30])
@pytest.mark.parametrize("kind", SCORES)
def test_equal_arms_are_seldom_called_different_and_intervals_cover(kind, seeds):
    (draw, truth), random, tries = SCORES[kind], np.random.default_rng(seeds), 250
    scores = draw(random, (2, seeds, 4000))
    _, low, high = intervals(scores)[0]
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert low.min() >= scores.min() and high.max() <= scores.max()

    switch = factors({"replay": [True, False]})
    found = [
        effects.rankings(switch, scores[..., n], effects.FINAL_ALPHA)[0].effects[0]
        for n in range(tries)
    ]
    assert np.mean([effect.is_clear for effect in found]) <= 0.06
    assert np.mean([effect.gap.low <= 0 <= effect.gap.high for effect in found]) >= 0.9


def test_arms_that_share_their_luck_do_not_count_as_more_seeds():
    """Where one setting does nothing at all, each run of the other stands there twice."""
    replay = factors({"replay": [True, False]})
    grid = factors({"replay": [True, False], "double": [True, False]})
    scores = np.random.default_rng(0).normal(size=(2, 5))
    alone = effects.rankings(replay, scores, 0.05)[0].effects[0]
    twice, idle = effects.rankings(grid, scores.repeat(2, axis=0), 0.05)
    assert twice.effects[0].gap == pytest.approx(alone.gap)
    assert idle.effects[0].gap.difference == 0


def test_known_answers():
    a, b = [1.0, 2, 4, 3], [4.0, 9, 6, 7, 12]
    welch = stats.ttest_ind(b, a, equal_var=False)
    assert gap(a, b)[:4] == pytest.approx((5.1, *welch.confidence_interval(), welch.pvalue))
    assert gap(a, b, widest=6).high == 6
    assert differ(a, b) and not differ([1.0], [9.0]) and not differ([1, 1], [2, 2])
    assert differ([1, 1, 1], [2, 2, 2]) and not differ([0.3] * 3, [0.1 + 0.2] * 3)

    steady, shaky = [500.0] * 5, [500.0, 500, 500, 500, 0]
    mean, low, high = intervals(np.array([steady, shaky]))[0]
    with_one_stray = [*steady, 500 - 400]
    expected = stats.t.interval(0.95, 5, np.mean(with_one_stray), stats.sem(with_one_stray))[0]
    assert (mean, low, high) == pytest.approx((500, expected, 500))
    assert estimate(steady).text() == "500" and estimate([3]).text() == "3"


def test_the_seeds_that_are_asked_for_do_settle_it():
    found = gap([0, 1, 2], [0.8, 1.8, 2.8])
    seeds = seeds_to_show(found, 0.05)
    a, b = np.random.default_rng(0).normal(size=(2, seeds, 2000))
    assert np.mean(stats.ttest_ind(a, b + 0.8).pvalue < 0.05) == pytest.approx(0.8, abs=0.04)
    assert seeds_to_show(gap([0, 1, 2], [0.001, 1, 2]), 0.05) is None


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([130.2, 56.2, 203.4], ["130", "56", "203"]),
        ([-1234.5, 0.2], ["-1,234", "0"]),
        ([499.9, 499.7, 500], ["499.9", "499.7", "500"]),
        ([0.000123, 0.0004], ["0.000123", "0.0004"]),
    ],
)
def test_figures_share_their_precision(values, texts):
    assert figures(values) == texts


@pytest.mark.parametrize("sizes", [(2, 2), (3, 9), (20, 5)])
def test_a_gap_is_welchs(sizes):
    generator = np.random.default_rng(0)
    before, after = generator.normal(0, 1, sizes[0]), generator.normal(1, 3, sizes[1])
    found, test = gap(before, after, 0.1), stats.ttest_ind(after, before, equal_var=False)
    assert found[1:4] == pytest.approx((*test.confidence_interval(0.9), test.pvalue))
