"""A plan in a few lines: how the world was read, and what the preset adds to the textbook."""

from collections.abc import Collection
from typing import cast

import numpy as np
from gymnasium.spaces import Box, flatdim, flatten_space

from playground.planning.applicability import unmet
from playground.planning.plan import Plan
from playground.planning.presets import PLAIN, presets
from playground.settings.schema import Settings
from playground_envs.spaces import parts

FEWEST_TIMED_STEPS = 20_000  # a shorter run is over before an estimate is worth its cost
# What each setting adds to an algorithm, where it is not at its plain value.
_EXTRAS = {
    "n_step": "{}-step returns",
    "prioritized": "prioritised replay",
    "layer_norm": "layer norm",
    "auto_contrast": "auto contrast",
    "centre_on_player": "a view centred on the player",
    "scale_observations": "scaled inputs",
    "observation_gain": "scaled inputs",
    "reward_scale": "scaled rewards",
    "exploration_hold": "held random actions",
    "saturation_penalty": "a saturation penalty",
    "gradient_clip": "clipped gradients",
    "learning_rate_decay": "a falling learning rate",
    "num_envs": "{} worlds at once",
}


def takes_minutes(plan: Plan) -> bool:
    return plan.world.is_atari and plan.settings.steps >= FEWEST_TIMED_STEPS


def preset_extras(plan: Plan, asked: Collection[str]) -> str:
    """One sentence, or nothing. `asked` names the settings that are the user's own doing."""
    s, plain = plan.settings, Settings().but(**plan.agent.entry.defaults)
    if not plan.interface.scaling.gain:  # the inputs needed none
        s = s.but(scale_observations=False)
    extras = [
        words.format(value)
        for name, words in _EXTRAS.items()
        if name not in asked
        and not unmet(name, s, plan)
        and (value := getattr(s, name)) not in (getattr(plain, name), getattr(Settings(), name))
    ]
    if plain.hidden and not s.hidden and "hidden" not in asked:
        extras.append("a network with no hidden layer")
    if s.noisy and s.exploration_start and not {"exploration", "exploration_start"} & {*asked}:
        extras.append("random actions")
    if plain.exploration_start == 0 < s.exploration_start and "exploration_start" not in asked:
        extras.append("noise on the actions")
    if s.n_step_returns != plain.n_step_returns == "uncorrected" and "n_step_returns" not in asked:
        extras.append("returns cut at exploring actions")
    is_cut = s.n_step_returns == "cut" and plan.agent.entry.discrete
    if s.n_step not in (1, plain.n_step) and "n_step" not in asked and not is_cut:
        extras[0] = f"uncorrected {extras[0]}"
    if s.target_update == "soft" and plan.agent.entry.discrete and s.target_network:
        extras += ["soft target updates"] * (not {"target_update", "tau"} & {*asked})
    if not extras or s.preset == PLAIN:
        return ""
    *others, last = dict.fromkeys(extras)
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"To {plan.agent.entry.title}, the preset adds {listed}."


def world_reading(plan: Plan) -> list[str]:
    """Nothing for a world with a preset of its own, which the docs describe."""
    if plan.settings.env in presets() and plan.settings.preset in presets():
        return []
    world, s, decoder = plan.world, plan.settings, plan.interface.decoder
    actions = f"{decoder.size:,} {'choices' if decoder.discrete else 'continuous'}"
    if world.has_masks:
        actions += ", as its masks allow" if plan.interface.masked else "; its masks are not used"
    lines = [f"Inputs: {_inputs(plan)}.", f"Actions: {actions}."]
    changes = ["clipped to ±1"] * s.clip_rewards
    changes += [f"multiplied by {s.reward_scale:g}"] * (s.reward_scale != 1)
    rewards = f"{' and '.join(changes)} for learning" if changes else "as given"
    lines.append(f"Rewards: {rewards}. Episodes are cut off at {s.episode_limit:,} steps.")
    kept = parts(world.observation_space)
    if dropped := [at for at in parts(world.declared_space) if at not in kept]:
        names = ", ".join(".".join(map(str, at)) for at in dropped)
        lines.append(f"Left out, with no fixed size: {names}.")
    if world.is_isolated:
        lines.append("Its copies would share state, so each runs the file anew.")
    return lines


def _inputs(plan: Plan) -> str:
    world, interface, s = plan.world, plan.interface, plan.settings
    found, size = [], "x".join(map(str, interface.shape[1:]))
    for index, at in enumerate(world.split.pictures):
        found.append(f"a picture{f' ({at[-1]})' if at else ''} read at {size}")
        if s.scale_by == "play" and interface.scaling.levels[index]:
            found[-1] += ", its values seen to run from {:g} to {:g}".format(
                *world.survey.shades[index]
            )
    if (space := world.split.rest) is not None:
        how = f"scaled by {'random play' if s.scale_by == 'play' else 'their bounds'}"
        is_scaled = s.scale_observations and interface.scaling.gain
        count = flatdim(space)
        found.append(f"{count:,} number{'s' * (count > 1)}" + f", {how}" * bool(is_scaled))
        if s.scale_observations and s.scale_by == "play":
            seen, box = world.survey, cast(Box, flatten_space(space))
            beyond = np.maximum(seen.high - box.high, box.low - seen.low)
            if beyond.max() > 1e-3:
                worst = beyond.argmax()
                found[-1] += (
                    f" (input {worst} ran from {seen.low[worst]:.3g} to {seen.high[worst]:.3g}, "
                    "beyond its declared bounds)"
                )
    return "; ".join(found) + f"; the last {interface.stack} stacked" * (interface.stack > 1)
