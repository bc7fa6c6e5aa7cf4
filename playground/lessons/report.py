"""Reads a lesson's folder: a comparison, with the lesson's own measures and conclusion."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from playground.comparisons.curves import Band, bands
from playground.comparisons.report import Arm, ComparisonReport
from playground.comparisons.trials import Trial
from playground.errors import BadInput, reading
from playground.lessons.lab_findings import LabFindings
from playground.lessons.lesson import Lesson
from playground.lessons.measures import Measure
from playground.runs.files import read_json
from playground.runs.metrics import metric_named
from playground.runs.stored import FINAL, INDEX, SNAPSHOTS, StoredRun


def read_report(folder: Path) -> ComparisonReport:
    """Of a comparison or a lesson, whichever the folder holds."""
    index = read_json(folder / INDEX)
    with reading(folder / INDEX):
        lesson = Lesson(**index["lesson"]) if index["lesson"] else None
    return LessonReport(folder, lesson) if lesson else ComparisonReport(folder)


class ProbedTrial(Trial):
    def curve(self, metric: str) -> dict[int, float]:
        if metric_named(metric).taken != "weights" or not self.is_finished:
            return super().curve(metric)
        last_step = max(self.curves["score"])
        steps = [step for step in StoredRun(self.path).snapshot_steps() if step <= last_step]
        found = {step: self._probe(f"{SNAPSHOTS}/{step}.safetensors", metric) for step in steps}
        return {step: value for step, value in found.items() if value is not None}

    def measure(self, measure: Measure) -> float | None:
        if measure.over == "weights":  # an extended run has overwritten its final weights
            return None if self.is_extended else self._probe(FINAL, measure.metric)
        curve = self.curves[measure.metric]
        if measure.minus:
            other = self.curves[measure.minus]
            curve = {step: value - other[step] for step, value in curve.items() if step in other}
        if measure.over == "switch":
            switch = StoredRun(self.path).settings.steps_per_task
            curve = {step: value for step, value in curve.items() if step <= switch}
        if measure.over == "second half":  # by steps: later episodes may be longer, and fewer
            midpoint = max(self.curves["score"]) / 2
            curve = {step: value for step, value in curve.items() if step > midpoint}
        values = list(curve.values())
        if measure.share_above is not None:
            values = [float(value > measure.share_above) for value in values]
        first = 0 if measure.over in ("all", "second half") else -1
        return float(np.mean(values[first:])) if values else None

    def _probe(self, weights: str, question: str) -> float | None:
        return _probed(self.path, weights, question, (self.path / FINAL).stat().st_mtime_ns)


@lru_cache(4096)
def _probed(path: Path, weights: str, question: str, saved: int) -> float | None:
    from playground.lessons.probes import probe  # needs torch, which most reports do not

    return probe(StoredRun(path), weights, question)


class LessonReport(ComparisonReport):
    trial_kind = ProbedTrial

    def __init__(self, folder: Path, lesson: Lesson) -> None:
        self.lesson, self.plots, self.log_scale = lesson, lesson.plots, lesson.log_scale
        super().__init__(folder)

    @property
    def metrics(self) -> set[str]:
        return super().metrics | {
            name for m in self.lesson.measures for name in (m.metric, m.minus)
        }

    def values(self, measure: Measure) -> dict[str, list[float]]:
        """For each arm, the measure of each finished run."""
        found = {arm.name: [t.measure(measure) for t in self.finished(arm)] for arm in self.arms}
        return {name: [x for x in values if x is not None] for name, values in found.items()}

    def short_conclusion(self) -> str:
        """To stand under the table, which has the figures."""
        if self.lab or not any(map(self.finished, self.arms)):
            return self._verdict()
        lines = []
        for measure in self.lesson.measures:
            if not any((values := self.values(measure)).values()):
                continue
            if measure.expected and (verdict := measure.verdict(values)):
                lines.append(f"{measure.name}: {verdict}")
            elif (measure is self.lesson.guessed_measure or not measure.expected) and (
                answer := measure.answer(values)
            ):
                lines.append(f"{measure.name}. {answer}")
        return "\n".join(lines)

    def bands(self, metric: str, by_seconds: bool = False) -> list[Band]:
        """Each arm's own, like the table's intervals: a lesson's arms are seldom alike."""
        return [bands([trials], metric, by_seconds)[0] for trials in self.trials.values()]

    def measures(self, arm: Arm) -> dict[str, list[float]]:
        return {measure.name: self.values(measure)[arm.name] for measure in self.lesson.measures}

    def first_runs(self) -> dict[str, StoredRun]:
        """Each arm's first seed, for pictures."""
        if not all(trials and trials[0].is_finished for trials in self.trials.values()):
            raise BadInput(f"The first runs in {self.folder} did not finish. Run it again.")
        return {name: StoredRun(trials[0].path) for name, trials in self.trials.items()}

    @cached_property
    def lab(self) -> LabFindings | None:
        runs = {arm.name: [trial.path for trial in self.finished(arm)] for arm in self.arms}
        return (
            LabFindings.read(runs) if self.lesson.picture == "lab" and any(runs.values()) else None
        )

    def text(self) -> str:
        return f"{self.lab.text()}\n\n{super().text()}" if self.lab else super().text()

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | ({"lab": self.lab.as_json()} if self.lab else {})

    def _cells(self, arm: Arm) -> list[tuple[str, str]]:
        found = ((m, self.values(m)[arm.name]) for m in self.lesson.measures)
        return [(m.name, m.text(x) if x else "–") for m, x in found]

    def _verdict(self) -> str:
        if not self.lab:
            return self.lesson.conclusion([self.values(m) for m in self.lesson.measures])
        others = (m for m in self.lesson.measures if not self.lab.covers(m.metric))
        return "\n".join([self.lab.conclusion(), *(m.sentence(self.values(m)) for m in others)])
