"""Captures a function as a CUDA graph, and destroys the graph when it is safe to."""

import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable

import torch
from torch import Tensor

_CAPTURE_LOCK = threading.Lock()  # a process may have only one capture in progress
# Destroying a graph frees the cuBLAS workspace of its capture stream, which every graph captured
# on that stream uses, and invalidates any capture in progress on the same thread. This registry
# therefore owns the graphs, so that the garbage collector never destroys one.
_graphs_by_stream: dict[int, list[tuple["weakref.ref[CapturedGraph]", torch.cuda.CUDAGraph]]] = (
    defaultdict(list)
)


class CapturedGraph:
    """The CUDA kernels of one call of `function`. Each `replay` overwrites `output`.

    Args:
        function: Reads tensors at fixed addresses. It is called twice: the warm-up call executes,
            and the captured call does not.
        parameters: The leaf tensors with respect to which `function` computes gradients.
    """

    def __init__(self, function: Callable[[], Tensor], parameters: Iterable[Tensor] = ()) -> None:
        with _CAPTURE_LOCK:
            _destroy_unused_graphs()
            reset_gradient_accumulators(parameters)
            stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
            _graphs_by_stream[stream.cuda_stream].append((weakref.ref(self), self._graph))
            self.output = _capture_graph(self._graph, stream, function)

    def replay(self) -> None:
        """Enqueue the kernels on the current stream, without synchronizing."""
        self._graph.replay()


def reset_gradient_accumulators(parameters: Iterable[Tensor]) -> None:
    """Unlink each parameter from its `AccumulateGrad` node, so that its next use creates one.

    The node is bound to the stream on which it was created, and lives while any autograd graph
    refers to it. A backward pass through a node of another stream waits for that stream, which
    invalidates a capture. torch unlinks the node when the dtype of `parameter.data` changes.
    """
    for parameter in parameters:
        data = parameter.data
        parameter.data = data.new_empty(0, dtype=torch.complex128)
        parameter.data = data


def _destroy_unused_graphs() -> None:
    """Destroy the graphs of each stream on which no graph has a live owner."""
    for stream_id, entries in list(_graphs_by_stream.items()):
        if all(owner() is None for owner, _ in entries):
            for _, graph in _graphs_by_stream.pop(stream_id):
                graph.reset()


def _capture_graph(
    graph: torch.cuda.CUDAGraph, stream: torch.cuda.Stream, function: Callable[[], Tensor]
) -> Tensor:
    caller_stream = torch.cuda.current_stream()
    stream.wait_stream(caller_stream)
    # The outer context restores `caller_stream` after a failed capture, which `torch.cuda.graph`
    # does not do in torch 2.11.
    with torch.cuda.stream(stream):
        try:
            function()  # cuBLAS and cuDNN initialize on first use, which a capture forbids
        finally:
            caller_stream.wait_stream(stream)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            return function()
