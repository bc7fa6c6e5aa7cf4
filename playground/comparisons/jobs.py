"""One run to be trained somewhere else, and what a pool and a cluster have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import cloudpickle
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from playground.errors import StorageError, as_bad_input, explain, is_storage_error
from playground.planning.plan import Plan, make_plan
from playground.settings.schema import Settings
from playground.system.interrupts import drive

STOPPED = "Stopped."
POLL_SECONDS = 0.02


@dataclass
class Job:
    settings: Settings
    path: Path
    world: bytes = b""  # from `packed_world`
    is_reused: bool = False
    is_done: bool = False
    error: str = ""
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.is_done |= self.is_reused


class Workers:
    size: int  # how many jobs run at once

    def __init__(self) -> None:
        self.waiting: dict[Any, Job] = {}  # by their futures

    def submit(self, job: Job) -> None:
        raise NotImplementedError

    def collect(self) -> list[Job]:
        """The jobs that have ended since the last call. It waits a moment for one."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop the jobs under way, and start no more."""
        raise NotImplementedError


def packed_world(plan: Plan, source: Any) -> bytes:
    """A function or a registered id may exist in this process alone, as in a notebook."""
    if not callable(source):
        source = None if plan.world.is_known else gym.registry.get(plan.settings.env)
        if source and str(source.entry_point).startswith("__main__:"):
            source = replace(source, entry_point=load_env_creator(source.entry_point))
    advice = ". Put the world in a file, and give file.py:Class."
    with as_bad_input("The world cannot be sent to other processes.", advice):
        return cloudpickle.dumps(source) if source else b""


def timed_job(job: Job, must_stop: Callable[[], bool], process_count: int = 1) -> tuple[str, float]:
    """Its error and its seconds, which leave out a new worker's imports."""
    import_module("playground.training.session")
    began = perf_counter()
    return run_job(
        job.settings, job.path, must_stop, job.world, process_count
    ), perf_counter() - began


def run_job(
    settings: Settings,
    path: Path,
    must_stop: Callable[[], bool],
    world: bytes = b"",
    process_count: int = 1,
) -> str:
    """Train one run. Return its error message, or an empty string. A stopped run is saved.

    Raises:
        StorageError: The run could not be saved, which must not count as a failure of its arm.
    """
    from playground.training.session import Session  # only workers need torch

    try:
        values, source = settings.model_dump(), world and cloudpickle.loads(world)
        if isinstance(source, EnvSpec):
            gym.registry[source.id] = source
        elif source:
            values["env"] = source
        session = Session.start(make_plan(values), path, process_count=process_count)
        drive(session.steps(), [session], must_stop)
    except KeyboardInterrupt:
        return STOPPED
    except Exception as error:
        if is_storage_error(error.__cause__):
            raise StorageError(f"{path} could not be saved. {explain(error.__cause__)}") from None
        return explain(error).partition("\n")[0]
    return ""
