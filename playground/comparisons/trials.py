"""One run of a comparison, as far as it has got."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from playground.comparisons.index import RunResult
from playground.runs.metrics import MetricsReader, metric_named
from playground.runs.stored import RECORD, StoredRun


class Trial:
    """One run, read a little further at each `refresh`."""

    def __init__(self, path: Path) -> None:
        self.path, self._reader = path, MetricsReader(path)
        self.curves: dict[str, dict[int, float]] = defaultdict(dict)
        self.logged: set[str] = set()  # all its metrics, of which only those asked for are kept
        self.seed: int | None = None  # until it has begun
        self.is_finished, self.is_extended, self._kept = False, False, set[str]()

    def refresh(self, metrics: set[str], result: RunResult | None, max_steps: float) -> None:
        """Read new rows of `metrics`. A run that was extended is read only as far as its result.

        Args:
            metrics: The names of the metrics to keep.
            result: How the run finished, if the comparison's index has stored that.
            max_steps: The arm's length, which is the limit where there is no `result`.
        """
        if metrics - self._kept:
            self._kept, self._reader = self._kept | metrics, MetricsReader(self.path)
        elif self.is_finished:
            return
        if not (self.path / RECORD).exists():
            return
        record = StoredRun(self.path).record
        last_step = result.steps if result else max_steps
        self.seed, self.is_extended = record.seed, record.steps > last_step
        self.is_finished = record.status == "finished" or self.is_extended or result is not None
        for events in chain(
            self._reader.read(), [result.get_missing_events(record)] if result else []
        ):
            for step, metric, value in events:
                self.logged.add(metric)
                if metric in self._kept and step <= last_step:
                    self.curves[metric][step] = value

    def last(self, metric: str) -> float:
        """NaN until the run has finished."""
        values = self.curve(metric).values() if self.is_finished else ()
        return [math.nan, *values][-1]

    def mean_score(self, steps: Sequence[int]) -> float:
        """At these steps. A run that ended sooner keeps its last score."""
        if not (self.is_finished and steps):
            return math.nan
        scores = self.curves["score"]
        return fmean(np.interp(steps, [*scores], [*scores.values()]))

    def steps_to_reach(self, bar: float) -> float:
        return next((step for step, x in self.curves["score"].items() if x >= bar), math.inf)

    def curve(self, metric: str) -> dict[int, float]:
        curve = self.curves[metric]
        if metric_named(metric).taken != "episode":
            return curve
        # Each seed's episodes end at other steps, so they are averaged between scores.
        ends, values, scored = list(curve), list(curve.values()), list(self.curves["score"])
        cuts = [0, *(bisect_right(ends, step) for step in scored)]
        spans = zip(scored, pairwise(cuts), strict=True)
        return {step: fmean(values[a:b]) for step, (a, b) in spans if a < b}
