"""Comparisons and tunings with chosen scores, written straight to disk."""

import json
from contextlib import closing
from pathlib import Path

from playground.comparisons.arms import arms_from
from playground.comparisons.jobs import Workers
from playground.comparisons.report import ComparisonReport

NOISE = [-9, 4, 0, 11, -6, 2, -3, 7, -1, -5]  # its mean is zero, over five seeds or over ten


def made_up(vary, curve, seeds=5, folder="made-up", solved_at=475, one_at_a_time=False):
    """`curve(seed=, **arm)` gives a run's scores, every 100 steps, or None if it failed."""
    arms = []
    for number, (name, arm) in enumerate(arms_from(vary, seeds, one_at_a_time).items()):
        runs, failures = [f"{number}-{seed}" for seed in range(seeds)], []
        steps = 400
        for seed, run in enumerate(runs):
            scores = curve(seed=seed, **arm)
            if scores is None:
                failures.append(f"{name}, seed {seed}: it broke")
            else:
                write_run(Path(folder, run), seed, scores)
                steps = max(steps, 100 * len(scores))
        about = {"env": "CartPole-v1", "agent": "dqn", "steps": steps, "solved_at": solved_at}
        arms.append({"name": name, "settings": arm, "runs": runs, "failures": failures} | about)
    index = {"format": 3, "arms": arms, "lesson": None}
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "comparison.json").write_text(json.dumps(index))
    return ComparisonReport(Path(folder).resolve())


def write_run(path, seed, scores):
    path.mkdir(parents=True)
    record = dict.fromkeys(["version", "name", "created", "env", "agent", "device", "engine"], "")
    record |= {"format": 3, "seed": seed, "status": "finished", "steps": 100 * len(scores)}
    (path / "run.json").write_text(json.dumps(record))
    seconds = range(1, len(scores) + 1)
    for file, metric, values in (("metrics", "score", scores), ("clock", "seconds", seconds)):
        rows = [f"{100 * n},{metric},{value}\n" for n, value in enumerate(values, start=1)]
        (path / f"{file}.csv").write_text("".join(["step,metric,value\n", *rows]))


class Simulated(Workers):
    """Each run takes a second on a clock of its own, and scores what `score(settings)` says."""

    size = 1

    def __init__(self, monkeypatch, score):
        super().__init__()
        self.score, self.now, self.ran = score, 0.0, []
        monkeypatch.setattr("playground.tuning.budget.perf_counter", lambda: self.now)
        monkeypatch.setattr(
            "playground.tuning.tuning.workers_for", lambda *_, **__: lambda: closing(self)
        )

    def submit(self, job):
        self.waiting[job.path] = job

    def collect(self):
        job = self.waiting.pop(next(iter(self.waiting)))
        self.now, job.seconds, job.is_done = self.now + 1, 1, True
        self.ran.append(job.settings)
        if (score := self.score(job.settings)) is None:
            job.error = "it broke"
        else:
            write_run(job.path, job.settings.seed, [score])
        return [job]

    def close(self):
        self.waiting.clear()
