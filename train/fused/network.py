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
from train.shape import CHANNELS, HEADS, WINDOW, Shape, Stage

_TILE = WINDOW**2
_REGISTERS = 65536  # Of one multiprocessor.
# The unit of the gradients that the kernels pass on.
_UNIT = 255 / 8 / ends.GRADIENT_SCALE.value

# Turns the gradient by a result into that by its input, and adds to the weights' own.
type Backward = Callable[[Tensor], Tensor]


class Launch(NamedTuple):
    """How a looping kernel fills a multiprocessor."""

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
        self.shape = shape
        self.layout = Layout(shape)
        self.bordered_grids = cache(self._zero_grids)
        self._processors = 1
        if shape.device == "cuda":
            self._processors = torch.cuda.get_device_properties().multi_processor_count

    def sums(self, weights: Tensor, batch: Batch) -> Tensor:
        """Return the head's sums."""
        sums, _ = Passes(self, weights).forward(self._features(batch))
        return sums[..., : 12 * self.shape.token**2]

    def gradient(
        self, weights: Tensor, batch: Batch, loss: Loss
    ) -> tuple[Tensor, Tensor]:
        """Return the crops' mean rms error, and the loss's gradient by the weights."""
        passes = Passes(self, weights)
        sums, backward = passes.forward(self._features(batch), loss.guard / _UNIT)
        error, d_sums = self._loss(sums, batch, loss)
        backward(d_sums)
        return error, passes.gradient() * (_UNIT / batch.high[..., 0].numel())

    def launch(self, kernel: KernelInterface, *args: Tensor | float) -> None:
        """Start one of the looping kernels."""
        programs, stages, warps = LAUNCHES[kernel]
        registers = _REGISTERS // (32 * warps * programs) // 8 * 8
        kernel[(programs * self._processors,)](
            *args,
            num_warps=warps,
            num_stages=stages,
            maxnreg=min(255, registers),
            enable_fp_fusion=False,
        )

    def _features(self, batch: Batch) -> Tensor:
        token = self.shape.token
        count, side, _, _ = batch.low.shape
        size = (count, side // token, side // token, CHANNELS * token)
        features = batch.low.new_empty(size, dtype=torch.half)
        ends.features[(features[..., 0].numel() // 16,)](
            batch.low.contiguous(), batch.source, batch.strength, features, side, token
        )
        return features

    def _zero_grids(self, count: int, side: int) -> tuple[Tensor, ...]:
        """Return two grids with zeros to read for a row and a tile beyond each end."""
        slack = side + 1 + _TILE
        size = (2, count * side**2 + 2 * slack, CHANNELS)
        zeros = torch.zeros(size, dtype=torch.half, device=self.shape.device)
        return zeros[:, slack:].unbind()

    def _loss(self, sums: Tensor, batch: Batch, loss: Loss) -> tuple[Tensor, Tensor]:
        """Return the crops' mean rms error, and the loss's gradient by the sums."""
        count, side, _, _ = batch.low.shape
        area = 4 * side**2
        programs = area // ends.PIXELS.value  # For each crop.
        grid = (count * programs,)
        settings = (loss.chroma, loss.ink, side, self.shape.token, sums.shape[3])

        totals = sums.new_empty(count, programs, 5)
        planes = sums.new_empty(4, count, 2 * side, 2 * side, dtype=torch.half)
        pictures = (batch.low.contiguous(), batch.high.contiguous())
        ends.errors[grid](sums, *pictures, planes, totals, *settings)
        means = totals.sum(1) / area
        roots, emphases = loss.weigh(means[:, 0], means[:, 1])
        drifts = (loss.drift_weights(roots)[:, None] * means[:, 2:]).contiguous()

        # These terms touch one plane alone, so autograd is quick enough for them.
        luma = planes[0].detach().requires_grad_()
        faults = loss.luma_faults(luma, batch, roots)
        (pulls,) = torch.autograd.grad(faults, luma, area * emphases / (2 * roots))

        d_sums = torch.zeros_like(sums, dtype=torch.half)
        crops = (roots, emphases, drifts, loss.rms)
        ends.slopes[grid](planes, pulls.contiguous(), *crops, d_sums, *settings)
        return roots.mean(), d_sums


class Passes:
    """Runs one set of quantised weights any number of times, and sums the gradients."""

    def __init__(self, network: Fused, weights: Tensor) -> None:
        self._network = network
        self._weights = network.layout.weights(weights)
        self._all_gradients, self._gradients = network.layout.gradients()

    def forward(self, features: Tensor, guard: float = 0) -> tuple[Tensor, Backward]:
        """Return the head's sums, and the way back from them to the features.

        Features and gradients have half precision, and the sums single. Their last
        axes are as wide as the layout pads them. guard multiplies the pulls of
        train.loss, in the unit of the gradient by the sums.
        """
        x = features
        tape: list[Backward] = []
        skips: list[tuple[Tensor, Tensor]] = []  # A merge's input, and its gradient.
        for stage in self._network.shape.stages:
            match stage.kind:
                case "block":
                    x, back = self._block(stage, x, guard)
                case "merge":
                    skips.append((x, torch.empty_like(x)))
                    x, back = self._linear(stage, x, *skips[-1])
                case "expand":
                    x, back = self._linear(stage, x, *skips.pop())
                case _:  # These have no skip, and their kernels ignore the stand-in.
                    x, back = self._linear(stage, x, x, x)
            tape.append(back)

        def backward(gradient: Tensor) -> Tensor:
            while tape:
                gradient = tape.pop()(gradient)
            return gradient

        return x, backward

    def gradient(self) -> Tensor:
        """Return the gradient by the flat vector, over all the passes back so far."""
        return self._network.layout.collect(self._all_gradients)

    def _linear(
        self, stage: Stage, x: Tensor, skip: Tensor, d_skip: Tensor
    ) -> tuple[Tensor, Backward]:
        launch = self._network.launch
        w = self._weights[stage]["linear"]
        count, side, _, inputs = x.shape
        outputs = w.shape[1]
        size = (count, side, side, outputs)
        if stage.kind == "merge":
            side //= 2
            inputs *= 4
            size = (count, side, side, CHANNELS)
        elif stage.kind == "expand":
            size = (count, 2 * side, 2 * side, CHANNELS)
        y = x.new_empty(size, dtype=torch.float if stage.kind == "head" else x.dtype)
        sizes = (count * side**2 // _TILE, side, inputs, outputs)
        launch(linear.linear_forward, x, skip, w, y, *sizes)

        def backward(dy: Tensor) -> Tensor:
            dx = torch.empty_like(x)
            dw = self._gradients[stage]["linear"]
            launch(linear.linear_backward, dy, x, skip, w, dx, d_skip, dw, *sizes)
            return dx

        return y, backward

    def _block(self, stage: Stage, x: Tensor, guard: float) -> tuple[Tensor, Backward]:
        launch = self._network.launch
        w = self._weights[stage]
        attention = (w["qkv"], w["position"], w["out"])
        mlp = (w["up"], w["down"])
        slices = len(w["up"])
        count, side, _, _ = x.shape
        covered = side + 2 * stage.shift
        windows = count * covered**2 // _TILE
        grid = (windows, side, stage.shift)

        first, slopes, normed, second = x.new_empty(4, windows, _TILE, CHANNELS)
        y = torch.empty_like(x)
        launch(block.conv_forward, x, w["conv"], first, slopes, *grid)
        args = (first, *attention, *mlp, normed, second, y)
        launch(block.mix_forward, *args, *grid, slices)

        def backward(dy: Tensor) -> Tensor:
            d = self._gradients[stage]
            args: tuple[Tensor, ...]
            d_second = torch.empty_like(second)
            for number in range(slices):
                args = (dy, second, *mlp, d_second, d["up"], d["down"])
                launch(block.mlp_backward, *args, *grid, number)

            d_normed = x.new_empty(HEADS, *normed.shape)
            d_attention = (d["qkv"], d["position"], d["out"])
            args = (d_second, normed, *attention, d_normed, *d_attention)
            launch(block.attention_backward, *args, windows)

            dx = torch.empty_like(x)
            bordered = self._network.bordered_grids(count, covered + 2)
            args = (d_second, d_normed, first, slopes, *bordered, dx, d["conv"])
            launch(block.residual_backward, *args, guard, *grid)
            args = (*bordered, x, w["conv"], dx, d["conv"])
            tokens = count * (covered + 2) ** 2
            launch(block.conv_backward, *args, tokens, side, stage.shift)
            return dx

        return y, backward
