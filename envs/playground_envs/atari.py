"""Atari games, played a few frames at a time."""

from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np


@dataclass(frozen=True)
class AtariOptions:
    frame_skip: int = 4
    noop_starts: int = 30
    fire_on_reset: bool = True
    grey: bool = True


class Atari(gym.Wrapper[np.ndarray, int, np.ndarray, int]):
    """Whole games with the game's own rewards; `info["life_lost"]` lets learning treat lives apart.

    Sticky actions are drawn here and not in the emulator, and each game starts from the same
    emulator state, so that a seed and a list of actions reproduce a game exactly.
    """

    def __init__(self, env: gym.Env[Any, Any], options: AtariOptions, sticky: float) -> None:
        super().__init__(env)
        game: Any = env.unwrapped
        self.options, self.sticky, self.ale = options, sticky, game.ale
        self.buttons = self.ale.getMinimalActionSet()
        if len(self.buttons) != game.action_space.n:
            self.buttons = self.ale.getLegalActionSet()
        self.action_names = [name.lower() for name in game.get_action_meanings()]
        self.screen = self.ale.getScreenGrayscale if options.grey else self.ale.getScreenRGB
        self.observation_space = gym.spaces.Box(0, 255, self.screen().shape, np.uint8)
        self.metadata = {**env.metadata, "render_fps": 60 / options.frame_skip}
        self.chance = np.random.default_rng()
        self.held = 0
        env.reset()  # with a seed it would load the game again
        self.opening = self.ale.cloneState(include_rng=True)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None:
            self.chance = np.random.default_rng(seed)
        while True:  # the game can end before the agent gets its first turn
            self.ale.restoreState(self.opening)
            self.held = 0
            # At least one frame, since restoring a state does not redraw the screen.
            for _ in range(self.chance.integers(max(self.options.noop_starts, 1)) + 1):
                self.ale.act(self.buttons[0])
            self._fire()
            if not self.ale.game_over():
                return self.screen(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        lives = self.ale.lives()
        frame, reward = self._hold(action)
        life_lost = self.ale.lives() < lives
        if life_lost and self.options.fire_on_reset:
            reward += self._fire()
            frame = self.screen()
        over = self.ale.game_over(with_truncation=False)
        return frame, reward, over, self.ale.game_truncated(), {"life_lost": life_lost}

    def _hold(self, action: int) -> tuple[np.ndarray, float]:
        reward, before_last = 0.0, None
        for frames_left in range(self.options.frame_skip, 0, -1):
            if self.chance.random() >= self.sticky:
                self.held = action
            reward += self.ale.act(self.buttons[self.held])
            if frames_left == 2:
                before_last = self.screen()
        # Some sprites are drawn on every other frame only.
        last = self.screen()
        return (last if before_last is None else np.maximum(before_last, last)), reward

    def _fire(self) -> float:
        if not self.options.fire_on_reset or "fire" not in self.action_names:
            return 0.0
        fire = self.buttons[self.action_names.index("fire")]
        return float(sum(self.ale.act(fire) for _ in range(4)))
