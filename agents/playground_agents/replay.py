"""Experience replay in preallocated rings.

Each frame is stored once. A transition holds the numbers of the frames that make up its two
observations. Frames and transitions are numbered from the start of the run, and number n lives in
slot n % capacity.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Layout:
    capacity: int
    frame_shape: tuple[int, ...]
    frame_dtype: Any
    stack: int = 1
    action_size: int | None = None  # None for one whole number
    reach: int = 8  # how many frames can be added between a frame and the last transition to use it
    mask_size: int = 0  # the number of actions, if each frame has a mask
    has_next_action: bool = False

    @property
    def frame_capacity(self) -> int:
        # Each episode has one frame more than transitions. Pictures are too large to allow for the
        # worst case, so with very short episodes the oldest transitions leave a little early.
        per_transition = 1.04 if len(self.frame_shape) > 1 else 2
        return int(self.capacity * per_transition) + 3 * self.reach

    @property
    def frame_bytes(self) -> int:
        return math.prod(self.frame_shape) * np.dtype(self.frame_dtype).itemsize

    @property
    def whole_step_bytes(self) -> int:
        """Of a transition that shares no frames."""
        return 2 * (self.stack * self.frame_bytes + 4 * self.mask_size) + 32

    @property
    def bytes(self) -> int:
        frame = self.frame_bytes + self.mask_size
        transition = 16 * self.stack + 4 * (self.action_size or 2) + 8 + 8 * self.has_next_action
        return self.frame_capacity * frame + self.capacity * transition


class Replay:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.capacity = layout, layout.capacity
        self.limit = layout.capacity  # the most transitions to keep
        self.frames = np.zeros((layout.frame_capacity, *layout.frame_shape), layout.frame_dtype)
        self.masks = np.zeros((len(self.frames), layout.mask_size), np.uint8)
        rows, size = self.capacity, layout.action_size
        self.columns: dict[str, np.ndarray] = {
            "observation": np.zeros((rows, layout.stack), np.int64),
            "action": np.zeros((rows, size), np.float32) if size else np.zeros(rows, np.int64),
            "reward": np.zeros(rows, np.float32),
            "discount": np.zeros(rows, np.float32),
            "next_observation": np.zeros((rows, layout.stack), np.int64),
        }
        if layout.has_next_action:
            self.columns["next_action"] = np.zeros(rows, np.int64)
        self.step_bytes = sum(
            x[0].nbytes for x in (self.frames, self.masks, *self.columns.values())
        )
        self.frames_added = self.added = self._first = 0

    def add_frame(self, frame: np.ndarray, mask: np.ndarray | None = None) -> int:
        number, frames = self.frames_added, self.frames
        if mask is not None:
            self.masks[number % len(frames)] = mask
        frames[number % len(frames)], self.frames_added = frame, number + 1
        return number

    def add(
        self,
        frames: Sequence[int],
        action: Any,
        reward: float,
        discount: float,
        next_frames: Sequence[int],
        next_action: int = -1,
    ) -> None:
        slot, columns = self.added % self.capacity, self.columns
        if len(frames) == 1:  # NumPy stores a number in a quarter of the time of a list
            columns["observation"][slot, 0] = frames[0]
            columns["next_observation"][slot, 0] = next_frames[0]
        else:
            columns["observation"][slot], columns["next_observation"][slot] = frames, next_frames
        columns["action"][slot] = action
        columns["reward"][slot] = reward
        columns["discount"][slot] = discount
        if self.layout.has_next_action:
            columns["next_action"][slot] = next_action
        self.added += 1

    @property
    def first(self) -> int:
        """The number of the oldest transition that is still whole."""
        first = max(self._first, self.added - self.limit)
        safe = self.frames_added - len(self.frames) + self.layout.reach
        while first < self.added and self.columns["observation"][first % self.capacity, 0] < safe:
            first += 1
        self._first = first
        return first

    def forget_before(self, number: int) -> None:
        self._first = number

    def clear(self) -> None:
        self.forget_before(self.added)

    def origins(self) -> np.ndarray:
        """For each step held, how many were added before it."""
        return np.arange(self.first, self.added)

    def __len__(self) -> int:
        return self.added - self.first

    def following(self, numbers: np.ndarray) -> list[int]:
        """For each of these transitions, the place of the one that starts where it ends, or -1."""
        starts, ends = (
            self.columns[name][numbers % self.capacity, -1].tolist()
            for name in ("observation", "next_observation")
        )
        places = {frame: place for place, frame in enumerate(starts)}
        return [places.get(frame, -1) for frame in ends]

    def gather(self, numbers: np.ndarray) -> dict[str, Any]:
        """The transitions with these numbers, with their frames stacked into observations."""
        slots = numbers % self.capacity
        found = {name: column.take(slots, axis=0) for name, column in self.columns.items()}
        depth, *sides = self.layout.frame_shape
        shape = (*numbers.shape, depth * self.layout.stack, *sides)
        for name, mask in (("observation", "mask"), ("next_observation", "next_mask")):
            if self.layout.mask_size:
                found[mask] = self.masks[found[name][..., -1] % len(self.frames)].astype(np.float32)
            found[name] = self.frames.take(found[name] % len(self.frames), axis=0).reshape(shape)
        return found
