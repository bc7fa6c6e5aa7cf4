"""The contents of comparison.json."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from playground.errors import BadInput, reading
from playground.runs.files import read_json
from playground.runs.metrics import Event
from playground.runs.stored import INDEX, Record, StoredRun


class Arm(BaseModel):
    name: str
    settings: dict[str, Any]
    follows: dict[str, Any] = {}  # settings that differ between the arms because of those
    env: str = ""  # format 1 had none of these three
    agent: str = ""
    steps: int = 0
    solved_at: float | None
    runs: list[str] = Field(min_length=1)
    failures: list[str]

    def paths(self, folder: Path) -> list[Path]:
        return [folder / Path(run).name for run in self.runs]


class RunResult(BaseModel):
    """How a run finished. Extending the run with `resume` replaces this in its own files."""

    steps: int
    scores: dict[str, float]

    def get_missing_events(self, record: Record) -> list[Event]:
        """Return the final evaluation if the run was resumed since, which removes its rows."""
        is_unchanged = (record.status, record.steps) == ("finished", self.steps)
        return [] if is_unchanged else [(self.steps, *item) for item in self.scores.items()]


class Index(BaseModel):
    arms: list[Arm] = Field(min_length=1)
    lesson: dict[str, Any] | None = None
    code: list[str] = [""]  # a digest for each version of the code that trained some of its runs
    results: dict[str, RunResult] = {}  # by run directory name


def read_index(folder: Path) -> Index:
    data = read_json(folder / INDEX)
    with reading(folder / INDEX):
        return Index(**data)


def read_results(directory: Path) -> dict[str, RunResult]:
    """Return the result of each finished run that the index lists, if there is an index."""
    return find_results(directory, read_index(directory)) if (directory / INDEX).exists() else {}


def find_results(directory: Path, index: Index) -> dict[str, RunResult]:
    """Return `index.results` of the listed runs that exist, plus those finished since."""
    results = {}
    for path in (path for arm in index.arms for path in arm.paths(directory)):
        with suppress(BadInput):  # the run never started, or was deleted
            record = StoredRun(path).record
            if path.name in index.results:
                results[path.name] = index.results[path.name]
            elif record.status == "finished":
                results[path.name] = RunResult(steps=record.steps, scores=record.scores)
    return results
