"""Falls back to one thread while other programs hold the cores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

# The slower count is tried again once this many times the cost of a try has gone by. A load shows
# in the time on many threads by itself, but only a try shows that it has ended.
PATIENCE_FOR_MANY, PATIENCE_FOR_ONE = 30, 300
NEWEST_SHARE = 0.3  # of a running mean of times, so that one slow burst does not cause a change


class Throttle:
    """Takes whichever thread count was quickest lately. They must all give the same numbers."""

    def __init__(self, *counts: int, clock: Callable[[], float] = perf_counter) -> None:
        self.counts, self._clock = counts, clock
        self._seconds = dict.fromkeys(counts, 0.0)  # for one update
        self._since_try = 0.0

    @contextmanager
    def timed(self, updates: int) -> Iterator[int]:
        """The count for a burst of this many updates, which runs inside."""
        seconds = self._seconds
        ranked = sorted(seconds, key=seconds.__getitem__)
        quickest, slowest = ranked[0], ranked[-1]
        patience = PATIENCE_FOR_ONE if slowest == 1 else PATIENCE_FOR_MANY
        is_try = self._since_try > patience * updates * (seconds[slowest] - seconds[quickest])
        count, started = slowest if is_try else quickest, self._clock()
        yield count
        taken = self._clock() - started
        share = 1.0 if is_try or not seconds[count] else NEWEST_SHARE
        seconds[count] += share * (taken / updates - seconds[count])
        self._since_try = 0.0 if is_try else self._since_try + taken
