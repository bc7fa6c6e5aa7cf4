"""RL Playground: `playground.train(...)` trains an agent, and `playground.load(run)` loads one."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playground.api import (
        BadInput,
        Run,
        RunFailed,
        compare,
        evaluate,
        load,
        resume,
        train,
        tune,
    )

__version__ = "0.1.0"
__all__ = ["BadInput", "Run", "RunFailed", "compare", "evaluate", "load", "resume", "train", "tune"]


def __getattr__(name: str) -> Any:
    # The API imports torch, which `--help` and the window's first paint must not wait for.
    if name in __all__:
        from playground.system.imports import importing

        with importing(owns_process=False):
            from playground import api

        return getattr(api, name)
    raise AttributeError(f"module 'playground' has no attribute {name!r}")
