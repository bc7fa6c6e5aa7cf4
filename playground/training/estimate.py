"""How long a run will take, from a moment of the real work on this machine."""

import math
from dataclasses import replace
from time import perf_counter

from playground.planning.plan import Plan
from playground.planning.summary import takes_minutes
from playground.training.device_selection import select_device
from playground.training.trainer import Trainer

MOST_ENVS = 4  # each takes a while to load
SAMPLE_SECONDS, LONGEST_SECONDS = 0.4, 5.0


def time_ahead(plan: Plan) -> str:
    """A sentence for the worlds whose runs take minutes, and otherwise nothing."""
    s = plan.settings
    if not takes_minutes(plan) or (seconds := training_seconds(plan)) is None:
        return ""
    may_end_sooner = s.episodes or s.stop_at is not None or s.stop_when_settled
    amount = _rough(min(seconds, s.max_seconds or math.inf))
    return (
        f"Training should take {'up to' if may_end_sooner else 'about'} {amount} on this "
        "machine, plus its test games."
    )


def training_seconds(plan: Plan) -> float | None:
    """From a throwaway run's whole bursts. None if those are too long to wait for."""
    s = plan.settings
    num_envs = min(s.num_envs, MOST_ENVS)
    brief = s.but(
        num_envs=num_envs,
        rollout_steps=math.ceil(s.rollout_size / num_envs),
        replay_size=min(s.replay_size, 4 * s.batch_size),
        warmup_steps=s.batch_size + num_envs * s.n_step,
        eval_every=0,
        episodes=0,
        max_seconds=LONGEST_SECONDS,
        tasks=[],
        changes=[],
    )
    trainer = Trainer(replace(plan, settings=brief), choice=select_device(plan))
    progress, started, warming = trainer.progress, perf_counter(), 0.0
    bursts: dict[int, tuple[float, int]] = {}  # when each ended, by the updates made
    try:
        for _ in trainer.train():
            now = perf_counter()
            if not progress.updates:
                warming = (now - started) / progress.step
            elif progress.updates not in bursts:
                bursts[progress.updates] = now, progress.step
                then, step = next(iter(bursts.values()))
                if now - then >= SAMPLE_SECONDS:
                    warmup = min(s.warmup_steps * s.replay, s.steps)
                    learning = (now - then) / (progress.step - step)
                    return warmup * warming + (s.steps - warmup) * learning
    finally:
        trainer.collector.close()
    return None


def _rough(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    amount, unit = (seconds / 60, "minutes") if seconds < 6000 else (seconds / 3600, "hours")
    return f"{round(float(f'{amount:.2g}')):,} {unit}"
