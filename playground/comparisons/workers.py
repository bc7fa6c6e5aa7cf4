"""Chooses where jobs run: in a pool that fills the cores, or on a cluster."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, closing
from functools import partial

from playground.comparisons.cluster import Cluster
from playground.comparisons.jobs import Workers
from playground.comparisons.pool import Pool, Spare
from playground.comparisons.reuse import is_reusable
from playground.errors import BadInput
from playground.planning.plan import Plan
from playground.planning.sizing import cores, thread_count


def workers_for(
    plans: Collection[Plan],
    count: int | None,
    cluster: str | None,
    most: int,
    spare: Spare | None = None,
) -> Callable[[], AbstractContextManager[Workers]]:
    """Checks the request now, and gives what starts them."""
    if count is not None and count < 1:
        raise BadInput("workers must be at least 1.")
    if count and cluster:
        raise BadInput("A cluster has workers of its own. Leave out --workers.")
    if cluster:
        return lambda: closing(Cluster(cluster))
    threads = max(thread_count(plan.settings, plan.interface) for plan in plans)
    size = max(min(count or cores() // threads, most), 1)
    # A user's code may have been edited since a spare worker imported it.
    if spare and most and all(map(is_reusable, plans)):
        return partial(spare.pool, size)
    return lambda: closing(Pool(size))
