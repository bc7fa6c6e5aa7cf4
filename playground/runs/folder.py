"""Makes a run's folder, and keeps it tidy and safe to write in."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from playground.errors import BadInput
from playground.paths import home, unused_folder
from playground.runs import metrics, stored
from playground.runs.files import DRAFTS, draft_in, publish
from playground.runs.stored import LOCK, StoredRun, lock_run

RUN_FILES = *metrics.FILES, *stored.FILES


def check_unused(out: Path) -> None:
    """A run that failed before it saved any progress is cleared away, so that it can be retried."""
    if out.is_dir() and any(out.iterdir()) and _failed_at_the_start(out):
        lock_run(out).release()
        _clear(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BadInput(
            f"{out} is not an empty folder. Choose another, or continue a run there with "
            "`playground resume`."
        )


def check_no_links(directory: Path) -> None:
    """Reject a link in a run, comparison or tuning through which a write or delete could escape.

    A link to a regular file is harmless, because an atomic write replaces the link itself. The
    metrics files and the lock are the exceptions: they are opened in place.
    """
    for path in directory.iterdir():
        is_only_replaced = path.is_file() and path.name not in (*metrics.FILES, LOCK)
        if (path.is_symlink() or path.is_junction()) and not is_only_replaced:
            raise BadInput(f"{path} is a link. Replace it with a copy of its target, or delete it.")


def new_folder(out: Path | None, name: str, fill: Callable[[Path], None]) -> Path:
    """It appears whole, with the files that `fill` writes."""
    parent = out.resolve().parent if out else home() / "runs"
    # A folder that exists may be a mount point or someone's working folder: fill it in place.
    in_place = out is not None and out.exists()
    draft = out if out and in_place else draft_in(parent)
    try:
        draft.mkdir(parents=True, exist_ok=True)
        fill(draft)
        return (draft if in_place else _publish(draft, out, name)).resolve()
    except OSError as error:
        if in_place and not isinstance(error, FileExistsError):  # or another run's files go too
            _clear(draft)
        raise BadInput(
            f"The run cannot be saved in {out or parent}: {error.strerror}. Choose another folder."
        ) from error
    finally:
        if not in_place:
            shutil.rmtree(draft, ignore_errors=True)


def _failed_at_the_start(folder: Path) -> bool:
    if {file.name for file in folder.iterdir()} <= set(RUN_FILES):
        with suppress(BadInput):
            record = StoredRun(folder).record
            return record.status == "failed" and not record.steps
    return False


def _clear(folder: Path) -> None:
    for path in (folder / name for name in RUN_FILES):
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _publish(draft: Path, out: Path | None, name: str) -> Path:
    while out is None:
        path = unused_folder(draft.parent, name)
        try:
            return publish(draft, path)
        except OSError:
            if not path.exists():  # otherwise another run took the name in the same instant
                raise
    return publish(draft, out)


def keep_only(folder: Path, names: set[str], among: str = "*.safetensors") -> None:
    for file in (*folder.glob(among), *folder.glob(DRAFTS)):
        if file.name not in names:
            with suppress(OSError):
                file.unlink()
