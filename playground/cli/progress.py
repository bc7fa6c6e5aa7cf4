"""Progress on standard error: a bar on a terminal, and occasional plain lines anywhere else."""

import sys
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

PLAIN_SECONDS = 10.0


def with_progress(steps: Iterator[Any], state: Callable[[], tuple[float, str]]) -> Iterator[None]:
    """Passes `steps` through. `state` gives the share done and a line of text."""
    on_terminal = sys.stderr.isatty()
    every = 0.1 if on_terminal else PLAIN_SECONDS
    columns = BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    task, due = bar.add_task("", total=1.0), perf_counter() + every
    try:
        if on_terminal:
            bar.start()
        for _ in steps:
            if perf_counter() >= due:
                due = perf_counter() + every
                share, text = state()
                if on_terminal:
                    bar.update(task, completed=share, description=text, refresh=True)
                else:
                    print(f"{share:4.0%} {text}", file=sys.stderr, flush=True)
            yield
    finally:
        if on_terminal:
            bar.stop()
