"""The global generators of torch, NumPy and Python, which a user's agent may draw from."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

UPDATING, ACTING, SCORING, MEASURING = range(4)  # the kinds of occasion
GENERATORS_IN_USE = threading.RLock()  # another thread's draw would shift a seeded one's


@contextmanager
def seeded(seed: int, *occasion: int) -> Iterator[None]:
    """Draws inside depend on these numbers alone, so a checkpoint needs no generator's state."""
    if occasion:
        seed = int(np.random.SeedSequence(seed, spawn_key=occasion).generate_state(1)[0])
    with GENERATORS_IN_USE:
        of_torch = _torch_generators()
        states = [generator.get_state() for generator in of_torch]
        of_numpy, of_python = np.random.get_state(), random.getstate()
        for generator in of_torch:
            generator.manual_seed(seed)
        np.random.seed(seed % 2**32)
        random.seed(seed)
        try:
            yield
        finally:
            for generator, state in zip(of_torch, states, strict=True):
                generator.set_state(state)
            np.random.set_state(of_numpy)
            random.setstate(of_python)


def generator_states() -> Any:
    """Differs after any draw."""
    _, keys, position, *_ = np.random.get_state(legacy=True)
    of_torch = [generator.get_state().numpy().tobytes() for generator in _torch_generators()]
    return of_torch, np.asarray(keys).tobytes(), position, random.getstate()


def _torch_generators() -> list[torch.Generator]:
    # `torch.cuda.default_generators` is empty until CUDA is initialized.
    return [torch.default_generator, *torch.cuda.default_generators]
