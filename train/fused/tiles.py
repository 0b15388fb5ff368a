"""What the kernels share: train.exact on tiles of 64 tokens, and addressing.

A matrix is stored as [inputs, outputs], followed by its bias.
"""

import triton
import triton.language as tl
from triton.language import constexpr, tensor

from train import exact

_MAX_ACTIVATION = tl.constexpr(exact.MAX_ACTIVATION)
_ACTIVATION_STEP = tl.constexpr(exact.ACTIVATION_STEP)
_FEATURE_STEP = tl.constexpr(exact.FEATURE_STEP)


@triton.jit
def half(value: constexpr) -> tensor:
    """Return a constant that keeps an expression in half precision."""
    return tl.full((), value, tl.float16)


@triton.jit
def clamp(h: tensor, low: constexpr, high: constexpr) -> tensor:
    """Clamp half-precision values."""
    return tl.minimum(tl.maximum(h, half(low)), half(high))


@triton.jit
def _power(h: tensor) -> tensor:
    """Return the power of two at or below the magnitude of a half-precision h."""
    return (h.to(tl.int16, bitcast=True) & 0x7C00).to(tl.float16, bitcast=True)


@triton.jit
def _round_e4m3(h: tensor, least_step: constexpr) -> tensor:
    """Round half precision by passing through a sum that has the wanted step."""
    carrier = tl.maximum(_power(h), half(8 * least_step)) * half(192)
    return (h + carrier) - carrier


@triton.jit
def round8(h: tensor) -> tensor:
    """Round half precision that is within the limits to an activation."""
    return _round_e4m3(h, _ACTIVATION_STEP)


@triton.jit
def limited(x: tensor) -> tensor:
    """Round to half precision, and clamp to the range of activations."""
    return clamp(x.to(tl.float16), -_MAX_ACTIVATION, _MAX_ACTIVATION)


@triton.jit
def q8(x: tensor) -> tensor:
    """Clamp and round to an activation."""
    return round8(limited(x))


@triton.jit
def q8_feature(x: tensor) -> tensor:
    """Clamp and round to one of the gather's inputs."""
    return _round_e4m3(clamp(x.to(tl.float16), -4, 4), _FEATURE_STEP)


@triton.jit
def unless_clamped(value: tensor, gradient: tensor) -> tensor:
    """Return the gradient in half precision, and zero where value is at its limit."""
    free = tl.abs(value) < half(_MAX_ACTIVATION)
    return tl.where(free, gradient.to(tl.float16), half(0))


@triton.jit
def act(x: tensor) -> tuple[tensor, tensor]:
    """Return the activation function and its slope."""
    h = x.to(tl.float16)
    quarter = h * half(0.25)
    gate = clamp(quarter + half(0.5), 0, 1)
    return h * gate, gate + tl.where(tl.abs(h) < half(2), quarter, half(0))


@triton.jit
def _truncate(x: tensor, bits: constexpr) -> tensor:
    return (x.to(tl.int32, bitcast=True) & -(1 << bits)).to(tl.float32, bitcast=True)


@triton.jit
def rcp(x: tensor) -> tensor:
    """Approximate 1/x."""
    a = _truncate(x, 16)
    y = _truncate(0x7EF40000 - a.to(tl.int32, bitcast=True), 18)
    return _truncate((y * (2 - a * y)).to(tl.int32, bitcast=True) + 0x10000, 17)


@triton.jit
def norm_scale(h: tensor) -> tensor:
    """Return the column of factors that give each row a root mean square of 1/2."""
    squares = ((h * h + half(0.125)) - half(0.125)).to(tl.float32)
    a = _truncate(tl.sum(squares, 1) * 0.125 + 0.0078125, 17)
    y = _truncate(0x5F3B0000 - (a.to(tl.int32, bitcast=True) >> 1), 19)
    return _truncate(y * (1.5 - 0.5 * a * y * y), 17).to(tl.float16)[:, None]


@triton.jit
def norm_backward(h: tensor, scale: tensor, gradient: tensor) -> tensor:
    """Turn a gradient by h * scale into one by h."""
    n = (h * scale).to(tl.float32)
    return (gradient - n * (0.125 * tl.sum(gradient * n, 1))[:, None]) * scale


@triton.jit
def cells(rows: constexpr, columns: constexpr) -> tensor:
    """Return the offsets of a dense array."""
    return tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :]


@triton.jit
def token_cells(index: tensor) -> tensor:
    """Return the offsets of the tokens with the given indices."""
    return index[:, None] * 32 + tl.arange(0, 32)[None, :]


@triton.jit
def matrix(base: tensor, rows: constexpr, columns: constexpr) -> tensor:
    """Load a dense array."""
    return tl.load(base + cells(rows, columns))


@triton.jit
def row(base: tensor, number: constexpr, columns: constexpr) -> tensor:
    """Load one row of a dense array, such as a bias, in single precision."""
    values = tl.load(base + number * columns + tl.arange(0, columns))
    return values.to(tl.float32)[None, :]


@triton.jit
def add_matrix(base: tensor, values: tensor) -> None:
    """Add to a dense array that other programs add to as well."""
    tl.atomic_add(base + cells(values.shape[0], values.shape[1]), values, sem="relaxed")


@triton.jit
def add_row(base: tensor, number: constexpr, values: tensor) -> None:
    """Add the sum of the rows of values to one row of a dense array."""
    offsets = number * values.shape[1] + tl.arange(0, values.shape[1])
    tl.atomic_add(base + offsets, tl.sum(values, 0), sem="relaxed")


@triton.jit
def mirror(i: tensor, side: tensor) -> tensor:
    """Reflect a coordinate into the grid, once."""
    return tl.minimum(tl.maximum(i, -1 - i), 2 * side - 1 - i)


@triton.jit
def window_tokens(
    window: tensor, side: tensor, shift: tensor
) -> tuple[tensor, tensor, tensor]:
    """Return a window's picture, and its tokens' rows and columns, inside or not."""
    across, i = (side + 2 * shift) // 8, tl.arange(0, 64)
    strip = window // across
    y, x = strip % across * 8 + i // 8, window % across * 8 + i % 8
    return strip // across, y - shift, x - shift


@triton.jit
def window_cells(window: tensor, side: tensor, shift: tensor) -> tuple[tensor, tensor]:
    """Return the offsets of a window's tokens in the grid, and which are inside."""
    picture, y, x = window_tokens(window, side, shift)
    inside = (y >= 0) & (y < side) & (x >= 0) & (x < side)
    return token_cells((picture * side + y) * side + x), inside[:, None]
