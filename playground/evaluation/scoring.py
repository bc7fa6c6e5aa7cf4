"""Scores a greedy policy, in environments of its own."""

from collections.abc import Generator
from typing import Any

import numpy as np

from playground.evaluation.policy import Policy
from playground.settings.schema import Settings
from playground.worlds.episodes import EpisodeRunner
from playground.worlds.task_sequence import task_order
from playground.worlds.world import World
from playground_envs.exact import ExactAnswers

AT_ONCE = 25
Scores = dict[str, float]


def score_tasks(
    policy: Policy, world: World, settings: Settings, episodes: int, seed: int
) -> Generator[None, None, list[Scores]]:
    """For each task, `score` and its companions. Yields throughout, so that it can be stopped."""
    by_task: list[Scores] = []
    known: dict[ExactAnswers, Scores] = {}  # tasks may share their answers
    for args in map(settings.task_args, range(len(settings.tasks) or 1)):
        exact = world.exact_answers(args)
        if exact and exact not in known:
            known[exact] = exact.scores(policy.q_function, settings.gamma, settings.episode_limit)
        playing = _play(policy, world, args, settings, range(seed, seed + episodes))
        by_task.append(known[exact] if exact else (yield from playing))
    return by_task


def mean_scores(by_task: list[Scores], settings: Settings) -> Scores:
    """A task that comes again counts once."""
    counted = [by_task[task] for task in dict.fromkeys(task_order(settings) or [0])]
    return {name: float(np.mean([scores[name] for scores in counted])) for name in counted[0]}


def _play(
    policy: Policy, world: World, args: dict[str, Any], settings: Settings, seeds: range
) -> Generator[None, None, Scores]:
    rows, interface = min(len(seeds), AT_ONCE), policy.interface
    # On the CPU, a forward pass on the images of finished episodes would be too costly.
    if interface.has_images and policy.agent.device.type == "cpu":
        inputs, greedy = interface.blank_inputs(rows), None
    else:
        inputs, greedy = policy.quick_actions(rows)
    runners = [
        EpisodeRunner(world.make(args), interface, settings, row)
        for row in zip(*inputs, strict=True)
    ]
    finished: list[tuple[float, ...]] = []
    try:
        for first in range(0, len(seeds), AT_ONCE):
            wave = runners[: len(seeds) - first]
            for runner, seed in zip(wave, seeds[first:], strict=False):
                runner.begin(seed)
            first_values = policy.values(inputs[0], policy.actions(*inputs)).tolist()
            playing = list(range(len(wave)))
            outcomes: list[list[tuple[float, bool]]] = [[] for _ in wave]
            while playing:
                if greedy:
                    actions = greedy().tolist()
                else:
                    chosen = policy.actions(*(array[playing] for array in inputs)).tolist()
                    actions = dict(zip(playing, chosen, strict=True))
                for row in playing:
                    outcomes[row].append(wave[row].step(actions[row]))
                playing = [row for row in playing if not wave[row].is_over]
                yield
            finished += [
                (runner.total, runner.is_terminal, value, _discounted(steps, settings.gamma))
                for runner, value, steps in zip(wave, first_values, outcomes, strict=False)
            ]
    finally:
        for runner in runners:
            runner.env.close()
    returns, ended, predicted, discounted = zip(*finished, strict=True)
    return {
        "score": float(np.mean(returns)),
        "score_spread": float(np.std(returns)),
        "ended": float(np.mean(ended)),
        "predicted_value": float(np.mean(predicted)),
        "true_value": float(np.mean(discounted)),
    }


def _discounted(steps: list[tuple[float, bool]], gamma: float) -> float:
    """The return that an episode's first value predicts: up to its first ending."""
    total = 0.0
    for reward, is_ending in reversed(steps):
        total = reward if is_ending else reward + gamma * total
    return total
