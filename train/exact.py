"""The arithmetic of model format 2 on float32 tensors, bit for bit.

Go's internal/network/exact defines it, and docs/arithmetic.md explains it. Each
function has the gradient of the smooth function that it approximates.
"""

import math

import torch
from torch import Tensor

MAX_STEPS = 120  # The largest E4M3 value that is also a signed byte.
ACTIVATION_STEP = 2.0**-5
MAX_ACTIVATION = MAX_STEPS * ACTIVATION_STEP
FEATURE_STEP = 2.0**-7
MAX_FEATURE = 4.0
SUM_STEP = 2.0**-15


def through(value: Tensor, x: Tensor, slope: Tensor | float = 1.0) -> Tensor:
    """Return value, with the given derivative by x."""
    return value + (x - x.detach()) * slope if x.requires_grad else value


def f16(x: Tensor) -> Tensor:
    """Round to half precision."""
    return x.half().float()


def power_below(x: Tensor) -> Tensor:
    """Return the power of two at or below the magnitude of x."""
    return _float(_bits(x) & 0x7F800000)


def round_to_step(x: Tensor, step: Tensor | float) -> Tensor:
    """Round to a multiple of a power of two, ties to even."""
    return (x / step).round() * step


def round_e4m3(x: Tensor, least_step: Tensor | float) -> Tensor:
    """Round to four significant bits, but never finer than least_step."""
    return round_to_step(x, (power_below(x) / 8).clamp(min=least_step))


def q8(x: Tensor) -> Tensor:
    """Round to an activation."""
    return _unless_clamped(round_e4m3(_clamped_f16(x), ACTIVATION_STEP), x)


def q8_feature(x: Tensor) -> Tensor:
    """Round to one of the gather's inputs, which are finer than activations."""
    return round_e4m3(f16(x.clamp(-MAX_FEATURE, MAX_FEATURE)), FEATURE_STEP)


def act(x: Tensor) -> Tensor:
    """Return x times a gate that rises from 0 at -2 to 1 at 2."""
    h = f16(x.detach())
    gate = f16(h * 0.25 + 0.5).clamp(0, 1)
    slope = gate + 0.25 * h * (h.abs() < 2)
    return through(f16(h * gate), x, slope)


def residual(x: Tensor, a: Tensor) -> Tensor:
    """Add a result of act to an activation, so that it can start an exact sum."""
    stepped = f16(a.detach() + 2) - 2  # A multiple of 2^-10.
    return _unless_clamped(_clamped_f16(x + stepped), x + a)


def norm(r: Tensor) -> Tensor:
    """Scale the last axis to a root mean square of 1/2."""
    h = _unless_clamped(_clamped_f16(r), r)
    stepped = f16(f16(h.detach() ** 2) + 0.125) - 0.125  # A multiple of 2^-13.
    squares = through(stepped, h, 2 * h.detach())
    return q8(h * _rsqrt(squares.sum(-1, keepdim=True) * 0.125 + 2**-7))


def weighted_mean(scores: Tensor, bias: Tensor, values: Tensor) -> Tensor:
    """Return the mean of values, weighted by a softmax in base 2 of scores + bias."""
    e = _exp(scores, bias)
    z = e.sum(-1, keepdim=True)
    # On this step every share fits an unsigned byte.
    shares = through(round_to_step(e.detach(), power_below(z.detach()) / 128), e)
    return q8(shares @ values * _rcp(z))


def _exp(scores: Tensor, bias: Tensor) -> Tensor:
    """Approximate 2^(scores + bias), with the exponent held between -6 and 8.75."""
    # Around 192, half precision has a step of an eighth.
    raised = f16(f16(scores.detach()) + (bias.detach() + 192))
    held = raised.clamp(186, 200.75)
    eighths = (8 * (held - 192)).int()
    # The whole part becomes the float's exponent, and the eighths its fraction.
    e = _float((eighths + 127 * 8) << 20)
    return through(e, scores + bias, math.log(2) * e * (held == raised))


def _rcp(x: Tensor) -> Tensor:
    """Approximate 1/x by a guess from the bits and one exact Newton step."""
    a = _truncate(x.detach(), 16)
    guess = _truncate(_float(0x7EF40000 - _bits(a)), 18)
    refined = guess * (2 - a * guess)
    result = _truncate(_float(_bits(refined) + 0x10000), 17)
    return through(result, x, -(result**2))


def _rsqrt(x: Tensor) -> Tensor:
    """Approximate 1/sqrt(x) in the same way."""
    a = _truncate(x.detach(), 17)
    guess = _truncate(_float(0x5F3B0000 - (_bits(a) >> 1)), 19)
    result = _truncate(guess * (1.5 - 0.5 * a * guess * guess), 17)
    return through(result, x, -0.5 * result**3)


def _clamped_f16(x: Tensor) -> Tensor:
    return f16(x.detach().clamp(-MAX_ACTIVATION, MAX_ACTIVATION))


def _unless_clamped(value: Tensor, x: Tensor) -> Tensor:
    """Return value, which passes a gradient on to x except at the limit."""
    return through(value, x, value.abs() < MAX_ACTIVATION)


def _bits(x: Tensor) -> Tensor:
    return x.view(torch.int32)


def _float(bits: Tensor) -> Tensor:
    return bits.view(torch.float32)


def _truncate(x: Tensor, bits: int) -> Tensor:
    """Clear so many of the lowest bits."""
    return _float(_bits(x) & -(1 << bits))
