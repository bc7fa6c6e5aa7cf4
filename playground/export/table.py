"""Metrics as one CSV table."""

import csv
import heapq
from collections.abc import Iterator
from itertools import chain, groupby, takewhile
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from playground.comparisons.index import RunResult, find_results, read_index
from playground.export.files import saving
from playground.runs.metrics import FILES, Event, MetricsReader
from playground.runs.stored import StoredRun


class TableRun(NamedTuple):
    labels: dict[str, str]  # the values of the leading columns
    path: Path
    result: RunResult | None = None  # in a comparison, where the run's rows end


def save_table(runs: list[TableRun], file: Path) -> None:
    """One row for each step, and one column for each metric. It holds one row at a time."""
    metrics = {metric: None for run in runs for _, metric, _ in _read_events(run)}
    with saving(file) as draft, draft.open("w", encoding="utf-8", newline="") as text:
        table = csv.writer(text)
        table.writerow([*(runs[0].labels if runs else ()), "step", *map(_as_text, metrics)])
        for run in runs:
            for step, events in groupby(_read_events(run), itemgetter(0)):
                values = {metric: value for _, metric, value in events}
                table.writerow([*run.labels.values(), step, *map(values.get, metrics)])


def _read_events(run: TableRun) -> Iterator[Event]:
    files = (chain.from_iterable(MetricsReader(run.path, [name]).read()) for name in FILES)
    events = heapq.merge(*files, key=itemgetter(0))
    if (result := run.result) is None:
        return iter(events)
    missing_events = result.get_missing_events(StoredRun(run.path).record)
    return chain(takewhile(lambda event: event[0] <= result.steps, events), missing_events)


def runs_of_comparison(folder: Path) -> list[TableRun]:
    """Return its finished runs."""
    results = find_results(folder, index := read_index(folder))
    return [
        TableRun(
            {"arm": _as_text(arm.name), "seed": str(StoredRun(path).record.seed)}, path, result
        )
        for arm in index.arms
        for path in arm.paths(folder)
        if (result := results.get(path.name))
    ]


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from taking a name for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
