"""A trainer's state in one file, which names the replay files that go with it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save

from playground.engine.agent_building import set_tensors
from playground.engine.devices import DeviceChoice
from playground.errors import reading
from playground.planning.plan import Plan
from playground.runs.files import write_whole
from playground.runs.replay_files import load_replay
from playground.runs.stored import CHECKPOINT, REPLAY, SNAPSHOTS, StoredRun
from playground.runs.weights import read_tensors
from playground.training.settling import Settling
from playground.training.trainer import Progress, Trainer

NEW_EPISODE = (
    "This environment could not be put back mid-episode, so the run goes on from a new one."
)


def save_checkpoint(folder: Path, trainer: Trainer, files: dict[str, Any]) -> None:
    """`files` holds the replay pieces, and the lengths and checksums of the metrics files."""
    replay, priorities = trainer.replay, trainer.learner.sampler.priorities
    tensors = {f"agent.{name}": tensor.cpu() for name, tensor in trainer.agent.state().items()}
    tensors |= {f"best.{name}": tensor for name, tensor in trainer.best_weights.items()}
    tensors |= {name: tensor.cpu() for name, tensor in trainer.learner.kept().items()}
    state = {
        **files,
        "progress": asdict(trainer.progress),
        "generators": [generator.bit_generator.state for generator in trainer.generators],
        "collector": trainer.collector.state(),
        "replay": [replay.first, replay.added, replay.frames_added],
    }
    if priorities:
        state["priorities"] = [priorities.highest, *priorities.known]
        tensors["priorities"] = torch.from_numpy(priorities.tree.leaves[: priorities.known[1]])
    tensors["state.json"] = torch.frombuffer(
        bytearray(json.dumps(state).encode()), dtype=torch.uint8
    )
    write_whole(folder / CHECKPOINT, save(tensors), durable=True)


def load_checkpoint(
    run: StoredRun, plan: Plan, choice: DeviceChoice
) -> tuple[Trainer, dict[str, Any], list[str]]:
    """The trainer as it was, the `files` that were saved with it, and notes for the user."""
    path = run.path / CHECKPOINT
    tensors = read_tensors(path)
    with reading(path):
        state = json.loads(tensors["state.json"].numpy().tobytes())
        progress = Progress(**state["progress"])
        progress.settling = Settling(**state["progress"].get("settling", {}))
        files = {"pieces": state["pieces"], "lengths": state["lengths"]}
        files |= {"checksums": state["checksums"]} if "checksums" in state else {}
    trainer = Trainer(plan, progress, choice)
    load_replay(run.path / REPLAY, trainer.replay, files["pieces"])
    for step in run.snapshot_steps():
        if step <= progress.scored_step:
            trainer.snapshots.add(step, read_tensors(run.path / SNAPSHOTS / f"{step}.safetensors"))
    with reading(path):
        set_tensors({f"agent.{name}": x for name, x in trainer.agent.state().items()}, tensors)
        set_tensors({f"best.{name}": x for name, x in trainer.best_weights.items()}, tensors)
        set_tensors(trainer.learner.kept(), tensors)
        first, trainer.replay.added, trainer.replay.frames_added = state["replay"]
        trainer.replay.forget_before(first)
        for generator, saved in zip(trainer.generators, state["generators"], strict=True):
            generator.bit_generator.state = saved
        if priorities := trainer.learner.sampler.priorities:
            priorities.highest, start, stop = state["priorities"]
            priorities.known = start, stop
            priorities.tree.set(
                np.arange(len(tensors["priorities"])), tensors["priorities"].numpy()
            )
    is_exact = trainer.collector.restore(state["collector"], trainer.world_args)
    return trainer, files, [] if is_exact else [NEW_EPISODE]
