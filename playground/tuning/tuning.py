"""Sees a tuning through: the search, the confirmation of its winner, and the settings file."""

import math
import shutil
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from playground.comparisons.comparison import Comparison, claim
from playground.comparisons.jobs import Job, Workers, packed_world
from playground.comparisons.report import ComparisonReport
from playground.comparisons.sources import code_digest, digest
from playground.comparisons.workers import workers_for
from playground.errors import BadInput, RunFailed, reading
from playground.paths import home, slug
from playground.planning.applicability import unmet
from playground.planning.plan import plan_for
from playground.runs.files import write_whole
from playground.runs.metrics import read_curves
from playground.runs.stored import INDEX
from playground.settings.checking import is_complete, layered
from playground.settings.files import to_toml
from playground.settings.schema import Settings
from playground.tuning.budget import Budget
from playground.tuning.outcome import START, TUNED, Outcome, as_toml, judged
from playground.tuning.record import RECORD, Candidate, Record
from playground.tuning.space import first_guesses, is_affordable, space_for

FILE, SCRATCH = "tuned.toml", ".trials"
OTHER_EPISODES = 500_000  # the search is scored on these, and its winner on the usual ones
FAILURES_TO_GIVE_UP = 6
FEW_TRIALS = 10


class Tuning:
    def __init__(
        self, layers: Sequence[Mapping[str, Any]], budget: float, out: Path | None
    ) -> None:
        """Checks the request. With no `out`, the same one finds the same folder, and goes on."""
        self.budget, self.start = Budget(budget), plan_for(*layers)
        self.given = {name: x for name, x in layered(*layers).items() if x is not None}
        self.space = space_for(self.start, self.given)
        if not self.space:
            whole = " This is a run's whole settings file." * is_complete(self.given)
            raise BadInput(
                f"Nothing is left to tune: the settings that you give stay fixed.{whole} Give "
                "only those that must not change."
            )
        settings = self.start.settings
        self._world = packed_world(self.start, self.given.get("env"))
        inputs = to_toml(settings) + repr(self.space) + code_digest([settings])
        # Two functions may have one name. Only `out` can say that they are the same world.
        function = self._world.hex() * callable(self.given.get("env"))
        name = f"{slug(Path(settings.env).name)}-{digest(inputs + function)}"
        self.folder = (out or home() / "tunings" / name).resolve()
        self.record = Record.find(self.folder, digest(inputs))
        self.confirmation: Comparison | None = None
        self.outcome: Outcome | None = None
        self._planned: dict[str, Settings] = {}

    def introduction(self) -> str:
        trials = self.record.trials
        earlier = f" It goes on from trial {trials}." * bool(trials)
        return f"Searching over {', '.join(self.space)}.{earlier}"

    def state(self) -> tuple[float, str]:
        share, leader = self.budget.share_spent, self.record.leader
        if self.confirmation:
            return share, f"confirming on fresh seeds, {self.confirmation.state()[1]}"
        tried = self.record.trials
        best = f", the best rival to the start at {leader.merit:.4g}" if leader else ""
        return share, f"{tried} trial{'s' * (tried != 1)}{best}"

    def run(
        self, workers: int | None = None, cluster: str | None = None
    ) -> Generator[None, None, None]:
        """Yields while it waits. Closing the generator stops it, and keeps its trials."""
        start = workers_for([self.start], workers, cluster, most=256)

        def work() -> Generator[None, None, None]:
            lock = claim(self.folder)
            try:
                self.record.save(self.folder)
                with start() as pool:
                    yield from self._search(pool)
                    yield from self._confirm(pool)
                self._conclude()
            finally:
                shutil.rmtree(self.folder / SCRATCH, ignore_errors=True)
                lock.release()

        return work()

    def _search(self, workers: Workers) -> Generator[None, None, None]:
        from playground.tuning.search import Search, merit  # Optuna is slow to import

        candidates, settings = self.record.candidates, self.start.settings
        guesses = first_guesses(self.start, self.space)
        with reading(self.folder / RECORD):
            search = Search(self.space, candidates, guesses, self._is_allowed, settings.seed)
        shutil.rmtree(self.folder / SCRATCH, ignore_errors=True)
        running: dict[Path, Candidate] = {}
        names = count()
        while not self.budget.ends_the_search(self.record):
            while (
                len(running) < workers.size
                and self.budget.allows_a_run(self.record, workers.size)
                and (candidate := search.next())
            ):
                seeded = self._settings(candidate.values).but(
                    seed=settings.seed + len(candidate.merits),
                    eval_seed=settings.eval_seed + OTHER_EPISODES,
                )
                job = Job(seeded, self.folder / SCRATCH / str(next(names)), world=self._world)
                job.path.parent.mkdir(exist_ok=True)
                workers.submit(job)
                running[job.path] = candidate
            if not running:
                return
            for job in workers.collect():
                candidate = running.pop(job.path)
                candidate.error = job.error
                if not job.error:
                    scores = read_curves(job.path, ["score"])["score"]
                    candidate.merits.append(merit(scores, settings.steps))
                    # The least, since a worker's first run is slower.
                    candidate.seconds = min(candidate.seconds or math.inf, job.seconds)
                search.note(candidate)
                shutil.rmtree(job.path, ignore_errors=True)
                self.record.save(self.folder)
                self._check_some_work()
            yield

    def _check_some_work(self) -> None:
        candidates = self.record.candidates
        errors = [each.error for each in candidates if each.error]
        if len(errors) >= FAILURES_TO_GIVE_UP and not any(each.merits for each in candidates):
            raise self._nothing_found()

    def _confirm(self, workers: Workers) -> Generator[None, None, None]:
        if not (leader := self.record.leader):
            return
        seeds = self.budget.fresh_seeds(self.record, leader, workers.size)
        number = self.record.confirmations = self.record.confirmations + 1
        self.record.save(self.folder)
        base = self.given | {"seed": self.start.settings.seed + 100 * number}
        changes = self._changes(leader.values)
        self.confirmation = comparison = Comparison.plan(
            base, {START: {}, TUNED: changes}, seeds, self.folder / f"confirmation-{number}"
        )
        deadline = self.budget.deadline()
        with closing(comparison.see_through(comparison.train_on(workers))) as work:
            for _ in work:
                if self.budget.spent > deadline:
                    return
                yield

    def _conclude(self) -> None:
        file, leader, start = self.folder / FILE, self.record.leader, self.start.settings
        outcome, trials = None, self.record.trials
        if leader and self.confirmation:
            changes = {n: (getattr(start, n), x) for n, x in self._changes(leader.values).items()}
            outcome = judged(self._read_confirmations(), file, changes, trials)
        if not outcome:
            raise self._nothing_found()
        if trials < FEW_TRIALS:
            remark = f" Trials made: only {trials}. {self.budget.advice(self.record)}"
            outcome = replace(outcome, conclusion=outcome.conclusion + remark)
        self.outcome = outcome
        subject = {name: getattr(start, name) for name in ("env", "agent", "preset")}
        subject |= {"env_args": start.env_args} if start.env_args else {}
        values = subject | self.given | subject | {n: x for n, (_, x) in outcome.changes.items()}
        write_whole(file, as_toml(values, outcome).encode())

    def _read_confirmations(self) -> list[ComparisonReport]:
        """Return every confirmation of the same settings as the newest one, oldest first."""
        numbers = range(1, self.record.confirmations + 1)
        directories = (self.folder / f"confirmation-{number}" for number in numbers)
        reports = [ComparisonReport(path) for path in directories if (path / INDEX).exists()]
        tuned_settings = reports[-1].arms[1].settings
        return [report for report in reports if report.arms[1].settings == tuned_settings]

    def _nothing_found(self) -> RunFailed:
        errors = [each.error for each in self.record.candidates if each.error]
        if errors and not self.record.leader:
            return RunFailed(f"No trial came to its end. The first to fail: {errors[0]}")
        advice = self.budget.advice(self.record)
        return RunFailed(f"The budget ran out before anything could be confirmed. {advice}")

    def _changes(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those that differ from the start, and have an effect."""
        start = self.start.settings
        differing = {name: x for name, x in values.items() if x != getattr(start, name)}
        changed = start.but(**differing)
        return {name: x for name, x in differing.items() if not unmet(name, changed, self.start)}

    def _settings(self, values: Mapping[str, Any]) -> Settings:
        if (key := repr(values)) not in self._planned:  # planning tries the world, which takes time
            self._planned[key] = plan_for(layered(self.given, self._changes(values))).settings
        return self._planned[key]

    def _is_allowed(self, values: dict[str, Any]) -> bool:
        try:
            return is_affordable(self.start, values) and bool(self._settings(values))
        except BadInput:
            return False
