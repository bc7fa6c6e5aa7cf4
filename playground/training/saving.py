"""Keeps a run's folder up to date while it trains."""

from datetime import datetime
from pathlib import Path
from typing import Any

from safetensors.torch import save

from playground import __version__
from playground.engine.agent_building import copy_weights
from playground.errors import RunFailed
from playground.runs.files import DRAFTS, write_json, write_whole
from playground.runs.folder import keep_only, new_folder
from playground.runs.metrics_writer import MetricsWriter
from playground.runs.replay_files import file_name, save_replay
from playground.runs.stored import (
    BEST,
    FINAL,
    RECORD,
    REPLAY,
    SETTINGS,
    SNAPSHOTS,
    SPACES,
    Record,
    lock_run,
)
from playground.settings.files import to_toml
from playground.training.checkpoint import save_checkpoint
from playground.training.trainer import Trainer
from playground.worlds.shipped_boards import known_as


class RunWriter:
    """Its owner holds the folder's lock."""

    def __init__(self, path: Path, trainer: Trainer, record: Record, files: dict[str, Any]) -> None:
        self.trainer, self.record, self.files = trainer, record, files
        self.metrics = MetricsWriter(path)
        self._snapshots: dict[int, object] = {}
        self._saved_settings = ""

    @property
    def path(self) -> Path:
        return self.metrics.folder

    @classmethod
    def create(cls, out: Path | None, trainer: Trainer, name: str = "") -> "tuple[RunWriter, Any]":
        """A new folder, which appears whole and can be resumed from step 0, and its lock."""
        settings = trainer.settings
        world, agent = Path(known_as(settings)).name, Path(settings.agent).name
        name = name or f"{world} {agent}".replace(".py", "")
        record = Record(
            version=__version__,
            name=out.resolve().name if out else name,
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            env=settings.env,
            agent=settings.agent,
            seed=settings.seed,
            device=trainer.device.type,
            device_reason=trainer.device_reason,
            engine=trainer.learner.engine.name,
            needs_agent_code=trainer.plan.agent.acts_its_own_way,
            base_agent=trainer.plan.agent.base,
        )
        writer = cls(Path(), trainer, record, {"pieces": []})
        writer.metrics.folder = new_folder(out, name, writer.write_first_files)
        lock, record.folder = lock_run(writer.path), str(writer.path)
        return writer, lock

    def rewind(self) -> None:
        """Drop the metrics from after the checkpoint: the resumed run writes them again."""
        self.metrics.rewind(self.files, self.trainer.progress.step)
        keep_only(self.path, set(), among=DRAFTS)
        self.save_settings()
        self.save_record("running")

    def checkpoint(self) -> None:
        """The checkpoint file is replaced only once all that it names is on disk."""
        self._check_weights()
        files = self.metrics.sync()
        self.save_settings()
        files["pieces"] = save_replay(self.path / REPLAY, self.trainer.replay, self.files["pieces"])
        save_checkpoint(self.path, self.trainer, files)
        self.files = files
        keep_only(self.path / REPLAY, set(map(file_name, files["pieces"])))

    def save_settings(self) -> None:
        settings = self.trainer.plan.settings.but(changes=self.trainer.changes)
        if (text := to_toml(settings)) != self._saved_settings:  # an editor may have it locked
            write_whole(self.path / SETTINGS, text.encode())
            self._saved_settings = text

    def save_results(self, status: str) -> None:
        """The weights, the snapshots and the record."""
        self._check_weights()
        trainer, folder = self.trainer, self.path / SNAPSHOTS
        weights = copy_weights(trainer.agent)
        write_whole(self.path / FINAL, save(weights))
        write_whole(
            self.path / BEST,
            save(weights if trainer.progress.best_score is None else trainer.best_weights),
        )
        folder.mkdir(exist_ok=True)
        for step, snapshot in trainer.snapshots.weights.items():
            if self._snapshots.get(step) is not snapshot:
                write_whole(folder / f"{step}.safetensors", save(dict(snapshot)))
        self._snapshots = dict(trainer.snapshots.weights)
        keep_only(folder, {f"{step}.safetensors" for step in self._snapshots})
        progress, record = trainer.progress, self.record
        record.steps, record.episodes = progress.step, progress.episodes
        record.updates = progress.updates
        record.scores, record.best_score = progress.scores, progress.best_score
        record.train_seconds, record.engine = progress.train_seconds, trainer.learner.engine.name
        self.save_record(status)

    def save_record(self, status: str, error: str = "") -> None:
        self.record.status, self.record.error = status, error
        write_json(self.path / RECORD, self.record.model_dump())

    def write_first_files(self, folder: Path) -> None:
        self.metrics.folder = folder
        self.metrics.create()
        write_json(self.path / SPACES, self.trainer.plan.interface.record())
        self.checkpoint()
        self.save_results("running")

    def _check_weights(self) -> None:
        if not all(model.weights.isfinite().all() for model in self.trainer.agent.models.values()):
            raise RunFailed(
                "The weights are no longer finite numbers. Lower learning_rate or reward_scale."
            )
