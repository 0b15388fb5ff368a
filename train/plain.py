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
        """Yield each stage's tokens for some pictures, and last the head's sums."""
        gather = self.shape.split(weights)[self.shape.stages[0]]
        told = gather["hint"].index_select(0, source)
        if "strength" in gather:
            told = told + strength[:, None] * gather["strength"]
        features = pixels.features(low, self.shape.token, white)
        return self.trace_features(weights, features, told[:, None, None], guard)

    def trace_features(
        self, weights: Tensor, x: Tensor, told: Tensor | float = 0, guard: float = 0
    ) -> Iterator[Tensor]:
        """Do the same from the gather's features, adding told to its sums.

        The gradient gains guard times the pulls of train.loss.
        """
        skips = []
        for stage, w in self.shape.split(weights).items():
            match stage.kind:
                case "gather":
                    x = exact.q8(_apply(w, "", x) + told)
                case "block":
                    x = _block(w, x, stage.shift, guard)
                case "merge":
                    skips.append(x)
                    x = exact.q8(_apply(w, "", patches(covering(x, 2), 2, 2)))
                case "expand":
                    x = _expand(w, x, skips.pop())
                case "head":
                    x = _apply(w, "", x)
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
        inputs = (batch.low, batch.source, batch.strength)
        *_, sums = self.trace(weights, *inputs, guard=guard)
        out = pixels.unrounded(sums, batch.low, self.shape.token)
        total, error = loss.of(out, batch)
        return error.detach(), torch.autograd.grad(total, weights)[0]


def _apply(w: Tensors, prefix: str, x: Tensor) -> Tensor:
    """Multiply by one of a stage's matrices, and add its bias if it has one."""
    return linear(x, w[f"{prefix}weight"], w.get(f"{prefix}bias"))


def _expand(w: Tensors, x: Tensor, skip: Tensor) -> Tensor:
    _, height, width, _ = skip.shape
    expanded = unpatch(_apply(w, "", x), 2)[:, :height, :width]
    return exact.q8(expanded + w["skip"] * skip)


def _block(w: Tensors, x: Tensor, shift: int, guard: float) -> Tensor:
    _, height, width, _ = x.shape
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
    r = unpatch(r + _apply(w, "down.", hidden), WINDOW)
    return exact.q8(r[:, shift : shift + height, shift : shift + width])


def _attend(w: Tensors, normed: Tensor) -> Tensor:
    """Return both heads' means, for windows of the form [..., token, channel]."""

    def by_head(prefix: str) -> Tensor:
        projected = exact.q8(_apply(w, prefix, normed))
        return projected.unflatten(-1, (HEADS, -1)).transpose(-2, -3)

    scores = by_head("query.") @ by_head("key.").mT
    means = exact.weighted_mean(
        scores, dense_position(w["position"]), by_head("value.")
    )
    return means.transpose(-2, -3).flatten(-2)
