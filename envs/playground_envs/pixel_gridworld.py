"""The pixel gridworld of Arthur Juliani's "Deep Q-Networks and Beyond"."""

from typing import Any

import gymnasium as gym
import numpy as np

from playground_envs.board import ACTION_NAMES, MOVES, check_size

PIXELS, MOVE_LIMIT = 84, 50
REWARDS = (1.0, 1.0, 1.0, 1.0, -1.0, -1.0)
BLUE, GREEN, RED = (0, 0, 255), (0, 255, 0), (255, 0, 0)


class PixelGridworld(gym.Env[np.ndarray, int]):
    """Collect green goals and avoid red fires, from pixels alone.

    Actions: 0 up, 1 down, 2 left, 3 right.
    Observation: an 84x84 RGB picture of the board, or of the 3x3 cells around the blue player
    when `partial` is set.
    Rewards: +1 on a goal and -1 on a fire, which then reappears on a random free cell.
    Endings: truncated after `move_limit` moves.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 6}  # noqa: RUF012
    action_names = ACTION_NAMES
    move_limit = MOVE_LIMIT

    def __init__(
        self, size: int = 5, partial: bool = False, render_mode: str | None = None
    ) -> None:
        check_size(size, size)
        self.size, self.partial, self.render_mode = size, partial, render_mode
        self.observation_space = gym.spaces.Box(0, 255, (PIXELS, PIXELS, 3), np.uint8)
        self.action_space = gym.spaces.Discrete(4)  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        cells = self.np_random.permutation(self.size**2)[: 1 + len(REWARDS)].tolist()
        self.player, *self.objects = cells
        self.moves = 0
        return self._picture(self.partial), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        row = min(max(self.player // self.size + MOVES[action][0], 0), self.size - 1)
        column = min(max(self.player % self.size + MOVES[action][1], 0), self.size - 1)
        self.player, reward = row * self.size + column, 0.0
        if self.player in self.objects:
            touched = self.objects.index(self.player)
            free = [cell for cell in range(self.size**2) if cell not in self.objects]
            self.objects[touched] = free[self.np_random.integers(len(free))]
            reward = REWARDS[touched]
        self.moves += 1
        return self._picture(self.partial), reward, False, self.moves >= self.move_limit, {}

    def render(self) -> Any:
        return self._picture(partial=False) if self.render_mode else None

    def _picture(self, partial: bool) -> np.ndarray:
        cells = np.full((self.size + 2, self.size + 2, 3), 255, np.uint8)
        inside = cells[1:-1, 1:-1]
        inside[:] = 0
        for cell, reward in zip(self.objects, REWARDS, strict=True):
            inside[divmod(cell, self.size)] = GREEN if reward > 0 else RED
        row, column = divmod(self.player, self.size)
        inside[row, column] = BLUE
        if partial:
            cells = cells[row : row + 3, column : column + 3]
        nearest = np.arange(PIXELS) * len(cells) // PIXELS
        return cells.take(nearest, axis=1).take(nearest, axis=0)
