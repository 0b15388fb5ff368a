"""The kernels of train.pixels and train.loss."""

import triton
import triton.language as tl
from triton.language import constexpr, tensor

from train import loss, pixels, shape
from train.fused.tiles import cells, mirror, q8_feature

# A gradient of one level of error is stored as this, midway in half precision's range.
GRADIENT_SCALE = tl.constexpr(16.0)
PIXELS = tl.constexpr(256)  # Output pixels for one program of the loss.

_RED, _GREEN, _BLUE = (tl.constexpr(weight) for weight in pixels.LUMA)
_SOURCES = tl.constexpr(shape.SOURCES)
_INK_LEVEL = tl.constexpr(loss.INK_LEVEL)
_INK_SPAN = tl.constexpr(loss.INK_SPAN)
_FLOOR = tl.constexpr(loss.SOFTNESS**2)

_kernel = triton.jit(do_not_specialize=["side"])


@triton.jit
def _colour(picture: tensor, index: tensor) -> tuple[tensor, tensor, tensor]:
    """Load the red, green and blue of the pixels with these indices."""
    at = picture + 3 * index
    r, g, b = tl.load(at), tl.load(at + 1), tl.load(at + 2)
    return r.to(tl.float32), g.to(tl.float32), b.to(tl.float32)


@triton.jit
def _opponent(r: tensor, g: tensor, b: tensor) -> tuple[tensor, tensor, tensor]:
    return r + 2 * g + b, 2 * (r - b), 2 * g - r - b


@triton.jit
def _channel(picture: tensor, index: tensor, channel: tensor) -> tensor:
    """Load one of the network's colours, on the scale of 16 bits."""
    r, g, b = _colour(picture, index)
    luma, orange, green = _opponent(r, g, b)
    return 257 * tl.where(channel == 0, luma, tl.where(channel == 1, orange, green))


@_kernel
def features(
    low: tensor,
    sources: tensor,
    strengths: tensor,
    result: tensor,
    side: tensor,
    token: constexpr,
) -> None:
    """Write 16 tokens' features, then a one for the source's hint, and the strength."""
    span: constexpr = token + 2
    across, start = side // token, tl.program_id(0) * 16
    picture = start // (across * across)
    i = start % (across * across) + tl.arange(0, 16)[:, None]
    y, x = i // across * token, i % across * token
    k = tl.arange(0, 32 * token)[None, :]  # The feature: row, column, colour.
    dy, dx = k // 3 // span - 1, k // 3 % span - 1
    low += picture * side * side * 3
    first = _channel(low, y * side + x, k % 3)
    other = _channel(low, mirror(y + dy, side) * side + mirror(x + dx, side), k % 3)
    own = first * (1 / (1 << 18)) - tl.where(k % 3 == 0, 0.5, 0.0)
    values = tl.where((dy == 0) & (dx == 0), own, (other - first) * (1 / (1 << 16)))
    hint = k - 3 * span * span
    ones = tl.where(hint == tl.load(sources + picture), 1.0, 0.0)
    told = tl.where(hint == _SOURCES, tl.load(strengths + picture).to(tl.float32), ones)
    values = tl.where(hint < 0, q8_feature(values), told.to(tl.float16))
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
def _place(side: tensor, token: constexpr, width: constexpr) -> tuple[tensor, ...]:
    """Return a program's picture, and its pixels' rows, columns and places in sums."""
    start, area = tl.program_id(0) * PIXELS, 4 * side * side
    picture, i = start // area, start % area + tl.arange(0, PIXELS)
    y, x, across = i // (2 * side), i % (2 * side), side // token
    at = (picture * across + y // 2 // token) * across + x // 2 // token
    pixel = y // 2 % token * token + x // 2 % token
    return picture, y, x, at * width + 12 * pixel + 3 * (y % 2 * 2 + x % 2)


@triton.jit
def _in_planes() -> tuple[tensor, tensor]:
    """Return where a program's pixels lie in a plane of the batch, and its size."""
    return tl.program_id(0) * PIXELS + tl.arange(0, PIXELS), tl.num_programs(0) * PIXELS


@triton.jit
def _correction(sums: tensor, limit: tensor) -> tuple[tensor, tensor]:
    """Return a correction in levels, and 1 where it is not clamped."""
    change = tl.load(sums) * (255 / 8)
    return tl.clamp(change, -limit, limit), (tl.abs(change) < limit).to(tl.int32)


@triton.jit
def _luma_chroma(r: tensor, g: tensor, b: tensor) -> tuple[tensor, tensor, tensor]:
    return r * _RED + g * _GREEN + b * _BLUE, (r - b) * 0.5, (2 * g - r - b) * 0.25


@triton.jit
def _weighted(luma: tensor, orange: tensor, green: tensor, chroma: tensor) -> tensor:
    """Return the sum of the errors' squares, with chroma as the colours' weight."""
    return tl.sum(luma * luma + (orange * orange + green * green) * chroma)


@_kernel
def errors(
    sums: tensor,
    low: tensor,
    high: tensor,
    planes: tensor,
    totals: tensor,
    chroma: tensor,
    ink: tensor,
    side: tensor,
    token: constexpr,
    width: constexpr,
) -> None:
    """Write four planes: the errors in three colours, and flags.

    The flags are a bit for each correction that is not clamped, and a fourth for ink.
    The five totals are of the weighted squares, of the interpolation's own, and of
    how far red, green and blue moved from it, which has the input's mean.
    """
    picture, y, x, at = _place(side, token, width)
    red, green, blue, limit0, limit1, limit2 = _interpolate(
        low + picture * side * side * 3, y, x, side
    )
    d0, free0 = _correction(sums + at, limit0)
    d1, free1 = _correction(sums + at + 1, limit1)
    d2, free2 = _correction(sums + at + 2, limit2)
    r = tl.clamp(red + d0 + d1 - d2, 0.0, 255.0)
    g = tl.clamp(green + d0 + d2, 0.0, 255.0)
    b = tl.clamp(blue + d0 - d1 - d2, 0.0, 255.0)
    totals += 5 * tl.program_id(0)
    tl.store(totals + 2, tl.sum(r - red))
    tl.store(totals + 3, tl.sum(g - green))
    tl.store(totals + 4, tl.sum(b - blue))
    i, plane = _in_planes()
    true_r, true_g, true_b = _colour(high, i)
    is_dark = tl.maximum(tl.maximum(true_r, true_g), true_b) < _INK_LEVEL
    is_ink = (is_dark & (tl.maximum(limit1, limit2) > _INK_SPAN)).to(tl.int32)
    gain = 1 + ink * is_ink
    e0, e1, e2 = _luma_chroma(red - true_r, green - true_g, blue - true_b)
    tl.store(totals + 1, _weighted(e0, gain * e1, gain * e2, chroma))
    e0, e1, e2 = _luma_chroma(r - true_r, g - true_g, b - true_b)
    e1, e2 = gain * e1, gain * e2
    tl.store(totals, _weighted(e0, e1, e2, chroma))
    tl.store(planes + i, e0.to(tl.float16))
    tl.store(planes + plane + i, e1.to(tl.float16))
    tl.store(planes + 2 * plane + i, e2.to(tl.float16))
    flags = free0 + 2 * free1 + 4 * free2 + 8 * is_ink
    tl.store(planes + 3 * plane + i, flags.to(tl.float16))


@triton.jit
def _slope(errors: tensor, rms: tensor, root: tensor) -> tensor:
    """Load errors, and return the slope of their rms or of Charbonnier's loss."""
    error = tl.load(errors).to(tl.float32)
    return error * tl.where(rms, 1 / root, tl.rsqrt(error * error + _FLOOR))


@_kernel
def slopes(
    planes: tensor,
    pulls: tensor,
    roots: tensor,
    emphases: tensor,
    drifts: tensor,
    use_rms: tensor,
    d_sums: tensor,
    chroma: tensor,
    ink: tensor,
    side: tensor,
    token: constexpr,
    width: constexpr,
) -> None:
    """Write the loss's gradient by the sums.

    pulls is the plane of the gradient of Loss.luma_faults. A crop's drifts are in RGB,
    times their weight.
    """
    picture, _, _, at = _place(side, token, width)
    i, plane = _in_planes()
    rms = tl.load(use_rms)
    root = tl.load(roots + picture)
    emphasis = tl.load(emphases + picture)
    flags = tl.load(planes + 3 * plane + i).to(tl.int32)
    colour_weight = emphasis * chroma * (1 + ink * (flags >> 3))

    # The gradient by the error's luma and its two colour differences.
    luma = emphasis * _slope(planes + i, rms, root) + tl.load(pulls + i)
    orange = colour_weight * _slope(planes + plane + i, rms, root)
    green = colour_weight * _slope(planes + 2 * plane + i, rms, root)

    # The network's colour differences move BT.601 luma too, and all three move a mean.
    r, g, b = _colour(drifts, picture)
    pull = emphasis / (3 * root)
    orange += luma * (_RED - _BLUE) + pull * (r - b)
    green += luma * (_GREEN - _RED - _BLUE) + pull * (g - r - b)
    luma += pull * (r + g + b)

    _store(d_sums + at, luma, flags & 1)
    _store(d_sums + at + 1, orange, flags & 2)
    _store(d_sums + at + 2, green, flags & 4)


@triton.jit
def _store(place: tensor, slope: tensor, free: tensor) -> None:
    """Store a slope, or zero where the correction is clamped."""
    tl.store(place, tl.where(free != 0, slope * GRADIENT_SCALE, 0.0).to(tl.float16))
