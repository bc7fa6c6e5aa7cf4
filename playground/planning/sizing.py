"""How large a run is: the limits on that, and the choices that follow from it."""

import math
from itertools import pairwise

import numpy as np
import psutil

from playground.errors import BadInput
from playground.settings.schema import Settings
from playground.worlds.interface import Interface

MOST_WEIGHTS = 100_000_000
MOST_BURST_BYTES = 2_000_000_000
# Multiply-adds in an update's forward passes that each thread needs if it is to pay.
WORTH_A_THREAD = 2_250_000


def network_size(settings: Settings, interface: Interface) -> tuple[int, int, int]:
    """Weights, multiply-adds and activations of one network, for one observation."""
    features, *sides = interface.shape
    weights = work = activations = 0
    if sides:
        for layer, (channels, kernel, stride, padding) in zip(
            settings.convolutions, settings.kernels, strict=True
        ):
            if min(sides) + 2 * padding < kernel:
                raise BadInput(
                    f"The convolution {layer} is wider than the {sides[0]}x{sides[1]} image that "
                    "reaches it. Use smaller convolutions or a larger image_size."
                )
            sides = [(side + 2 * padding - kernel) // stride + 1 for side in sides]
            weights += features * channels * kernel**2
            work += features * channels * kernel**2 * math.prod(sides)
            activations += channels * math.prod(sides)
            features = channels
        features *= math.prod(sides)
    outputs = interface.decoder.size * (settings.atoms or 1)
    dense = sum(a * b for a, b in pairwise([features, *settings.hidden, outputs]))
    weights += dense + 3 * settings.table_rows * outputs  # a hash table needs room to spare
    return weights, work + dense, activations + sum(settings.hidden) + settings.atoms**2


def update_work(settings: Settings, interface: Interface) -> int:
    """Roughly, the multiply-adds of one update's forward passes."""
    networks = 1 if interface.decoder.discrete else 2
    return network_size(settings, interface)[1] * settings.batch_size * networks


def burst_length(settings: Settings, interface: Interface) -> int:
    """Long enough to hide the interpreter, and short enough to pause in a blink."""
    return settings.burst or max(1, min(32, 400_000_000 // update_work(settings, interface)))


def thread_count(settings: Settings, interface: Interface) -> int:
    worthwhile = update_work(settings, interface) // WORTH_A_THREAD
    return settings.threads or max(1, min(worthwhile, cores(), 4))


def cores() -> int:
    process = psutil.Process()
    return (
        len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    )


def check_sizes(settings: Settings, interface: Interface) -> None:
    weights, _, activations = network_size(settings, interface)
    if weights > MOST_WEIGHTS:
        raise BadInput(
            f"The network would have {weights:,} weights, and the limit is {MOST_WEIGHTS:,}. Use "
            f"{'fewer table_rows' if settings.table_rows else 'narrower layers'}."
        )
    observation = math.prod(interface.shape) * np.dtype(interface.encoder.dtype).itemsize
    needed = settings.batch_size * (
        2 * observation * burst_length(settings, interface) + 4 * activations
    )
    if needed > MOST_BURST_BYTES:
        raise BadInput(
            f"One burst of updates would take {needed / 1e9:.1f} GB, and the limit is 2 GB. "
            "Lower batch_size or burst."
        )


def check_memory(needed: int, replay_size: int) -> None:
    free = psutil.virtual_memory().available
    if needed > 0.9 * free:
        fitting = int(replay_size * 0.8 * free / needed)
        raise BadInput(
            f"A buffer of {replay_size:,} steps needs {needed / 1e9:.1f} GB of memory, and "
            f"{free / 1e9:.1f} GB is free. A replay_size of {int(float(f'{fitting:.2g}'))} would "
            "fit."
        )
