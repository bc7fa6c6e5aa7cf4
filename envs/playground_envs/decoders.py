"""Turns a network's actions into the environment's own."""

import copy
import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from gymnasium import Space, spaces

from playground_envs.errors import BadInput
from playground_envs.spaces import parts

MOST_CHOICES = 4096
MASK = "action_mask"
_DISCRETE = spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary


class DiscreteActions:
    """Discrete actions, numbered from 0. Several discrete parts become every combination."""

    discrete = True

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self.counts = [count for part in parts(space).values() for count in _counts(part)]
        self.size = _within_limit(math.prod(self.counts))
        self._digits = np.array(list(np.ndindex(*self.counts)))
        self.options = [_assembled(space, iter(row)) for row in np.ndindex(*self.counts)]

    def __call__(self, action: Any) -> Any:
        option = self.options[action]
        return option if isinstance(option, int) else copy.deepcopy(option)

    def legal(self, mask: Any) -> np.ndarray:
        """1 for each legal action. `mask` has a flag for each, or for each choice of each part."""
        if mask is None:
            return np.ones(self.size, np.float32)
        flags = _flags(self.space, mask)
        if len(self.counts) > 1 and len(flags) == sum(self.counts):
            flags = flags[self._digits + np.cumsum([0, *self.counts[:-1]])].all(axis=1)
        if len(flags) != self.size or ((flags != 0) & (flags != 1)).any():
            each = "choice of each part" if len(self.counts) > 1 else f"of the {self.size} actions"
            raise BadInput(f"The action mask is {str(mask)[:80]}. Give a 0 or 1 for each {each}.")
        # Worlds often allow nothing once the episode has ended.
        return flags.astype(np.float32) if flags.any() else self.legal(None)


class ContinuousActions:
    """Continuous actions: learned flat in [-1, 1], and stretched to each dimension's bounds."""

    discrete = False

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self.box = box = cast(
            spaces.Box, space if isinstance(space, spaces.Box) else spaces.flatten_space(space)
        )
        if not box.is_bounded() or float(np.abs([box.low, box.high]).max()) > 1e30:
            raise BadInput(
                "The actions have no bounds, and an actor needs them. "
                "Give the action space a finite low and high."
            )
        self.size = _within_limit(box.low.size)
        low, high = box.low.astype(float), box.high.astype(float)
        self.middle, self.reach = (low + high) / 2, (high - low) / 2
        self._whole = not np.issubdtype(box.dtype, np.floating)
        self._symmetric = not self._whole and not self.middle.any()

    def __call__(self, action: Any) -> Any:
        stretched = self.stretched(action)
        return stretched if self.space is self.box else spaces.unflatten(self.space, stretched)

    def stretched(self, action: Any) -> np.ndarray:
        stretched = np.asarray(action).reshape(self.reach.shape) * self.reach
        if not self._symmetric:
            stretched = np.clip(stretched + self.middle, self.box.low, self.box.high)
        return (np.rint(stretched) if self._whole else stretched).astype(self.box.dtype)


ActionDecoder = DiscreteActions | ContinuousActions


def decoder_for(space: Space[Any]) -> ActionDecoder:
    leaves = parts(space).values()
    if leaves and all(isinstance(leaf, spaces.Box) for leaf in leaves):
        return ContinuousActions(space)
    if leaves and all(isinstance(leaf, _DISCRETE) for leaf in leaves):
        return DiscreteActions(space)
    kinds = " and ".join(dict.fromkeys(type(leaf).__name__ for leaf in leaves))
    raise BadInput(
        f"Actions in {kinds} spaces cannot be learned. Make every part Discrete, MultiDiscrete or "
        "MultiBinary, or every part a bounded Box."
    )


def _flags(space: Any, mask: Any) -> np.ndarray:
    if isinstance(space, spaces.Dict) and (len(space) > 1 or isinstance(mask, dict)):
        if not isinstance(mask, dict) or set(mask) != set(space):  # a Dict reorders its keys
            raise BadInput(f"Give the action mask as a dict with the keys {', '.join(space)}.")
        return np.concatenate([_flags(part, mask[key]) for key, part in space.items()])
    if isinstance(space, spaces.Tuple) and isinstance(mask, tuple) and len(mask) == len(space):
        return np.concatenate([_flags(*pair) for pair in zip(space, mask, strict=True)])
    return np.hstack(mask).ravel() if isinstance(mask, tuple) else np.ravel(mask)


def _counts(space: Any) -> list[int]:
    if isinstance(space, spaces.Discrete):
        return [int(space.n)]
    return np.broadcast_to(getattr(space, "nvec", 2), space.shape).ravel().tolist()


def _assembled(space: Any, digits: Iterator[int]) -> Any:
    """The action that takes each of its choices from `digits` in turn."""
    if isinstance(space, spaces.Tuple):
        return tuple(_assembled(part, digits) for part in space)
    if isinstance(space, spaces.Dict):
        return {key: _assembled(part, digits) for key, part in space.items()}
    if isinstance(space, spaces.Discrete):
        return int(space.start) + next(digits)
    choices = np.reshape([next(digits) for _ in _counts(space)], space.shape)
    return (choices + getattr(space, "start", 0)).astype(space.dtype)


def _within_limit(count: int) -> int:
    if count > MOST_CHOICES:
        raise BadInput(f"There are {count:,} actions to learn. Keep them to {MOST_CHOICES:,}.")
    return count
