"""Means over seeds and gaps between them, with intervals."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

ALPHA = 0.05
FEWEST_SOUND = 5  # with fewer seeds, the range that they span is itself no 95% interval
MOST_SUGGESTED = 1000
Values = Sequence[float] | np.ndarray


def figures(values: Values, as_share: bool = False, sign: str = "") -> list[str]:
    """All to the third digit of the largest, or finer if that would hide a gap between them.

    With the `sign` "+", gains show it.
    """
    if as_share:
        return [f"{min(x, 0.999):.1%}" if 0.99 < x < 1 else f"{x:.0%}" for x in values]
    known = [round(x, 9) for x in values if math.isfinite(x)] or [0]
    sizes = max(map(abs, known)) / 100, (max(known) - min(known)) / 2
    decimals = max([0, *(-math.floor(math.log10(size)) for size in sizes if size)])
    rounded = (round(x, min(decimals, 9)) + 0.0 for x in values)
    return [f"{x:{sign * bool(x)},.15g}" for x in rounded]


def figure(value: float, as_share: bool = False, sign: str = "") -> str:
    return figures([value], as_share, sign)[0]


class Estimate(NamedTuple):
    mean: float
    low: float  # of the 95% interval; NaN for one seed
    high: float

    def text(self, as_share: bool = False) -> str:
        mean, low, high = figures(self, as_share)
        return mean if low == high else f"{mean} ({low} to {high})"


def intervals(values: np.ndarray) -> np.ndarray:
    """From arms × seeds × anything, with NaN for gaps, to each arm's mean, low and high.

    A few seeds often miss a rare collapse, and Student's interval is then far too narrow. So each
    end is taken as if one more seed had strayed that way, as far as any seed of any arm did. No end
    passes the best or the worst value seen, so none passes what is possible.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty arms
        count, mean = np.isfinite(values).sum(axis=1), np.nanmean(values, axis=1)
        strays = values - mean[:, None]
        worst, best = np.nanmin(values, axis=(0, 1)), np.nanmax(values, axis=(0, 1))
        farthest, squares = np.nanmax(abs(strays), axis=(0, 1)), np.nansum(strays**2, axis=1)
        student = _student(ALPHA / 2, np.where(count > 1, count, np.nan))
        ends = []
        for side in (-1, 1):
            extra = np.clip(mean + side * farthest, worst, best) - mean
            error = np.sqrt((squares / count + extra**2 / (count + 1)) / (count + 1))
            ends.append(np.clip(mean + extra / (count + 1) + side * student * error, worst, best))
    return np.stack([mean, *ends], axis=1)


def estimate(values: Values) -> Estimate:
    """Of an arm on its own."""
    return Estimate(*intervals(np.array([values], float))[0].tolist())


class Gap(NamedTuple):
    """How far one mean lies above another."""

    difference: float
    low: float  # NaN, like the next two, for one seed
    high: float
    p: float
    spread: float  # of the difference between a seed of each

    def reversed(self) -> "Gap":
        return self._replace(difference=-self.difference, low=-self.high, high=-self.low)


def gap(before: Values, after: Values, alpha: float = ALPHA, widest: float = math.inf) -> Gap:
    """Welch's test and interval. No difference can be larger than `widest`."""
    from scipy.special import stdtr

    difference, seeds = float(np.mean(after) - np.mean(before)), min(len(before), len(after))
    if seeds < 2:
        return Gap(difference, math.nan, math.nan, math.nan, math.nan)
    spread = math.hypot(np.std(before, ddof=1), np.std(after, ddof=1))
    rounding = 1e-9 * max(np.abs(before).max(), np.abs(after).max())
    if spread <= rounding:  # two seeds that agree may still be luck
        difference *= abs(difference) > rounding
        return Gap(difference, difference, difference, float(seeds < 3 or not difference), 0.0)
    counts = np.array([len(before), len(after)])
    variances = np.array([np.var(before, ddof=1), np.var(after, ddof=1)]) / counts  # of the means
    error = math.sqrt(variances.sum())
    freedom = 1 / ((variances / variances.sum()) ** 2 / (counts - 1)).sum()
    reach = _student(alpha / 2, freedom) * error
    low, high = np.clip([difference - reach, difference + reach], -widest, widest).tolist()
    return Gap(difference, low, high, 2 * float(stdtr(freedom, -abs(difference) / error)), spread)


def differ(a: Values, b: Values) -> bool:
    return gap(a, b).p < ALPHA


def seeds_to_show(found: Gap, alpha: float) -> int | None:
    """How many would show a gap of this size four times in five, unless that is too many."""
    seeds = np.arange(3, MOST_SUGGESTED + 1)
    needed = _student(alpha / 2, 2 * seeds - 2) + _student(0.2, 2 * seeds - 2)
    enough = seeds[abs(found.difference) * np.sqrt(seeds) > needed * found.spread]
    return int(float(f"{enough[0]:.2g}")) if len(enough) else None


def _student(tail: float, freedom: Any) -> Any:
    """The value that Student's t exceeds this often. scipy.stats is three times as slow to load."""
    from scipy.special import stdtrit

    return -stdtrit(freedom, tail)
