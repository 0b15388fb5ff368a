"""Launches the kernels, stage by stage and then back."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor
from triton import KernelInterface

from train.data import Batch
from train.fused import block, ends, linear
from train.fused.layout import Layout
from train.loss import Loss
from train.shape import CHANNELS, HEADS, WINDOW, Shape, Stage, Tensors

_TILE = WINDOW**2
# The unit of the gradients that the kernels pass on.
_UNIT = 255 / 8 / ends.GRADIENT_SCALE.value

# Takes the gradient by a stage's result and the stage's weight gradients, which it
# adds to. Returns the gradient by its input.
type _Backward = Callable[[Tensor, Tensors], Tensor]


class Launch(NamedTuple):
    """How a looping kernel fills a multiprocessor of 65536 registers."""

    programs: int
    stages: int
    warps: int = 4


LAUNCHES = {
    block.conv_forward: Launch(4, 2),
    block.mix_forward: Launch(3, 1),
    block.mlp_backward: Launch(2, 3),
    block.attention_backward: Launch(2, 3),
    block.residual_backward: Launch(4, 1),
    block.conv_backward: Launch(2, 2),
    linear.linear_forward: Launch(3, 2),
    linear.linear_backward: Launch(2, 2),
}


class Fused:
    """Does what Plain does in training, several times as fast."""

    def __init__(self, shape: Shape) -> None:
        self.shape, self._layout = shape, Layout(shape)
        self._bordered = cache(self._zero_grids)
        self._processors = 1
        if shape.device == "cuda":
            self._processors = torch.cuda.get_device_properties().multi_processor_count

    def sums(self, weights: Tensor, batch: Batch) -> Tensor:
        """Return the head's sums."""
        return self._forward(weights, batch)[0][..., : 12 * self.shape.token**2]

    def gradient(
        self, weights: Tensor, batch: Batch, loss: Loss
    ) -> tuple[Tensor, Tensor]:
        """Return the crops' mean rms error, and the loss's gradient by the weights."""
        sums, tape = self._forward(weights, batch, loss.guard / _UNIT)
        error, d = self._loss(sums, batch, loss)
        whole, gradients = self._layout.gradients()
        for stage in reversed(self.shape.stages):
            d = tape.pop()(d, gradients[stage])
        scale = _UNIT / batch.high[..., 0].numel()
        return error, self._layout.collect(whole) * scale

    def _launch(self, kernel: KernelInterface, *args: Tensor | float) -> None:
        programs, stages, warps = LAUNCHES[kernel]
        kernel[(programs * self._processors,)](
            *args,
            num_warps=warps,
            num_stages=stages,
            maxnreg=min(255, 65536 // (32 * warps * programs) // 8 * 8),
            enable_fp_fusion=False,
        )

    def _forward(
        self, weights: Tensor, batch: Batch, guard: float = 0
    ) -> tuple[Tensor, list[_Backward]]:
        token, (count, side, _, _) = self.shape.token, batch.low.shape
        size = (count, side // token, side // token, CHANNELS * token)
        x = weights.new_empty(size, dtype=torch.half)
        ends.features[(x[..., 0].numel() // 16,)](
            batch.low.contiguous(), batch.source, batch.strength, x, side, token
        )
        tape: list[_Backward] = []
        skips: list[tuple[Tensor, Tensor]] = []
        for stage, w in self._layout.weights(weights).items():
            if stage.kind == "block":
                x, backward = self._block(stage, w, x, guard)
            else:
                if stage.kind == "merge":
                    skips.append((x, torch.empty_like(x)))
                # Gather and head have no skip, and their kernels ignore the stand-in.
                skip = skips[-1] if skips else (x, x)
                x, backward = self._linear(stage, w["linear"], x, *skip)
                if stage.kind == "expand":
                    skips.pop()
            tape.append(backward)
        return x, tape

    def _linear(
        self, stage: Stage, w: Tensor, x: Tensor, skip: Tensor, d_skip: Tensor
    ) -> tuple[Tensor, _Backward]:
        count, side, _, inputs = x.shape
        size = (count, side, side, w.shape[1])
        if stage.kind == "merge":
            side, inputs = side // 2, 4 * inputs
            size = (count, side, side, CHANNELS)
        elif stage.kind == "expand":
            size = (count, 2 * side, 2 * side, CHANNELS)
        y = x.new_empty(size, dtype=torch.float if stage.kind == "head" else x.dtype)
        sizes = (count * side**2 // _TILE, side, inputs, w.shape[1])
        self._launch(linear.linear_forward, x, skip, w, y, *sizes)

        def backward(dy: Tensor, d: Tensors) -> Tensor:
            dx = torch.empty_like(x)
            self._launch(
                linear.linear_backward, dy, x, skip, w, dx, d_skip, d["linear"], *sizes
            )
            return dx

        return y, backward

    def _block(
        self, stage: Stage, w: Tensors, x: Tensor, guard: float
    ) -> tuple[Tensor, _Backward]:
        run, (count, side, _, _) = self._launch, x.shape
        covered = side + 2 * stage.shift
        windows = count * covered**2 // _TILE
        grid = (windows, side, stage.shift)
        first, slopes, normed, second = x.new_empty(4, windows, _TILE, CHANNELS)
        y = torch.empty_like(x)
        attention, mlp = ("qkv", "position", "out"), ("up", "down")
        run(block.conv_forward, x, w["conv"], first, slopes, *grid)
        args = (first, *_pick(w, attention + mlp), normed, second, y)
        run(block.mix_forward, *args, *grid, len(w["up"]))

        def backward(dy: Tensor, d: Tensors) -> Tensor:
            d_second, dx = torch.empty_like(second), torch.empty_like(x)
            d_normed = x.new_empty(HEADS, *normed.shape)
            bordered = self._bordered(count, covered + 2)
            args = (dy, second, *_pick(w, mlp), d_second, *_pick(d, mlp))
            for number in range(len(w["up"])):
                run(block.mlp_backward, *args, *grid, number)
            args = (d_second, normed, *_pick(w, attention), d_normed)
            run(block.attention_backward, *args, *_pick(d, attention), windows)
            args = (d_second, d_normed, first, slopes, *bordered, dx, d["conv"])
            run(block.residual_backward, *args, guard, *grid)
            args = (*bordered, x, w["conv"], dx, d["conv"])
            run(block.conv_backward, *args, count * (covered + 2) ** 2, *grid[1:])
            return dx

        return y, backward

    def _zero_grids(self, count: int, side: int) -> tuple[Tensor, ...]:
        """Return two grids with zeros to read for a row and a tile beyond each end."""
        slack = side + 1 + _TILE
        size = (2, count * side**2 + 2 * slack, CHANNELS)
        zeros = torch.zeros(size, dtype=torch.half, device=self.shape.device)
        return zeros[:, slack:].unbind()

    def _loss(self, sums: Tensor, batch: Batch, loss: Loss) -> tuple[Tensor, Tensor]:
        count, side, _, _ = batch.low.shape
        totals = sums.new_empty(count, 4 * side**2 // ends.PIXELS.value, 5)
        planes = sums.new_empty(4, count, 4 * side**2, dtype=torch.half)
        grid, sizes = (totals.numel() // 5,), (side, self.shape.token, sums.shape[3])
        pictures = (batch.low.contiguous(), batch.high.contiguous())
        ends.errors[grid](sums, *pictures, planes, totals, loss.chroma, *sizes)
        means = totals.sum(1) / (4 * side**2)
        roots, emphases = loss.weigh(means[:, 0], means[:, 1])
        drifts = (loss.drift_weights(roots)[:, None] * means[:, 2:]).contiguous()
        d = torch.zeros_like(sums, dtype=torch.half)
        crops = (roots, emphases, drifts, loss.rms)
        settings = (loss.chroma, loss.steady, loss.twins)
        ends.slopes[grid](planes, *crops, d, *settings, *sizes)
        return roots.mean(), d


def _pick(tensors: Tensors, names: tuple[str, ...]) -> list[Tensor]:
    return [tensors[name] for name in names]
