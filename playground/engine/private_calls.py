"""Every use of a private part of torch or ONNX Runtime.

Each is reached only while a fast engine is built, so if a release changes one, the run goes on in
plain torch.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import onnxruntime
import torch


def intercepting(handle: Callable[[Any, Any, Any], Any]) -> Any:
    """A context in which each of torch's operations goes to `handle`, with its arguments."""
    from torch.utils._python_dispatch import TorchDispatchMode

    class Intercepting(TorchDispatchMode):
        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            return False  # True would import torch's compiler, which takes a second

        def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            return vars(self)["handle"](op, args, kwargs or {})

    # A class is freed only by the garbage collector. If it closed over `handle`, it would keep
    # every recorded tensor, and so the autograd graph, alive until then.
    mode = Intercepting()
    vars(mode)["handle"] = handle
    return mode


def is_in_place(operation: Any) -> bool:
    return operation._schema.is_mutable


def adds_a_number_to_each(operation: Any) -> bool:
    return operation is torch.ops.aten._foreach_add_.Scalar


def copy_each(targets: list[torch.Tensor], sources: list[torch.Tensor]) -> None:
    torch._foreach_copy_(targets, sources)


def bound_run(session: Any, binding: Any) -> Callable[[], Any]:
    """The checks in `session.run_with_iobinding` would add a third to the time of acting."""
    return partial(session._sess.run_with_iobinding, binding._iobinding, onnxruntime.RunOptions())
