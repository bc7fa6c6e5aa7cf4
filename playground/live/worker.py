"""The one thread that does the window's slow work, and the pace at which it does it."""

import math
import queue
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from time import perf_counter, sleep
from typing import Any

SLICE_SECONDS, TURN_SECONDS = 0.02, 0.0005


class Activity:
    """A generator that the worker advances. Other threads steer it by setting its plain fields."""

    def __init__(
        self, work: Generator[Any, None, Any], position: Callable[[], int] = lambda: 0
    ) -> None:
        self.work, self.position = work, position
        self.done: Future[Any] = Future()
        self.rate = math.inf  # in units of `position` per second
        self.hold_at = math.inf  # it waits once its position reaches this
        self.hurries = False  # ignore `rate` for now
        self.after_slice: Callable[[], None] = lambda: None
        self.on_end: Callable[[], None] = lambda: None  # if it is ended early
        self._allowance, self._since = 1.0, perf_counter()

    @property
    def is_held(self) -> bool:
        return self.position() >= self.hold_at

    def allow_one_step(self) -> None:
        """Call it on the worker. Steps asked for in quick succession add up."""
        self.hold_at = max(self.position(), self.hold_at if self.hold_at < math.inf else 0) + 1
        self._allowance = max(self._allowance, 1.0)

    def advance(self) -> bool:
        """Work for one slice of time, as far as the pace allows. False if it had to wait."""
        now, start, rate = perf_counter(), self.position(), math.inf if self.hurries else self.rate
        earned = math.inf if rate == math.inf else self._allowance + (now - self._since) * rate
        self._allowance, self._since = min(earned, 1 + rate / 10), now
        limit, deadline, worked = start + self._allowance - 1, now + SLICE_SECONDS, False
        turn_began_at, turn_ends = start, now + TURN_SECONDS
        try:
            while (
                (position := self.position()) <= limit
                and position < self.hold_at
                and (now := perf_counter()) < deadline
            ):
                if now >= turn_ends:
                    # Updates free the GIL for long enough that the window can take it. Scoring's
                    # calls do not, yet each restarts the wait after which Python would step in.
                    if position == turn_began_at:
                        sleep(0)
                    turn_began_at, turn_ends = position, now + TURN_SECONDS
                next(self.work)
                worked = True
        finally:
            self._allowance = min(self._allowance - (self.position() - start), 1000)
            self.after_slice()
        return worked


class Worker:
    def __init__(self) -> None:
        self._commands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._activities: list[Activity] = []
        self._thread = threading.Thread(target=self._serve, name="learner", daemon=True)
        self._thread.start()

    def submit[T](self, function: Callable[..., T], *args: Any) -> "Future[T]":
        """Run a function on the worker, between two steps of whatever else it is doing."""
        future: Future[T] = Future()

        def command() -> None:
            try:
                future.set_result(function(*args))
            except BaseException as error:  # a user's sys.exit() must not end the worker
                future.set_exception(error)

        self._commands.put(command)
        return future

    def begin(self, activity: Activity) -> Activity:
        if threading.current_thread() is self._thread:
            self._activities.append(activity)  # at once, so that closing cannot miss it
        else:
            self.submit(self._activities.append, activity)
        return activity

    def end(self, activity: Activity) -> "Future[None]":
        return self.submit(self._end, activity)

    def close(self) -> None:
        """Finish the commands already given, end every activity, and join the thread."""
        self._commands.put(None)
        self._thread.join()

    def _serve(self) -> None:
        wait: float | None = None
        while True:
            try:
                command = self._commands.get(timeout=wait)
            except queue.Empty:
                worked = [self._advance(activity) for activity in list(self._activities)]
                wait = 0 if any(worked) else 0.005 if self._activities else None
                continue
            if command is None:
                break
            command()
            wait = 0
        for activity in list(self._activities):
            self._end(activity)

    def _advance(self, activity: Activity) -> bool:
        try:
            return activity.advance()
        except StopIteration as end:
            activity.done.set_result(end.value)
        except BaseException as error:
            activity.done.set_exception(error)
        self._activities.remove(activity)
        return True

    def _end(self, activity: Activity) -> None:
        if activity in self._activities:
            self._activities.remove(activity)
            try:
                activity.work.close()
                activity.on_end()
                activity.done.cancel()
            except Exception as error:
                activity.done.set_exception(error)
