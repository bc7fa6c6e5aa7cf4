"""Takes up a stored comparison again, keeping each run that has finished."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from playground.comparisons.arms import check_run_count
from playground.comparisons.comparison import Comparison
from playground.comparisons.index import Arm, find_results, read_index
from playground.comparisons.jobs import Job
from playground.errors import BadInput
from playground.planning.plan import Plan, make_plan
from playground.runs.stored import StoredRun


def with_seeds(folder: Path, seeds: int | None, trust: bool, env: Any = None) -> Comparison:
    """Up to `seeds` for each arm. `env` gives the world again, if it was a function."""
    folder, index = folder.resolve(), read_index(folder)
    stored = max(len(arm.runs) for arm in index.arms)
    if (seeds := stored if seeds is None else seeds) < stored:
        raise BadInput(f"{folder} has {stored} seeds for each arm. Ask for that many, or more.")
    check_run_count(len(index.arms) * seeds)
    plans = {arm.name: _first_plan(folder, arm, trust, env) for arm in index.arms}
    arms = {arm.name: arm.settings for arm in index.arms}
    comparison = Comparison(folder, arms, plans, {}, index.lesson)
    results = find_results(folder, index)
    for arm in index.arms:
        jobs = comparison.jobs[arm.name] = comparison.new_jobs(arm.name, seeds, env, reuse=False)
        for place, run in _begun(folder, arm).items():
            if run.path.name in results:
                jobs[place] = Job(jobs[place].settings, run.path, is_reused=True)
    if comparison.reused:
        is_growing = comparison.reused < len(comparison.all_jobs)
        comparison.code = list(dict.fromkeys(index.code + comparison.code * is_growing))
    return comparison


def _begun(folder: Path, arm: Arm) -> dict[int, StoredRun]:
    runs = {}
    for place, path in enumerate(arm.paths(folder)):
        with suppress(BadInput):
            runs[place] = StoredRun(path)
    return runs


def _first_plan(folder: Path, arm: Arm, trust: bool, env: Any) -> Plan:
    if not (runs := _begun(folder, arm)):
        raise BadInput(
            f"No run of {arm.name} ever began, so its settings are not stored. Repeat the "
            "comparison with more seeds."
        )
    place = min(runs, key=lambda n: runs[n].settings.steps)  # some may have been extended since
    first = {"seed": runs[place].record.seed - place} | ({"env": env} if env else {})
    if arm.steps:  # every run may have been extended since
        first["steps"] = arm.steps
    return make_plan(runs[place].asked(trust) | first)
