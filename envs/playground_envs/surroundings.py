"""What a user's code expects around it, because it was written to be run as a script."""

import ast
import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from playground_envs.errors import BadInput

PATIENCE_SECONDS = 4.0
PROCESS_STATE = threading.RLock()  # held while the arguments, modules or folder are not ours
_PYGAME = threading.RLock()  # its own, so that closing a world never waits for a file to load
_GUARD = 'put it under if __name__ == "__main__":'


@contextmanager
def as_a_script(name: str) -> Iterator[None]:
    """Our arguments are not for its parser. Where the old `gym` is missing, Gymnasium stands in."""
    with PROCESS_STATE:
        arguments, sys.argv = sys.argv, [name]
        lacks_gym = "gym" not in sys.modules and not find_spec("gym")
        for module in _modules_of("gymnasium") if lacks_gym else ():
            sys.modules[module.replace("gymnasium", "gym", 1)] = sys.modules[module]
        try:
            yield
        except SystemExit as stop:
            place = traceback.extract_tb(stop.__traceback__)
            line = next((f", line {f.lineno}," for f in place[::-1] if f.filename == name), "")
            raise BadInput(
                f"{name}{line} exits while it is loaded. If that code is for running it as a "
                f"script, {_GUARD}"
            ) from None
        finally:
            sys.argv = arguments
            for module in _modules_of("gym") if lacks_gym else ():
                del sys.modules[module]


def _modules_of(package: str) -> list[str]:
    return [name for name in sys.modules.copy() if name.partition(".")[0] == package]


class DataFolder:
    """Calls a user's code. Once it misses a file that lies beside it, it is always run there."""

    def __init__(self, candidates: Sequence[Path] = ()) -> None:
        self.candidates = candidates
        self.folder: Path | None = None

    def call[T](self, work: Callable[[], T], retry_on: type[Exception] = FileNotFoundError) -> T:
        if self.folder:
            with PROCESS_STATE, chdir(self.folder):
                return work()
        try:
            return work()
        except retry_on as error:
            failure = error
        for folder in self.candidates:
            with PROCESS_STATE:
                if folder != Path.cwd():
                    try:
                        with chdir(folder):
                            result, self.folder = work(), folder
                        return result
                    except retry_on as error:  # once the file is found, the next fault is news
                        failure = error if isinstance(failure, FileNotFoundError) else failure
        raise failure


class _EndlessLoop(BaseException):
    """Not an Exception, which the loop might catch."""


@contextmanager
def watched(is_users_file: Callable[[str], bool]) -> Iterator[None]:
    """If loading takes long, names the line. A `while` loop there is taken to be endless."""
    thread, places = threading.get_ident(), []
    callers = {frame.filename for frame in traceback.extract_stack()}  # a user's script, perhaps

    def look() -> None:
        frames = traceback.extract_stack(sys._current_frames()[thread])  # noqa: SLF001
        for frame in frames[::-1]:
            is_loading = frame.name == "<module>" and frame.filename not in callers
            if is_loading and is_users_file(frame.filename):
                loop = _while_loop_at(Path(frame.filename), frame.lineno or 0)
                places.append(
                    f"{frame.filename}, line {loop or frame.lineno}, is still running after "
                    f"{PATIENCE_SECONDS:g} seconds. If it is a demo, {_GUARD}"
                )
                if loop:
                    stop = ctypes.c_ulong(thread), ctypes.py_object(_EndlessLoop)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(*stop)
                elif not (frame.line or "").startswith(("import ", "from ")):
                    print(places[0], file=sys.stderr, flush=True)
                return

    timer = threading.Timer(PATIENCE_SECONDS, look)
    timer.daemon = True
    timer.start()
    try:
        yield
    except _EndlessLoop:
        raise BadInput(places[0]) from None
    finally:
        timer.cancel()


def _while_loop_at(file: Path, line: int) -> int | None:
    with suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.While) and node.lineno <= line <= (node.end_lineno or 0):
                return node.lineno
    return None


@contextmanager
def keeping_pygame() -> Iterator[None]:
    """A world's `close` often shuts pygame down, for all the other copies too."""
    pygame: Any = sys.modules.get("pygame")
    with _PYGAME:
        owners = [pygame, *(getattr(pygame, n, None) for n in ("display", "font", "mixer"))]
        quits: dict[Any, Any] = {owner: owner.quit for owner in owners if type(owner) is type(sys)}
        for owner in quits:
            owner.quit = lambda: None
        try:
            yield
        finally:
            for owner, function in quits.items():
                owner.quit = function
