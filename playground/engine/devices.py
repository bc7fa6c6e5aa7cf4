"""The devices that torch can use on this machine, and diagnostics for a GPU that it cannot."""

import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch

from playground.errors import BadInput, explain
from playground.settings.schema import Settings
from playground.system.nvidia import query_gpu
from playground.worlds.interface import Interface

CPU = torch.device("cpu")
_CHECKOUT = Path(__file__).parents[2]


class DeviceChoice(NamedTuple):
    device: torch.device
    reason: str  # shown in the status line, and stored in run.json


def get_requested_device(name: str) -> DeviceChoice:
    """Raises `BadInput` if the device is unavailable."""
    if reason := get_unavailable_reason(name):
        raise BadInput(f"{reason}. Set device to cpu or auto.")
    return DeviceChoice(torch.device(name), "as asked")


def find_gpu() -> torch.device | None:
    """Return the GPU that torch detects, without initializing it."""
    if _is_cuda_available():
        return torch.device("cuda")
    return torch.device("mps") if torch.backends.mps.is_available() else None


def get_unavailable_reason(name: str) -> str:
    """Return an empty string if a run can use the device."""
    if name == "cpu" or (name == "mps" and torch.backends.mps.is_available()):
        return ""
    if name == "cuda" and (diagnose_gpu() or _is_cuda_available()):
        return diagnose_gpu()
    return f"This machine has no {name} device that torch can use"


@cache
def diagnose_gpu() -> str:
    """Name an NVIDIA GPU that torch cannot use, with the fix. Otherwise return an empty string."""
    if _is_cuda_available():
        try:
            with warnings.catch_warnings(action="ignore"):  # torch's warning is a page long
                _run_test_kernel()
            return ""
        except Exception as error:
            if "no kernel image" not in str(error):
                return f"The NVIDIA GPU failed a test ({explain(error)}): free it, or restart"
    elif os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):  # hidden on purpose
        return ""
    if (gpu := query_gpu()) is None:
        return "This torch has no kernels for the GPU" * _is_cuda_available()
    if gpu.needs_newer_driver:
        return f"The {gpu.name} needs a newer NVIDIA driver than {gpu.driver}: update it"
    if f"+{gpu.torch_build[:-1]}" in torch.__version__:  # the same major version of CUDA
        return f"torch cannot reach the {gpu.name}: update its driver, and restart"
    command = _get_install_command(gpu.torch_build)
    return f"The {gpu.name} needs another build of torch: run {command}"


def choose_precision(settings: Settings, device: torch.device, interface: Interface) -> str:
    if not interface.has_images:
        return "float32"
    if settings.precision != "auto":
        return settings.precision
    is_native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return "bfloat16" if is_native else "float32"


def _is_cuda_available() -> bool:
    with warnings.catch_warnings(action="ignore"):  # of an old driver, which `diagnose_gpu` names
        return torch.cuda.is_available()


def _run_test_kernel() -> None:
    torch.ones(1, device="cuda").add_(1).item()


def _get_install_command(build: str) -> str:
    if Path(sys.prefix) == _CHECKOUT / ".venv":
        return f"{Path('scripts/setup')} torch"
    return f"pip install --force-reinstall torch -i https://download.pytorch.org/whl/{build}"
