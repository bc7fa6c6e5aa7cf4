"""Windows refuses to replace or move a file while a reader, like a virus scanner, has it open."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PATIENCE_SECONDS = 1.0


def patiently[T](action: Callable[[], T], seconds: float = PATIENCE_SECONDS) -> T:
    """Tries again for a while if access is denied."""
    with suppress(PermissionError):
        return action()
    import tenacity  # slow to load, and seldom needed

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PermissionError),
        stop=tenacity.stop_after_delay(seconds),
        wait=tenacity.wait_random(0, 0.005),
        reraise=True,
    )(action)


def is_held(error: BaseException) -> bool:
    """Whether access was denied by another program, and not by the file's permissions."""
    if not isinstance(error, PermissionError):
        return False
    path = Path(str(error.filename2 or error.filename))
    return os.access(path, os.W_OK) and path.is_file()


@contextmanager
def unless_held() -> Iterator[None]:
    """For a write that can be made up for later."""
    try:
        yield
    except PermissionError as error:
        if not is_held(error):
            raise
