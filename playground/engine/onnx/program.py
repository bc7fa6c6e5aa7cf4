"""Replays recorded operations.

Each stretch of pure arithmetic becomes one ONNX Runtime call. Operations that change lasting
state, such as Adam's step, and any that have no translation, stay calls to torch's own kernels.
Both work on the very tensors of the recording, so nothing is copied between them.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import onnxruntime
import torch
from torch import Tensor

from playground.engine.eager import Untraceable
from playground.engine.onnx.graph import Graph, address
from playground.engine.private_calls import adds_a_number_to_each, bound_run, copy_each
from playground.engine.tracing import Call


class Step(NamedTuple):
    run: Callable[[], Any]
    change: Call | None = None  # what it does to lasting state, if anything

    @property
    def gradient(self) -> Tensor | None:
        """What the step descends, if it is Adam's."""
        is_adam = self.change and self.change.name == "_fused_adam_"
        return self.change.args[1][0].detach() if self.change and is_adam else None


def replayable(calls: list[Call], results: Sequence[Tensor], threads: int) -> list[Step]:
    """Steps that, run in order, bring `results` and all lasting state up to date."""
    parts: list[Graph | Call] = [graph := Graph()]
    for call in calls:
        try:
            graph.add(call)
        except Untraceable:
            parts += [call, graph := Graph()]
    steps: list[Step] = []
    needed = set(map(address, results))
    for part in reversed(parts):
        if isinstance(part, Call):
            steps.append(Step(_torch_step(part), part if part.is_in_place else None))
            needed.update(map(address, _tensors([part.args, list(part.kwargs.values())])))
        elif outputs := part.values_at(needed):
            model, inputs, outputs = part.model(outputs)
            steps.append(Step(_onnx_step(model.SerializeToString(), inputs, outputs, threads)))
            needed.update(map(address, inputs.values()))
    return steps[::-1]


def _torch_step(call: Call) -> Callable[[], Any]:
    args = [arg.detach() if isinstance(arg, Tensor) else arg for arg in call.args]
    if not call.is_in_place:
        kept = [tensor.detach() for tensor in _tensors(call.result)]
        return lambda: copy_each(kept, _tensors(call.function(*args, **call.kwargs)))
    if adds_a_number_to_each(call.function) and [x.numel() for x in args[0]] == [1]:
        return partial(_add, args[0][0].detach().view(1).numpy().data, call.args[1])
    # torch's own Python functions are quicker to call than the operator.
    function = getattr(Tensor, call.name, None) or getattr(torch, call.name, call.function)
    step = partial(function, *args, **call.kwargs)
    if call.name == "lerp_" and isinstance(args[2], Tensor) and args[2].dim() == 0:
        share = args[2].numpy()  # 0 between hard copies to the target network
        return lambda: step() if share else None
    return step


def _add(count: memoryview, number: int) -> None:
    """Adam's count of its steps. torch and NumPy take ten times as long over one number."""
    count[0] += number


def _onnx_step(
    model: bytes, inputs: dict[str, Tensor], outputs: dict[str, Tensor], threads: int
) -> Callable[[], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    # Idle threads that spin for longer make training several times slower on a busy machine.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "150")
    try:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise Untraceable("ONNX Runtime cannot run one of its operations") from error
    finally:
        torch.set_flush_denormal(False)  # the first session leaves this on for the calling thread
    binding = session.io_binding()
    for bind, tensors in ((binding.bind_input, inputs), (binding.bind_output, outputs)):
        for name, tensor in tensors.items():
            bind(
                name, "cpu", 0, tensor.detach().numpy().dtype, list(tensor.shape), tensor.data_ptr()
            )
    step = bound_run(session, binding)
    vars(step)["tensors"] = inputs, outputs  # the binding holds only their addresses
    return step


def _tensors(nested: Any) -> list[Tensor]:
    if isinstance(nested, list | tuple):
        items: Iterable[Any] = nested
        return [tensor for item in items for tensor in _tensors(item)]
    return [nested] if isinstance(nested, Tensor) else []
