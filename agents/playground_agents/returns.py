"""Builds n-step transitions from the steps of one episode."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from playground_agents.replay import Replay


class NStepWindow:
    """Holds the last few steps until each knows its next n rewards, or the episode's end."""

    def __init__(self, replay: Replay, n: int, gamma: float) -> None:
        self.replay, self.n, self.gamma = replay, n, gamma
        self.waiting: deque[list[Any]] = deque()  # frames, action, reward sum, discount

    def add(
        self,
        frames: Sequence[int],
        action: Any,
        reward: float,
        next_frames: Sequence[int],
        terminated: bool,
    ) -> None:
        discount = 0.0 if terminated else self.gamma
        if self.n == 1:
            self.replay.add(frames, action, reward, discount, next_frames)
            return
        self.waiting.append([frames, action, 0.0, 1.0])
        for step in self.waiting:
            step[2] += step[3] * reward
            step[3] *= discount
        if terminated:
            self.flush(next_frames)
        elif len(self.waiting) == self.n:
            frames, action, reward, discount = self.waiting.popleft()
            self.replay.add(frames, action, reward, discount, next_frames)

    def flush(self, last_frames: Sequence[int]) -> None:
        """Store what is waiting. A truncated episode still bootstraps from its last observation."""
        while self.waiting:
            frames, action, reward, discount = self.waiting.popleft()
            self.replay.add(frames, action, reward, discount, last_frames)


class OnPolicyWindow(NStepWindow):
    """Holds each step one longer, so as to store the action that followed its n rewards."""

    def __init__(self, replay: Replay, n: int, gamma: float) -> None:
        super().__init__(replay, n + 1, gamma)

    def add(self, frames: Sequence[int], action: Any, *outcome: Any, **named: Any) -> None:
        if len(self.waiting) == self.n - 1:
            before, taken, reward, discount = self.waiting.popleft()
            self.replay.add(before, taken, reward, discount, frames, next_action=action)
        super().add(frames, action, *outcome, **named)
