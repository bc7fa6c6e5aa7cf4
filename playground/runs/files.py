"""Writes that a crash cannot tear."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playground.errors import BadInput, reading
from playground.settings.checking import FORMAT
from playground.settings.files import read_text
from playground.system.held_files import patiently

DRAFTS = ".*.part"


def draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex[:12]}.part"


def publish(draft: Path, path: Path) -> Path:
    """Give a finished folder its name. A virus scanner may still be reading its new files."""
    return patiently(lambda: draft.rename(path), seconds=20)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then becomes `path`. Readers see the old or the new, never a part."""
    draft = draft_in(path.parent)
    try:
        yield draft
        patiently(lambda: draft.replace(path))
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, data: bytes, durable: bool = False) -> None:
    """`durable` survives a power cut too."""
    with replacing(path) as draft, draft.open("xb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **data}, indent=1, ensure_ascii=False).encode())


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        data = json.loads(read_text(path))
        if data["format"] > FORMAT:
            raise BadInput(
                f"This is in format {data['format']}, from a newer RL Playground. Upgrade to "
                "open it."
            )
        return dict(data)
