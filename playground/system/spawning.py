"""Starts worker processes that import nothing from the folder that the user happens to be in."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

_STARTING = threading.Lock()
_SAFE_PATH = "PYTHONSAFEPATH"  # without it, a new process takes that folder's signal.py for its own
_VARIABLES = {
    _SAFE_PATH: "1",
    "OPENBLAS_THREAD_TIMEOUT": "4",  # or NumPy's idle threads spin on the other workers' cores
}


@contextmanager
def _worker_variables() -> Iterator[None]:
    added = {name: value for name, value in _VARIABLES.items() if not os.environ.get(name)}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextmanager
def _no_main_module() -> Iterator[None]:
    """A new process would run the user's script again, unless that has a `__main__` guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


class _Process(SpawnProcess):
    def start(self) -> None:
        with _STARTING, _worker_variables(), _no_main_module():
            super().start()

    def run(self) -> None:
        os.environ.pop(_SAFE_PATH, None)  # a user's world may start scripts of its own
        super().run()


class _Context(SpawnContext):
    Process = _Process


def spawn_context() -> SpawnContext:
    if sys.platform != "win32":
        with _worker_variables():
            resource_tracker.ensure_running()  # a Python process too
    return _Context()
