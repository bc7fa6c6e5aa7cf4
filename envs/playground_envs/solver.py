"""Exact answers for the gridworld."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np

from playground_envs.board import EMPTY, GOAL, PIT, SIDEWAYS, Board, deal
from playground_envs.exact import QFunction
from playground_envs.value_iteration import value_iteration

MOVE_LIMIT = 50
EVERY_ACTION = np.arange(4)[:, None]
MOST_BOARDS = 60_000  # random mode above 4x4 has more than this, and is scored on a fixed sample


@dataclass(frozen=True)
class Outcome:
    """What a policy does from each winnable start. Where luck has a part, what it can expect."""

    returns: np.ndarray
    won: np.ndarray
    shortest: np.ndarray

    @property
    def lost(self) -> np.ndarray:
        """Whether each start is lost more often than it is won."""
        return self.won < 0.5


class BoardSet:
    """Boards of one size laid end to end, so that one array operation moves every player.

    They share their rewards and rules. `limit` is the number of moves that `best_score` allows.
    """

    def __init__(self, boards: list[Board], complete: bool = True, limit: int = MOVE_LIMIT) -> None:
        self.boards, self.complete, self.limit = boards, complete, limit
        self.rules = boards[0]
        self.size = size = len(boards[0].tiles)
        self.next = np.array(
            [
                [index * size + board.after(cell, action) for action in range(4)]
                for index, board in enumerate(boards)
                for cell in range(size)
            ]
        )
        tiles = np.array([tile for board in boards for tile in board.tiles])
        self.free, self.goal, self.pit = tiles == EMPTY, tiles == GOAL, tiles == PIT
        self.reward = np.array([board.reward(cell) for board in boards for cell in range(size)])
        self.distance = np.array(
            [b.distances.get(cell, -1) for b in boards for cell in range(size)]
        )
        starts = [
            i * size + cell for i, board in enumerate(boards) for cell in board.winnable_starts
        ]
        # A board that cannot be won is still scored, from where the player does start.
        self.starts = np.array(starts or boards[0].starts)
        self._scenery = np.array([board.planes(0) for board in boards])
        self._scenery[:, 0] = 0
        self._exact: dict[float, np.ndarray] = {}

    def observations(self, chunk: int = 512) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Every free cell with what the agent would see there, a few hundred at a time.

        A network's answers for larger chunks fragment the heap, by 250 MB over a long run.
        """
        free = np.flatnonzero(self.free)
        for cells in np.split(free, range(chunk, len(free), chunk)):
            planes = self._scenery[cells // self.size]
            planes.reshape(len(cells), -1)[np.arange(len(cells)), cells % self.size] = 1.0
            yield cells, planes

    def learned_values(self, q_values: QFunction) -> np.ndarray:
        values = np.zeros(self.next.shape, np.float32)
        for cells, planes in self.observations():
            values[cells] = q_values(planes)
        return values

    def exact_values(self, gamma: float) -> np.ndarray:
        """The optimal Q-values, by value iteration. Rows of cells that are not free are zero."""
        if gamma not in self._exact:
            backup = self._backup(self.reward, gamma, EVERY_ACTION)
            self._exact = {gamma: value_iteration(backup, len(self.next))}
        return self._exact[gamma]

    def play(self, actions: np.ndarray, limit: int, starts: np.ndarray | None = None) -> Outcome:
        """Follow one action per cell for `limit` moves; by default, from each winnable start."""
        starts = self.starts if starts is None else starts
        if self.rules.is_plain:
            return self._walk(actions, limit, starts)
        returns = self.best_total(self.reward, limit, actions[None])
        won = self.best_total(self.goal, limit, actions[None])
        shortest = self._chance_of_shortest(actions, limit)
        # A sum of chances may miss 1 by a rounding error, and would then be shown as 99.9%.
        return Outcome(returns[starts], won[starts].round(12), shortest[starts].round(12))

    def best_total(
        self, gain: np.ndarray, limit: int, choices: np.ndarray = EVERY_ACTION
    ) -> np.ndarray:
        """The most that can be expected from each cell in `limit` moves, by backward induction.

        `gain` is earned on arriving in a cell. Each row of `choices` offers an action in each cell.
        """
        backup, values = self._backup(gain, 1.0, choices), np.zeros(len(self.next))
        for _ in range(limit):
            previous, values = values, backup(values).max(axis=0)
            if np.array_equal(values, previous):
                break
        return values

    def _backup(
        self, gain: np.ndarray, gamma: float, choices: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        """The Bellman equation: from each cell's value to the value of each choice in it."""
        landings = self._landings(choices)

        def backup(values: np.ndarray) -> np.ndarray:
            if self.rules.pit_restarts:
                restart = (values.reshape(-1, self.size) * self._restart_chances).sum(axis=1)
                values = np.where(self.pit, restart.repeat(self.size), values)
            return self._expected((gain + gamma * values)[landings]) * self.free

        return backup

    def _landings(self, actions: np.ndarray) -> np.ndarray:
        """Where the actions lead as aimed and then, on a board that slips, to either side."""
        ways = np.vstack([range(4), np.transpose(SIDEWAYS)])[: 3 if self.rules.slip else 1]
        return self.next[np.arange(len(self.next)), ways[:, actions]]

    def _expected(self, at_landings: np.ndarray) -> np.ndarray:
        slip, (aimed, *sideways) = self.rules.slip, at_landings
        return (1 - slip) * aimed + slip / 2 * sum(sideways) if slip else aimed

    @cached_property
    def _restart_chances(self) -> np.ndarray:
        chances = np.zeros((len(self.boards), self.size))
        for row, board in zip(chances, self.boards, strict=True):
            row[board.restarts] = 1 / len(board.restarts)
        return chances

    def _chance_of_shortest(self, actions: np.ndarray, limit: int) -> np.ndarray:
        """The chance that every move brings the goal one move nearer."""
        landings, chance = self._landings(actions), self.goal * 1.0
        is_nearer = self.distance[landings] == self.distance - 1
        for _ in range(min(limit, int(self.distance.max()))):
            chance = np.where(self.free, self._expected(chance[landings] * is_nearer), chance)
        return chance

    def _walk(self, actions: np.ndarray, limit: int, starts: np.ndarray) -> Outcome:
        """Plain boards have one path from each start, and following it is far quicker."""
        following = self.next[np.arange(len(actions)), actions]
        cells = starts.copy()
        returns, moves = np.zeros(len(cells)), np.zeros(len(cells), int)
        playing = np.arange(len(cells))
        # Past as many moves as there are cells, a player is going round in circles.
        for _ in range(walked := min(limit, self.size)):
            cells[playing] = following[cells[playing]]
            returns[playing] += self.reward[cells[playing]]
            moves[playing] += 1
            playing = playing[self.free[cells[playing]]]
        returns[playing] += (limit - walked) * self.rules.move
        won = self.goal[cells]
        return Outcome(returns, won, won & (moves == self.distance[starts]))

    def scores(self, q_values: QFunction, gamma: float, limit: int) -> dict[str, float]:
        learned = self.learned_values(q_values)
        outcome = self.play(learned.argmax(axis=1), limit)
        return {
            "score": float(outcome.returns.mean()),
            "won": float(outcome.won.mean()),
            "shortest": float(outcome.shortest.mean()),
            "predicted_value": float(learned[self.starts].max(axis=1).mean()),
            "true_value": float(self.exact_values(gamma)[self.starts].max(axis=1).mean()),
        }

    @cached_property
    def best_score(self) -> float | None:
        board, distances = self.rules, self.distance[self.starts]
        if distances[0] <= 0:
            return None
        if board.is_plain:
            return float((board.goal + (distances - 1) * board.move).mean())
        return float(self.best_total(self.reward, self.limit)[self.starts].mean())

    def board_at(self, start: int) -> Board:
        return replace(self.boards[start // self.size], player=int(start % self.size))


def board_set(design: Board, random: bool = False, limit: int = MOVE_LIMIT) -> BoardSet:
    """Every board that a gridworld of this design can deal."""
    if random:  # the pieces do not count, so designs that differ only in those share one set
        design = replace(design, tiles=EMPTY * len(design.tiles), player=None)
    return _board_set(design, random, MOVE_LIMIT if design.is_plain else limit)


@lru_cache(maxsize=32)  # more than a curriculum has tasks
def _board_set(design: Board, random: bool, limit: int) -> BoardSet:
    if not random:
        return BoardSet([design], limit=limit)
    size = len(design.tiles)
    if size * (size - 1) * (size - 2) * size <= MOST_BOARDS:
        every = permutations(range(size), 3)
        return BoardSet([deal(design, *places) for places in every], limit=limit)
    generator = np.random.default_rng(0)
    sample = [generator.permutation(size)[:3].tolist() for _ in range(MOST_BOARDS // size)]
    return BoardSet([deal(design, *places) for places in sample], complete=False, limit=limit)


@lru_cache(maxsize=32)
def better_than_winning(board: Board, gamma: float) -> str:
    """A warning if something beats the goal, in the score or in the discounted return."""
    boards = BoardSet([board])
    for discount in (1.0, gamma):
        falls = (_astray_by_path if board.is_plain else _astray_by_chance)(boards, discount)
        if len(falls):
            where = f" from {len(falls)} of the starts" * (board.player is None)
            if not falls.any():
                return f"Walking for ever pays better than the goal{where}. Make moves cost more."
            return (
                f"A pit pays better than the goal{where}. Make pits cost more, or goals pay more."
            )
    return ""


def _astray_by_path(boards: BoardSet, gamma: float) -> np.ndarray:
    """For each start from which the best play shuns the goal, whether it makes for a pit."""
    board, values, cells = boards.rules, boards.exact_values(gamma), boards.starts
    weights = [gamma ** np.arange(moves) for moves in boards.distance[cells]]
    winning = [board.move * w[:-1].sum() + board.goal * w[-1:].sum() for w in weights]
    cells = cells[values[cells].max(axis=1) > np.array(winning) + 1e-6]
    for _ in range(boards.size):
        following = boards.next[cells, values[cells].argmax(axis=1)]
        cells = np.where(boards.free[cells], following, cells)
    return boards.pit[cells[~boards.goal[cells]]]


def _astray_by_chance(boards: BoardSet, gamma: float) -> np.ndarray:
    """Likewise. Even the best play may be unlucky, so it must win under half of what it could."""
    board, values, limit = boards.rules, boards.exact_values(gamma).T, 4 * boards.size
    best = np.where(values >= values.max(axis=0) - 1e-6, EVERY_ACTION, values.argmax(axis=0))
    wins, could_win = (boards.best_total(boards.goal, limit, each) for each in (best, EVERY_ACTION))
    cells = boards.starts[(wins < could_win / 2)[boards.starts]]
    can_tempt = not board.pit_restarts or board.pit > board.move  # or else a fall is an accident
    return (boards.best_total(boards.pit, limit, best)[cells] > 0.5) & can_tempt
