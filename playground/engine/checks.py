"""Holds each fast path to plain torch before a run relies on it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from playground.engine.eager import Batches, Eager, Untraceable, undone
from playground.engine.randomness import generator_states, seeded
from playground_agents.agent import Agent

# Relative gaps. Rounding may rightly tip one unit on or off, or flip a step on a tiny gradient.
REPORT_TOLERANCE, GRADIENT_TOLERANCE, STEP_TOLERANCE = 2e-3, 0.03, 0.2
LEARNING_RATE = 1e-4
GREEDY_ROWS = 16  # for each of two networks
TRIES = 5  # an agent's draws come every time, and another thread's, such as Dask's, now and then


class Yardstick:
    """What plain torch makes of some batches: its reports, its gradients and the weights' steps."""

    def __init__(self, agent: Agent, batches: Batches) -> None:
        self.agent, self.batches = agent, batches
        outcome, self.side_effect = side_effect(agent, lambda: self._outcome(Eager(agent), 1))
        self.report, self.gradients, self.steps = outcome

    def check(self, engine: Eager) -> list[int]:
        """Gives the thread counts that the engine may choose between: those with the same bits."""
        (threads,) = engine.throttle.counts
        report, gradients, steps = self._outcome(engine, threads)
        slack = 10 if self.agent.options.precision == "bfloat16" else 1
        # The median, because a near tie between two actions may rightly fall either way in one row.
        middle = np.sort(np.abs(report - self.report))[..., report.shape[2] // 2]
        gaps = middle / (np.abs(self.report).mean() + 1e-6)
        if not gaps.max() <= REPORT_TOLERANCE * slack:
            raise Untraceable("replaying it gives other numbers than running it")
        if not all(
            _agree(found, expected, GRADIENT_TOLERANCE * slack)
            for found, expected in zip(gradients, self.gradients, strict=True)
        ):
            raise Untraceable("replaying it gives other gradients than running it")
        if not all(
            _agree([found], [expected], STEP_TOLERANCE * math.sqrt(slack))
            for found, expected in zip(steps, self.steps, strict=True)
        ):
            raise Untraceable("replaying it moves the weights otherwise than running it")
        if threads == 1:
            return [1]
        alone, parts, _ = self._outcome(engine, 1)
        is_same = all(map(torch.equal, chain(*gradients), chain(*parts)))
        return [threads, 1] if is_same and np.array_equal(report, alone) else [threads]

    def _outcome(
        self, engine: Eager, threads: int
    ) -> tuple[np.ndarray, list[list[Tensor]], list[Tensor]]:
        models = self.agent.models.values()
        with _drawn_weights(self.agent, seed=0):
            weights = [x for model in models for x in (model.weights, model.target_weights)]
            steps = [-x for x in weights]
            for model in models:
                model.learning_rate.fill_(LEARNING_RATE)
                for running in (model.mean, model.mean_square, model.descents):
                    running.zero_()
            report = engine.run_on(threads, self.batches)
            # Adam's step hides a gradient's size. Its running mean does not.
            gradients = [
                list(model.mean.clone().split([part.numel() for part in model.parameters]))
                for model in models
            ]
            return report, gradients, [step.add_(x) for step, x in zip(steps, weights, strict=True)]


def check_acting(
    agent: Agent,
    inputs: Sequence[np.ndarray],
    fast: Callable[[], np.ndarray],
    plain: Callable[[], np.ndarray],
) -> None:
    """Both functions read `inputs`, the observations and any masks, which are left as they were."""
    kept, generator = [array.copy() for array in inputs], np.random.default_rng(0)
    try:
        for seed in range(2):
            with _drawn_weights(agent, seed):
                for _ in range(math.ceil(GREEDY_ROWS / len(inputs[0]))):
                    for array, make in zip(
                        inputs, (made_up_observations, made_up_masks), strict=False
                    ):
                        array[:] = make(array, generator)
                    if not np.allclose(fast(), plain(), rtol=0, atol=1e-3):
                        raise Untraceable("replaying it gives other actions than running it")
    finally:
        for array, old in zip(inputs, kept, strict=True):
            array[:] = old


def side_effect[Result](agent: Agent, work: Callable[[], Result]) -> tuple[Result, str]:
    """What `work` gives, and anything that the agent did in it that a replay would not do again."""
    attributes = _python_state(agent)
    for _ in range(TRIES):
        with seeded(0):
            generators, result = generator_states(), work()
            if _python_state(agent) != attributes:
                return result, "it keeps count of something in Python"
            if generator_states() == generators:
                return result, ""
    return result, "it draws random numbers"


def made_up_observations(like: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    if like.dtype == np.uint8:
        return generator.integers(0, 256, like.shape, np.uint8)
    return generator.standard_normal(like.shape, np.float32)


def made_up_masks(like: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    draws = generator.random(like.shape)
    return (draws >= draws.max(axis=-1, keepdims=True) / 2).astype(np.float32)


@contextmanager
def _drawn_weights(agent: Agent, seed: int) -> Iterator[None]:
    """A trial on random weights. The first ones would hide faults: an actor starts where tanh
    is straight, and a target network starts as a copy.
    """
    generator = torch.Generator(agent.device).manual_seed(seed)
    with undone(agent):
        for model in agent.models.values():
            sizes = [part.numel() for part in model.parameters]
            for weights in (model.weights, model.target_weights):
                for part, values in zip(model.parameters, weights.split(sizes), strict=True):
                    if part.dim() > 1:
                        reach = math.sqrt(6 / math.prod(part.shape[1:]))  # He et al. 2015
                        values.uniform_(-reach, reach, generator=generator)
        yield


def _agree(found: list[Tensor], expected: list[Tensor], tolerance: float) -> bool:
    """Part by part, so that a small layer counts. A part that is all but zero is only rounding."""
    sizes = [float(part.norm()) for part in expected]
    floor = 1e-3 * math.hypot(*sizes)
    return all(
        float(torch.dist(a, b)) <= tolerance * max(size, floor)
        for a, b, size in zip(found, expected, sizes, strict=True)
    )


def _python_state(agent: Agent) -> str:
    """The attributes of the agent, its class and its layers. A replay would freeze them."""
    layers = [layer for model in agent.models.values() for layer in model.online.modules()]
    return repr(
        [
            (name, value)
            for owner in (agent, type(agent), *layers)
            for name, value in vars(owner).items()
            if name not in ("_parameters", "_modules")
        ]
    )
