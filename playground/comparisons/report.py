"""Reads a comparison's folder, finished or not: its curves, its table and its conclusion."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playground.comparisons import conclusion, effects, labels
from playground.comparisons.arms import MOST_RUNS
from playground.comparisons.curves import Band, bands
from playground.comparisons.factors import factors_of
from playground.comparisons.index import Arm, read_index
from playground.comparisons.statistics import FEWEST_SOUND, Estimate, intervals
from playground.comparisons.trials import Trial
from playground.errors import reading
from playground.paths import short_name
from playground.runs.stored import INDEX, StoredRun
from playground.settings.value_text import to_text

__all__ = ["Arm", "ComparisonReport"]
MOST_FOLLOWING = 6


class ComparisonReport:
    trial_kind = Trial
    plots: Sequence[str] = ("score",)  # each names a metric, or two joined by " and "
    log_scale = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trials: dict[str, list[Any]] = {}
        self.refresh()

    @property
    def metrics(self) -> set[str]:
        return {"score", "seconds", *(name for plot in self.plots for name in plot.split(" and "))}

    def refresh(self) -> None:
        self.index, metrics = read_index(self.folder), self.metrics
        self.arms = arms = self.index.arms
        self._has_bar = any(arm.solved_at is not None for arm in arms)
        self._places = {arm.name: place for place, arm in enumerate(arms)}
        known = {trial.path: trial for trials in self.trials.values() for trial in trials}
        self.trials = {
            arm.name: [known.get(path) or self.trial_kind(path) for path in arm.paths(self.folder)]
            for arm in arms
        }
        for arm in arms:
            for trial in self.trials[arm.name]:
                result = self.index.results.get(trial.path.name)
                trial.refresh(metrics, result, arm.steps or math.inf)
        with reading(self.folder / INDEX):
            short = [labels.arm_label(arm.name, arm.settings) for arm in arms]
            self.labels = labels.told_apart(short, list(self.trials))
            self.factors = factors_of({arm.name: arm.settings for arm in arms}, self.labels)
        self.final_scores = self.final_values("score")
        self.estimates = [Estimate(*row) for row in intervals(self.final_scores).tolist()]

    def bands(self, metric: str, by_seconds: bool = False) -> list[Band]:
        return bands(list(self.trials.values()), metric, by_seconds)

    def final_values(self, metric: str) -> np.ndarray:
        return self._by_run(lambda trial: trial.last(metric))

    def failures(self) -> list[str]:
        return [failure for arm in self.arms for failure in arm.failures]

    def finished(self, arm: Arm) -> list[Any]:
        return [trial for trial in self.trials[arm.name] if trial.is_finished]

    def scores(self, arm: Arm) -> list[float]:
        """The final one of each finished run."""
        return [trial.last("score") for trial in self.finished(arm)]

    def steps_to_solve(self, arm: Arm) -> list[float]:
        """For each run that has finished or failed. It is infinite if the run never did."""
        bar = math.inf if arm.solved_at is None else arm.solved_at
        steps = [float(trial.steps_to_reach(bar)) for trial in self.finished(arm)]
        return steps + [math.inf] * len(arm.failures)

    def measures(self, arm: Arm) -> dict[str, list[float]]:
        return {}

    def rankings(self) -> list[effects.Ranking]:
        """What each setting does to the final score."""
        return effects.rankings(self.factors, self.final_scores, effects.FINAL_ALPHA)

    def early_rankings(self) -> list[effects.Ranking]:
        """The same for the mean score over the first half of training."""
        runs = ([trial.curves["score"] for trial in self.finished(arm)] for arm in self.arms)
        longest = [max(curves, key=len) for curves in runs if curves]
        # Arms of other lengths, or scored more often, are all read at the same steps.
        is_by_design = len({arm.steps for arm in self.arms}) > 1
        half = (min if is_by_design else max)(map(max, longest), default=0) / 2
        grids = (
            [step for step in curve if step <= half] for curve in longest if max(curve) >= half
        )
        steps = min(grids, key=len, default=[])
        scores = self._by_run(lambda trial: trial.mean_score(steps))
        return effects.rankings(self.factors, scores, effects.EARLY_ALPHA)

    def seeds_to_settle(self) -> int | None:
        return conclusion.open_question(self.rankings())[0]

    def next_seeds(self) -> int | None:
        """How many to go up to, if the answer is unclear. It may come sooner than it looks."""
        have, needed = max(len(arm.runs) for arm in self.arms), self.seeds_to_settle()
        wanted = min(needed or 0, max(2 * have, 4 * FEWEST_SOUND), MOST_RUNS // len(self.arms))
        return wanted if wanted > have else None

    def text(self) -> str:
        """The title, the table and the conclusion."""
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([self.title(), *table, "", self.conclusion()])

    def table(self) -> list[list[str]]:
        rows = []
        for arm, label in zip(self.arms, self.labels, strict=True):
            finished, cells = len(self.finished(arm)), self._cells(arm)
            seeds = f"{finished} of {len(arm.runs)}" if finished < len(arm.runs) else str(finished)
            rows.append([label, seeds, *(text for _, text in cells)])
        return [["Arm", "Seeds", *(heading for heading, _ in cells)], *rows]

    def title(self) -> str:
        """What was trained where, as far as the arms agree."""
        sources: list[Any] = self.arms
        if not self.arms[0].env:
            firsts = (trials[0] for trials in self.trials.values())
            sources = [StoredRun(trial.path).record for trial in firsts if trial.seed is not None]
        agents = {labels.value_label("agent", source.agent): None for source in sources}
        envs = {short_name(source.env): None for source in sources}
        where = " and ".join(envs) if len(envs) <= 3 else f"{len(envs)} worlds"
        return f"{next(iter(agents))} on {where}" if len(agents) == 1 else where and f"On {where}"

    def conclusion(self) -> str:
        return "\n".join(filter(None, [self._verdict(), self.what_follows()]))

    def as_json(self) -> dict[str, Any]:
        arms = [
            {
                "name": arm.name,
                "settings": arm.settings,
                "follows": arm.follows,
                "scores": self.scores(arm),
                **{
                    name: None if math.isnan(value) else value
                    for name, value in zip(("score", "low", "high"), estimate, strict=True)
                },
                "runs": [str(trial.path) for trial in self.finished(arm)],
                "steps_to_solve": list(filter(math.isfinite, self.steps_to_solve(arm))),
                "measures": self.measures(arm),
            }
            for arm, estimate in zip(self.arms, self.estimates, strict=True)
        ]
        return {
            "folder": str(self.folder),
            "conclusion": self.conclusion(),
            "arms": arms,
            "effects": [e.as_json() for found in self.rankings() for e in found.effects],
            "early_effects": [e.as_json() for x in self.early_rankings() for e in x.effects],
            "seeds_to_settle": self.seeds_to_settle(),
            "failures": self.failures(),
        }

    def _by_run(self, measure: Callable[[Trial], float]) -> np.ndarray:
        """Arms × seeds, with NaN for a run that has not finished."""
        table = np.full((len(self.arms), max(map(len, self.trials.values()))), np.nan)
        for row, trials in zip(table, self.trials.values(), strict=False):
            row[: len(trials)] = [measure(trial) for trial in trials]
        return table

    def _cells(self, arm: Arm) -> list[tuple[str, str]]:
        estimate, steps = self.estimates[self._places[arm.name]], self.steps_to_solve(arm)
        cells = [("Final score (95%)", estimate.text() if self.finished(arm) else "–")]
        if not self._has_bar:
            return cells
        solved = speed = "–"
        if steps and arm.solved_at is not None:
            count, median = sum(map(math.isfinite, steps)), np.median(steps)
            solved = f"{count} of {len(steps)}"
            speed = (
                f"{median:,.0f}" if median < math.inf else "too few solved" if count else "never"
            )
        return [*cells, ("Solved", solved), ("Median steps to solve", speed)]

    def _verdict(self) -> str:
        counts = [count for arm in self.arms if (count := len(self.finished(arm)))]
        if not counts:
            return "No run has finished."
        rankings = self.rankings()
        lines = conclusion.about_settings(rankings, self.early_rankings())
        found = effects.interactions(self.factors, self.final_scores)
        lines += map(conclusion.about_interaction, found)
        means = [estimate.mean for estimate in self.estimates]
        best = int(np.nanargmax(means))
        leader, score = self.labels[best], self.estimates[best].text()
        if len(counts) == 1:
            lines.append(f"The only arm with a result is {leader}, at {score}.")
        elif len(rankings) > 1 and len(counts) > 4 and means.count(means[best]) == 1:
            lines.append(f"The highest mean is that of {leader}, at {score}.")
        remarks = [conclusion.open_question(rankings)[1], *self._cautions(counts)]
        return "\n".join(filter(None, [*lines, " ".join(filter(None, remarks))]))

    def _cautions(self, counts: list[int]) -> list[str]:
        failed = len(self.failures())
        cautions = {
            f"Intervals from under {FEWEST_SOUND} seeds are rough.": any(
                1 < count < FEWEST_SOUND for count in counts
            ),
            f"The scores leave out {failed} failed run{'s' * (failed > 1)}, which may flatter an "
            "arm.": failed,
            "Each world's score is in its own units.": len({arm.env for arm in self.arms}) > 1,
            "Some seeds were added with another version of the code.": len(self.index.code) > 1,
        }
        return [caution for caution, holds in cautions.items() if holds]

    def what_follows(self) -> str:
        names = list(self.arms[0].follows)
        if not names:
            return ""
        if len(names) <= 3 and len(self.arms) <= 4:
            names = [
                f"{name} ({' / '.join(to_text(arm.follows[name]) or 'none' for arm in self.arms)})"
                for name in names
            ]
        if len(names) > MOST_FOLLOWING + 1:
            names = [*names[:MOST_FOLLOWING], f"{len(names) - MOST_FOLLOWING} more settings"]
        return f"Because of what is varied, the arms also differ in {labels.listed(names)}."
