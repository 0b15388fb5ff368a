"""The block's kernels. Each program loops over windows and keeps its weights.

    tokens  --conv_forward-->  first  = tokens + act(conv(tokens))
            --mix_forward--->  second = first + attention(normed = norm(first))
                               result = second + MLP(norm(second))

The way back is mlp_backward, attention_backward, residual_backward and conv_backward,
and d_NAME is the gradient by NAME. A window is 64 tokens of 32 channels: 2048
values. A matrix's bias is one more row, so a head's query, key and value are 33 x 16.

A block's input and output are grids. What lies between is stored window by window,
with the mirrored tokens that edge windows have. A backward kernel sums its weights'
gradients over its loop, and adds them to memory once.
"""

import triton
import triton.language as tl
from triton.language import constexpr, tensor

from train import loss
from train.fused.tiles import (
    act,
    add_matrix,
    add_row,
    cells,
    clamp,
    half,
    limited,
    matrix,
    mirror,
    norm_backward,
    norm_scale,
    q8,
    rcp,
    round8,
    row,
    token_cells,
    unless_clamped,
    window_cells,
    window_tokens,
)

_LIFT, _HOLD, _ROOM = (tl.constexpr(c) for c in (loss.LIFT, loss.HOLD, loss.ROOM))

# One compilation serves every size.
_kernel = triton.jit(do_not_specialize=["count", "side", "shift"])


@triton.jit
def _neighbours() -> tuple[tensor, tensor, tensor]:
    """Return dy, dx and the channel of the 256 values around a token."""
    k = tl.arange(0, 256)[None, :]
    tap = k // 32 + k // 128  # The second half skips the centre.
    return tap // 3 - 1, tap % 3 - 1, k % 32


@_kernel
def conv_forward(
    tokens: tensor,
    conv: tensor,
    first: tensor,
    slopes: tensor,
    count: tensor,
    side: tensor,
    shift: tensor,
) -> None:
    """Write first = x + act(conv(x)). The matrix has the centre tap last."""
    around, centre = matrix(conv, 256, 32), matrix(conv + 256 * 32, 32, 32)
    bias = row(conv, 288, 32)
    dy, dx, channel = _neighbours()
    for window in range(tl.program_id(0), count, tl.num_programs(0)):
        picture, y, x = window_tokens(window, side, shift)
        grid = tokens + picture * side * side * 32
        own = tl.load(grid + token_cells(mirror(y, side) * side + mirror(x, side)))
        near = mirror(y[:, None] + dy, side) * side + mirror(x[:, None] + dx, side)
        sums = tl.dot(tl.load(grid + (near * 32 + channel)), around)
        a, slope = act(tl.dot(own, centre, sums) + bias)
        here = window * 2048 + cells(64, 32)
        tl.store(first + here, limited(own + ((a + half(2)) - half(2))))
        tl.store(slopes + here, slope)


@triton.jit
def _head(
    qkv: tensor, position: tensor, out: tensor, head: tensor
) -> tuple[tensor, ...]:
    """Load a head's weights. Its position bias comes with the 192 of exact.Exp."""
    q = qkv + head * 3 * 33 * 16
    k, v = q + 33 * 16, q + 66 * 16
    return (
        matrix(q, 32, 16),
        row(q, 32, 16),
        matrix(k, 32, 16),
        row(k, 32, 16),
        matrix(v, 32, 16),
        matrix(position + head * 4096, 64, 64) + half(192),
        matrix(out + head * 512, 16, 32),
    )


@triton.jit
def _project(n: tensor, head: tl.tuple) -> tuple[tensor, tensor, tensor]:
    """Return one head's queries, keys and values of the normed tokens n."""
    w_q, q_bias, w_k, k_bias, w_v, _, _ = head
    q, k, v = tl.dot(n, w_q), tl.dot(n, w_k), tl.dot(n, w_v)
    return q8(q + q_bias), q8(k + k_bias), q8(v)


@triton.jit
def _softmax(q: tensor, k: tensor, bias: tensor) -> tuple[tensor, tensor, tensor]:
    """Return the shares, the column of 1 / z, and e where it was not clamped.

    e, and so z, is an eighth of its defined size. That changes no mean, and keeps
    the carrier that rounds the shares within half precision.
    """
    raised = tl.dot(q, tl.trans(k)).to(tl.float16) + bias
    held = clamp(raised, 186, 200.75)
    # The bits of 192 are 0x5A00 and its step is 1/8; those of 1/8 are 96 << 7.
    e = ((held.to(tl.int16, bitcast=True) - (0x5A00 - 96)) << 7).to(
        tl.float16, bitcast=True
    )
    z = tl.sum(e.to(tl.float32), 1)
    whole = (z.to(tl.int32, bitcast=True) & 0x7F800000).to(tl.float32, bitcast=True)
    carrier = (whole * 8).to(tl.float16)[:, None]
    return (
        (e + carrier) - carrier,
        rcp(z)[:, None],
        tl.where(held == raised, e, half(0)),
    )


@triton.jit
def _add_attention(r: tensor, n: tensor, head: tl.tuple) -> tensor:
    """Add one head's part of the attention to the residual r."""
    _, _, _, _, _, bias, w_out = head
    q, k, v = _project(n, head)
    shares, inverse, _ = _softmax(q, k, bias)
    return tl.dot(q8(tl.dot(shares, v) * inverse), w_out, r)


@triton.jit
def _slice(up: tensor, down: tensor, number: tensor) -> tuple[tensor, tensor, tensor]:
    """Load the weights of 64 hidden units, which is as many as the registers hold."""
    up += number * 33 * 64
    return matrix(up, 32, 64), row(up, 32, 64), matrix(down + number * 2048, 64, 32)


@triton.jit
def _add_mlp(r: tensor, n: tensor, weights: tl.tuple) -> tensor:
    """Add one slice's part of the MLP to the residual r."""
    w_up, bias, w_down = weights
    a, _ = act(tl.dot(n, w_up) + bias)
    return tl.dot(q8(a), w_down, r)


@_kernel
def mix_forward(
    first: tensor,
    qkv: tensor,
    position: tensor,
    out: tensor,
    up: tensor,
    down: tensor,
    normed: tensor,
    second: tensor,
    result: tensor,
    count: tensor,
    side: tensor,
    shift: tensor,
    slices: constexpr,
) -> None:
    """Write second = first + attention, and result = second + MLP, in 1 or 2 slices."""
    one, other = _head(qkv, position, out, 0), _head(qkv, position, out, 1)
    front, back = _slice(up, down, 0), _slice(up, down, slices - 1)
    for window in range(tl.program_id(0), count, tl.num_programs(0)):
        here = window * 2048 + cells(64, 32)
        h = tl.load(first + here)
        n = round8(h * norm_scale(h))
        tl.store(normed + here, n)
        r = _add_attention(_add_attention(h.to(tl.float32), n, one), n, other)
        h = limited(r)
        tl.store(second + here, h)
        n = round8(h * norm_scale(h))
        r = _add_mlp(r, n, front)
        if slices == 2:
            r = _add_mlp(r, n, back)
        places, inside = window_cells(window, side, shift)
        tl.store(result + places, q8(r), inside)


@_kernel
def mlp_backward(
    d_result: tensor,
    second: tensor,
    up: tensor,
    down: tensor,
    d_second: tensor,
    d_up: tensor,
    d_down: tensor,
    count: tensor,
    side: tensor,
    shift: tensor,
    number: constexpr,
) -> None:
    """Take the gradient back through a slice of the MLP. The slices add up."""
    w_up, bias, w_down = _slice(up, down, number)
    sum_up = tl.zeros((64, 32), tl.float32)
    sum_down, sum_bias = sum_up, tl.zeros((64, 64), tl.float32)
    for window in range(tl.program_id(0), count, tl.num_programs(0)):
        here = window * 2048 + cells(64, 32)
        places, inside = window_cells(window, side, shift)
        dy = tl.load(d_result + places, inside, 0.0)
        h = tl.load(second + here)
        scale = norm_scale(h)
        n = round8(h * scale)
        a, slope = act(tl.dot(n, w_up) + bias)
        a = q8(a)
        sum_down = tl.dot(tl.trans(a), dy, sum_down)
        da = unless_clamped(a, tl.dot(dy, tl.trans(w_down))) * slope
        sum_up = tl.dot(tl.trans(da), n, sum_up)
        sum_bias += da
        dh = norm_backward(h, scale, tl.dot(da, tl.trans(w_up)))
        earlier = tl.load(d_second + here) if number else dy
        tl.store(d_second + here, earlier + unless_clamped(h, dh))
    d_up += number * 33 * 64
    add_matrix(d_up, tl.trans(sum_up))
    add_row(d_up, 32, sum_bias)
    add_matrix(d_down + number * 2048, sum_down)


@_kernel
def attention_backward(
    d_second: tensor,
    normed: tensor,
    qkv: tensor,
    position: tensor,
    out: tensor,
    d_normed: tensor,
    d_qkv: tensor,
    d_position: tensor,
    d_out: tensor,
    count: tensor,
) -> None:
    """Take the gradient back through one head, into that head's own d_normed."""
    head = tl.program_id(0) % 2
    weights = _head(qkv, position, out, head)
    w_q, _q_bias, w_k, _k_bias, w_v, bias, w_out = weights
    sum_q = tl.zeros((32, 16), tl.float32)
    sum_k, sum_v, sum_out = sum_q, sum_q, sum_q
    sum_q_bias = tl.zeros((64, 16), tl.float32)
    sum_k_bias, sum_position = sum_q_bias, tl.zeros((64, 64), tl.float32)
    for window in range(tl.program_id(0) // 2, count, tl.num_programs(0) // 2):
        here = window * 2048 + cells(64, 32)
        n, dr = tl.load(normed + here), tl.load(d_second + here)
        q, k, v = _project(n, weights)
        shares, inverse, free = _softmax(q, k, bias)
        mean = tl.dot(shares, v) * inverse
        rounded = q8(mean)

        # Back through the output matrix and the softmax, to the scores.
        sum_out = tl.dot(tl.trans(dr), rounded, sum_out)
        d_mean = unless_clamped(rounded, tl.dot(dr, tl.trans(w_out)))
        # Normalising first keeps both products within half precision.
        dv = tl.dot(tl.trans(shares * inverse.to(tl.float16)), d_mean)
        centred = tl.dot(d_mean, tl.trans(v)) - tl.sum(d_mean * mean, 1)[:, None]
        ds = centred.to(tl.float16) * (free * (inverse * 0.693147).to(tl.float16))
        sum_position += ds

        # Back through the three projections.
        dq = unless_clamped(q, tl.dot(ds, k))
        dk = unless_clamped(k, tl.dot(tl.trans(ds), q))
        dv = unless_clamped(v, dv)
        sum_q_bias += dq
        sum_k_bias += dk
        sum_q = tl.dot(tl.trans(n), dq, sum_q)
        sum_k = tl.dot(tl.trans(n), dk, sum_k)
        sum_v = tl.dot(tl.trans(n), dv, sum_v)
        dn = tl.dot(dk, tl.trans(w_k), tl.dot(dq, tl.trans(w_q)))
        dn = tl.dot(dv, tl.trans(w_v), dn)
        tl.store(d_normed + head * count * 2048 + here, dn.to(tl.float16))
    d_qkv += head * 3 * 33 * 16
    add_matrix(d_qkv, sum_q)
    add_row(d_qkv, 32, sum_q_bias)
    add_matrix(d_qkv + 33 * 16, sum_k)
    add_row(d_qkv, 65, sum_k_bias)
    add_matrix(d_qkv + 66 * 16, sum_v)
    add_matrix(d_out + head * 512, tl.trans(sum_out))
    add_matrix(d_position + head * 4096, sum_position)


@_kernel
def residual_backward(
    d_second: tensor,
    d_normed: tensor,
    first: tensor,
    slopes: tensor,
    d_first: tensor,
    d_sums: tensor,
    d_tokens: tensor,
    d_conv: tensor,
    guard: tensor,
    count: tensor,
    side: tensor,
    shift: tensor,
) -> None:
    """Take the gradient back to the convolution's sums, and clear d_tokens.

    It gains guard times the pulls of train.loss.
    d_first and d_sums are grids of all the windows inside a border of zeros.
    """
    sum_bias, padded = tl.zeros((64, 32), tl.float32), side + 2 * shift + 2
    for window in range(tl.program_id(0), count, tl.num_programs(0)):
        here = window * 2048 + cells(64, 32)
        h, dn = tl.load(first + here), tl.load(d_normed + here).to(tl.float32)
        dn += tl.load(d_normed + count * 2048 + here)
        dr, slope = tl.load(d_second + here), tl.load(slopes + here)
        dr += norm_backward(h, norm_scale(h), dn)
        beyond = h - clamp(h, -_ROOM, _ROOM)
        dr = unless_clamped(h, dr + beyond * (guard * _HOLD))
        ds = tl.where(slope == 0, -guard * _LIFT, dr * slope).to(tl.float16)
        sum_bias += ds
        picture, y, x = window_tokens(window, side, shift)
        there = token_cells((picture * padded + y + shift + 1) * padded + x + shift + 1)
        tl.store(d_first + there, dr)
        tl.store(d_sums + there, ds)
        places, inside = window_cells(window, side, shift)
        tl.store(d_tokens + places, tl.zeros((64, 32), tl.float16), inside)
    add_row(d_conv, 288, sum_bias)


@_kernel
def conv_backward(
    d_first: tensor,
    d_sums: tensor,
    tokens: tensor,
    conv: tensor,
    d_tokens: tensor,
    d_conv: tensor,
    count: tensor,
    side: tensor,
    shift: tensor,
) -> None:
    """Add the gradient of each of count padded tokens to the token that it mirrors.

    Thanks to the border of zeros, neighbours lie at fixed offsets and need no mask.
    """
    k = tl.arange(0, 256)[:, None]
    turned = k // 32 * 1024 + k % 32 + tl.arange(0, 32)[None, :] * 32
    around, centre = tl.load(conv + turned), tl.trans(matrix(conv + 256 * 32, 32, 32))
    sum_around = tl.zeros((256, 32), tl.float32)
    sum_centre = tl.zeros((32, 32), tl.float32)
    padded = side + 2 * shift + 2
    dy, dx, channel = _neighbours()
    near = (tl.arange(0, 64)[:, None] - dy * padded - dx) * 32 + channel
    for tile in range(tl.program_id(0), tl.cdiv(count, 64), tl.num_programs(0)):
        i = tile * 64 + tl.arange(0, 64)
        here = tile * 2048 + cells(64, 32)
        strip = i // padded  # The row, counted through all the pictures.
        real = (i < count)[:, None]
        y = mirror(strip % padded - shift - 1, side)
        x = mirror(i % padded - shift - 1, side)
        places = token_cells((strip // padded * side + y) * side + x)
        own = tl.load(tokens + places, real, 0.0)
        d_around = tl.load(d_sums + tile * 2048 + near)
        d_centre = tl.load(d_sums + here)
        d_own = tl.dot(d_centre, centre, tl.dot(d_around, around))
        sum_around = tl.dot(tl.trans(d_around), own, sum_around)
        sum_centre = tl.dot(tl.trans(own), d_centre, sum_centre)
        d_own = unless_clamped(own, d_own + tl.load(d_first + here))
        tl.atomic_add(d_tokens + places, d_own, real, sem="relaxed")
    tl.atomic_add(d_conv + turned, sum_around, sem="relaxed")
    add_matrix(d_conv + 256 * 32, sum_centre)
