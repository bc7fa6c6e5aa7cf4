"""A network with its target copy and its optimiser."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from playground_agents.equations import soft_update
from playground_agents.options import Options


class Model:
    """Call it for the online network's answer, and `target` for the target network's.

    All weights are views of one flat tensor, so that Adam and the target update are one operation
    each, however many layers there are.
    """

    def __init__(self, network: nn.Module, options: Options, device: torch.device) -> None:
        self.options = options
        self.online = network.to(device).eval()
        self.target_network = copy.deepcopy(self.online)
        self.parameters = _trainable(self.online)
        self.weights = _flatten(self.parameters)
        self.target_weights = _flatten(_trainable(self.target_network))
        self.target_network.requires_grad_(False)
        self.mean = torch.zeros_like(self.weights)  # Adam's running averages of the gradient
        self.mean_square = torch.zeros_like(self.weights)
        self.descents = torch.zeros((), device=device)
        self.learning_rate = torch.zeros((), device=device)
        self.penalty: Tensor | None = None  # what protection adds to the next loss

    @property
    def bytes(self) -> int:
        return self.weights.nbytes

    def __call__(self, *inputs: Tensor) -> Tensor:
        return self.online(*inputs)

    def target(self, *inputs: Tensor) -> Tensor:
        return (self.target_network if self.options.target_network else self.online)(*inputs)

    def gradient(self, loss: Tensor) -> Tensor:
        return self.joined(torch.autograd.grad(loss, self.parameters, materialize_grads=True))

    def joined(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat([part.flatten() for part in parts])

    def optimize(self, loss: Tensor) -> None:
        """One step of Adam down the gradient of `loss`. Kingma and Ba 2015."""
        if self.penalty is not None:
            loss, self.penalty = loss + self.penalty, None
        gradient = self.gradient(loss)
        if self.options.gradient_clip:
            length = gradient.square().sum().sqrt()
            gradient *= (self.options.gradient_clip / (length + 1e-6)).clamp(max=1.0)
        adam(
            [self.weights], [gradient], [self.mean], [self.mean_square], [], [self.descents],
            lr=self.learning_rate, beta1=0.9, beta2=0.999, eps=1e-8,
            weight_decay=0.0, amsgrad=False, maximize=False, fused=True,
        )  # fmt: skip

    def update_target(self, tau: Tensor) -> None:
        """Move the target network toward the online one. A `tau` of 1 is a hard copy."""
        if self.options.target_network:
            soft_update(self.target_weights, self.weights, tau)

    def state(self) -> dict[str, Tensor]:
        """Every tensor that an update changes."""
        names = ("weights", "target_weights", "mean", "mean_square", "descents")
        return {name: getattr(self, name) for name in names}


def _trainable(network: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in network.parameters() if parameter.requires_grad]


def _flatten(parameters: list[nn.Parameter]) -> Tensor:
    flat = nn.utils.parameters_to_vector(parameters).detach()
    nn.utils.vector_to_parameters(flat, parameters)
    return flat
