"""What can go wrong, put in words for the user."""

import difflib
import errno
import importlib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeGuard

from playground.system.held_files import is_held
from playground_envs.errors import BadInput, NeedsTrust
from playground_envs.namespaces import is_users_file

__all__ = ["BadInput", "NeedsTrust", "RunFailed", "as_bad_input", "explain", "nearest", "reading"]

_DISK_REMEDIES = {
    errno.ENOSPC: "Make room",
    errno.EDQUOT: "Make room",
    errno.EFBIG: "Make room",
    errno.EROFS: "Allow writing there",
    errno.EACCES: "Allow access there",
}


class RunFailed(RuntimeError):
    """A run could not go on. Its folder keeps the last good checkpoint."""


class StorageError(RunFailed):
    """One of several runs could not be saved. That says nothing about its settings."""


def is_storage_error(error: BaseException | None) -> TypeGuard[OSError]:
    """Whether the file system rejected an operation of ours, and not one in the user's code."""
    if not (isinstance(error, OSError) and error.errno in _DISK_REMEDIES):
        return False
    frames = traceback.extract_tb(error.__traceback__)
    return not any(is_users_file(frame.filename) for frame in frames)


def explain(error: BaseException) -> str:
    """One line, with the file and line where the user's own code is to blame."""
    if isinstance(error, BadInput | RunFailed):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    if isinstance(error, OSError) and is_held(error):
        return f"Another program holds {error.filename2 or error.filename}. Close it there."
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if is_users_file(f.filename)]
    if is_storage_error(error):
        file, remedy = f" {error.filename}" * bool(error.filename), _DISK_REMEDIES[error.errno or 0]
        return f"The disk refused{file}: {error.strerror}. {remedy}, and try again."
    place = f"{theirs[-1].filename}, line {theirs[-1].lineno}: " if theirs else ""
    return f"{place}{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"


@contextmanager
def as_bad_input(what: str, advice: str = "") -> Iterator[None]:
    """Report any failure inside as bad input."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"{what} {explain(error)}{advice}") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report any failure inside as a fault of this file."""
    try:
        yield
    except NeedsTrust:
        raise
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    except FileNotFoundError as error:
        raise BadInput(f"There is no file {path}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror or error}.") from error
    except Exception as error:
        detail = str(error).partition("\n")[0][:200]
        raise BadInput(f"{path} is damaged ({detail}). Restore it from a copy.") from error


def nearest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f"Did you mean {close[0]}?" if close else otherwise


def require(module: str, extra: str, purpose: str) -> Any:
    """Import a module that comes with an optional extra, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise BadInput(
            f'{purpose} needs the {extra} extra. In the project\'s folder: pip install ".[{extra}]"'
        ) from error
