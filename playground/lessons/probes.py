"""Questions that lessons ask of a gridworld agent's weights."""

from functools import cached_property

import numpy as np

from playground.engine.agent_building import build_agent
from playground.evaluation.loading import load_policy
from playground.evaluation.policy import Policy
from playground.planning.plan import Plan
from playground.runs.stored import StoredRun
from playground_envs.board import Board
from playground_envs.gridworld import named_gridworld
from playground_envs.solver import BoardSet, board_set


def design_of(run: StoredRun) -> Board | None:
    """The run's board. None for other worlds."""
    env = named_gridworld(run.settings.env, run.settings.task_args(0))
    return env.design if env else None


def board_streams(policy: Policy, board: Board) -> list[np.ndarray]:
    """V and A on every cell, if the agent learns them apart."""
    planes = (board.planes(cell) for cell in range(len(board.tiles)))
    return policy.streams(np.array([policy.interface.encoder(each) for each in planes]))


class Probes:
    """A method for each question. All the random boards are valued only for those that ask."""

    def __init__(self, policy: Policy, design: Board) -> None:
        self.policy, self.design, self.own = policy, design, board_set(design)
        self.own_values = self.own.learned_values(policy.q_function)
        self.exact = self.own.exact_values(policy.settings.gamma)[design.free]

    @cached_property
    def every(self) -> BoardSet:
        return board_set(self.design, random=True)

    @cached_property
    def values(self) -> np.ndarray:
        return self.every.learned_values(self.policy.q_function)

    def all_boards_won(self) -> float:
        moves = self.values.argmax(axis=1)
        return self.every.play(moves, self.policy.settings.episode_limit).won.mean()

    def same_moves(self) -> float:
        size = self.every.size
        starts = self.every.starts[self.own.free[self.every.starts % size]]
        moves, own = self.values[starts].argmax(axis=1), self.own_values.argmax(axis=1)
        return (moves == own[starts % size]).mean()

    def guessed(self) -> float:
        is_other = np.array([board.tiles != self.design.tiles for board in self.every.boards])
        elsewhere = self.every.starts[is_other[self.every.starts // self.every.size]]
        return self.values[elsewhere].any(axis=1).mean()

    def q_error(self) -> float:
        return np.abs(self.own_values[self.design.free] - self.exact).mean()

    def value_error(self) -> float | None:
        return self._stream_error(0, self._true_value())

    def advantage_error(self) -> float | None:
        return self._stream_error(1, self.exact - self._true_value()[:, None])

    def _true_value(self) -> np.ndarray:
        is_max = self.policy.settings.dueling_baseline == "max"
        return self.exact.max(axis=1) if is_max else self.exact.mean(axis=1)

    def _stream_error(self, index: int, truth: np.ndarray) -> float | None:
        streams = board_streams(self.policy, self.design)
        return np.abs(streams[index][self.design.free] - truth).mean() if streams else None


def can_probe(plan: Plan, question: str) -> bool:
    """Whether `probe` will have a value for a run of this plan."""
    settings = plan.settings.but(precision="float32")
    if (env := named_gridworld(settings.env, settings.task_args(0))) is None:
        return False
    if question not in ("value_error", "advantage_error"):
        return True
    agent = build_agent(plan.agent.kind, settings, plan.interface)
    return bool(board_streams(Policy(agent, plan.interface, settings), env.design))


def probe(run: StoredRun, weights: str, question: str) -> float | None:
    """None where the question does not apply."""
    if (design := design_of(run)) is None:
        return None
    answer = getattr(Probes(load_policy(run, weights), design), question)()
    return None if answer is None else float(answer)
