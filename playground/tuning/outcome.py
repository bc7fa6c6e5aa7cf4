"""What a tuning found: its verdict in words, and the settings file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playground.comparisons.report import ComparisonReport
from playground.comparisons.statistics import ALPHA, Estimate, figures, gap, intervals
from playground.settings.value_text import inline

START, TUNED = "starting point", "tuned"  # the arms of the confirmation


@dataclass(frozen=True)
class Outcome:
    file: Path
    conclusion: str
    changes: dict[str, tuple[Any, Any]]  # in the file: each setting's value before and after
    trials: int
    score: float | None  # of the file's settings, on fresh seeds, unless those all failed
    default_score: float | None
    is_better: bool
    confirmation: Path

    def text(self) -> str:
        changes = (f"  {n} = {inline(b)} (was {inline(a)})" for n, (a, b) in self.changes.items())
        return "\n".join([self.conclusion, *changes, f"Saved {self.file}"])

    def as_json(self) -> dict[str, Any]:
        return {
            "file": str(self.file),
            "score": self.score,
            "default_score": self.default_score,
            "better": self.is_better,
            "settings": {name: after for name, (_, after) in self.changes.items()},
            "conclusion": self.conclusion,
            "trials": self.trials,
            "folder": str(self.file.parent),
            "confirmation": str(self.confirmation),
        }


def judged(
    reports: list[ComparisonReport], file: Path, changes: dict[str, tuple[Any, Any]], trials: int
) -> Outcome | None:
    """Keep `changes` only if they scored higher. Return None if an arm has no result.

    `reports` are all the confirmations of these changes, the newest last. Their seeds are pooled.
    """
    final_scores = np.hstack([report.final_scores for report in reports])
    start_scores, tuned_scores = (row[~np.isnan(row)].tolist() for row in final_scores)
    start_failures, tuned_failures = (
        [failure for report in reports for failure in report.arms[index].failures]
        for index in range(2)
    )
    if not (tuned_scores and (start_scores or start_failures)):
        return None
    before, after = (Estimate(*row) for row in intervals(final_scores).tolist())
    seeds = len(tuned_scores)
    fresh = f"On {seeds} fresh seed{'s' * (seeds > 1)}"
    if len(tuned_failures) > len(start_failures):
        is_kept = is_better = False
        text = f"The best settings found are no better: a fresh seed failed. {tuned_failures[0]}"
    elif not start_scores:
        is_kept, is_better = True, False
        text = (
            f"{fresh} the tuned settings score {after.text()}. There is no baseline to compare "
            f"them with, because the starting point's runs failed. {start_failures[0]}"
        )
    else:
        widest = np.nanmax(final_scores) - np.nanmin(final_scores)
        found = gap(start_scores, tuned_scores, widest=widest)
        is_kept = found.difference > 0
        is_better = is_kept and found.p < ALPHA
        text = _verdict(fresh, before, after, is_better)
        if not math.isnan(found.low) and found.spread:
            gain, low, high = figures(found[:3], sign="+")
            text += f" The difference is {gain} (95%: {low} to {high})."
    default = before.mean if start_scores else None
    return Outcome(
        file,
        text + " The file keeps the starting point." * (not is_kept),
        changes if is_kept else {},
        trials,
        after.mean if is_kept else default,
        default,
        is_better,
        reports[-1].folder,
    )


def as_toml(values: Mapping[str, Any], outcome: Outcome) -> str:
    lines = [f"# {' '.join(outcome.conclusion.split())}"]
    for name, value in values.items():
        was = f"  # was {inline(outcome.changes[name][0])}" if name in outcome.changes else ""
        lines.append(f"{name} = {inline(value)}{was}")
    return "\n".join(lines) + "\n"


def _verdict(fresh: str, before: Estimate, after: Estimate, is_better: bool) -> str:
    new, old = figures([after.mean, before.mean])
    scores = f"{fresh} they score {new}, against {old} at the start."
    if is_better:
        return f"The tuned settings are better. {scores}"
    if after.mean > before.mean:
        return f"The tuned settings are ahead, but not clearly better: it could be luck. {scores}"
    return f"The best settings found are no better than the starting point. {scores}"
