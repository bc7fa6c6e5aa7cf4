"""Hands jobs to a Dask cluster. Source files go out and run folders come back over the network."""

import io
import json
import shutil
import tempfile
import time
import uuid
import zipfile
from pathlib import Path

from playground.comparisons.jobs import POLL_SECONDS, STOPPED, Job, Workers, timed_job
from playground.comparisons.sources import product_digest, user_sources
from playground.errors import BadInput, StorageError, explain, is_storage_error, require
from playground.runs.files import draft_in, publish
from playground.runs.stored import RECORD, SETTINGS
from playground.settings.schema import Settings
from playground_envs.usercode import split_reference

_OTHER_VERSION = "A worker has another version of the playground. Install the same one on all."


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        super().__init__()
        distributed = require("distributed", "cluster", "--cluster")
        try:
            self._client = distributed.Client(address, timeout=5, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or "
                "check the address."
            ) from error
        self._stop = distributed.Event(f"playground-stop-{uuid.uuid4().hex}", self._client)
        self.size = max(sum(self._client.nthreads().values()), 1)

    def submit(self, job: Job) -> None:
        work = job.settings, job.world, _sources(job.settings), product_digest(), self._stop.name
        self.waiting[self._client.submit(_remote, *work, pure=False)] = job

    def collect(self) -> list[Job]:
        time.sleep(POLL_SECONDS)
        done = {future: job for future, job in self.waiting.items() if future.done()}
        for future, job in done.items():
            del self.waiting[future]
            try:
                job.error, job.seconds, archive = future.result()
                _unpack(archive, job.path)
            except StorageError:
                raise
            except Exception as error:
                if is_storage_error(error):
                    raise StorageError(explain(error)) from error
                job.error = f"The cluster lost it: {error}"
            job.is_done = True
        return list(done.values())

    def close(self) -> None:
        with self._client:
            if self._client.status == "running":
                self._stop.set()


def _sources(settings: Settings) -> dict[str, bytes]:
    return {str(file): file.read_bytes() for file in user_sources(settings)}


def _remote(
    settings: Settings, world: bytes, sources: dict[str, bytes], product: str, stop: str
) -> tuple[str, float, bytes]:
    if product != product_digest():
        return _OTHER_VERSION, 0.0, b""
    event, asked_at = require("distributed", "cluster", "--cluster").Event(stop), time.monotonic()

    def must_stop() -> bool:
        nonlocal asked_at
        if time.monotonic() - asked_at < 0.5:
            return False
        asked_at = time.monotonic()
        return bool(event.is_set())

    with tempfile.TemporaryDirectory() as scratch:
        out, moved = Path(scratch, "run"), {}
        copies = {
            name: Path(scratch, "code", name.replace("\\", "/").replace(":", "").lstrip("/"))
            for name in sources
        }
        for name, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(sources[name])
        for key in ("env", "agent"):
            if reference := split_reference(name := getattr(settings, key)):
                moved[key] = name.replace(str(reference[0]), str(copies[str(reference[0])]))
        error, seconds = timed_job(Job(settings.but(**moved), out, world), must_stop)
        if error == STOPPED or not out.exists():
            return error, seconds, b""
        for file in (
            out / SETTINGS,
            out / RECORD,
        ):  # the run names the user's files, not the copies
            text = file.read_text(encoding="utf-8")
            for key, name in moved.items():
                copied, own = (
                    json.dumps(x, ensure_ascii=False) for x in (name, getattr(settings, key))
                )
                text = text.replace(copied, own)
            file.write_text(text.replace(json.dumps(str(out.resolve())), '""'), encoding="utf-8")
        return error, seconds, Path(shutil.make_archive(str(out), "zip", out)).read_bytes()


def _unpack(archive: bytes, path: Path) -> None:
    if archive:
        draft = draft_in(path.parent)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(draft)
        publish(draft, path)
