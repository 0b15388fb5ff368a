"""Scores on held-out clips: by pace, after a cut, and after a long still time."""

from collections import deque
from collections.abc import Iterable

import torch
from torch import Tensor

from train import pixels
from train.data.dice import Dice
from train.temporal.clips import Clips, draw_clips
from train.temporal.motion import FRAMES
from train.temporal.network import Passes
from train.temporal.score import play, score
from train.temporal.stages import Frames, State
from train.temporal.views import Pace

_SEED = 1 << 40  # Always the same, and not one that the clock gives a training run.
_SETTLED = 40  # Frames.
_SCORED = 4


class Validation:
    """The same clips for every run, with textures that training does not use."""

    def __init__(self, textures: Tensor, each: int, side: int, samples: int) -> None:
        dice = Dice(_SEED, textures.device)
        paces = torch.tensor(list(Pace), device=dice.device).repeat_interleave(each)
        self.clips = draw_clips(textures, dice, paces, side, samples, odd=False)

    def by_pace(self, passes: Passes) -> str:
        """Describe the scores that the 40th frame reaches."""
        pictures, truth = _ending(passes, self.clips, _SETTLED)
        chosen = {pace.name.lower(): self.clips.paces == pace for pace in Pace}
        return "  ".join(
            f"{name} {score(pictures[mask], truth[mask])}"
            for name, mask in chosen.items()
        )

    def after_cut(self, passes: Passes) -> str:
        """Describe the fourth frame after a cut, with a reset and without.

        The trace is the share of the old scene's last picture that is left in it.
        """
        frames, truth, _ = self.clips
        others = Frames(*(part.roll(1, 0) for part in frames))
        old = _last(play(passes, others, range(_SETTLED)))
        reset, carried = (
            _last(play(passes, frames, range(4), state)).picture()
            for state in (None, old)
        )
        left = pixels.luma(carried.float() - reset)
        possible = pixels.luma(old.picture().float() - reset)
        traces = (left * possible).sum((1, 2)) / possible.square().sum((1, 2))
        return (
            f"4 frames after a cut {pixels.psnr(carried, truth[:, 3]):.2f}, "
            f"after a reset {pixels.psnr(reset, truth[:, 3]):.2f}, "
            f"largest trace {traces.max():.2%}"
        )

    def after_loops(self, passes: Passes, loops: int) -> str:
        """Describe the still clips after so many more loops, at the same place."""
        frames, truth, paces = self.clips
        still = paces == Pace.STILL
        clips = Clips(frames.at(still), truth[still], paces[still])
        count = _SETTLED + loops * FRAMES
        return f"still at frame {count} {score(*_ending(passes, clips, count))}"


def _ending(passes: Passes, clips: Clips, count: int) -> tuple[Tensor, Tensor]:
    """Return the last pictures of so many frames, and their truths."""
    times = [time % FRAMES for time in range(count)]
    states = deque(play(passes, clips.frames, times), _SCORED)
    pictures = torch.stack([state.picture() for state in states], 1)
    return pictures, clips.truth[:, times[-_SCORED:]]


def _last(states: Iterable[State]) -> State:
    return deque(states, 1)[0]
