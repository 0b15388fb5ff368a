"""Muon for the matrices and Adam for the rest, on one flat vector of weights."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from train.rounding import Grid
from train.shape import CHANNELS, Shape

_MOMENTUM = 0.95
_SQUARE_MEMORY = 0.99
_ADAM_RATE = 0.25
# A strength is multiplied by up to 100, and a position counts in eighths.
_OTHER_RATES = {Grid.STRENGTH: _ADAM_RATE / 25, Grid.POSITION: 1.0}
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Optimiser:
    """Updates weights in place, and never waits for the device."""

    def __init__(self, shape: Shape, weights: Tensor, decay: float) -> None:
        self._shape, self.weights = shape, weights
        self._momentum = torch.zeros_like(weights)
        self._square = torch.zeros_like(weights)
        self._usual_norm = torch.full((), 1e3, device=weights.device)

        # Every matrix has CHANNELS rows or columns, and zeros do not disturb the
        # iteration, so all go into one batch. The padding reads one past the end.
        places = shape.split(torch.arange(shape.count, device=weights.device))
        matrices, rates, by_muon = [], [], []
        for stage, name, size, grid in shape.entries:
            by_muon.append(name.endswith("weight") and stage.kind != "head")
            if by_muon[-1]:
                place = places[stage][name]
                place = place if size[0] == CHANNELS else place.T
                room = 9 * CHANNELS - place.shape[1]
                matrices.append(pad(place, (0, room), value=shape.count))
                rates.append(math.sqrt(max(1, size[0] / size[1])))
            else:
                rates.append(_OTHER_RATES.get(grid, _ADAM_RATE))
        self._matrices = torch.stack(matrices)
        order = torch.arange(self._matrices.numel(), device=weights.device)
        back = order.new_zeros(shape.count + 1)
        self._back = back.scatter_(0, self._matrices.flatten(), order)[:-1]
        self._by_muon, self._rates = shape.spread(by_muon), shape.spread(rates)
        self._decay = self._by_muon * decay

    def step(self, gradient: Tensor, rate: Tensor, settle_above: Tensor) -> None:
        """Take one step, in which FP8 weights above settle_above stay rounded.

        However small the rate, a weight whose best value lies between two FP8 values
        keeps jumping between them. Settling the large weights first lets the smaller
        ones, whose steps are finer, make up for the rounding.
        """
        rounded = self._shape.quantise(self.weights)
        settled = self._shape.quantise.e4m3 & (rounded.abs() > settle_above)
        gradient = self._tamed(gradient.masked_fill(settled, 0))
        self._momentum.lerp_(gradient, 1 - _MOMENTUM)
        self._square.lerp_(gradient.square(), 1 - _SQUARE_MEMORY)
        ahead = gradient.lerp(self._momentum, _MOMENTUM)
        muon = _orthogonalise(pad(ahead, (0, 1)).take(self._matrices)).take(self._back)
        adam = ahead / (self._square.sqrt() + 1e-10)
        update = torch.where(self._by_muon, muon, adam) * self._rates
        update.addcmul_(self.weights, self._decay)
        self.weights.addcmul_(update, rate, value=-1)
        torch.where(settled, rounded, self.weights, out=self.weights)

    def _tamed(self, gradient: Tensor) -> Tensor:
        """Drop what overflowed, and shorten a gradient to twice the usual length."""
        gradient = gradient.nan_to_num(0, 0, 0)
        norm = gradient.norm() + 1e-6
        allowed = torch.minimum(norm, 2 * self._usual_norm)
        self._usual_norm.lerp_(allowed, 0.05)
        return gradient * (allowed / norm)


def _orthogonalise(x: Tensor) -> Tensor:
    """Bring the singular values of each matrix near to 1."""
    a, b, c = _NEWTON_SCHULZ
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-12)
    x = x.half() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
