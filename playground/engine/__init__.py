"""Runs an agent's update in bursts. The update itself is written once, in the agent."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from playground.engine.checks import Yardstick, check_acting, side_effect
from playground.engine.cuda_graph import CudaGraph, capture_acting
from playground.engine.eager import Batches, Eager, Untraceable
from playground.engine.memory import keep_freed_memory
from playground.engine.onednn import OneDnn
from playground.engine.onnx.traced import Traced, traced_acting
from playground.engine.throttle import Throttle
from playground.errors import explain
from playground.settings.schema import Settings
from playground_agents.agent import Agent
from playground_agents.networks import FEWEST_REDUCED

__all__ = ["Batches", "Eager", "build_acting", "build_engine"]


def build_engine(agent: Agent, example: Batches, settings: Settings) -> Eager:
    """The fastest engine that agrees with plain torch on the made-up batches of `example`."""
    keep_freed_memory()
    # Outside updates, idle threads would spin on cores that are needed, or wait for busy ones.
    torch.set_num_threads(1)
    plain = Eager(agent, settings.threads if agent.device.type == "cpu" else 1)
    build = _fast_engine(agent, settings)
    if build is None:
        return plain
    yardstick = Yardstick(agent, example)  # a fault in the update itself is raised from here
    try:
        if yardstick.side_effect:
            raise Untraceable(yardstick.side_effect)
        engine = build(agent, example, settings)
        engine.throttle = Throttle(*yardstick.check(engine))
    except Exception as error:
        plain.note = _describe_fallback(agent, "The update", error)
        return plain
    return engine


def build_acting(
    agent: Agent, act: Callable[..., Tensor], arrays: Sequence[np.ndarray], eager: bool
) -> tuple[Callable[[], np.ndarray], str]:
    """A function that gives what `act` makes of the `arrays` as they are, and any note."""
    inputs = [torch.from_numpy(array) for array in arrays]

    @torch.no_grad()
    def plain() -> np.ndarray:
        return act(*(tensor.to(agent.device) for tensor in inputs)).cpu().numpy()

    is_on_cpu = agent.device.type == "cpu"
    is_reduced = agent.options.precision == "bfloat16" and len(arrays[0]) >= FEWEST_REDUCED
    if eager or agent.device.type == "mps" or (is_on_cpu and is_reduced):
        return plain, ""
    build = traced_acting if is_on_cpu else partial(capture_acting, device=agent.device)
    try:
        fast, reason = side_effect(agent, lambda: build(act, inputs))
        if reason:
            raise Untraceable(reason)
        check_acting(agent, arrays, fast, plain)
    except Exception as error:
        return plain, _describe_fallback(agent, "Acting", error)
    return fast, ""


def _fast_engine(
    agent: Agent, settings: Settings
) -> Callable[[Agent, Batches, Settings], Eager] | None:
    if settings.eager or agent.device.type == "mps":
        return None
    if agent.device.type == "cuda":
        return CudaGraph
    if len(agent.shape) == 1:
        return Traced
    return OneDnn if torch.backends.mkldnn.is_available() else None


def _describe_fallback(agent: Agent, subject: str, error: Exception) -> str:
    reason = str(error) if isinstance(error, Untraceable) else explain(error).rstrip(".")
    is_our_bug = agent.is_built_in and not isinstance(error, torch.OutOfMemoryError)
    advice = " For a built-in agent this is a bug: please report it." * is_our_bug
    return f"{subject} runs in eager mode, more slowly: {reason}.{advice}"
