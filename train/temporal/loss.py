"""What temporal training minimises, and its gradient through a run of frames."""

from typing import NamedTuple

import torch
from torch import Tensor

from train.temporal.native import launch
from train.temporal.network import Passes
from train.temporal.stages import Prepared, State, Step

# Mean squares below these, in 8-bit levels, gain little from falling further.
_ERROR_FLOOR = 12.0
_FLICKER_FLOOR = 1.5
_SQUARES = 3  # Of luma, of chroma and of flicker.


class Loss(NamedTuple):
    """A frame's loss is log(luma + chroma * its squares) + steady * log(flicker).

    With logarithms a decibel counts alike in every scene. guard multiplies the pulls
    of train.loss.

    An error that a run leaves behind goes on showing, and the longer the less doubt
    there is. So in the gradient it counts for lasting / doubt more frames. Without
    that, a slight bias seems free, and adds up over hundreds of still frames.
    """

    chroma: float
    steady: float
    lasting: float = 0.0
    guard: float = 0.25

    def of(self, squares: Tensor, follows: Tensor) -> tuple[Tensor, Tensor]:
        """Return each frame's loss, and its slopes by the frame's mean squares."""
        luma, chroma, flicker = squares.unbind(-1)
        error = luma + self.chroma * chroma + _ERROR_FLOOR
        flicker = flicker + _FLICKER_FLOOR
        steady = self.steady * follows
        slopes = torch.stack([1 / error, self.chroma / error, steady / flicker], -1)
        return error.log() + steady * flicker.log(), slopes


class Run(NamedTuple):
    """Consecutive frames [T, N] of a batch of sequences.

    truths has one more frame in front. follows is false right after a cut.
    """

    frames: Prepared
    truths: Tensor
    follows: Tensor
    before: State


def learn(passes: Passes, run: Run, loss: Loss) -> tuple[Tensor, State]:
    """Return a run's mean loss and last state, and add its gradient to the passes.

    The gradient is that of the frames' total loss, times twice the input pixels of one.
    """
    length, count, _, height, width = run.frames.samples.shape
    size = (count, height, width)
    states, steps = [run.before], []
    planes = (length, count, _SQUARES, height, width)
    squares = run.truths.new_empty(planes, dtype=torch.float)

    def compared(t: int) -> tuple[Tensor, ...]:
        now, before = states[t + 1].history, states[t].history
        return now, run.truths[t + 1], before, run.truths[t]

    for t in range(length):
        steps.append(Step(passes, run.frames.at(t), states[t], loss.guard))
        states.append(steps[t].after)
        launch("stages.Errors", size, *compared(t), squares[t])
    losses, slopes = loss.of(squares.mean((3, 4)), run.follows)

    d_after = torch.zeros_like(run.before.history, dtype=torch.float)
    for t in reversed(range(length)):
        d_before = torch.empty_like(d_after)
        lasting = slopes.new_full((), loss.lasting if t == length - 1 else 0)
        arrays = (*compared(t), slopes[t], lasting, d_after, d_before)
        launch("stages.ErrorsBackward", size, *arrays)
        steps.pop().backward(d_after, d_before if t else None)
        d_after = d_before
    return losses.mean(), states[-1]
