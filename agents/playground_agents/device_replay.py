"""A copy of the replay buffer on the GPU, so that each frame is transferred only once."""

import numpy as np
import torch
from torch import Tensor

from playground_agents.replay import Replay


class DeviceReplay:
    def __init__(self, replay: Replay, device: torch.device) -> None:
        self.replay, self.device = replay, device
        self.frames = torch.zeros_like(torch.from_numpy(replay.frames), device=device)
        self.masks = torch.zeros_like(torch.from_numpy(replay.masks), device=device)
        self.columns = {
            name: torch.zeros_like(torch.from_numpy(column), device=device)
            for name, column in replay.columns.items()
        }
        self._frames_sent = self._sent = 0

    def gather(self, numbers: np.ndarray) -> dict[str, Tensor]:
        """The same as `Replay.gather`, on the device."""
        replay = self.replay
        self._send(replay.frames, self.frames, self._frames_sent, replay.frames_added)
        self._send(replay.masks, self.masks, self._frames_sent, replay.frames_added)
        for name, column in replay.columns.items():
            self._send(column, self.columns[name], self._sent, replay.added)
        self._frames_sent, self._sent = replay.frames_added, replay.added

        slots = torch.as_tensor(numbers % replay.capacity, device=self.device)
        found = {name: column[slots] for name, column in self.columns.items()}
        for name, mask in (("observation", "mask"), ("next_observation", "next_mask")):
            if replay.layout.mask_size:
                found[mask] = self.masks[found[name][..., -1] % len(self.frames)].float()
            found[name] = self.frames[found[name] % len(self.frames)].flatten(
                numbers.ndim, numbers.ndim + 1
            )
        return found

    @staticmethod
    def _send(ring: np.ndarray, copy: Tensor, start: int, stop: int) -> None:
        start = max(start, stop - len(ring))
        while start < stop:  # twice, where the new part wraps around
            slot = start % len(ring)
            part = ring[slot : slot + stop - start]
            copy[slot : slot + len(part)] = torch.from_numpy(part)
            start += len(part)
