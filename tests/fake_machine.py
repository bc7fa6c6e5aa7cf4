"""Makes nvidia-smi and torch report a GPU that this machine does not have."""

import subprocess
import sys

import torch

from playground.engine import devices
from playground.system import nvidia

GTX_1060, RTX_3060 = ("GeForce GTX 1060", "581.15", "6.1"), ("GeForce RTX 3060", "581.15", "8.6")


def install_fake_gpu(monkeypatch, gpu, build="cu132", is_detected=False, kernel_error=""):
    """`gpu` is its name, driver version and compute capability, or None for no driver."""
    run_command = subprocess.run

    def run_nvidia_smi(command, **options):
        if command[0] != "nvidia-smi":
            return run_command(command, **options)
        if not gpu:
            raise FileNotFoundError
        values = dict(zip(("name", "driver_version", "compute_cap"), gpu, strict=False))
        fields = command[1].partition("=")[2].split(",")
        if not set(fields) <= set(values):
            raise subprocess.CalledProcessError(2, command)
        return subprocess.CompletedProcess(command, 0, ", ".join(map(values.get, fields)) + "\n")

    def run_test_kernel():
        if kernel_error:
            raise RuntimeError(kernel_error)

    monkeypatch.setattr(nvidia.subprocess, "run", run_nvidia_smi)
    monkeypatch.setattr(devices, "_run_test_kernel", run_test_kernel)
    monkeypatch.setattr(devices, "_is_cuda_available", lambda: is_detected)
    monkeypatch.setattr(devices, "diagnose_gpu", devices.diagnose_gpu.__wrapped__)  # uncached
    monkeypatch.setattr(torch, "__version__", f"2.16.0+{build}")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(sys, "prefix", "elsewhere")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
