"""Runs jobs in a pool of processes."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from time import monotonic

from pebble import ProcessPool

from playground.comparisons.jobs import POLL_SECONDS, STOPPED, Job, Workers, timed_job
from playground.errors import StorageError
from playground.system.imports import importing
from playground.system.spawning import spawn_context

SAVING_SECONDS = 15.0  # after Stop, a worker that has still not saved is stuck, and is killed
IDLE_SECONDS = 600.0  # each spare worker holds some 300 MB
_stopping = threading.Event()  # in a worker


class Pool(Workers):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, context = size, spawn_context()
        self._ended: SimpleQueue[Future[tuple[str, float]]] = SimpleQueue()
        # Workers stop when this pipe closes, by Stop or by this process's death. Windows has no
        # signal that would let them save.
        self._lifeline, self._own_end = context.Pipe(duplex=False)
        # Pebble, because one worker that dies must not break the pool.
        self._pool = ProcessPool(
            size, initializer=_watch, initargs=[self._lifeline], context=context
        )

    def submit(self, job: Job) -> None:
        self.waiting[future := self._pool.schedule(_in_worker, (job, self.size))] = job
        future.add_done_callback(self._ended.put)

    def collect(self) -> list[Job]:
        done: list[Job] = []
        with suppress(Empty):
            while future := self._ended.get(timeout=0 if done else POLL_SECONDS):
                done.append(job := self.waiting.pop(future))
                if isinstance(crash := future.exception(), StorageError):
                    raise crash
                if crash:
                    job.error = f"Its process ended abruptly: {crash!r}"
                else:
                    job.error, job.seconds = future.result()
                job.is_done = True
        return done

    def close(self) -> None:
        self._own_end.close()
        try:
            wait(self.waiting, timeout=SAVING_SECONDS)
        finally:
            self._pool.stop()
            self._pool.join()
            self._lifeline.close()


class Spare:
    """Keeps a pool between comparisons, so that the next one need not wait for new workers."""

    def __init__(self) -> None:
        self._pool: Pool | None = None
        self._since = 0.0

    @contextmanager
    def pool(self, size: int) -> Iterator[Pool]:
        """Only a pool whose work came to its end is kept."""
        if (pool := self._swap(None)) and pool.size != size:
            pool.close()
            pool = None
        with ExitStack() as undo:
            yield undo.enter_context(closing(pool := pool or Pool(size)))
            undo.pop_all()
        if other := self._swap(pool):
            other.close()

    @property
    def is_stale(self) -> bool:
        return bool(self._pool) and monotonic() - self._since > IDLE_SECONDS

    def close(self) -> None:
        if pool := self._swap(None):
            pool.close()

    def _swap(self, pool: Pool | None) -> Pool | None:
        self._pool, old, self._since = pool, self._pool, monotonic()
        return old


def _watch(lifeline: Connection) -> None:
    def wait_for_the_end() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        _stopping.set()

    threading.Thread(target=wait_for_the_end, name="lifeline", daemon=True).start()


@cache
def _import_training() -> None:
    with importing():
        import_module("playground.training.session")


def _in_worker(job: Job, process_count: int) -> tuple[str, float]:
    if _stopping.is_set():
        return STOPPED, 0.0
    with redirect_stdout(sys.stderr):
        _import_training()
        return timed_job(job, _stopping.is_set, process_count)
