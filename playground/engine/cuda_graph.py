"""Updates and action selection on an NVIDIA GPU, replayed from CUDA graphs."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from playground.engine.cuda_capture import CapturedGraph
from playground.engine.eager import Batches, Eager, undone
from playground.engine.tracing import recorded
from playground.settings.schema import Settings
from playground_agents.agent import Agent

MAX_GRAPH_UPDATES = 32  # capture time grows with the number of updates in a graph


class CudaGraph(Eager):
    """Has one graph for a block of `burst` updates, and one of `period` updates for a remainder."""

    name = "cuda-graph"

    def __init__(self, agent: Agent, example: Batches, settings: Settings) -> None:
        super().__init__(agent)
        period = agent.period
        block_length = -(-min(settings.burst, MAX_GRAPH_UPDATES) // period) * period
        self._inputs = {
            name: tensor[torch.arange(block_length) % len(tensor)]
            for name, tensor in self.on_device(example).items()
        }
        parameters = [tensor for model in agent.models.values() for tensor in model.parameters]
        with undone(agent):
            with recorded():  # raises `Untraceable` at an operation that a graph cannot replay
                self._run_updates(period)
            self._graphs = {
                length: CapturedGraph(partial(self._run_updates, length), parameters)
                for length in sorted({block_length, period}, reverse=True)
            }

    def run_on(self, threads: int, batches: Batches) -> np.ndarray:
        update_count, start, reports = len(batches["reward"]), 0, []
        for length, graph in self._graphs.items():
            while start + length <= update_count:
                for name, field in batches.items():
                    source = torch.as_tensor(field[start : start + length])
                    self._inputs[name][:length].copy_(source, non_blocking=True)
                graph.replay()
                reports.append(graph.output.cpu().numpy())
                start += length
        return np.concatenate(reports, axis=1)

    def _run_updates(self, update_count: int) -> Tensor:
        return self.updates({name: tensor[:update_count] for name, tensor in self._inputs.items()})


@torch.no_grad()
def capture_acting(
    act: Callable[..., Tensor], inputs: Sequence[Tensor], device: torch.device
) -> Callable[[], np.ndarray]:
    """Capture action selection as a CUDA graph.

    Args:
        act: Maps a batch of observations, and optionally of action masks, to a tensor.
        inputs: Host tensors of those arguments, which the caller overwrites between calls.
        device: The GPU that holds the weights.

    Returns:
        A function that copies `inputs` to the GPU, replays `act`, and returns its result.
    """
    device_inputs = [tensor.to(device, copy=True) for tensor in inputs]
    with recorded():  # raises `Untraceable` at an operation that a graph cannot replay
        act(*device_inputs)
    graph = CapturedGraph(partial(act, *device_inputs))

    def replay() -> np.ndarray:
        for target, source in zip(device_inputs, inputs, strict=True):
            target.copy_(source, non_blocking=True)
        graph.replay()
        return graph.output.cpu().numpy()

    return replay
