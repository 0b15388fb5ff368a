"""The network in plain PyTorch. It matches Go's reference bit for bit."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import linear, softshrink

from train import exact, pixels
from train.data import Batch
from train.grids import covering, patches, unpatch
from train.loss import HOLD, LIFT, ROOM, Loss
from train.shape import CHANNELS, HEADS, WINDOW, Shape, Tensors, dense_position


class Plain:
    """Runs quantised weights on any device and any size of picture."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    def trace(
        self,
        weights: Tensor,
        low: Tensor,
        source: Tensor,
        strength: Tensor,
        white: int = 255,
        guard: float = 0,
    ) -> Iterator[Tensor]:
        """Yield each stage's tokens, and last the head's sums.

        The gradient gains guard times the pulls of train.loss.
        """
        x, skips = pixels.features(low, self.shape.token, white), []
        for stage, w in self.shape.split(weights).items():
            match stage.kind:
                case "gather":
                    bias = w["hint"].index_select(0, source)
                    if "strength" in w:
                        bias = bias + strength[:, None] * w["strength"]
                    x = _apply(w, "", x) + bias[:, None, None]
                case "block":
                    x = _block(w, x, stage.shift, guard)
                case "merge":
                    skips.append(x)
                    x = _apply(w, "", patches(covering(x, 2), 2, 2))
                case "expand":
                    skip = skips.pop()
                    x = unpatch(_apply(w, "", x), 2)
                    x = x[:, : skip.shape[1], : skip.shape[2]] + w["skip"] * skip
            x = _apply(w, "", x) if stage.kind == "head" else exact.q8(x)
            yield x

    def sums(self, weights: Tensor, batch: Batch) -> Tensor:
        """Return the head's sums."""
        *_, last = self.trace(weights, batch.low, batch.source, batch.strength)
        return last

    def gradient(
        self, weights: Tensor, batch: Batch, loss: Loss
    ) -> tuple[Tensor, Tensor]:
        """Return the crops' mean rms error, and the loss's gradient by the weights."""
        weights = weights.detach().requires_grad_()
        guard = loss.guard / batch.high[..., 0].numel()
        *_, sums = self.trace(
            weights, batch.low, batch.source, batch.strength, guard=guard
        )
        out = pixels.unrounded(sums, batch.low, self.shape.token)
        total, error = loss.of(out, batch)
        return error.detach(), torch.autograd.grad(total, weights)[0]


def _apply(w: Tensors, name: str, x: Tensor) -> Tensor:
    return linear(x, w[f"{name}weight"], w.get(f"{name}bias"))


def _block(w: Tensors, x: Tensor, shift: int, guard: float) -> Tensor:
    wide = covering(x, WINDOW, shift, border=1)
    conv = _apply(w, "conv.", patches(wide, 3, 1))
    r = exact.residual(wide[:, 1:-1, 1:-1], exact.act(conv))
    if guard:
        lift = -guard * LIFT * (conv.detach() <= -2)
        hold = guard * HOLD * softshrink(r.detach(), ROOM)
        conv.register_hook(lift.add)
        r.register_hook(hold.add)
    r = patches(r, WINDOW, WINDOW).unflatten(3, (-1, CHANNELS))
    r = r + _apply(w, "out.", _attend(w, exact.norm(r)))
    hidden = exact.q8(exact.act(_apply(w, "up.", exact.norm(r))))
    y = unpatch(r + _apply(w, "down.", hidden), WINDOW)
    return y[:, shift : shift + x.shape[1], shift : shift + x.shape[2]]


def _attend(w: Tensors, n: Tensor) -> Tensor:
    q, k, v = (
        exact.q8(_apply(w, name, n)).unflatten(-1, (HEADS, -1)).transpose(-2, -3)
        for name in ("query.", "key.", "value.")
    )
    means = exact.weighted_mean(q @ k.mT, dense_position(w["position"]), v)
    return means.transpose(-2, -3).flatten(-2)
