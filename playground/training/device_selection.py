"""Resolves `device = auto` by timing the run's learner on the CPU and on the GPU."""

import hashlib
import math
import platform
from contextlib import suppress
from dataclasses import replace
from time import perf_counter

import filelock
import numpy as np
import torch

from playground import __version__
from playground.engine import devices
from playground.engine.checks import made_up_observations
from playground.engine.devices import CPU, DeviceChoice
from playground.errors import explain
from playground.paths import home
from playground.planning.plan import Plan
from playground.planning.sizing import cores, update_work
from playground.runs.files import write_whole
from playground.runs.stored import Record
from playground.system.nvidia import query_gpu
from playground.training.trainer import Progress, Trainer
from playground_envs.usercode import split_reference

GPU_STARTUP_SECONDS = 2.0  # an estimate of CUDA initialization and graph capture
MEASUREMENT_SECONDS = 0.1
# With the agent and the network's size, these settings determine the cost of a step.
_COST_SETTINGS = {
    "batch_size", "burst", "eager", "num_envs", "passes", "precision", "protect", "replay",
    "rollout_steps", "steps_per_update", "threads",
}  # fmt: skip


def select_device(plan: Plan, process_count: int = 1) -> DeviceChoice:
    """Return the requested device or, for `auto`, the one on which the run finishes sooner.

    Args:
        plan: The run. Its environment is never stepped, as that costs the same on either device.
        process_count: The number of processes that train concurrently. Each has its own CPU
            cores, but they share the GPU.
    """
    if plan.settings.device != "auto":
        return devices.get_requested_device(plan.settings.device)
    if (gpu := devices.find_gpu()) is None:
        return DeviceChoice(CPU, devices.diagnose_gpu() or "no GPU found")
    step_count = plan.settings.steps
    try:
        cpu_seconds = step_count * get_step_seconds(plan, CPU)
        if cpu_seconds <= GPU_STARTUP_SECONDS:
            return DeviceChoice(CPU, "the run is too short for the GPU")
        gpu_seconds = GPU_STARTUP_SECONDS + step_count * get_step_seconds(plan, gpu) * process_count
    except Exception as error:  # for example, a user-defined agent that works only on the CPU
        reason = f"timing the devices failed: {explain(error).splitlines()[0]}"
        return DeviceChoice(CPU, devices.diagnose_gpu() or reason)
    if cpu_seconds <= gpu_seconds:
        return DeviceChoice(CPU, "measured faster than the GPU")
    if diagnostic := devices.diagnose_gpu():
        return DeviceChoice(CPU, diagnostic)
    return DeviceChoice(gpu, "measured faster than the CPU")


def select_resume_device(plan: Plan, record: Record) -> DeviceChoice:
    """Keep the device that `auto` selected for the stored run, if it is still available."""
    if plan.settings.device != "auto" or devices.get_unavailable_reason(record.device):
        return select_device(plan)
    return DeviceChoice(torch.device(record.device), record.device_reason or "as before")


def get_step_seconds(plan: Plan, device: torch.device) -> float:
    """Return `measure_step_seconds`, cached on disk so that similar runs select the same device."""
    directory = home() / "device-timings"
    path = directory / _compute_cache_key(plan, device)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(directory / ".lock").acquire()
    except OSError:  # the data directory is read-only
        return measure_step_seconds(plan, device)
    with lock:  # concurrent measurements would slow each other
        with suppress(FileNotFoundError, ValueError):
            return float(path.read_bytes())
        seconds = measure_step_seconds(plan, device)
        with suppress(OSError):
            write_whole(path, repr(seconds).encode())
        return seconds


def _compute_cache_key(plan: Plan, device: torch.device) -> str:
    settings, interface = plan.settings, plan.interface
    processor = query_gpu() if device.type == "cuda" else device.type
    machine = platform.node(), cores(), processor, torch.__version__, __version__
    agent_file = split_reference(settings.agent)
    agent = settings.agent, agent_file and agent_file[0].read_bytes()
    size = interface.shape, update_work(settings, interface)
    key = machine, agent, size, settings.model_dump(include=_COST_SETTINGS)
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def measure_step_seconds(plan: Plan, device: torch.device) -> float:
    """Time action selection, sampling and updates on dummy transitions, per environment step."""
    settings = plan.settings.but(
        device=device.type, replay_size=plan.settings.batch_size, warmup_steps=0
    )
    trainer = Trainer(replace(plan, settings=settings), Progress())  # opens no environment
    replay, learner, generator = trainer.replay, trainer.learner, np.random.default_rng(0)
    frame, mask = made_up_observations(replay.frames[0], generator), np.ones_like(replay.masks[0])
    block_steps = learner.sampler.burst_steps

    def add_transitions(count: int) -> None:
        for _ in range(count):
            frame_ids = [replay.add_frame(frame, mask)] * replay.layout.stack
            replay.add(frame_ids, 0, 1.0, 0.0, frame_ids)

    add_transitions(settings.batch_size * settings.replay)
    durations: list[float] = []
    acting_count = math.ceil(block_steps / settings.num_envs)
    while len(durations) < 2 or sum(durations) < MEASUREMENT_SECONDS:
        add_transitions(block_steps)
        start = perf_counter()
        for _ in range(acting_count):
            trainer.propose()
        learner.learn(0, block_steps // settings.steps_per_update, rate_share=0.0, measure=False)
        durations.append(perf_counter() - start)
    return min(durations) / block_steps
