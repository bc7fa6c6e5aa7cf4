"""Steps through episodes: for training, for scoring and for showing alike."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from playground.errors import RunFailed
from playground.settings.schema import Settings
from playground.worlds.interface import Interface
from playground_envs.catalogue import Env
from playground_envs.decoders import MASK


class FrameStack:
    """The network's input: the latest frames, oldest first. It changes in place."""

    def __init__(self, interface: Interface, inputs: np.ndarray | None = None) -> None:
        self.encoder, self.is_empty = interface.encoder, True
        self.inputs = np.zeros(interface.shape, self.encoder.dtype) if inputs is None else inputs
        self.frames = self.inputs.reshape(interface.stack, *self.encoder.shape)
        self.latest, self._is_stacked = self.frames[-1], interface.stack > 1

    def push(self, observation: Any) -> None:
        """The first frame stands in for those before it."""
        frame = self.encoder(observation)
        if self._is_stacked:
            self.frames[:-1] = frame if self.is_empty else self.frames[1:]
        self.latest[...], self.is_empty = frame, False


class EpisodeRunner:
    """One environment. A `seed` and the `actions` since put a fresh one in the same state."""

    def __init__(
        self, env: Env, interface: Interface, settings: Settings, inputs: Sequence[np.ndarray] = ()
    ) -> None:
        """It keeps `inputs` up to date: one row of each of the interface's `blank_inputs`."""
        self.env, self.interface, self.decoder = env, interface, interface.decoder
        self.settings, self._fields = settings, settings.for_each_step()
        self.inputs = inputs or [array[0] for array in interface.blank_inputs(1)]
        self.stack = FrameStack(interface, self.inputs[0])
        self.frame = self.stack.latest
        self.mask = self.inputs[1] if interface.masked else None

    def begin(self, seed: int, options: dict[str, Any] | None = None) -> None:
        self.observation, info = self.env.reset(seed=seed, options=options)
        if self.mask is not None:
            self.mask[:] = self.interface.legal(info.get(MASK))
        self.stack.is_empty = True
        self.stack.push(self.observation)
        self.seed, self.actions, self.total = seed, list[Any](), 0.0
        self.is_terminal = self.is_over = False

    def step(self, action: Any) -> tuple[float, bool]:
        """Takes the network's action. Gives the reward as it is learned, and whether it is the
        last that counts toward earlier values.
        """
        settings = self._fields
        self.observation, earned, terminated, truncated, info = self.env.step(self.decoder(action))
        if not math.isfinite(reward := float(earned)):
            raise RunFailed(
                f"The environment gave a reward of {reward}. Check how it computes rewards."
            )
        self.stack.push(self.observation)
        if self.mask is not None:
            self.mask[:] = self.interface.legal(info.get(MASK))
        self.actions.append(action)
        self.total += reward
        self.is_terminal = terminated
        self.is_over = terminated or truncated or len(self.actions) >= settings.episode_limit
        if settings.clip_rewards:
            reward = min(max(reward, -1.0), 1.0)
        return reward, terminated or (
            settings.life_ends_episode and "life_lost" in info and info["life_lost"]
        )
