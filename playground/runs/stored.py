"""A run on disk, for reading. Nothing here runs code that the run names, unless trusted."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
from pydantic import BaseModel

from playground.errors import BadInput, reading
from playground.planning.plan import Plan, make_plan
from playground.planning.sizing import check_sizes
from playground.runs.differences import subject_title
from playground.runs.files import read_json, write_json
from playground.runs.metrics import read_curves
from playground.runs.snapshots import best_step
from playground.settings.checking import is_complete
from playground.settings.files import read_settings
from playground.settings.schema import Settings
from playground.settings.trust import Untrusted
from playground.worlds.interface import Interface
from playground_agents.catalogue import AGENTS
from playground_envs.usercode import split_reference

RECORD, SETTINGS, SPACES, LOCK = "run.json", "settings.toml", "spaces.json", ".lock"
FINAL, BEST, CHECKPOINT = "final.safetensors", "best.safetensors", "checkpoint.safetensors"
SNAPSHOTS, REPLAY, TENSORBOARD = "snapshots", "replay", "tensorboard"
FILES = RECORD, SETTINGS, SPACES, LOCK, FINAL, BEST, CHECKPOINT, SNAPSHOTS, REPLAY, TENSORBOARD
INDEX = "comparison.json"  # in a folder of runs that are compared


class Record(BaseModel):
    """The contents of run.json."""

    version: str
    name: str
    created: str
    env: str
    agent: str
    seed: int
    status: str = "running"  # or finished, interrupted, failed
    error: str = ""
    steps: int = 0
    episodes: int = 0
    updates: int = 0
    scores: dict[str, float] = {}
    best_score: float | None = None
    train_seconds: float = 0.0
    device: str
    device_reason: str = ""
    engine: str
    needs_agent_code: bool = False
    folder: str = ""  # where it was made, to find the user's files if they have moved with it
    base_agent: str = ""  # the built-in agent that it is, or descends from


class StoredRun:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser()
        if not (self.path / RECORD).exists():
            raise BadInput(
                f"{self.path} is not a run: there is no {self.path / RECORD}. Give the folder "
                "that training wrote."
            )
        data = read_json(self.path / RECORD)
        with reading(self.path / RECORD):
            self.record = Record(**data)

    @cached_property
    def settings(self) -> Settings:
        """For display and for the network's shape. Use `asked` to build the world from them."""
        return Settings(**self.asked(trust=True))

    def asked(self, trust: bool) -> dict[str, Any]:
        values = read_settings(self.path / SETTINGS, trust)
        if not is_complete(values):
            raise BadInput(f"{self.path / SETTINGS} is incomplete. Restore it from a copy.")
        for role in ("env", "agent"):
            if moved := self._moved(values[role]):
                values[role] = moved if trust else Untrusted(moved, self.path / SETTINGS)
        return values

    def _moved(self, name: str) -> str | None:
        """The name of a file that lies by the run now as it did when the run was made."""
        reference = split_reference(name)
        if not (reference and self.record.folder):
            return None
        with suppress(ValueError):  # they were on different drives
            way = os.path.relpath(reference[0], self.record.folder)
            if (file := (self.path.resolve() / way).resolve()).is_file():
                return f"{file}:{reference[1]}".removesuffix(":")
        return None

    @cached_property
    def interface(self) -> Interface:
        record, settings = read_json(self.path / SPACES), self.settings
        with reading(self.path / SPACES):
            interface = Interface.from_record(record, settings)
        with reading(self.path / SETTINGS):
            check_sizes(settings, interface)
        return interface

    @property
    def base_agent(self) -> str:
        """Runs that stored none could only descend from DQN or DDPG."""
        known = (name for name in (self.settings.agent, self.record.base_agent) if name in AGENTS)
        return next(known, "dqn" if self.interface.decoder.discrete else "ddpg")

    def plan(self, trust: bool, overrides: Mapping[str, Any] = {}) -> Plan:
        return make_plan(self.asked(trust) | dict(overrides), self.interface, self.base_agent)

    @property
    def status(self) -> str:
        """A run that says it is running, with no process holding it, was killed."""
        if self.record.status == "running":
            try:
                lock_run(self.path, patience=0).release()
            except BadInput:
                return "running"
            return "interrupted"
        return self.record.status

    def snapshot_steps(self) -> list[int]:
        files = (self.path / SNAPSHOTS).glob("*.safetensors")
        return sorted(int(file.stem) for file in files if file.stem.isdigit())

    @cached_property
    def scores(self) -> dict[int, float]:
        """By step. A run that was killed may have logged some after its weights were saved."""
        scores = read_curves(self.path, ["score"])["score"]
        return {step: score for step, score in scores.items() if step <= self.record.steps}

    @property
    def best_step(self) -> int | None:
        return best_step(self.scores, self.record.best_score)

    def snapshot_files(self) -> dict[int, str]:
        """By step. The best weights are among them, even if their snapshot has made room."""
        best = {} if self.best_step is None else {self.best_step: BEST}
        return best | {step: f"{SNAPSHOTS}/{step}.safetensors" for step in self.snapshot_steps()}

    def weights_file(self, best: bool = False, step: int | None = None) -> tuple[str, int]:
        """The final weights, the best, or the snapshot nearest to `step`, and their own step."""
        if step is None:
            return (
                (BEST, self.best_step or self.record.steps) if best else (FINAL, self.record.steps)
            )
        if best:
            raise BadInput("Both the best weights and a step were asked for. Choose one.")
        if type(step) is not int or step < 0:
            raise BadInput(f"step is {step!r}, but should be a whole number, 0 or more.")
        if not (files := self.snapshot_files()):
            raise BadInput(f"{self.path} has no snapshots. Leave out the step.")
        nearest = min(sorted(files), key=lambda taken: abs(taken - step))
        return files[nearest], nearest

    @property
    def title(self) -> str:
        """Its name. A comparison names its runs' folders for itself, so those go by their arm."""
        with suppress(BadInput, LookupError, TypeError):
            if self.record.name == (folder := self.path.resolve()).name:
                for arm in read_json(folder.parent / INDEX)["arms"]:
                    if folder.name in arm["runs"]:
                        return f"{subject_title(self.settings)}, {arm['name']}"
        return self.record.name

    def rename(self, name: str) -> None:
        lock = lock_run(self.path)
        try:
            self.record.name = name.strip() or self.record.name
            write_json(self.path / RECORD, self.record.model_dump())
        finally:
            lock.release()


def lock_run(path: Path, patience: float = 0.2) -> filelock.BaseFileLock:
    """It waits a moment, in case the holder is only asking for the run's status."""
    if (path / LOCK).is_symlink():  # locking empties the file
        raise BadInput(f"{path / LOCK} is a link. Delete it.")
    lock = filelock.FileLock(path / LOCK, timeout=patience, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BadInput(
            f"{path} is being written by a run that is still going. Stop that one first."
        ) from None
    except OSError as error:
        raise BadInput(
            f"{path} cannot be written to: {error.strerror}. Copy it to a folder that can."
        ) from error
    return lock
