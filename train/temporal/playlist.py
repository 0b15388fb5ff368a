"""Endless sequences, made of looping clips with cuts between them.

Each sequence keeps its history from one training step to the next, so the network
meets histories of every age, although a gradient reaches back only a few frames.
"""

import torch
from torch import Tensor

from train.data.dice import Dice
from train.temporal.clips import Clips
from train.temporal.loss import Run
from train.temporal.motion import FRAMES, scaled
from train.temporal.stages import State, prepare
from train.temporal.views import Pace

_BATCHES = 32  # They take turns, so that successive steps see different scenes.
_RESET_SHARE = 0.35  # Of the cuts. At the others the network must notice by itself.
# Depth and motion give most cuts away. So one sequence in so many is blind: it has flat
# depth, plays still clips alone, and cuts after about so many frames.
_BLIND_EVERY = 10
_BLIND_STAY = 48
_STEADY_LIGHT = 700  # Frames from one change of brightness to the next, on average.


class Playlist:
    """Deals out runs of frames. It never waits for the device."""

    def __init__(self, clips: Clips, dice: Dice, batch: int, length: int) -> None:
        self._clips, self._length = clips, length
        count, _, height, width = clips.frames.depth.shape
        device = dice.device

        # A clip plays for about so many frames, and is chosen the less often for it.
        self._stays = torch.where(
            clips.paces == Pace.STILL,
            scaled(dice, 40, 1500, count),
            scaled(dice, 24, 150, count),
        )
        self._limits = _limits(1 / self._stays)
        self._still_limits = _limits((clips.paces == Pace.STILL) + 1e-6)

        sequences = _BATCHES * batch
        self._current = torch.arange(batch, device=device)
        self._clip = dice.below(count, sequences)
        self._time = dice.below(FRAMES, sequences)  # That of the last frame played.
        self._unplayed = torch.ones(sequences, dtype=torch.bool, device=device)
        self._light = torch.zeros(sequences, 3, device=device)
        self._state = State.blank((sequences, height, width), device)

    def deal(self) -> Run:
        """Return the next run of the next batch. It has at most one cut in each."""
        current, length = self._current, self._length
        current.add_(len(current)).remainder_(len(self._clip))
        cutting, when, which, start, resetting = torch.rand(
            5, len(current), device=current.device
        )
        old_clip, unplayed = self._clip[current], self._unplayed[current]
        blind = current % _BLIND_EVERY == _BLIND_EVERY - 1
        cuts = cutting * torch.where(blind, _BLIND_STAY, self._stays[old_clip]) < length
        cut_at = torch.where(cuts, 1 + (when * length).long(), length + 1)
        cut_at = torch.where(unplayed, 1, cut_at)

        # Frame 0 is the last one played.
        frame = torch.arange(length + 1, device=current.device)[:, None]
        after = frame >= cut_at
        any_clip = torch.bucketize(which, self._limits)
        still_clip = torch.bucketize(which, self._still_limits)
        new_clip = torch.where(unplayed, old_clip, any_clip)
        new_clip = torch.where(blind, still_clip, new_clip)
        clip = torch.where(after, new_clip, old_clip)
        time = (self._time[current] + frame + after * (start * FRAMES).long()) % FRAMES
        self._keep(self._clip, clip[-1])
        self._keep(self._time, time[-1])
        self._unplayed.index_fill_(0, current, False)

        at_cut = (frame == cut_at)[1:]
        reset = at_cut & (unplayed | (resetting < _RESET_SHARE) & ~blind)
        gains = self._next_gains(frame)
        frames = self._clips.frames.at(clip[1:], time[1:])
        frames = frames._replace(
            colour=_dimmed(frames.colour, gains[1:]),
            depth=frames.depth.masked_fill(blind[:, None, None], 1),
        )
        truths = _dimmed(self._clips.truth[clip, time], gains)
        before = State(*(part[current] for part in self._state))
        return Run(prepare(frames, reset), truths, ~at_cut, before)

    def carry(self, state: State) -> None:
        """Keep the state that the last run ended with."""
        for kept, part in zip(self._state, state, strict=True):
            self._keep(kept, part)

    def _next_gains(self, frame: Tensor) -> Tensor:
        """Return each frame's brightness. Now and then it steps or drifts a little.

        No loop could show a slight change to a history that has long been at rest.
        """
        dimming, goal, speed = self._light[self._current].unbind(1)
        changing, sign, size, pace = torch.rand(4, len(goal), device=goal.device)
        changes = changing * _STEADY_LIGHT < self._length
        change = (sign - 0.5).sign() * 0.02 * 12**size
        goal = torch.where(changes, (dimming + change).abs().clamp(max=0.4), goal)
        speed = torch.where(changes, 0.0003 * 1000**pace, speed)
        dimming = dimming + (goal - dimming).clamp(-speed * frame, speed * frame)
        self._keep(self._light, torch.stack([dimming[-1], goal, speed], 1))
        return 1 - dimming

    def _keep(self, kept: Tensor, values: Tensor) -> None:
        kept.index_copy_(0, self._current, values)


def _limits(shares: Tensor) -> Tensor:
    """Return the boundaries by which a number from 0 to 1 picks among the shares."""
    totals = shares.cumsum(0)
    return totals[:-1] / totals[-1]


def _dimmed(pictures: Tensor, gains: Tensor) -> Tensor:
    return (pictures * gains[..., None, None, None]).round_().byte()
