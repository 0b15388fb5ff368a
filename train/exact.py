"""The arithmetic of Go's internal/network/exact on float32 tensors, bit for bit.

Each function has the gradient of the smooth function that it approximates.
"""

import math

import torch
from torch import Tensor

MAX_ACTIVATION = 4.0
SUM_STEP = 2.0**-15


def through(value: Tensor, x: Tensor, slope: Tensor | float = 1.0) -> Tensor:
    """Return value, with the given derivative by x."""
    return value + (x - x.detach()) * slope if x.requires_grad else value


def f16(x: Tensor) -> Tensor:
    """Round to half precision."""
    return x.half().float()


def _bits(x: Tensor) -> Tensor:
    return x.view(torch.int32)


def _float(bits: Tensor) -> Tensor:
    return bits.view(torch.float32)


def _power(x: Tensor) -> Tensor:
    """Return the power of two at or below the magnitude of x."""
    return _float(_bits(x) & 0x7F800000)


def _truncate(x: Tensor, bits: int) -> Tensor:
    return _float(_bits(x) & -(1 << bits))


def round_e4m3(x: Tensor, min_normal: float) -> Tensor:
    """Round to three fraction bits; below min_normal the step stays the same."""
    step = _power(x).clamp(min=min_normal) / 8
    return (x / step).round() * step


def _limited(value: Tensor, x: Tensor) -> Tensor:
    return through(value, x, value.abs() < MAX_ACTIVATION)


def _clamped_f16(x: Tensor) -> Tensor:
    return f16(x.detach().clamp(-MAX_ACTIVATION, MAX_ACTIVATION))


def q8(x: Tensor) -> Tensor:
    """Round to an activation."""
    return _limited(round_e4m3(_clamped_f16(x), 2**-4), x)


def act(x: Tensor) -> Tensor:
    """Return x times a gate that rises from 0 at -2 to 1 at 2."""
    h = f16(x.detach())
    gate = f16(h * 0.25 + 0.5).clamp(0, 1)
    return through(f16(h * gate), x, gate + 0.25 * h * (h.abs() < 2))


def residual(x: Tensor, a: Tensor) -> Tensor:
    """Add a result of act to an activation, so that it can start an exact sum."""
    return _limited(_clamped_f16(x + (f16(a.detach() + 2) - 2)), x + a)


def norm(r: Tensor) -> Tensor:
    """Scale the last axis to a root mean square of 1/2."""
    h = _limited(_clamped_f16(r), r)
    squares = through(f16(f16(h.detach() ** 2) + 0.125) - 0.125, h, 2 * h.detach())
    return q8(h * _rsqrt(squares.sum(-1, keepdim=True) * 0.125 + 2**-7))


def weighted_mean(scores: Tensor, bias: Tensor, values: Tensor) -> Tensor:
    """Return the mean of values, weighted by a softmax in base 2 of scores + bias."""
    raised = f16(f16(scores.detach()) + (bias.detach() + 192))
    held = raised.clamp(186, 200.75)
    e = _float(((8 * (held - 192)).int() + 127 * 8) << 20)
    e = through(e, scores + bias, math.log(2) * e * (held == raised))
    z = e.sum(-1, keepdim=True)
    c = _power(z.detach()) * 0.125
    shares = through(f16(e.detach() + c) - c, e)
    return q8(shares @ values * _rcp(z))


def _rcp(x: Tensor) -> Tensor:
    a = _truncate(x.detach(), 16)
    y = _truncate(_float(0x7EF40000 - _bits(a)), 18)
    result = _truncate(_float(_bits(y * (2 - a * y)) + 0x10000), 17)
    return through(result, x, -(result**2))


def _rsqrt(x: Tensor) -> Tensor:
    a = _truncate(x.detach(), 17)
    y = _truncate(_float(0x5F3B0000 - (_bits(a) >> 1)), 19)
    result = _truncate(y * (1.5 - 0.5 * a * y * y), 17)
    return through(result, x, -0.5 * result**3)
