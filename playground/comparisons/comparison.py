"""Plans the runs of a comparison or lesson, and sees them through."""

import re
from collections.abc import Callable, Generator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from playground.comparisons.arm_plans import plan_arms, what_follows
from playground.comparisons.arms import Arms, check_run_count
from playground.comparisons.index import Arm, Index, find_results, read_results
from playground.comparisons.jobs import Job, Workers, packed_world
from playground.comparisons.pool import Spare
from playground.comparisons.reuse import fingerprint, is_reusable, place
from playground.comparisons.sources import code_digest, digest, library_versions, product_digest
from playground.comparisons.workers import workers_for
from playground.errors import BadInput, RunFailed
from playground.paths import LONGEST_SLUG, home, slug
from playground.planning.plan import Plan
from playground.runs.files import write_json
from playground.runs.folder import check_no_links
from playground.runs.stored import INDEX, lock_run
from playground.settings.checking import checked
from playground.settings.schema import Settings
from playground.worlds.shipped_boards import known_as


@dataclass
class Comparison:
    folder: Path
    arms: Arms
    plans: dict[str, Plan]
    jobs: dict[str, list[Job]]  # for each arm, one per seed
    lesson: dict[str, Any] | None = None
    code: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.code = [code_digest(plan.settings for plan in self.plans.values())]

    @classmethod
    def plan(
        cls, base: Mapping[str, Any], arms: Arms, seeds: int, out: Path | None, fresh: bool = False
    ) -> "Comparison":
        """Checks every arm first.

        With no `out`, the same request reuses its directory, unless that would drop a finished
        run from the index there. It then takes the next numbered directory.
        """
        check_run_count(len(arms) * seeds)
        base, plans = checked(base), plan_arms(base, arms)
        first = next(iter(plans.values())).settings
        label = f"{Path(first.env).name} {' '.join(next(iter(arms.values())))}"
        request = repr((sorted(base.items()), arms, first.env))
        stem = f"{slug(label)}-{digest(request)}"
        comparison = cls(Path(), arms, plans, {})
        for number in count(1):
            default = home() / "comparisons" / (stem if number == 1 else f"{stem}-{number}")
            comparison.folder = (out or default).resolve()
            for name, arm in arms.items():
                env = arm.get("env", base.get("env"))
                comparison.jobs[name] = comparison.new_jobs(name, seeds, env, reuse=not fresh)
            try:
                _check_not_foreign(comparison.folder)
                comparison._check_results_are_kept()
                break
            except BadInput:
                if out:
                    raise
        return comparison

    def _check_results_are_kept(self) -> None:
        """Raise `BadInput` if writing the index would drop a finished run from it."""
        directory = self.folder
        if dropped := set(read_results(directory)) - {job.path.name for job in self.all_jobs}:
            raise BadInput(
                f"{directory} holds another comparison: this one would not reuse its finished run "
                f"{min(dropped)}. A run is not reused with fewer seeds, other settings, changed "
                "libraries, --fresh, a lesson or your own code, or once it has been extended. "
                "Choose another directory, or add seeds to that one with `playground compare DIR "
                "--seeds TOTAL`."
            )

    def new_jobs(self, arm: str, seeds: int, env: Any, reuse: bool) -> list[Job]:
        """`env` is the world as it was given."""
        plan, code, jobs = self.plans[arm], product_digest() + library_versions(), []
        world = packed_world(plan, env)
        for settings in _seeded(plan, seeds):
            inputs = digest(arm + fingerprint(settings) + code)
            stem = f"{_arm_slug(arm)}-seed{settings.seed}-{inputs}"
            path, is_done = place(self.folder, stem, settings, reuse and is_reusable(plan))
            jobs.append(Job(settings, path, world, is_reused=is_done))
        return jobs

    @property
    def all_jobs(self) -> list[Job]:
        """Seed by seed, so that every arm's curve starts early."""
        return [job for jobs in zip(*self.jobs.values(), strict=True) for job in jobs]

    @property
    def reused(self) -> int:
        return sum(job.is_reused for job in self.all_jobs)

    def state(self) -> tuple[float, str]:
        jobs = self.all_jobs
        done = sum(job.is_done for job in jobs)
        return done / len(jobs), f"{done} of {len(jobs)} runs done"

    def run(
        self, workers: int | None = None, cluster: str | None = None, spare: Spare | None = None
    ) -> Generator[None, None, None]:
        """Yields while it waits. Closing the generator stops every run."""
        left = len(self.all_jobs) - self.reused
        start = workers_for(self.plans.values(), workers, cluster, left, spare)
        return self.see_through(self._on_own(start))

    def train_on(self, workers: Workers) -> Generator[None, None, None]:
        jobs = [job for job in self.all_jobs if not job.is_done]
        for job in jobs:
            workers.submit(job)
        while not all(job.is_done for job in jobs):
            workers.collect()
            yield

    def see_through(self, work: Generator[None, None, None]) -> Generator[None, None, None]:
        lock = claim(self.folder)
        try:
            self._check_results_are_kept()  # another process may have added some since planning
            self._write_index()
            try:
                yield from work
            finally:
                self._write_index()
        finally:
            lock.release()

    def _on_own(
        self, start: Callable[[], AbstractContextManager[Workers]]
    ) -> Generator[None, None, None]:
        with start() as workers:
            yield from self.train_on(workers)

    def _write_index(self) -> None:
        follows, arms = what_follows(self.arms, self.plans), []
        for name, jobs in self.jobs.items():
            settings = self.plans[name].settings
            arms.append(
                Arm(
                    name=name,
                    settings={
                        key: settings.env if callable(value) else value
                        for key, value in self.arms[name].items()
                    },
                    follows=follows[name],
                    runs=[job.path.name for job in jobs],
                    failures=[
                        f"{name}, seed {j.settings.seed}: {j.error}" for j in jobs if j.error
                    ],
                    env=known_as(settings),
                    **settings.model_dump(include={"agent", "steps", "solved_at"}),
                )
            )
        index = Index(arms=arms, lesson=self.lesson, code=self.code)
        index.results = read_results(self.folder)
        index.results = find_results(self.folder, index)
        try:
            write_json(self.folder / INDEX, index.model_dump())
        except OSError as error:
            raise RunFailed(
                f"The comparison could not be saved in {self.folder}: {error.strerror}. Make room "
                "or allow writing, then repeat it."
            ) from error


def claim(folder: Path) -> Any:
    """Make the folder, and give the lock that keeps others out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"{folder} cannot be made: {error.strerror}. Choose another folder."
        ) from error
    check_no_links(folder)
    return lock_run(folder)


def _check_not_foreign(directory: Path) -> None:
    has_content = directory.is_file() or any(directory.glob("[!.]*"))
    if has_content and not (directory / INDEX).exists():
        raise BadInput(
            f"{directory} holds something other than a comparison. Choose an empty directory."
        )


def _seeded(plan: Plan, seeds: int) -> list[Settings]:
    return [plan.settings.but(seed=plan.settings.seed + n) for n in range(seeds)]


def _arm_slug(name: str) -> str:
    """Where the settings' names do not fit, their values still tell the arms apart."""
    return slug(name if len(name) <= LONGEST_SLUG else re.sub(r"\w+=", "", name))
