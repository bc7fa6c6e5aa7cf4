"""How an agent strays from its best guess while it trains."""

from collections.abc import Callable
from operator import ne
from typing import Any, Protocol

import numpy as np

from playground_agents.noisy import draw_noise

Propose = Callable[[], np.ndarray]  # runs the agent's `proposal` on every environment
Masks = np.ndarray | None


def schedule(start: float, end: float, progress: float, shape: str = "linear") -> float:
    """From `start` to `end` as `progress` goes from 0 to 1, and `end` from then on."""
    progress = 0.0 if progress < 0 else 1.0 if progress > 1 else progress
    if shape == "exponential" and start > 0:
        return float(start * (max(end, 1e-6) / start) ** progress)
    return start + (end - start) * progress


class Explorer(Protocol):
    memory: Any  # an array or nested lists: all that a checkpoint must keep
    warm_up_level: float | None  # what is logged as exploration in the warm-up, if not the level
    further: str  # the change of settings that would take it further afield, if any

    @property
    def strayed(self) -> list[bool]:
        """For each environment, whether its latest action should cut the n-step sums."""

    def choose(self, propose: Propose, level: float, warming_up: bool, masks: Masks, /) -> Any:
        """A list with an action for each environment."""

    def reset(self, env_index: int) -> None:
        """An episode begins there."""


class EpsilonGreedy:
    """With probability epsilon, a random action, kept up for between 1 and `hold` steps."""

    warm_up_level: float | None = 1.0

    def __init__(
        self,
        num_envs: int,
        actions: int,
        hold: int,
        generator: np.random.Generator,
        mostly_short: bool = False,
    ) -> None:
        self.actions, self.hold, self.generator = range(actions), hold, generator
        self.mostly_short = mostly_short  # one hold in n lasts n steps or more. Dabney et al. 2021
        self.mean_hold = sum(1 / n for n in range(1, hold + 1)) if mostly_short else (1 + hold) / 2
        self.memory = [[0, 0] for _ in range(num_envs)]  # each one's held action, and steps left
        self.further = "a longer exploration_hold" * (hold == 1)

    def choose(
        self, greedy: Propose, epsilon: float, warming_up: bool, masks: Masks = None
    ) -> list[int]:
        random, epsilon = self.generator.random, 1.0 if warming_up else epsilon
        # Longer holds start less often, so that epsilon stays the share of steps that are random.
        chance = epsilon / (epsilon + (1 - epsilon) * self.mean_hold)
        best, chosen = [-1] * len(self.memory) if warming_up else None, []
        for env_index, held in enumerate(self.memory):
            if masks is not None and not masks[env_index, held[0]]:
                held[1] = 0
            if not held[1] and random() < chance:
                legal = self.actions if masks is None else masks[env_index].nonzero()[0].tolist()
                held[:] = legal[int(random() * len(legal))], self._length(random())
            if held[1]:
                held[1] -= 1
                chosen.append(held[0])
            else:
                best = best or greedy().tolist()
                chosen.append(best[env_index])
        self._latest = chosen, best, greedy
        return chosen

    @property
    def strayed(self) -> list[bool]:
        chosen, best, greedy = self._latest
        return list(map(ne, chosen, best or greedy().tolist()))

    def _length(self, draw: float) -> int:
        return (
            min(int(1 / (1 - draw)), self.hold) if self.mostly_short else 1 + int(draw * self.hold)
        )

    def reset(self, env_index: int) -> None:
        self.memory[env_index][1] = 0


class NoisyGreedy(EpsilonGreedy):
    """For a proposal of two rows: the greedy actions, and those under the `noise` drawn here."""

    def __init__(self, noise: np.ndarray, *usual: Any) -> None:
        super().__init__(*usual)
        self.noise, self.further = noise, "noisy = false"

    def choose(
        self, propose: Propose, epsilon: float, warming_up: bool, masks: Masks = None
    ) -> list[int]:
        if warming_up:
            return super().choose(propose, epsilon, warming_up, masks)
        self.noise[:] = draw_noise(self.noise.shape, self.generator)
        greedy, shaken = propose()
        chosen = super().choose(lambda: shaken, epsilon, warming_up, masks)
        self._latest = chosen, None, lambda: greedy
        return chosen


class TiesAtRandom(EpsilonGreedy):
    """For a proposal of values. In a new table all are equal, and the first would always win."""

    def choose(
        self, values: Propose, epsilon: float, warming_up: bool, masks: Masks = None
    ) -> list[int]:
        def greedy() -> np.ndarray:
            found = values()
            is_best = found == found.max(axis=1, keepdims=True)
            return (is_best + self.generator.random(found.shape)).argmax(axis=1)

        return super().choose(greedy, epsilon, warming_up, masks)


class ActionNoise:
    """Ornstein-Uhlenbeck noise, x += θ · (0 - x) + σ · N(0, 1). With θ = 1 it is plain Gaussian."""

    warm_up_level: float | None = None

    def __init__(
        self, num_envs: int, actions: int, theta: float, generator: np.random.Generator
    ) -> None:
        self.theta, self.generator = theta, generator
        self.further = "Ornstein-Uhlenbeck noise" if theta == 1 else ""
        # If noise cut the sums, none would last. Presets let it fade instead.
        self.strayed = [False] * num_envs
        self.memory = np.zeros((num_envs, actions))  # one path for each, in each dimension

    def advance(self, sigma: float) -> np.ndarray:
        kick = self.generator.normal(0.0, sigma, self.memory.shape)
        self.memory = kick if self.theta == 1 else self.memory * (1 - self.theta) + kick
        return self.memory

    def choose(
        self, greedy: Propose, sigma: float, warming_up: bool, masks: Masks = None
    ) -> list[list[float]]:
        if warming_up:
            return self.generator.uniform(-1.0, 1.0, self.memory.shape).tolist()
        return np.minimum(np.maximum(greedy() + self.advance(sigma), -1.0), 1.0).tolist()

    def reset(self, env_index: int) -> None:
        self.memory[env_index] = 0.0


class SampledActions(ActionNoise):
    """For a proposal of a Gaussian's means and log sigmas, which tanh squeezes."""

    def choose(
        self, gaussian: Propose, sigma: float, warming_up: bool, masks: Masks = None
    ) -> list[list[float]]:
        def sample() -> np.ndarray:
            mean, log_sigma = gaussian()
            return np.tanh(mean + np.exp(log_sigma) * self.generator.standard_normal(mean.shape))

        return super().choose(sample, sigma, warming_up, masks)
