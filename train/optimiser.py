"""Muon for the matrices and Adam for the rest, on one flat vector of weights."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from train.rounding import Grid
from train.shape import CHANNELS, Entry, Shape

_MOMENTUM = 0.95
_SQUARE_MEMORY = 0.99
_ADAM_RATE = 0.25
# A strength is multiplied by up to 100, and a position counts in eighths.
_OTHER_RATES = {Grid.STRENGTH: _ADAM_RATE / 25, Grid.POSITION: 1.0}
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_LONGEST_SIDE = 9 * CHANNELS  # A convolution's.


class Optimiser:
    """Updates weights in place, and never waits for the device."""

    def __init__(self, shape: Shape, weights: Tensor, decay: float) -> None:
        self.weights = weights
        self._shape = shape
        self._momentum = torch.zeros_like(weights)
        self._square = torch.zeros_like(weights)
        self._usual_norm = torch.full((), 1e3, device=weights.device)
        self._by_muon = shape.spread([_by_muon(entry) for entry in shape.entries])
        self._rates = shape.spread([_rate(entry) for entry in shape.entries])
        self._decay = self._by_muon * decay

        self._to_matrices = _matrix_places(shape, weights.device)
        order = torch.arange(self._to_matrices.numel(), device=weights.device)
        back = order.new_zeros(shape.count + 1)
        self._from_matrices = back.scatter_(0, self._to_matrices.flatten(), order)[:-1]

    def step(self, gradient: Tensor, rate: Tensor, settle_above: Tensor) -> None:
        """Take one step, in which E4M3 weights above settle_above stay rounded.

        However small the rate, a weight whose best value lies between two E4M3 values
        keeps jumping between them. Settling the large weights first lets the smaller
        ones, whose steps are finer, make up for the rounding.
        """
        rounded = self._shape.quantise(self.weights)
        settled = self._shape.quantise.e4m3 & (rounded.abs() > settle_above)
        gradient = self._clipped(gradient.masked_fill(settled, 0))
        self._momentum.lerp_(gradient, 1 - _MOMENTUM)
        self._square.lerp_(gradient.square(), 1 - _SQUARE_MEMORY)
        ahead = gradient.lerp(self._momentum, _MOMENTUM)  # Nesterov's look ahead.

        matrices = pad(ahead, (0, 1)).take(self._to_matrices)
        muon = _orthogonalise(matrices).take(self._from_matrices)
        adam = ahead / (self._square.sqrt() + 1e-10)
        update = torch.where(self._by_muon, muon, adam) * self._rates
        update.addcmul_(self.weights, self._decay)
        self.weights.addcmul_(update, rate, value=-1)
        torch.where(settled, rounded, self.weights, out=self.weights)

    def _clipped(self, gradient: Tensor) -> Tensor:
        """Drop what overflowed, and shorten a gradient to twice the usual length."""
        gradient = gradient.nan_to_num(0, 0, 0)
        norm = gradient.norm() + 1e-6
        allowed = torch.minimum(norm, 2 * self._usual_norm)
        self._usual_norm.lerp_(allowed, 0.05)
        return gradient * (allowed / norm)


def _by_muon(entry: Entry) -> bool:
    return entry.name.endswith("weight") and entry.stage.kind != "head"


def _rate(entry: Entry) -> float:
    """Return the factor of the learning rate for a tensor."""
    if _by_muon(entry):
        rows, columns = entry.size
        return math.sqrt(max(1, rows / columns))
    return _OTHER_RATES.get(entry.grid, _ADAM_RATE)


def _matrix_places(shape: Shape, device: torch.device) -> Tensor:
    """Return the places in the flat vector of all Muon's matrices, as one batch.

    Each has CHANNELS rows or columns, and zeros do not disturb the iteration, so they
    are turned and padded to one size. The padding is one place past the vector's end.
    """
    places = shape.split(torch.arange(shape.count, device=device))
    matrices = []
    for stage, name, size, _ in filter(_by_muon, shape.entries):
        matrix = places[stage][name] if size[0] == CHANNELS else places[stage][name].T
        room = _LONGEST_SIDE - matrix.shape[1]
        matrices.append(pad(matrix, (0, room), value=shape.count))
    return torch.stack(matrices)


def _orthogonalise(x: Tensor) -> Tensor:
    """Bring the singular values of each matrix near to 1."""
    a, b, c = _NEWTON_SCHULZ
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-12)
    x = x.half() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        polynomial = gram.baddbmm(gram, gram, beta=b, alpha=c)
        x = x.baddbmm(polynomial, x, beta=a)
    return x.float()
