"""What training minimises. Errors are in 8-bit levels."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, pad

from train import pixels
from train.data import Batch
from train.data.strength import beyond_true

SOFTNESS = 0.5  # Errors below about this count as their squares.

# Nothing flows back through a closed gate or a clamp, so without these two pulls whole
# layers die there. Each is a loss for one value, on the scale of one output pixel's.
LIFT = 2.0**-7  # Times how far a convolution's sum is below -2, where its gate closes.
HOLD = 2.0**-2  # Times half the square of how far its result is beyond ±ROOM.
ROOM = 2.0

# Ink is a pixel whose truth is darker than this, beside colours that span more.
INK_LEVEL = 40
INK_SPAN = 64

_USUAL = 8.0  # A crop with about this error has an emphasis of 1.
_CLEAN = 2.0  # Crops with less error than this get little more emphasis.
_RISKY = (0.95, 1.1)  # Caution sets in between these times the interpolation's error.
_STILL = 0.05  # Shimmer below about this counts as its square.
_FAINT_LINE = 6.0  # Fainter slopes count for little, or they would be invented.


class Loss(NamedTuple):
    """The loss's settings, as docs/training.md explains them.

    rms is a scalar on the device, since it changes during a run. The batch begins
    with so many moving twins, and then still ones. guard multiplies LIFT and HOLD.
    """

    rms: Tensor
    power: float = 0
    chroma: float = 0
    drift: float = 0
    steady: float = 0
    calm: float = 0
    ink: float = 0
    crisp: float = 0
    caution: float = 0
    moving: int = 0
    still: int = 0
    guard: float = 1.0

    def of(self, out: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the loss of an unrounded output, and its crops' mean rms error."""
        error = out - batch.high
        gain = 1 + self.ink * _is_ink(batch)
        squares = _squares(error, gain)
        plain = self._mean(_squares(pixels.interpolated(batch.low) - batch.high, gain))
        root, emphasis = self.weigh(self._mean(squares), plain)
        charbonnier = self._mean((squares + SOFTNESS**2).sqrt())
        fit = torch.where(self.rms, root, charbonnier)

        fixed = root.detach()
        drift = out.mean((1, 2)) - batch.low.float().mean((1, 2))
        faults = self.drift_weights(fixed) * drift.square().mean(1)
        faults = faults + self.luma_faults(pixels.luma(error), batch, fixed)
        # The faults pull as if they were part of the mean square.
        return (emphasis * (fit + faults / (2 * fixed))).mean(), root.mean()

    def weigh(self, mean_squares: Tensor, plain: Tensor) -> tuple[Tensor, Tensor]:
        """Return each crop's root mean square, and the fixed factor of its loss.

        plain holds the mean squares that interpolation alone would leave.
        """
        own = mean_squares.detach()
        least, most = _RISKY
        risk = (own - least * plain) / ((most - least) * (plain + _CLEAN**2))
        emphasis = ((own + _CLEAN**2) / _USUAL**2) ** ((self.power - 1) / 2)
        emphasis = emphasis * (1 + self.caution * risk.clamp(0, 1))
        return (mean_squares + SOFTNESS**2).sqrt(), emphasis

    def drift_weights(self, roots: Tensor) -> Tensor:
        """Return each crop's weight of drift, which a large error does not excuse."""
        return self.drift * (roots / _USUAL).clamp(min=1).square()

    def luma_faults(self, error: Tensor, batch: Batch, roots: Tensor) -> Tensor:
        """Return each crop's flicker, shimmer and blunt lines, from its luma error."""
        moving, still, singles = error.tensor_split(
            [2 * self.moving, 2 * (self.moving + self.still)]
        )
        flicker = self.steady * _flicker(moving.float())
        # This undoes a crop's emphasis: a level of shimmer shows alike in any crop.
        usual = roots[len(moving) : len(moving) + len(still)] / _USUAL
        shimmer = self.calm * usual.square() * _shimmer(still.float())
        faults = pad(torch.cat([flicker, shimmer]), (0, len(singles)))
        if not self.crisp:
            return faults
        target = pixels.luma(batch.high)
        blunt = (_lines(target + error) - _lines(target)).square().sum(1).mean((1, 2))
        return faults + self.crisp * beyond_true(batch.strength) * blunt

    def _mean(self, colours: Tensor) -> Tensor:
        """Return each crop's mean of luma plus the two weighted colour differences."""
        luma, orange, green = colours.mean((1, 2)).unbind(-1)
        return luma + self.chroma * (orange + green)


def _is_ink(batch: Batch) -> Tensor:
    """Mark near-black pixels among strong colours, where a slight tint is plain."""
    span = pixels.limits(batch.low)[..., 1:].amax(-1, keepdim=True)
    return (batch.high.amax(-1, keepdim=True) < INK_LEVEL) & (span > INK_SPAN)


def _squares(error: Tensor, colour_gain: Tensor) -> Tensor:
    """Return the squares of an error's luma and of its two colour differences."""
    chroma = pixels.opponent(error)[..., 1:] / 4 * colour_gain
    return torch.cat([pixels.luma(error)[..., None], chroma], -1).square()


def _flicker(error: Tensor) -> Tensor:
    """Return the mean square by which each moving twin's error is off their mean."""
    halves = (error[::2, 1:, 1:] - error[1::2, :-1, :-1]) / 2
    return _for_both(halves.square().mean((1, 2)))


def _shimmer(error: Tensor) -> Tensor:
    """Return how far the outputs of still twins lie apart, on average."""
    apart = ((error[::2] - error[1::2]).square() + _STILL**2).sqrt() - _STILL
    return _for_both(apart.mean((1, 2)))


def _for_both(values: Tensor) -> Tensor:
    return torch.stack([values, values], 1).flatten()


def _lines(luma: Tensor) -> Tensor:
    """Return how steep lines are and which way they run, over small squares.

    A gradient's square, as a complex number, is the same on both sides of a line and
    wherever in the square it lies, while a texture's directions cancel. So a match
    asks for sharp lines even where their place is uncertain, and for no invented
    texture. The result is [N, 2, H / 3, W / 3], scaled back to levels.
    """
    falling = luma[:, 1:, 1:] - luma[:, :-1, :-1]
    rising = luma[:, :-1, 1:] - luma[:, 1:, :-1]
    squares = torch.stack(
        [(falling.square() - rising.square()) / 2, falling * rising], 1
    )
    means = avg_pool2d(squares, 5, 3)
    return means * (means.square().sum(1, keepdim=True) + _FAINT_LINE**4) ** -0.25
