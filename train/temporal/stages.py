"""One frame through the temporal stages and the network, and its gradient back.

The stages themselves are in kernels/. They are the exact integer arithmetic that
ships, so what trains and what is scored is the product, bit for bit.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from train.temporal.model import PADDED_FEATURES
from train.temporal.native import launch
from train.temporal.network import Passes

WHITE = 32767
_PIXEL = 256  # Steps to an output pixel.
_COLOURS = 3
_HISTORY_PLANES = 5
_SURFACE_PLANES = 3


class Frames(NamedTuple):
    """What a renderer gives, after any leading axes that count frames."""

    colour: Tensor  # uint8 [H, W, 3]
    motion: Tensor  # [H, W, 2]: previous minus current position, in input pixels.
    depth: Tensor  # [H, W]: the distance.
    jitter: Tensor  # [2]: x and y, within half an input pixel.

    def at(self, *index: Tensor | int | slice) -> Self:
        """Index the leading axes."""
        return type(self)(*(part[index] for part in self))


class State(NamedTuple):
    """What a batch of sequences keeps from one frame to the next."""

    history: Tensor  # int16 [N, planes, 2H, 2W]
    surfaces: Tensor  # int32 [N, planes, H, W]

    @classmethod
    def blank(cls, size: tuple[int, ...], device: torch.device) -> Self:
        """Return the state for (N, H, W) input pixels, before a frame that resets."""
        count, height, width = size
        history = (count, _HISTORY_PLANES, 2 * height, 2 * width)
        surfaces = (count, _SURFACE_PLANES, height, width)
        return cls(
            torch.zeros(history, dtype=torch.int16, device=device),
            torch.zeros(surfaces, dtype=torch.int32, device=device),
        )

    def picture(self) -> Tensor:
        """Return the output, as uint8 [N, 2H, 2W, 3]."""
        luma, orange, green = self.history[:, :_COLOURS].int().unbind(1)
        rgb = [luma + orange - green, luma + green, luma - orange - green]
        colours = torch.stack(rgb, -1).clamp(0, WHITE)
        return ((colours * 255 + (1 << 14)) >> 15).byte()


class Prepared(NamedTuple):
    """Frames as the first stage leaves them, after any leading axes."""

    settings: Tensor
    samples: Tensor
    surfaces: Tensor

    def at(self, index: int) -> Self:
        """Index the first axis."""
        return type(self)(*(part[index] for part in self))


def prepare(frames: Frames, reset: Tensor) -> Prepared:
    """Turn frames into integers. reset says of each whether it starts a sequence."""
    *leading, height, width = frames.depth.shape
    jitter = (frames.jitter * (2 * _PIXEL)).round().int()
    offsets = _PIXEL // 2 - jitter.abs()
    settings = torch.cat([(jitter > 0).int(), offsets, reset[..., None].int()], -1)
    new = frames.depth.new_empty
    samples = new(*leading, _COLOURS, height, width, dtype=torch.int16)
    surfaces = new(*leading, _SURFACE_PLANES, height, width, dtype=torch.int32)
    given = (frames.colour, frames.motion.float(), frames.depth.float())
    arrays = (settings, *(part.contiguous() for part in given), samples, surfaces)
    launch("stages.Prepare", (reset.numel(), height, width), *arrays)
    return Prepared(settings, samples, surfaces)


class Step:
    """Takes a batch of sequences one frame on, and keeps what the way back needs."""

    def __init__(
        self, passes: Passes, frame: Prepared, before: State, guard: float = 0
    ) -> None:
        settings, samples, surfaces = frame
        count, _, height, width = samples.shape
        size = self._size = (count, height, width)
        self._settings = settings

        followed = self._followed = torch.empty_like(surfaces)
        past = self.past = torch.empty_like(before.history)
        launch("stages.Warp", size, *frame, before.history, followed, past)

        expected = self._expected = torch.empty_like(samples)
        self.features = samples.new_empty(*size, PADDED_FEATURES, dtype=torch.half)
        arrays = (followed, before.surfaces, past, expected, self.features)
        launch("stages.Gather", size, *frame, *arrays)

        sums, self._back = passes.forward(self.features, guard)
        self._head_inputs = (settings, samples, expected, past, sums.contiguous())
        self.after = State(*map(torch.empty_like, before))
        launch("stages.Head", size, *self._head_inputs, followed, *self.after)

    def backward(self, d_after: Tensor, d_before: Tensor | None) -> None:
        """Add the gradient by the weights to the passes', and that by the history."""
        size, settings = self._size, self._settings
        d_sums = torch.empty_like(self._head_inputs[-1], dtype=torch.half)
        d_past = torch.empty_like(d_after)
        d_expected = torch.zeros_like(self._expected, dtype=torch.float)
        arrays = (d_after, d_sums, d_past, d_expected)
        launch("stages.HeadBackward", size, *self._head_inputs, *arrays)
        d_features = self._back(d_sums).contiguous()
        if d_before is None:
            return
        arrays = (self.past, d_features, d_expected, d_past)
        launch("stages.GatherBackward", size, settings, *arrays)
        launch("stages.WarpBackward", size, settings, self._followed, d_past, d_before)


@torch.no_grad()
def advance(passes: Passes, frames: Frames, state: State | None) -> State:
    """Return the state after one more frame of each sequence. None resets."""
    device = frames.depth.device
    reset = torch.full((len(frames.depth),), state is None, device=device)
    before = state or State.blank(frames.depth.shape, device)
    return Step(passes, prepare(frames, reset), before).after
