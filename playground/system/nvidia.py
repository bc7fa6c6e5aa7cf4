"""The NVIDIA GPU as its driver describes it. Set-up imports this too, with nothing installed."""

from __future__ import annotations

import subprocess
from typing import NamedTuple

CUDA_12_DRIVER, CUDA_13_DRIVER = 525, 580  # the oldest that run each
CUDA_13_CAPABILITY = 7.5  # the GTX 16 and RTX 20 series


class GpuInfo(NamedTuple):
    name: str
    driver: int
    capability: float

    @property
    def torch_build(self) -> str:
        is_recent = self.capability >= CUDA_13_CAPABILITY and self.driver >= CUDA_13_DRIVER
        return "cu132" if is_recent else "cu126"

    @property
    def needs_newer_driver(self) -> bool:
        """The RTX 50 series has kernels only in builds that came after CUDA 12.6."""
        return self.driver < (CUDA_13_DRIVER if self.capability >= 10 else CUDA_12_DRIVER)


def query_gpu() -> GpuInfo | None:
    name, driver = _query("name,driver_version") or ("", "")
    if not driver[:1].isdigit():
        return None
    (capability,) = _query("compute_cap") or ("",)  # old drivers do not know this field
    return GpuInfo(name, int(driver.split(".")[0]), float(capability) if "." in capability else 0.0)


def _query(fields: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
    try:
        output = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    values = output.stdout.partition("\n")[0].rsplit(",", fields.count(","))
    return [value.strip() for value in values] if len(values) > fields.count(",") else []
