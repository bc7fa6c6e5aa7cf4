"""A trainer together with its folder: started or resumed, saved as it goes, and closed safely."""

from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from playground.errors import BadInput, RunFailed, explain, require
from playground.planning.plan import Plan
from playground.runs.folder import check_no_links, check_unused
from playground.runs.metrics import Event, read_arrays
from playground.runs.stored import TENSORBOARD, StoredRun, lock_run
from playground.settings.schema import task_name
from playground.system.held_files import is_held, unless_held
from playground.training.checkpoint import load_checkpoint
from playground.training.device_selection import select_device, select_resume_device
from playground.training.hints import Symptoms, hints
from playground.training.saving import RunWriter
from playground.training.trainer import Trainer

CHECKPOINT_SECONDS, FLUSH_SECONDS = 30.0, 0.1


@dataclass(frozen=True)
class Run:
    """How a run ended. `score` is the mean greedy return; gridworlds add `won` and `shortest`."""

    path: Path
    steps: int
    episodes: int
    updates: int
    score: float
    best_score: float | None
    won: float | None
    shortest: float | None
    scores: dict[str, float]
    train_seconds: float
    wall_seconds: float
    device: str
    engine: str
    notes: list[str]
    still_improving: bool

    @property
    def run(self) -> str:
        return str(self.path)

    @property
    def metrics(self) -> dict[str, np.ndarray]:
        """Each metric's values, in order."""
        return {name: values for name, (_, values) in read_arrays(self.path).items()}

    @property
    def metric_steps(self) -> dict[str, np.ndarray]:
        """The step at which each of those values was taken."""
        return {name: steps for name, (steps, _) in read_arrays(self.path).items()}

    def as_json(self) -> dict[str, Any]:
        fields = {
            name: value
            for name, value in vars(self).items()
            if name != "path" and value is not None
        }
        return {"run": self.run, **fields}


class Session:
    def __init__(self, writer: RunWriter, lock: Any, started: float, notes: list[str]) -> None:
        self.writer, self.trainer, self.path = writer, writer.trainer, writer.path
        self._lock, self._started, self._notes = lock, started, notes
        self.symptoms = Symptoms()
        self.listeners: list[Callable[[list[Event]], None]] = [self.symptoms.note]
        self._wrapping_up = False
        self._board: Any = None
        if self.trainer.settings.tensorboard:
            board = require("tensorboardX", "tensorboard", "Logging to TensorBoard")
            self._board = board.SummaryWriter(
                str(self.path / TENSORBOARD), purge_step=self.trainer.progress.step + 1
            )

    @classmethod
    def start(
        cls, plan: Plan, out: Path | None = None, name: str = "", process_count: int = 1
    ) -> "Session":
        started = perf_counter()
        if out:
            check_unused(out)
        if plan.settings.tensorboard:
            require("tensorboardX", "tensorboard", "Logging to TensorBoard")
        trainer = Trainer(plan, choice=select_device(plan, process_count))
        writer, lock = RunWriter.create(out, trainer, name)
        trainer.progress.train_seconds = perf_counter() - started
        return cls(writer, lock, started, [])

    @classmethod
    def resume(
        cls, path: Path, trust: bool = False, overrides: Mapping[str, Any] = {}
    ) -> "Session":
        started, run = perf_counter(), StoredRun(path)
        if "steps" in overrides:  # asking for more steps lifts whichever limit ended the run
            overrides = {**overrides, "episodes": 0, "max_seconds": 0, "stop_at": None}
            overrides = {**overrides, **_going_on(run, overrides["steps"])}
        plan = run.plan(trust, overrides)
        check_no_links(run.path)
        lock = lock_run(run.path)
        try:
            is_new_request = "device" in overrides
            choice = (
                select_device(plan) if is_new_request else select_resume_device(plan, run.record)
            )
            trainer, files, notes = load_checkpoint(run, plan, choice)
            if plan.settings.steps < trainer.progress.step:
                raise BadInput(
                    f"The run has already taken {trainer.progress.step:,} steps. steps is the "
                    "new total, so give more than that."
                )
            writer = RunWriter(run.path.resolve(), trainer, run.record, files)
            run.record.device, run.record.folder = trainer.device.type, str(writer.path)
            run.record.device_reason = trainer.device_reason
            try:
                writer.rewind()
            except OSError as error:
                raise RunFailed(_not_saved(error)) from error
            return cls(writer, lock, started, notes)
        except BaseException:
            lock.release()
            raise

    @property
    def is_open(self) -> bool:
        return bool(self._lock.is_locked)

    @property
    def notes(self) -> list[str]:
        return self._notes + self.trainer.notes

    def steps(self) -> Generator[None, None, None]:
        """The training loop, saved as it goes. It closes the session when it ends or fails."""
        flush_at, checkpoint_at = perf_counter(), perf_counter() + CHECKPOINT_SECONDS
        try:
            is_new = not self.trainer.progress.step
            for _ in self.trainer.train():
                if (now := perf_counter()) >= flush_at:
                    self.flush()
                    if now >= checkpoint_at:
                        with unless_held():
                            self.save()
                        checkpoint_at = now + CHECKPOINT_SECONDS
                    flush_at = perf_counter() + FLUSH_SECONDS
                yield
            # The checkpoint comes before the wrap-up, so that a run extended from here is the
            # same as one that was never going to stop.
            self.save()
            self._wrapping_up = True
            yield from self.trainer.wrap_up()
            if is_new and not self.trainer.good_enough():
                self._check_complete()
            self.save("finished")
            self._close()
        except Exception as error:
            raise self._failed(error) from error

    def flush(self) -> None:
        events, self.trainer.events = self.trainer.events, []
        for listener in self.listeners:
            listener(events)
        self.writer.metrics.append(events)
        for step, metric, value in events if self._board else ():
            self._board.add_scalar(metric, value, step)

    def save(self, status: str = "running") -> None:
        started = perf_counter()
        self.flush()
        if self._wrapping_up:
            self.writer.metrics.sync()
        else:
            self.writer.checkpoint()
        self.writer.save_results(status)
        self.trainer.progress.train_seconds += perf_counter() - started

    def stop(self) -> None:
        """Save and close, between two steps."""
        if self.is_open:
            try:
                self.save("interrupted")
            except Exception as error:
                raise self._failed(error) from error
            self._close()

    def abandon(self) -> None:
        """Close in the middle of a step, where only the last checkpoint can be trusted."""
        if self.is_open:
            self._close()

    def result(self) -> Run:
        record = self.writer.record
        return Run(
            path=self.path,
            steps=record.steps,
            episodes=record.episodes,
            updates=record.updates,
            score=record.scores["score"],
            best_score=record.best_score,
            won=record.scores.get("won"),
            shortest=record.scores.get("shortest"),
            scores=record.scores,
            train_seconds=record.train_seconds,
            wall_seconds=perf_counter() - self._started,
            device=record.device,
            engine=record.engine,
            notes=self.notes + hints(self.trainer, self.symptoms),
            still_improving=self.trainer.progress.settling.is_improving,
        )

    def _check_complete(self) -> None:
        """A limit on episodes or seconds may come sooner than planning could know."""
        trainer, missed, cure = self.trainer, "", ""
        if not trainer.progress.updates:
            missed, cure = "its first update", "warmup_steps"
        elif trainer.task + 1 < len(trainer.settings.tasks):
            missed, cure = f"task {task_name(trainer.task + 1)}", "steps_per_task"
        if missed:
            raise RunFailed(
                f"The run reached its limit before {missed}. Raise the limit, or lower {cure}."
            )

    def _failed(self, error: Exception) -> RunFailed:
        cause = explain(error)
        if (
            isinstance(error, OSError)
            and error.errno
            and str(error.filename or self.path).startswith(str(self.path))
        ):
            cause = _not_saved(error)
        message = f"Stopped at step {self.trainer.progress.step:,}. {cause}"
        with suppress(OSError):
            self.flush()
        with suppress(OSError):
            self.writer.save_record("failed", message)
        self._close()
        return RunFailed(f"{message}\nThe last good checkpoint is in {self.path}")

    def _close(self) -> None:
        self._lock.release()
        if self._board:
            self._board.close()
        with suppress(Exception):  # an environment that fails to close must not fail the run
            self.trainer.collector.close()


def _going_on(run: StoredRun, steps: Any) -> dict[str, Any]:
    """A run that was to end by itself has let its rates fall. They fall anew, to the new total."""
    if not run.settings.stop_when_settled:
        return {}
    change = {"step": run.record.steps, "stop_when_settled": False, "learning_rate_steps": steps}
    return {"changes": [*run.settings.changes, change]}


def _not_saved(error: OSError) -> str:
    if is_held(error):
        return f"{explain(error)} Then resume the run."
    return (
        f"The run could not be saved: {error.strerror}. Make room or allow writing, then resume it."
    )
