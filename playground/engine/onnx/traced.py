"""The update and the greedy action, traced once and replayed on the CPU."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playground.engine.eager import Batches, Eager, undone
from playground.engine.onnx.program import replayable
from playground.engine.onnx.shares import merged, row_shares
from playground.engine.onnx.team import Team
from playground.engine.tracing import Call, recorded
from playground.settings.schema import Settings
from playground_agents.agent import Agent, Batch, Report

Turn = tuple[list[Callable[[], Any]], list[np.ndarray]]  # its steps, and where its report lands


class Traced(Eager):
    name = "traced"

    def __init__(self, agent: Agent, example: Batches, settings: Settings) -> None:
        super().__init__(agent, settings.threads)
        self.shares = row_shares(agent, example["reward"].shape[1], settings)
        self._inputs = [
            {field: array[0, ...].copy() for field, array in _rows(example, rows).items()}
            for rows in self.shares
        ]
        self._turns: dict[int, list[Turn]] = {settings.threads: [], 1: []}  # by thread count
        team = Team(len(self.shares))
        for turn in range(agent.period):
            traces = [_trace(agent, inputs, turn) for inputs in self._inputs]
            results = [part.detach().numpy() for _, report in traces for part in report]
            programs = [replayable(calls, report, threads=1) for calls, report in traces]
            self._turns[1].append((list(merged(programs, self.shares, None)), results))
            if settings.threads > 1:
                if len(programs) == 1:  # ONNX Runtime's own threads split each product instead
                    programs = [replayable(*traces[0], settings.threads)]
                steps = list(merged(programs, self.shares, team))
                self._turns[settings.threads].append((steps, results))

    @torch.no_grad()
    def run_on(self, threads: int, batches: Batches) -> np.ndarray:
        turns = self._turns[threads]
        reports = np.empty((3, *batches["reward"].shape), np.float32)
        places = [part[:, rows] for rows in self.shares for part in reports]
        feeds = [
            (inputs[field], source)
            for inputs, rows in zip(self._inputs, self.shares, strict=True)
            for field, source in _rows(batches, rows).items()
        ]
        rounds = cycle([(steps, [*zip(places, results, strict=True)]) for steps, results in turns])
        for index in range(reports.shape[1]):
            steps, outputs = next(rounds)
            for array, source in feeds:
                array[...] = source[index]
            for step in steps:
                step()
            for place, result in outputs:
                place[index] = result
        return reports


def _rows(batches: Batches, rows: slice) -> Batches:
    """A field with no rows, or with one that all share, is passed whole."""
    return {
        field: array[:, rows] if array.shape[1:2] > (1,) else array
        for field, array in batches.items()
    }


def _trace(agent: Agent, inputs: Batches, turn: int) -> tuple[list[Call], Report]:
    """The operations of an update on what `inputs` hold, and the tensors of its report."""
    batch = Batch(**{field: torch.from_numpy(array) for field, array in inputs.items()})
    with undone(agent), recorded() as calls:
        return calls, agent.whole_update(batch, turn)


def traced_acting(act: Callable[..., Tensor], inputs: list[Tensor]) -> Callable[[], np.ndarray]:
    """Reads the observations and the weights where they lie, so a call copies nothing."""
    with torch.no_grad(), recorded() as calls:
        actions = act(*inputs)
    steps = [step.run for step in replayable(calls, [actions], threads=1)]
    chosen = actions.numpy()

    def replay() -> np.ndarray:
        for step in steps:
            step()
        return chosen

    return replay
