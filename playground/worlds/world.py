"""The environment of a run, and the way that the agent sees and steers it."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from inspect import Parameter
from pathlib import Path
from typing import Any, cast

import gymnasium as gym
import numpy as np

from playground.errors import BadInput, as_bad_input
from playground.settings.schema import Settings
from playground.settings.value_text import to_text
from playground.worlds.independence import copies_interfere
from playground.worlds.interface import Interface, Scaling
from playground.worlds.random_play import Seen, survey, wander
from playground_envs import catalogue, spaces
from playground_envs.arguments import check_kinds, check_names, for_constructor, parameters_of
from playground_envs.atari import Atari, AtariOptions
from playground_envs.decoders import MASK, decoder_for
from playground_envs.encoders import Split
from playground_envs.exact import ExactAnswers, solver_of
from playground_envs.grid import grid_of
from playground_envs.gridworld import Gridworld
from playground_envs.scaling import seen_levels, standard_scaling, unit_scaling

Source = str | Callable[..., Any]
SURVEY_STEPS, LONGEST_HOLD = 3000, 30
_SURVEYS: dict[str, Seen] = {}  # the window plans anew at each change, and a world may be slow


class World:
    """Builds copies of one environment. It tries one at once, so faults show before training.

    `untrusted` is the file that named it, unless the user typed the name or trusts that file.
    """

    def __init__(
        self, settings: Settings, untrusted: Path | None, source: Source | None = None
    ) -> None:
        self.name, self.args = settings.env, settings.task_args(0)
        options = AtariOptions(
            settings.frame_skip, settings.noop_starts, settings.fire_on_reset, settings.grey
        )
        with as_bad_input(f"{self.name} could not be loaded."):
            self._maker = catalogue.find(
                source or self.name, untrusted, options, settings.episode_limit
            )
        self.is_known = self._maker.is_known
        is_fixed = (
            self.name in gym.registry and not self._maker.reload
        )  # a user's own code may be edited
        self._identity = is_fixed and (
            self._maker.constructor,
            self.name,
            self.args,
            options,
            settings.episode_limit,
            settings.pictures,
        )
        self.is_isolated = False  # whether each copy runs its file anew
        with closing(self.make(self.args)) as env:
            self.declared_space, self.decoder = env.observation_space, decoder_for(env.action_space)
            self.observation_space = spaces.sized(env.observation_space)
            spaces.describe(self.observation_space)
            self.is_atari = isinstance(env, Atari)
            self.is_gridworld = isinstance(env.unwrapped, Gridworld)
            self.has_exact_answers = bool(solver_of(env))
            self.threshold = env.spec.reward_threshold if env.spec else None
            self.episode_limit: int = (
                getattr(env.spec, "max_episode_steps", None)
                or (isinstance(env, gym.wrappers.TimeLimit) and self.args.get("max_episode_steps"))
                or getattr(env.unwrapped, "move_limit", None)
                or (catalogue.ATARI_STEPS if self.is_atari else 10_000)
            )
            self.frames_per_second: float = env.metadata.get("render_fps") or 30
            owners = env, env.unwrapped, grid_of(env)
            names = (getattr(owner, "action_names", None) for owner in owners)
            self.action_names: list[str] = list(next(filter(None, names), []))
        self.split = Split(self.observation_space, settings.pictures)
        self.has_images = bool(self.split.pictures)
        self._survey_steps = min(max(settings.steps // 4, 300), SURVEY_STEPS)

    def make(self, args: dict[str, Any], render: bool = False) -> catalogue.Env:
        advice = f". Check its arguments: {to_text(args)[:200]}" if args else ""
        with as_bad_input(f"{self.name} could not be built.", advice):
            maker = self._maker.reload() if self.is_isolated and self._maker.reload else self._maker
            try:
                return maker.make(for_constructor(maker.constructor, args), render)
            except Exception:
                check_names(maker.constructor, args, self.name)
                check_kinds(maker.constructor, args, self.name)
                raise

    @cached_property
    def has_masks(self) -> bool:
        if not self.decoder.discrete or self.is_atari:
            return False
        with closing(self.make(self.args)) as env, suppress(Exception):  # training will say more
            if env.reset(seed=0)[1].get(MASK) is not None:
                return True
            return env.step(self.decoder(0))[-1].get(MASK) is not None
        return False

    def keep_copies_apart(self) -> bool:
        """Whether that could be done. Training and scoring use several at once."""
        make = partial(self.make, self.args)
        if self.is_known or not copies_interfere(make, self.has_masks):
            return True
        self.is_isolated = bool(self._maker.reload)
        return self.is_isolated and not copies_interfere(make, self.has_masks)

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The arguments that it takes, with the defaults that its id gives them."""
        spec = gym.registry.get(self.name)
        return parameters_of(self._maker.constructor, spec.kwargs if spec else {})

    def check_arguments(self, args: dict[str, Any]) -> None:
        """Refuse those that the world would accept, and then misread or ignore."""
        check_kinds(self._maker.constructor, args, self.name)
        for key, setting in {"frameskip": "frame_skip", "obs_type": "grey"}.items():
            if self.is_atari and key in args:
                raise BadInput(
                    f"The argument {key} would have no effect. Use the setting {setting}."
                )

    def check_fits(self, args: dict[str, Any], interface: Interface, what: str) -> None:
        """Refuse arguments under which an agent made for `interface` could not act."""
        with closing(self.make(args)) as env:
            theirs, ours = spaces.sized(env.observation_space), interface.encoder.space
            actions = interface.decoder.space
            if (
                gym.spaces.flatdim(theirs) != gym.spaces.flatdim(ours)
                or theirs.shape != ours.shape
                or not spaces.same_actions(env.action_space, actions)
            ):
                raise BadInput(
                    f"{what} does not fit this agent: it has {_sizes(theirs, env.action_space)}, "
                    f"and the agent has {_sizes(ours, actions)}. Use matching spaces."
                )

    def adopt(self, interface: Interface) -> Interface:
        """A stored agent's interface, if it fits, with actions typed as this world types them."""
        self.check_fits(self.args, interface, self.name)
        self.keep_copies_apart()
        return replace(interface, decoder=self.decoder)

    def gridworld(self, args: dict[str, Any]) -> Gridworld | None:
        """For what is particular to boards: drawing them, and talking about them."""
        return cast(Gridworld, self.make(args).unwrapped) if self.is_gridworld else None

    def exact_answers(self, args: dict[str, Any]) -> ExactAnswers | None:
        if not self.has_exact_answers:
            return None
        with closing(self.make(args)) as env:
            return solve() if (solve := solver_of(env)) else None

    @cached_property
    def random_play(self) -> Seen:
        return self._seen(50 if self.has_images else 499, longest_hold=1)

    @cached_property
    def survey(self) -> Seen:
        """A longer and wider look."""
        return self._seen(self._survey_steps // (3 if self.has_images else 1), LONGEST_HOLD)

    def _seen(self, steps: int, longest_hold: int) -> Seen:
        key = repr((self._identity, steps, longest_hold))
        if seen := _SURVEYS.get(key):
            return seen
        with (
            as_bad_input(f"{self.name} failed when it was tried."),
            closing(self.make(self.args)) as env,
        ):
            masked = self.has_masks and not self.is_known
            seen = survey(wander(env, 0, longest_hold, masked), self.split, steps)
        if self._identity and seen.low.size < 10_000:
            _SURVEYS[key] = seen
        return seen

    def interface(self, settings: Settings) -> Interface:
        masked = settings.action_masks and self.has_masks
        scaling = Scaling(*self._number_scaling(settings), self._levels(settings))
        return Interface.of(self.observation_space, self.decoder, settings, masked, scaling)

    def _levels(self, settings: Settings) -> list[list[float]]:
        if settings.scale_by == "bounds":
            return []
        pictures = self.split.pictures.values()
        return [seen_levels(x, *self.survey.shades[i].tolist()) for i, x in enumerate(pictures)]

    def _number_scaling(self, settings: Settings) -> tuple[list[float], list[float]]:
        space, extra = self.split.rest, settings.observation_gain
        if space is None or settings.centre_on_player or not (settings.scale_observations or extra):
            return [], []
        inputs = gym.spaces.flatdim(space)
        if space.shape and len(extra) == space.shape[0]:
            extra = np.repeat(extra, inputs // len(extra)).tolist()
        if len(extra) not in (0, 1, inputs):
            raise BadInput(f"observation_gain needs one number, or {inputs}: one for each input.")
        centre, gain = np.zeros(inputs), np.ones(inputs)
        if settings.scale_observations and settings.scale_by == "play":
            centre, gain = standard_scaling(space, *self.survey[:4])
        elif settings.scale_observations:
            centre, gain = unit_scaling(space, np.array(self.random_play[:2]))
        gain = gain * (extra or 1)
        if not centre.any() and (gain == 1).all():
            return [], []
        return centre.astype(np.float32).tolist(), gain.astype(np.float32).tolist()


def _sizes(observations: gym.Space[Any], actions: gym.Space[Any]) -> str:
    size = observations.shape or gym.spaces.flatdim(observations)
    offered = " ".join(str(actions).split())[:60]
    return f"observations of size {size} and actions {offered}"
