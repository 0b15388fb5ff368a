"""What training minimises. Errors are in 8-bit levels."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from train import pixels
from train.data import Batch

SOFTNESS = 0.5  # Errors below about this count as their squares.

# Nothing flows back through a closed gate or a clamp, so without these two pulls whole
# layers die there. Each is a loss for one value, on the scale of one output pixel's.
LIFT = 2.0**-7  # Times how far a convolution's sum is below -2, where its gate closes.
HOLD = 2.0**-2  # Times half the square of how far its result is beyond ±ROOM.
ROOM = 2.0

_USUAL = 8.0  # A crop with about this error has an emphasis of 1.
_CLEAN = 2.0  # Crops with less error than this get little more emphasis.
_RISKY = (0.95, 1.1)  # Caution sets in between these times the interpolation's error.


class Loss(NamedTuple):
    """The loss's settings, as docs/training.md explains them.

    rms is a scalar on the device, since it changes during a run. The batch begins
    with so many pairs of twins. guard multiplies LIFT and HOLD.
    """

    rms: Tensor
    power: float
    chroma: float
    drift: float
    steady: float
    caution: float
    twins: int
    guard: float = 1.0

    def of(self, out: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the loss of an unrounded output, and its crops' mean rms error."""
        error = out - batch.high
        squares = _squares(error)
        soft = self._mean((squares + SOFTNESS**2).sqrt())
        plain = self._mean(_squares(pixels.interpolated(batch.low) - batch.high))
        root, emphasis = self.weigh(self._mean(squares), plain)
        drift = out.mean((1, 2)) - batch.low.float().mean((1, 2))
        faults = self.drift_weights(root.detach()) * drift.square().mean(1)
        faults = faults + self.steady * self._flicker(pixels.luma(error))
        fit = torch.where(self.rms, root, soft)
        # The faults pull as if they were part of the mean square.
        return (emphasis * (fit + faults / (2 * root.detach()))).mean(), root.mean()

    def weigh(self, mean_squares: Tensor, plain: Tensor) -> tuple[Tensor, Tensor]:
        """Return each crop's root mean square, and the fixed factor of its loss.

        plain holds the mean squares that interpolation alone would leave.
        """
        own, (least, most) = mean_squares.detach(), _RISKY
        risk = (own - least * plain) / ((most - least) * (plain + _CLEAN**2))
        emphasis = ((own + _CLEAN**2) / _USUAL**2) ** ((self.power - 1) / 2)
        emphasis = emphasis * (1 + self.caution * risk.clamp(0, 1))
        return (mean_squares + SOFTNESS**2).sqrt(), emphasis

    def drift_weights(self, roots: Tensor) -> Tensor:
        """Return each crop's weight of drift, which a large error does not excuse."""
        return self.drift * (roots / _USUAL).clamp(min=1).square()

    def _mean(self, colours: Tensor) -> Tensor:
        """Return each crop's mean of luma plus the two weighted colour differences."""
        luma, orange, green = colours.mean((1, 2)).unbind(-1)
        return luma + self.chroma * (orange + green)

    def _flicker(self, error: Tensor) -> Tensor:
        """Return the mean square by which each twin's error is off the two's mean."""
        first, second = error[: 2 * self.twins : 2], error[1 : 2 * self.twins : 2]
        halves = (first[:, 1:, 1:] - second[:, :-1, :-1]) / 2
        means = halves.square().sum((1, 2)) / error[0].numel()
        return pad(means.repeat_interleave(2), (0, len(error) - 2 * self.twins))


def _squares(error: Tensor) -> Tensor:
    """Return the squares of an error's luma and of its two colour differences."""
    chroma = pixels.opponent(error)[..., 1:] / 4
    return torch.cat([pixels.luma(error)[..., None], chroma], -1).square()
