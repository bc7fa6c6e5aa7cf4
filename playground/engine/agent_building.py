"""Builds an agent, and moves weights in and out of it."""

from collections.abc import Mapping
from typing import Any, cast

import torch
from torch import Tensor

from playground.engine.devices import CPU
from playground.engine.randomness import seeded
from playground.errors import as_bad_input
from playground.planning.plan import Plan
from playground.settings.schema import Settings
from playground.worlds.interface import Interface
from playground_agents.agent import Agent
from playground_agents.options import Options


def build_agent(
    kind: type[Agent], settings: Settings, interface: Interface, device: torch.device = CPU
) -> Agent:
    with seeded(settings.seed), as_bad_input("The agent could not be built."):
        return kind(interface.shape, interface.decoder.size, cast(Options, settings), device)


def unread_settings(plan: Plan) -> set[str]:
    """Those of the network and the loss that the plan's agent pays no heed to."""
    read: set[str] = set()

    class Watched(Settings):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    watched = Watched.model_construct(**dict(plan.settings))
    agent = build_agent(plan.agent.kind, watched, plan.interface)
    with as_bad_input("The agent's loss failed."):
        agent.loss(*torch.zeros(2, plan.settings.batch_size))
    return {"hidden", "convolutions", "auto_contrast", "layer_norm", "action_joins", "loss"} - read


def copy_weights(agent: Agent) -> dict[str, Tensor]:
    return {name: tensor.to(CPU, copy=True) for name, tensor in agent.weights().items()}


def set_tensors(tensors: Mapping[str, Tensor], values: Mapping[str, Tensor]) -> None:
    for name, tensor in tensors.items():
        if name not in values or values[name].shape != tensor.shape:
            raise ValueError(f"{name} is missing or does not fit the network in the settings")
        tensor.copy_(values[name])
