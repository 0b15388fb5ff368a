"""The kernels of train.pixels: the gather's features, and the loss."""

import triton
import triton.language as tl
from triton.language import constexpr, tensor

from train import pixels
from train.fused.tiles import cells, mirror, q8

# A gradient of one level of error is stored as this, midway in half precision's range.
GRADIENT_SCALE = tl.constexpr(16.0)
PIXELS = tl.constexpr(256)  # Output pixels for one program of the loss.

_RED, _GREEN, _BLUE = (tl.constexpr(weight) for weight in pixels.LUMA)
_CHROMA = tl.constexpr(pixels.CHROMA_WEIGHT)
_FLOOR = tl.constexpr(pixels.SOFTNESS**2)

_kernel = triton.jit(do_not_specialize=["side"])


@triton.jit
def _colour(picture: tensor, index: tensor) -> tuple[tensor, tensor, tensor]:
    at = picture + 3 * index
    r, g, b = tl.load(at), tl.load(at + 1), tl.load(at + 2)
    return r.to(tl.float32), g.to(tl.float32), b.to(tl.float32)


@triton.jit
def _opponent(r: tensor, g: tensor, b: tensor) -> tuple[tensor, tensor, tensor]:
    return r + 2 * g + b, 2 * (r - b), 2 * g - r - b


@triton.jit
def _channel(picture: tensor, index: tensor, channel: tensor) -> tensor:
    r, g, b = _colour(picture, index)
    luma, orange, green = _opponent(r, g, b)
    return 257 * tl.where(channel == 0, luma, tl.where(channel == 1, orange, green))


@_kernel
def features(
    low: tensor,
    sources: tensor,
    result: tensor,
    side: tensor,
    token: constexpr,
) -> None:
    """Write 16 tokens' features, followed by a one for the source's row of the hint."""
    span: constexpr = token + 2
    across, start = side // token, tl.program_id(0) * 16
    picture = start // (across * across)
    i = start % (across * across) + tl.arange(0, 16)[:, None]
    y, x, k = i // across * token, i % across * token, tl.arange(0, 32 * token)[None, :]
    dy, dx = k // 3 // span - 1, k // 3 % span - 1
    low += picture * side * side * 3
    first = _channel(low, y * side + x, k % 3)
    other = _channel(low, mirror(y + dy, side) * side + mirror(x + dx, side), k % 3)
    own = first * (1 / (1 << 18)) - tl.where(k % 3 == 0, 0.5, 0.0)
    values = tl.where((dy == 0) & (dx == 0), own, (other - first) * (1 / (1 << 16)))
    hint = k - 3 * span * span
    ones = tl.where(hint == tl.load(sources + picture), 1.0, 0.0)
    values = q8(tl.where(hint < 0, values, ones))
    tl.store(result + start * 32 * token + cells(16, 32 * token), values)


@triton.jit
def _catmull_rom(offset: tensor, output: tensor) -> tensor:
    """Return an output coordinate's weight for the input that far from its own."""
    d = tl.abs(offset + 0.25 - 0.5 * (output % 2))
    far = tl.where(d < 2, ((2.5 - 0.5 * d) * d - 4) * d + 2, 0.0)
    return tl.where(d < 1, (1.5 * d - 2.5) * d * d + 1, far)


@triton.jit
def _widened(least: tensor, most: tensor, value: tensor) -> tuple[tensor, tensor]:
    return tl.minimum(least, value), tl.maximum(most, value)


@triton.jit
def _interpolate(low: tensor, y: tensor, x: tensor, side: tensor) -> tuple[tensor, ...]:
    """Return red, green and blue, and the limits of the three corrections."""
    red = tl.zeros((PIXELS,), tl.float32)
    green, blue = red, red
    least0, least1, least2 = red + 4096, red + 4096, red + 4096
    most0, most1, most2 = red - 4096, red - 4096, red - 4096
    for dy in range(-2, 3):
        line, down = mirror(y // 2 + dy, side) * side, _catmull_rom(dy, y)
        for dx in tl.static_range(-2, 3):
            r, g, b = _colour(low, line + mirror(x // 2 + dx, side))
            weight = down * _catmull_rom(dx, x)
            red, green, blue = red + weight * r, green + weight * g, blue + weight * b
            c0, c1, c2 = _opponent(r, g, b)
            least0, most0 = _widened(least0, most0, c0)
            least1, most1 = _widened(least1, most1, c1)
            least2, most2 = _widened(least2, most2, c2)
    span0, span1, span2 = most0 - least0, most1 - least1, most2 - least2
    return red, green, blue, span0 * 0.25, span1 * 0.25, span2 * 0.25


@triton.jit
def _correction(sums: tensor, limit: tensor) -> tuple[tensor, tensor]:
    """Return a correction in levels, and the factor of its gradient."""
    change = tl.load(sums) * (255 / 8)
    free = tl.where(tl.abs(change) < limit, GRADIENT_SCALE, 0.0)
    return tl.clamp(change, -limit, limit), free


@triton.jit
def _cost(error: tensor, rms: tensor) -> tuple[tensor, tensor]:
    """Return an error's term of the loss, and the slope but for a picture's factor."""
    inverse = tl.rsqrt(error * error + _FLOOR)
    cost = tl.where(rms, error * error, (error * error + _FLOOR) * inverse)
    return cost, tl.where(rms, error, error * inverse)


@_kernel
def loss(
    sums: tensor,
    low: tensor,
    high: tensor,
    use_rms: tensor,
    costs: tensor,
    d_sums: tensor,
    side: tensor,
    token: constexpr,
    width: constexpr,
) -> None:
    """Write the sum of some pixels' terms of the loss, and their gradients."""
    start, area, rms = tl.program_id(0) * PIXELS, 4 * side * side, tl.load(use_rms)
    picture, i = start // area, start % area + tl.arange(0, PIXELS)
    y, x, across = i // (2 * side), i % (2 * side), side // token
    r, g, b, limit0, limit1, limit2 = _interpolate(
        low + picture * side * side * 3, y, x, side
    )
    at = (picture * across + y // 2 // token) * across + x // 2 // token
    pixel = y // 2 % token * token + x // 2 % token
    at = at * width + 12 * pixel + 3 * (y % 2 * 2 + x % 2)
    d0, free0 = _correction(sums + at, limit0)
    d1, free1 = _correction(sums + at + 1, limit1)
    d2, free2 = _correction(sums + at + 2, limit2)
    true_r, true_g, true_b = _colour(high, picture * area + i)
    r = tl.clamp(r + d0 + d1 - d2, 0.0, 255.0) - true_r
    g = tl.clamp(g + d0 + d2, 0.0, 255.0) - true_g
    b = tl.clamp(b + d0 - d1 - d2, 0.0, 255.0) - true_b
    cost0, luma = _cost(_RED * r + _GREEN * g + _BLUE * b, rms)
    cost1, orange = _cost((r - b) * 0.5, rms)
    cost2, green = _cost((2 * g - r - b) * 0.25, rms)
    tl.store(costs + tl.program_id(0), tl.sum(cost0 + _CHROMA * (cost1 + cost2)))
    orange = _CHROMA * orange + (_RED - _BLUE) * luma
    green = _CHROMA * green + (_GREEN - _RED - _BLUE) * luma
    tl.store(d_sums + at, (luma * free0).to(tl.float16))
    tl.store(d_sums + at + 1, (orange * free1).to(tl.float16))
    tl.store(d_sums + at + 2, (green * free2).to(tl.float16))
