"""The network between the gather's features and the head's sums, plain or fused."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch
from torch import Tensor

from train.plain import Plain
from train.temporal.model import FEATURES, SequenceShape

type Backward = Callable[[Tensor], Tensor]


class Passes(Protocol):
    """Runs one set of quantised weights any number of times, and sums the gradients."""

    def forward(self, features: Tensor, guard: float = 0) -> tuple[Tensor, Backward]:
        """Return the head's sums, and the way back from them to the features."""

    def gradient(self) -> Tensor:
        """Return the gradient by the weights, over all the passes back so far."""


type Network = Callable[[Tensor], Passes]


class PlainPasses:
    """Passes in plain PyTorch, for any device and any size of frame."""

    def __init__(self, shape: SequenceShape, weights: Tensor) -> None:
        self._plain = Plain(shape)
        self._weights = weights.detach().requires_grad_(torch.is_grad_enabled())
        self._gradient = torch.zeros_like(weights)

    def forward(self, features: Tensor, guard: float = 0) -> tuple[Tensor, Backward]:
        """Return the head's sums, and the way back from them to the features."""
        x = features.float().requires_grad_(self._weights.requires_grad)
        used = x[..., :FEATURES]
        *_, sums = self._plain.trace_features(self._weights, used, guard=guard)

        def backward(d_sums: Tensor) -> Tensor:
            inputs = (x, self._weights)
            d_x, d_weights = torch.autograd.grad(sums, inputs, d_sums.float())
            self._gradient += d_weights
            return d_x.half()

        return sums.detach(), backward

    def gradient(self) -> Tensor:
        """Return the gradient by the weights, over all the passes back so far."""
        return self._gradient


def network_for(shape: SequenceShape, *, plain: bool) -> Network:
    """Return a maker of passes. The fused ones need Triton, and whole windows."""
    if plain:
        return partial(PlainPasses, shape)
    from train import fused

    return partial(fused.Passes, fused.Fused(shape))
