"""Runs generators to their end without a window, stopping cleanly on Ctrl-C or SIGTERM."""

import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

# On Windows, SIGBREAK is the one that another program can send.
STOP_SIGNALS = signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGTERM)


class Stoppable(Protocol):
    def stop(self) -> None: ...
    def abandon(self) -> None: ...


def finish[T](work: Generator[Any, None, T]) -> T:
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def drive(
    steps: Iterator[Any], sessions: Sequence[Stoppable], must_stop: Callable[[], bool] | None = None
) -> None:
    """On a signal, or when `must_stop` says so, save the sessions and raise KeyboardInterrupt."""
    try:
        with deferred_signals() as signals:
            for _ in steps:
                if signals or (must_stop and must_stop()):
                    for session in sessions:
                        session.stop()
                    raise KeyboardInterrupt
    finally:
        for session in sessions:
            session.abandon()


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM is only noted in the list. A second Ctrl-C interrupts at once."""
    received: list[int] = []

    def note(number: int, _: Any) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = STOP_SIGNALS if on_main_thread else ()
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
