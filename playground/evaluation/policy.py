"""A trained agent as its user sees it: the environment's observations in, its actions out."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch

from playground.engine import build_acting
from playground.engine.randomness import GENERATORS_IN_USE
from playground.errors import BadInput
from playground.settings.schema import Settings
from playground.worlds.episodes import FrameStack
from playground.worlds.interface import Interface
from playground_agents.agent import Agent
from playground_agents.figures import Portrait
from playground_envs.decoders import MASK


class Policy:
    def __init__(self, agent: Agent, interface: Interface, settings: Settings) -> None:
        self.agent, self.interface, self.settings = agent, interface, settings
        self._stack = FrameStack(interface)
        self._quick: dict[int, Any] = {}
        # A user's network may draw random numbers, from generators that the learner has seeded.
        self._generators: Any = nullcontext() if agent.is_built_in else GENERATORS_IN_USE

    def reset(self) -> None:
        """Forget the stacked observations. Call it between episodes."""
        self._stack.is_empty = True

    def act(self, observation: Any, mask: Any = None) -> Any:
        """The greedy action, of those that `mask` marks as legal.

        Where observations are stacked, this one joins the stack.
        """
        if mask is None and self.interface.masked and isinstance(observation, dict):
            mask = observation.get(MASK)
        if mask is None and self.interface.masked:
            raise BadInput(
                "This policy was trained with action masks, so it has no values for illegal "
                "actions. Call act(observation, mask), with a 1 in mask for each legal action."
            )
        masks = [] if mask is None else [self.interface.legal(mask)[None]]
        self._stack = self._with(observation)
        return self.interface.decoder(self.actions(self._stack.inputs[None], *masks)[0])

    def q_values(self, observation: Any) -> np.ndarray:
        """The value of each action, in reward units. It leaves the stack as it is."""
        if not self.interface.decoder.discrete:
            raise BadInput("Continuous actions have no list of Q-values. Use act().")
        return self.all_values(self._with(observation).inputs[None])[0]

    def distribution(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        """Returns in reward units, rising, and their chances: each actions × atoms."""
        found = self.ask(self.agent.distribution, self._with(observation).inputs[None])
        if found is None:
            raise BadInput(
                "This agent learns no distribution of returns. Train c51, qr-dqn or rainbow."
            )
        values, order = found.values[0].sort()
        return self.agent.in_reward_units(values), found.chances[0].gather(1, order).cpu().numpy()

    def _with(self, observation: Any) -> FrameStack:
        stack = FrameStack(self.interface, self._stack.inputs.copy())
        stack.is_empty = self._stack.is_empty
        stack.push(observation)
        if not np.isfinite(stack.latest).all():
            raise BadInput("The observation holds a number that is not finite. Check its source.")
        return stack

    def quick_actions(self, rows: int) -> tuple[list[np.ndarray], Callable[[], np.ndarray]]:
        """Inputs to fill, and one native call that gives their greedy actions. For one thread."""
        if rows not in self._quick:
            arrays = self.interface.blank_inputs(rows)
            greedy, _ = build_acting(self.agent, self.agent.best_legal, arrays, self.settings.eager)
            self._quick[rows] = arrays, greedy if self.agent.is_built_in else _locked(greedy)
        return self._quick[rows]

    def quick_action(self, inputs: Sequence[np.ndarray]) -> Any:
        arrays, greedy = self.quick_actions(1)
        for array, row in zip(arrays, inputs, strict=True):
            array[0] = row
        return greedy()[0].tolist()

    # The methods below take a batch of the network's own inputs.

    def actions(self, inputs: np.ndarray, *masks: np.ndarray) -> np.ndarray:
        return self.ask(self.agent.best_legal, inputs, *masks).cpu().numpy()

    def all_values(self, inputs: np.ndarray) -> np.ndarray:
        return self.agent.in_reward_units(self.ask(self.agent.action_values, inputs))

    def values(self, inputs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self.agent.in_reward_units(self.ask(self.agent.predict, inputs, actions))

    def streams(self, inputs: np.ndarray) -> list[np.ndarray]:
        """V and A, or nothing."""
        return list(map(self.agent.in_reward_units, self.ask(self.agent.streams, inputs) or ()))

    def portrait(self, *inputs: np.ndarray) -> Portrait | None:
        return self.ask(self.agent.portrait, *inputs)

    def trouble(self, inputs: np.ndarray) -> str:
        return self.ask(self.agent.trouble, inputs)

    def q_function(self, observations: np.ndarray) -> np.ndarray:
        """Q-values for an array of the world's own observations."""
        encoder: Any = self.interface.encoder
        return self.all_values(encoder.many(observations))

    def ask(self, method: Callable[..., Any], *arrays: np.ndarray) -> Any:
        with torch.no_grad(), self._generators:
            return method(*(torch.as_tensor(x, device=self.agent.device) for x in arrays))


def _locked(act: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
    def locked() -> np.ndarray:
        with GENERATORS_IN_USE:
            return act()

    return locked
