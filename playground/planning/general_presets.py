"""The two presets that fit any world, worked out from its spaces and from random play."""

from typing import Any

from gymnasium.spaces import flatdim

from playground.planning.agent_presets import ROLLOUTS_LONGER
from playground.worlds.world import World
from playground_envs.catalogue import ATARI_STEPS
from playground_envs.encoders import ImageEncoder

MOST_NUMBERS_KEPT = 210_000_000  # in the buffer, where each may take 8 bytes


def textbook(world: World, steps: int) -> dict[str, Any]:
    """What the original papers would do in a world of this kind."""
    values: dict[str, Any] = {
        "warmup_steps": min(steps // 10, 1000),
        "exploration_steps": max(steps // 5, 1),
        "eval_every": max(steps // 10, 1),
        "action_masks": not (world.is_known and world.has_masks),  # Gymnasium's are only advice
    }
    if not world.decoder.discrete:
        values |= {
            "agent": "ddpg",
            "target_update": "soft",
            "exploration_start": 0.1,
            "exploration_end": 0.1,
        }
    if world.has_images:
        sides = _sides(world)
        values["scale_observations"] = world.split.rest is not None  # they must fit in a byte
        values |= {"hidden": [512], "batch_size": 32, "steps_per_update": 4, "learning_rate": 1e-4}
        values |= {"replay_size": 20_000, "image_size": 84 if max(sides) > 100 else 0}
        if min(sides) < 36 and max(sides) <= 100:  # too small for the Nature network
            values |= {"convolutions": ["16x3/1", "32x3/2"], "hidden": [128], "learning_rate": 1e-3}
    if world.is_atari:
        values |= {"grey": True, "frame_stack": 4, "clip_rewards": True, "replay_size": 100_000}
        values |= {"loss": "huber", "target_every": 1000, "eval_episodes": 5}
    return values


def longest_run(world: World, on_rollouts: bool) -> int:
    """Steps that take well under a minute on a small network, or ten of Atari. Most runs settle."""
    steps = 400_000 if world.decoder.discrete else 300_000
    if world.has_images:
        steps = 500_000 if world.is_atari else 100_000
    return steps * ROLLOUTS_LONGER if on_rollouts else steps


def auto(world: World, steps: int, image_size: int) -> dict[str, Any]:
    """One recipe for each kind of action, for a world that has no preset of its own."""
    if world.is_atari:
        return _for_atari(steps)
    values: dict[str, Any] = {"target_update": "soft", "learning_rate_decay": 0.02}
    if world.decoder.discrete:
        values |= {"agent": "double-dueling-dqn", "n_step": 5}
    values |= {
        "hidden": [128, 128],
        "layer_norm": True,
        "learning_rate": 2e-3,
        "tau": 0.06,
        "num_envs": 8,
        "batch_size": 128,
        "steps_per_update": min(max(steps // 5000, 4 if world.has_images else 2), 8),
        "burst": 8,
        "replay_size": 300_000,
        "warmup_steps": min(steps // 10, 2000),
        "exploration_steps": min(max(steps // 3, 1), 40_000),
        "exploration_end": 0.1,
        "eval_every": min(max(steps // 10, 1), 10_000),
        "scale_by": "play",
    }
    if world.decoder.discrete:
        values |= {"exploration_hold": 50, "hold_lengths": "mostly-short"}
    else:
        values |= {"agent": "td3", "noise": "ou", "exploration_start": 0.4, "tau": 0.1}
        # Noise would cut every sum. So it fades to almost nothing, and the buffer soon forgets it.
        values |= {"n_step": 4, "replay_size": 100_000, "exploration_end": 0.03}
        values |= {"exploration_steps": min(max(steps // 3, 1), 100_000)}
        values |= {"saturation_penalty": 1e-3, "smoothing": 0.05}
    # Too large a scale does little harm, and too small a one drowns rewards in the updates' noise.
    typical = world.survey.typical_reward or 0.05
    values["reward_scale"] = min(float(f"{1 / typical:.1g}"), 1e9)
    if not world.has_images:
        fitting = max(MOST_NUMBERS_KEPT // flatdim(world.observation_space), 5000)
        return values | {
            "scale_observations": True,
            "replay_size": min(values["replay_size"], fitting),
        }
    sides = (image_size,) if image_size else _sides(world)
    if max(sides) > 48 and not image_size:
        values["image_size"], sides = 42, (42, 42)
    stride = -(-max(sides) // 12)  # leaves about a dozen cells a side
    return values | {
        "convolutions": [f"16x{max(stride, 3)}/{stride}", "32x3/2"],
        "hidden": [128],
        "learning_rate": 1e-3,
        "batch_size": 64,
        "replay_size": 100_000,
        "burst": 4,
        "exploration_steps": min(max(steps // 3, 1), 20_000),
        "eval_every": min(max(steps // 10, 1), 5000),
    }


def _for_atari(steps: int) -> dict[str, Any]:
    """Much like the presets of Pong and Breakout, on the whole screen."""
    return {
        "agent": "double-dueling-dqn",  # with up to 18 actions, a plain maximum runs far too high
        "image_size": 56,
        "frame_stack": 3,
        "auto_contrast": True,
        "convolutions": ["32x8/4", "32x3/2"],
        "hidden": [256],
        "layer_norm": True,
        "precision": "auto",
        "learning_rate": 1e-3,
        "learning_rate_decay": 0.05,
        "batch_size": 48,
        "steps_per_update": 8,
        "burst": 4,
        "num_envs": 16 if steps >= 20_000 else 4,
        "warmup_steps": min(steps // 10, 10_000),
        "replay_size": min(max(steps, 1000), 300_000),
        "prioritized": True,
        "priority_alpha": 0.5,
        "n_step": 5,
        "gamma": 0.98,
        "target_every": 200,
        "exploration_end": 0.01,
        "exploration_steps": min(max(steps // 10, 1), 100_000),
        # An agent that idles can last for half an hour, and each score plays several games.
        "episode_limit": min(max(steps // 100, 4500), ATARI_STEPS),
        "eval_every": max(steps // 10, 20_000),
    }


def _sides(world: World) -> tuple[int, ...]:
    return ImageEncoder(next(iter(world.split.pictures.values()))).shape[1:]
