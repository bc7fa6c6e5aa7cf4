import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing(owns_process: bool = True) -> Iterator[None]:
    """Large libraries make objects that are there to stay. Searching them for garbage would take a
    quarter of the time to start and to exit. In a user's process, the search is only put off.
    """
    was_collecting, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if owns_process and len(sys.modules) > modules:
            gc.freeze()
        if was_collecting:
            gc.enable()
