"""The update of a convolutional network on the CPU, where torch's own kernels are the fastest."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from playground.engine.convolution import Convolution, openmp_threads
from playground.engine.eager import Batches, Eager
from playground.settings.schema import Settings
from playground_agents.agent import Agent

WIDE_WEIGHTS = 100_000  # in a smaller layer, changing layout costs more than it saves
_SUMS = {"sum", "mean", "std", "var", "dot", "dist", "norm", "linalg_norm", "linalg_vector_norm"}


class OneDnn(Eager):
    """Plain torch, with a few methods replaced while an update runs."""

    name = "onednn"

    def __init__(self, agent: Agent, example: Batches, settings: Settings) -> None:
        super().__init__(agent, settings.threads)
        self._methods: dict[tuple[Any, str], Callable[[Any], Any]] = {}  # by owner and name
        for model in agent.models.values():
            self._methods[model, "update_target"] = partial(_unless_zero, model.update_target)
            self._methods[model, "joined"] = _joined
            for layer in (*model.online.modules(), *model.target_network.modules()):
                is_wide = type(layer) is nn.Linear and layer.weight.numel() >= WIDE_WEIGHTS
                if is_wide and settings.precision == "float32":  # bfloat16 goes there unasked
                    self._methods[layer, "forward"] = partial(_in_onednn, layer)
                elif settings.threads > 1 and Convolution.suits(layer):
                    self._methods[layer, "forward"] = Convolution(layer)
        # The built-in updates add up no long tensor, other than to clip the gradient.
        may_sum = bool(settings.gradient_clip) or not agent.is_built_in
        self._sums: Any = _SumsOnOneThread if may_sum and settings.threads > 1 else nullcontext

    def run_on(self, threads: int, batches: Batches) -> np.ndarray:
        with openmp_threads(threads), self._sums(), ExitStack() as undo:
            for (owner, name), method in self._methods.items():
                vars(owner)[name] = method
                undo.callback(vars(owner).pop, name)  # acting and exporting need the plain ones
            return self.updates(self.on_device(batches)).numpy()


def _unless_zero(update_target: Callable[[Tensor], None], tau: Tensor) -> None:
    if tau:  # it is 0 between hard copies, where blending would read all the weights for nothing
        update_target(tau)


def _joined(parts: Sequence[Tensor]) -> Tensor:
    """On several threads, `torch.cat` takes four times as long as on one."""
    sizes = [part.numel() for part in parts]
    whole = parts[0].new_empty(sum(sizes))
    for place, part in zip(whole.split(sizes), parts, strict=True):
        place.view_as(part).copy_(part)
    return whole


def _in_onednn(layer: nn.Module, inputs: Tensor) -> Tensor:
    """torch's default for a linear layer, MKL, takes three times as long on AMD's processors."""
    return F.linear(inputs.to_mkldnn(), *layer.parameters()).to_dense()


class _SumsOnOneThread(TorchFunctionMode):
    """A long sum is rounded by how threads split it, and may pass a check by luck."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if getattr(function, "__name__", "") not in _SUMS:
            return function(*args, **kwargs or {})
        with openmp_threads(1):
            return function(*args, **kwargs or {})
