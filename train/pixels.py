"""The two ends of the network: pixels to features, and the head's sums to pixels.

Pictures are [N, H, W, 3]. The network's output is a Catmull-Rom interpolation plus a
correction, which may not exceed the range of the 5x5 input pixels around it. That
is what keeps flat colours exact and greys grey.
"""

import torch
from torch import Tensor

from train import exact
from train.grids import covering, patches, unpatch

LUMA = (0.299, 0.587, 0.114)

_BASE_BITS = 14  # The interpolation's fraction bits.


def features(low: Tensor, token: int, white: int) -> Tensor:
    """Return the gather's input for each token.

    That is how its pixels, and a border of one, differ from its first pixel. The
    first pixel's own place holds its colour, with luma centred on zero.
    """
    colours = opponent(low.int()) * (0xFFFF // white)
    around = patches(covering(colours, token, border=1), token + 2, token)
    around = around.unflatten(3, (-1, 3))
    own = token + 3  # After the border's row, and its first pixel in the next.
    first = around[..., own : own + 1, :]
    values = (around - first) * 2.0**-16
    values[..., own, :] = first[..., 0, :] * 2.0**-18
    values[..., own, 0] -= 0.5
    return exact.q8_feature(values.flatten(3))


def output(sums: Tensor, low: Tensor, token: int, white: int = 255) -> Tensor:
    """Return the upscaled picture in the head's own integer arithmetic."""
    base, spans = _interpolate(low)
    # A sum of 8 stands for white. From here on, levels have 12 fraction bits.
    fraction = (_by_pixel(sums, low, token) / exact.SUM_STEP).long() >> 3
    change = fraction.clamp(-(1 << 15), 1 << 15) * white >> 3
    limit = spans << 10  # The spans are at four times their size.
    total = (base >> (_BASE_BITS - 12)) + _rgb(change.clamp(-limit, limit))
    return ((total + (1 << 11)) >> 12).clamp(0, white)


def unrounded(sums: Tensor, low: Tensor, token: int) -> Tensor:
    """Return the 8-bit picture before it is rounded, with its gradient."""
    base, spans = _interpolate(low)
    change = _by_pixel(sums, low, token) * (255 / 8)
    limit = spans / 4
    held = change.detach().clamp(-limit, limit)
    change = exact.through(held, change, change.abs() < limit)
    out = base / (1 << _BASE_BITS) + _rgb(change)
    return exact.through(out.detach().clamp(0, 255), out)


def interpolated(low: Tensor) -> Tensor:
    """Return the picture that the network corrects, unrounded and unclamped."""
    base, _ = _interpolate(low)
    return base / (1 << _BASE_BITS)


def limits(low: Tensor) -> Tensor:
    """Return how many levels each output pixel's three corrections may reach."""
    _, spans = _interpolate(low)
    return spans / 4


def psnr(out: Tensor, high: Tensor) -> float:
    """Return the PSNR of studio-range luma, without two pixels at each edge.

    It is the mean over pictures, each of which counts as at most 60 dB.
    """
    error = luma((out.float() - high)[:, 2:-2, 2:-2]) * (219 / 255**2)
    mean_squares = error.square().mean((1, 2)).clamp(min=1e-6)
    return float(-10 * mean_squares.log10().mean())


def luma(colours: Tensor) -> Tensor:
    """Return BT.601 luma."""
    r, g, b = colours.unbind(-1)
    return LUMA[0] * r + LUMA[1] * g + LUMA[2] * b


def opponent(colours: Tensor) -> Tensor:
    """Return the network's colours (luma, orange, green) at four times their size."""
    r, g, b = colours.unbind(-1)
    return torch.stack([r + 2 * g + b, 2 * (r - b), 2 * g - r - b], -1)


def _rgb(colours: Tensor) -> Tensor:
    """Undo opponent, for colours at their own size."""
    luma, orange, green = colours.unbind(-1)
    return torch.stack([luma + orange - green, luma + green, luma - orange - green], -1)


def _by_pixel(sums: Tensor, low: Tensor, token: int) -> Tensor:
    """Lay the head's sums out as the output picture."""
    _, height, width, _ = low.shape
    return unpatch(unpatch(sums, token)[:, :height, :width], 2)


def _interpolate(low: Tensor) -> tuple[Tensor, Tensor]:
    """Return Catmull-Rom times 2^14, and the opponent colours' ranges over 5x5."""
    base = covering(low.int(), 1, border=2)
    least = most = opponent(base)
    for axis in (1, 2):
        a, b, c, d, e = base.unfold(axis, 5, 1).unbind(-1)
        before = 111 * c + 29 * b - 9 * d - 3 * a
        after = 111 * c + 29 * d - 9 * b - 3 * e
        base = torch.stack([before, after], axis + 1).flatten(axis, axis + 1)
        least = least.unfold(axis, 5, 1).amin(-1)
        most = most.unfold(axis, 5, 1).amax(-1)
    return base, unpatch((most - least).repeat(1, 1, 1, 4), 2)
