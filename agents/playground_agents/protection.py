"""Cures for forgetting that add a penalty to each network's loss, whatever the agent."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playground_agents.agent import Agent, Batch
from playground_agents.equations import drift, elastic_penalty

# The share of the mean importance that every weight has. A unit that was silent on the old states
# would otherwise be free to wake, and no strength could hold the old answers.
PRIOR = 1e-4


class Protection(ABC):
    def __init__(self, agent: Agent, example: Batch) -> None:
        self.agent, self.strength = agent, agent.options.protect_strength
        self.names = list(agent.answers(example))  # of the models that it guards
        self.tensors: dict[str, Tensor] = {}  # all that it remembers

    @abstractmethod
    def remember(self, steps: Batch, generator: np.random.Generator) -> None:
        """A task has ended, and these are a few of its steps."""

    @abstractmethod
    def penalties(self, batch: Batch) -> dict[str, Tensor]:
        """For each model. This is part of the update, and keeps to its rules."""

    def extra_fields(
        self, shape: tuple[int, ...], generator: np.random.Generator
    ) -> dict[str, Any]:
        return {}

    @property
    def bytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors.values())


class Rehearsal(Protection):
    """Keeps old states with the answers that it gave, and pays for drifting from them.

    Rolnick et al. 2019.
    """

    def __init__(self, agent: Agent, example: Batch) -> None:
        super().__init__(agent, example)
        room = agent.options.protect_states * max(len(agent.options.tasks) - 1, 1)
        self.rows = {
            name: torch.zeros(room, *row.shape[1:], dtype=row.dtype)
            for name, row in self._with_answers(example).items()
        }
        self.count = torch.zeros((), dtype=torch.int64)
        self.tensors = self.rows | {"count": self.count}

    def remember(self, steps: Batch, generator: np.random.Generator) -> None:
        start = int(self.count)
        for name, rows in self._with_answers(steps).items():
            self.rows[name][start : start + len(rows)] = rows
        self.count += len(steps.action)

    def extra_fields(
        self, shape: tuple[int, ...], generator: np.random.Generator
    ) -> dict[str, Any]:
        count = int(self.count)
        drawn = generator.integers(max(count, 1), size=shape)
        fields = {f"kept_{name}": rows.numpy()[drawn] for name, rows in self.rows.items()}
        return fields | {"kept_weight": np.full(shape, self.strength * bool(count), np.float32)}

    def penalties(self, batch: Batch) -> dict[str, Tensor]:
        kept = Batch(observation=batch.kept_observation, action=batch.kept_action)
        return {
            name: (batch.kept_weight * drift(now, getattr(batch, f"kept_{name}"))).mean()
            for name, now in self.agent.answers(kept).items()
        }

    @property
    def bytes(self) -> int:
        return sum(rows[: self.count].nbytes for rows in self.rows.values())

    @torch.no_grad()
    def _with_answers(self, steps: Batch) -> dict[str, Tensor]:
        return {"observation": steps.observation, "action": steps.action} | self.agent.answers(
            steps
        )


class ElasticWeights(Protection):
    """Ties each weight to where it was, by how much old answers depend on it.

    Kirkpatrick et al. 2017. The springs of all earlier tasks add up to one for each weight.
    """

    def __init__(self, agent: Agent, example: Batch) -> None:
        super().__init__(agent, example)
        for name in self.names:
            for part in ("anchor", "importance"):
                self.tensors[f"{name}.{part}"] = torch.zeros_like(agent.models[name].weights)

    def remember(self, steps: Batch, generator: np.random.Generator) -> None:
        for name, fisher in self._fisher(steps, generator).items():
            anchor, importance = self._spring(name)
            fisher += PRIOR * fisher.mean()
            importance += fisher
            anchor.lerp_(self.agent.models[name].weights, (fisher / importance).nan_to_num())

    def penalties(self, batch: Batch) -> dict[str, Tensor]:
        return {
            name: self.strength * elastic_penalty(self._weights(name), *self._spring(name))
            for name in self.names
        }

    def _spring(self, name: str) -> tuple[Tensor, Tensor]:
        return self.tensors[f"{name}.anchor"], self.tensors[f"{name}.importance"]

    def _weights(self, name: str) -> Tensor:
        return torch.cat([part.flatten() for part in self.agent.models[name].parameters])

    def _fisher(self, steps: Batch, generator: np.random.Generator) -> dict[str, Tensor]:
        """The mean squared slope of the answers. Random signs sum them in one pass a state."""
        found = {name: torch.zeros_like(self.agent.models[name].weights) for name in self.names}
        for observation, action in zip(steps.observation, steps.action, strict=True):
            state = Batch(observation=observation[None], action=action[None])
            for name, answer in self.agent.answers(state).items():
                signs = answer.new_tensor(generator.choice([-1.0, 1.0], answer.shape))
                slope = self.agent.models[name].gradient((signs * answer).sum())
                found[name] += slope.square() / answer.numel() / len(steps.action)
        return found


PROTECTIONS: dict[str, type[Protection]] = {"rehearsal": Rehearsal, "ewc": ElasticWeights}
