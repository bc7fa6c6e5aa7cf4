"""The networks: a trunk that reads observations, and a head for each job."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from playground_agents.options import Options

Shape = tuple[int, ...]  # (numbers,) or (channels, rows, columns)
FEWEST_REDUCED = 8  # images; for fewer, converting the weights costs more than bfloat16 saves


def layers(widths: Sequence[int], options: Options) -> nn.Sequential:
    stack = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        stack.append(nn.Linear(inputs, outputs))
        if options.layer_norm:
            stack.append(nn.LayerNorm(outputs, elementwise_affine=False))
        stack.append(nn.ReLU())
    return stack


class Trunk(nn.Module):
    """Convolutions if the observation is an image, then fully connected layers."""

    def __init__(self, shape: Shape, hidden: Sequence[int], options: Options) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        self.reduced_precision = options.precision == "bfloat16"
        self.auto_contrast = options.auto_contrast
        features, *sides = shape
        if sides:
            for channels, kernel, stride, padding in options.kernels:
                self.convolutions.append(nn.Conv2d(features, channels, kernel, stride, padding))
                self.convolutions.append(nn.ReLU(inplace=True))
                features = channels
                sides = [(side + 2 * padding - kernel) // stride + 1 for side in sides]
            features *= sides[0] * sides[1]
        self.layers = layers([features, *hidden], options)
        self.width = [features, *hidden][-1]

    def forward(self, observation: Tensor) -> Tensor:
        if observation.dim() == 2:
            return self.layers(observation)
        pixels = self._levelled(observation.contiguous(memory_format=torch.channels_last))
        is_acting_on_few = len(pixels) < FEWEST_REDUCED and not torch.is_grad_enabled()
        if is_acting_on_few or not self.reduced_precision:
            return self._read(pixels)
        with torch.autocast(pixels.device.type, torch.bfloat16, cache_enabled=False):
            return self._read(pixels).float()

    def _levelled(self, picture: Tensor) -> Tensor:
        if not self.auto_contrast:
            return picture.to(torch.float32, copy=True).mul_(1 / 255)
        shades = picture.float().permute(0, 2, 3, 1)  # as they lie in memory
        flat = shades.flatten(1)
        return F.layer_norm(flat, flat.shape[1:], eps=1.0).view_as(shades).permute(0, 3, 1, 2)

    def _read(self, pixels: Tensor) -> Tensor:
        features = self.convolutions(pixels)
        return self.layers(features.permute(0, 2, 3, 1).flatten(1))  # channels last: no copy


class QNetwork(nn.Module):
    """One value per action, or with `atoms`, a row of that many."""

    def __init__(self, shape: Shape, actions: int, options: Options, atoms: int = 0) -> None:
        super().__init__()
        self.trunk, self.atoms = Trunk(shape, options.hidden, options), atoms
        self.head = nn.Linear(self.trunk.width, actions * (atoms or 1))

    def forward(self, observation: Tensor) -> Tensor:
        return in_rows(self.head(self.trunk(observation)), self.atoms)


def in_rows(outputs: Tensor, atoms: int) -> Tensor:
    return outputs.unflatten(1, (-1, atoms)) if atoms else outputs


class Actor(nn.Module):
    """The action to take, before tanh squeezes it into [-1, 1]."""

    def __init__(self, shape: Shape, actions: int, options: Options) -> None:
        super().__init__()
        self.trunk = Trunk(shape, options.hidden, options)
        self.head = nn.Linear(self.trunk.width, actions)
        for weights in self.head.parameters():  # start far from where tanh is flat
            nn.init.uniform_(weights, -3e-3, 3e-3)

    def forward(self, observation: Tensor) -> Tensor:
        return self.head(self.trunk(observation))


class Critic(nn.Module):
    """The value of taking an action in a state."""

    def __init__(self, shape: Shape, actions: int, options: Options) -> None:
        super().__init__()
        before = 1 if options.action_joins == "hidden" else 0
        self.trunk = Trunk(shape, options.hidden[:before], options)
        widths = [self.trunk.width + actions, *options.hidden[before:]]
        self.layers = layers(widths, options)
        self.head = nn.Linear(widths[-1], 1)

    def forward(self, observation: Tensor, action: Tensor) -> Tensor:
        joined = torch.cat([self.trunk(observation), action], dim=1)
        return self.head(self.layers(joined)).squeeze(1)


class LearnedNumber(nn.Module):
    def __init__(self, first: float) -> None:
        super().__init__()
        self.number = nn.Parameter(torch.tensor([first]))

    def forward(self) -> Tensor:
        return self.number
