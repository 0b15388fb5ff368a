"""The stages that are one matrix: gather, merge, expansion and head.

A width of 128 stands for the 2x2 tokens of the level above. An expansion's matrix has
the skip's weights after its bias.
"""

import triton
import triton.language as tl
from triton.language import constexpr, tensor

from train.fused.tiles import add_matrix, add_row, matrix, q8, row, unless_clamped

_kernel = triton.jit(do_not_specialize=["count", "side"])


@triton.jit
def _cells(tile: tensor, side: tensor, width: constexpr) -> tensor:
    """Return the offsets of 64 tokens, or of the 2x2 tokens above each of them."""
    i, k = tile * 64 + tl.arange(0, 64)[:, None], tl.arange(0, width)[None, :]
    if width == 128:
        return (i + (i // side + k // 64) * side) * 64 + k % 64
    return i * width + k


@_kernel
def linear_forward(
    tokens: tensor,
    skip: tensor,
    weights: tensor,
    result: tensor,
    count: tensor,
    side: tensor,
    inputs: constexpr,
    outputs: constexpr,
) -> None:
    """Write the sums, rounded to activations unless result has single precision."""
    w, bias = matrix(weights, inputs, outputs), row(weights, inputs, outputs)
    for tile in range(tl.program_id(0), count, tl.num_programs(0)):
        sums = tl.dot(tl.load(tokens + _cells(tile, side, inputs)), w) + bias
        places = _cells(tile, side, outputs)
        if outputs == 128:
            sums += tl.load(skip + places) * row(weights, inputs + 1, outputs)
        if result.dtype.element_ty == tl.float16:
            tl.store(result + places, q8(sums))
        else:
            tl.store(result + places, sums)


@_kernel
def linear_backward(
    d_result: tensor,
    tokens: tensor,
    skip: tensor,
    weights: tensor,
    d_tokens: tensor,
    d_skip: tensor,
    d_weights: tensor,
    count: tensor,
    side: tensor,
    inputs: constexpr,
    outputs: constexpr,
) -> None:
    """Take the gradient back. An expansion writes d_skip, and its merge adds it in."""
    w = tl.trans(matrix(weights, inputs, outputs))
    sum_weights = tl.zeros((inputs, outputs), tl.float32)
    sum_bias = tl.zeros((64, outputs), tl.float32)
    sum_skip = sum_bias
    for tile in range(tl.program_id(0), count, tl.num_programs(0)):
        ins, outs = _cells(tile, side, inputs), _cells(tile, side, outputs)
        x, dy = tl.load(tokens + ins), tl.load(d_result + outs)
        sum_weights = tl.dot(tl.trans(x), dy, sum_weights)
        sum_bias += dy
        dx = tl.dot(dy, w)
        if inputs == 128:
            dx += tl.load(d_skip + ins)
        tl.store(d_tokens + ins, unless_clamped(x, dx))
        if outputs == 128:
            sum_skip += dy.to(tl.float32) * tl.load(skip + outs)
            scaled = dy * row(weights, inputs + 1, outputs)
            tl.store(d_skip + outs, scaled.to(tl.float16))
    add_matrix(d_weights, sum_weights)
    add_row(d_weights, inputs, sum_bias)
    if outputs == 128:
        add_row(d_weights, inputs + 1, sum_skip)
