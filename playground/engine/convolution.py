"""A convolution whose gradients are the same to the bit on one thread as on several.

oneDNN's threads each sum the weights' gradient over a piece of the batch. One thread repeats that
by summing the same pieces in turn. Where no pieces repeat it, one thread always works it out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, reduce
from typing import Any, TypeGuard

import threadpoolctl
import torch
import torch.nn.functional as F
from torch import Tensor, nn


@contextmanager
def openmp_threads(count: int) -> Iterator[None]:
    """`torch.set_num_threads` would also empty oneDNN's cache, which costs a tenth of an update."""
    before = torch.get_num_threads()
    try:
        for library in _openmp_libraries():
            library.set_num_threads(count)
        yield
    finally:
        for library in _openmp_libraries():
            library.set_num_threads(before)


@cache
def _openmp_libraries() -> list[Any]:
    return threadpoolctl.ThreadpoolController().select(user_api="openmp").lib_controllers


class Convolution:
    """A layer's `forward`. Its first gradient must be on made-up data and on all the threads."""

    def __init__(self, layer: nn.Conv2d) -> None:
        self.layer = layer
        self._pieces: int | None = None  # 0 where none repeat the threads' sum

    @staticmethod
    def suits(layer: nn.Module) -> TypeGuard[nn.Conv2d]:
        if type(layer) is not nn.Conv2d or isinstance(layer.padding, str):
            return False
        return (layer.groups, layer.dilation, layer.padding_mode) == (1, (1, 1), "zeros")

    def __call__(self, inputs: Tensor) -> Tensor:
        layer = self.layer
        if torch.is_grad_enabled():
            return _Convolve.apply(self, inputs, layer.weight, layer.bias)
        return F.conv2d(inputs, layer.weight, layer.bias, layer.stride, layer.padding)

    def gradients(self, of_outputs: Tensor, inputs: Tensor, needs: tuple[bool, ...]) -> Any:
        """Of the inputs, the weights and the bias, where each is needed."""
        inputs = inputs.to(of_outputs.dtype)
        if self._pieces is None:
            self._pieces = self._find_pieces(of_outputs, inputs)
        is_shared = bool(self._pieces) and torch.get_num_threads() > 1
        of_inputs = of_weight = None
        if needs[0] or is_shared:
            of_inputs, of_weight, _ = self._backward(of_outputs, inputs, needs[0], is_shared)
        with openmp_threads(1):
            if not is_shared:
                of_weight = self._in_pieces(of_outputs, inputs, self._pieces or 1)
            return of_inputs, of_weight, of_outputs.sum((0, 2, 3)) if needs[2] else None

    def _find_pieces(self, of_outputs: Tensor, inputs: Tensor) -> int:
        if inputs.dtype != torch.float32:  # coarser rounding could hide a difference from this try
            return 0
        shared = self._backward(of_outputs, inputs, False, True)[1]
        counts = range(1, min(torch.get_num_threads(), len(inputs)) + 1)
        with openmp_threads(1):
            return next(
                (n for n in counts if self._in_pieces(of_outputs, inputs, n).equal(shared)), 0
            )

    def _in_pieces(self, of_outputs: Tensor, inputs: Tensor, count: int) -> Tensor:
        pieces = zip(of_outputs.tensor_split(count), inputs.tensor_split(count), strict=True)
        return reduce(torch.add, (self._backward(*piece, False, True)[1] for piece in pieces))

    def _backward(self, of_outputs: Tensor, inputs: Tensor, *needs: bool) -> Any:
        layer = self.layer
        return torch.ops.aten.convolution_backward.default(
            of_outputs, inputs, layer.weight.to(inputs.dtype), None, layer.stride, layer.padding,
            layer.dilation, False, (0, 0), 1, (*needs, False),
        )  # fmt: skip


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, convolution: Convolution, inputs: Tensor, *_: Tensor | None) -> Tensor:
        ctx.convolution = convolution
        ctx.save_for_backward(inputs)
        return convolution(inputs)  # gradients are off in here

    @staticmethod
    def backward(ctx: Any, *of_outputs: Tensor) -> Any:
        needs = ctx.needs_input_grad[1:]
        return None, *ctx.convolution.gradients(*of_outputs, *ctx.saved_tensors, needs)
