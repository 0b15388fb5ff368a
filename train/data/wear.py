"""The steps that turn a truth into an input: a reduction, and the faults around it.

Each function returns a Step. A range's ends are its arguments least and most, and
every tile gets its own value between them.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from train.data import codecs, filters
from train.data.dice import Dice
from train.data.jpeg import compress


class Worn(NamedTuple):
    """Planes on their way to being an input, which has half the truth's size.

    kept is what a strength of 0 should make of them: the truth with their softness
    and their grain, but without any other fault.
    """

    planes: Tensor
    kept: Tensor


type Step = Callable[[Worn, Dice], Worn]


def chain(*steps: Step) -> Step:
    """Take the steps in turn."""

    def step(worn: Worn, dice: Dice) -> Worn:
        for each in steps:
            worn = each(worn, dice)
        return worn

    return step


def sometimes(probability: float, inner: Step) -> Step:
    """Take a step that keeps the size on some of the tiles."""

    def step(worn: Worn, dice: Dice) -> Worn:
        chosen = dice.chance(probability, len(worn.planes), 1, 1, 1)
        planes, kept = inner(worn, dice)
        return Worn(planes.where(chosen, worn.planes), kept.where(chosen, worn.kept))

    return step


def one_of(*steps: Step) -> Step:
    """Deal the tiles out among the steps at random."""

    def step(worn: Worn, dice: Dice) -> Worn:
        order = dice.uniform(0, 1, len(worn.planes)).argsort()
        hands = zip(steps, order.tensor_split(len(steps)), strict=True)
        done = [
            inner(Worn(worn.planes[hand], worn.kept[hand]), dice)
            for inner, hand in hands
            if len(hand)
        ]
        planes, kept = (torch.cat(parts) for parts in zip(*done, strict=True))
        back = order.argsort()
        return Worn(planes[back], kept[back])

    return step


def halve(kernel: filters.Kernel) -> Step:
    """Reduce to the input's size."""
    return _on_planes(lambda planes, _: filters.halve(planes, kernel))


def halve_light(kernel: filters.Kernel) -> Step:
    """Reduce to the input's size in linear light."""
    return _on_planes(lambda planes, _: filters.halve_light(planes, kernel))


def blur(least: float, most: float) -> Step:
    """Blur before the reduction, by a Gaussian of so many pixels."""

    def step(worn: Worn, dice: Dice) -> Worn:
        count = len(worn.planes)
        down = dice.uniform(least, most, count)
        # Tape and stretched pixels are softer one way than the other.
        stretch = dice.uniform(-0.5, 0.5, count) * dice.chance(0.2, count)
        blurred = filters.blur(worn.planes, down, down * stretch.exp())
        return Worn(blurred, blurred)

    return step


def grain(least: float, most: float) -> Step:
    """Add noise of so many levels after the reduction: coloured, grey or coarse."""

    def step(worn: Worn, dice: Dice) -> Worn:
        count = len(worn.planes)
        noise = dice.normal(*worn.planes.shape)
        noise = torch.where(dice.chance(0.35, count, 1, 1, 1), noise[:, :1], noise)
        coarse = filters.blur(noise, dice.uniform(0.4, 0.9, count))
        coarse = coarse / coarse.std((1, 2, 3), keepdim=True) * 0.7
        noise = torch.where(dice.chance(0.25, count, 1, 1, 1), coarse, noise)
        noise = noise * dice.uniform(least, most, count, 1, 1, 1)
        enlarged = functional.interpolate(noise, scale_factor=2, mode="bicubic")
        return Worn(worn.planes + noise, worn.kept + enlarged)

    return step


def halos(least: float, most: float) -> Step:
    """Sharpen by an unsharp mask of this amount, as cameras and televisions do."""

    def sharpened(planes: Tensor, dice: Dice) -> Tensor:
        blurred = filters.blur(planes, dice.uniform(0.7, 1.6, len(planes)))
        amount = dice.uniform(least, most, len(planes), 1, 1, 1)
        return planes + amount * (planes - blurred)

    return _on_planes(sharpened)


def bands(least: float, most: float) -> Step:
    """Round to steps of so many levels."""

    def rounded(planes: Tensor, dice: Dice) -> Tensor:
        step = dice.uniform(least, most, len(planes), 1, 1, 1)
        return (planes / step).round() * step

    return _on_planes(rounded)


def enlarged_from(side: int, mode: str, meanwhile: Step) -> Step:
    """Shrink an input to this side, take a step there, and enlarge it again."""

    def small(planes: Tensor) -> Tensor:
        return functional.interpolate(planes, side, mode="bicubic", antialias=True)

    def step(worn: Worn, dice: Dice) -> Worn:
        planes, kept = meanwhile(Worn(small(worn.planes), small(worn.kept)), dice)
        return Worn(
            functional.interpolate(planes, worn.planes.shape[2:], mode=mode),
            functional.interpolate(kept, worn.kept.shape[2:], mode=mode),
        )

    return step


def off_grid(inner: Step) -> Step:
    """Code with the blocks elsewhere, as in a picture that was cropped afterwards."""

    def step(worn: Worn, dice: Dice) -> Worn:
        down, across = dice.host.randrange(1, 8), dice.host.randrange(1, 8)
        moved = worn._replace(planes=worn.planes.roll((down, across), (2, 3)))
        coded = inner(moved, dice).planes
        return worn._replace(planes=coded.roll((-down, -across), (2, 3)))

    return step


def jpeg(least: int, most: int, mode: str = "bilinear", subsample: bool = True) -> Step:
    """Code as JPEG of this quality; mode says how the decoder enlarges chroma."""

    def coded(planes: Tensor, dice: Dice) -> Tensor:
        quality = least + dice.below(most - least + 1, len(planes))
        return compress(planes, quality, subsample, mode)

    return _on_planes(coded)


def webp(least: int, most: int) -> Step:
    """Code as WebP of this quality."""
    return _on_planes(lambda p, dice: codecs.through_webp(p, least, most, dice))


def key_frame(encoder: codecs.Encoder) -> Step:
    """Code as a video's key frame."""
    return _on_planes(lambda p, d: codecs.through_video(p, encoder, d, moving=False))


def moving_frame(encoder: codecs.Encoder) -> Step:
    """Code as a predicted frame of a moving clip."""
    return _on_planes(lambda p, d: codecs.through_video(p, encoder, d, moving=True))


def stirred(planes: Tensor, dice: Dice) -> Tensor:
    """Return the next frame of a near-still video: a few pixels change by a level."""
    count, _, height, width = planes.shape
    share = dice.uniform(0.002, 0.02, count, 1, 1, 1)
    roll = dice.uniform(-1, 1, count, 1, height, width)
    return filters.to_levels(planes) + roll.sign() * (roll.abs() < share)


def _on_planes(change: Callable[[Tensor, Dice], Tensor]) -> Step:
    """Return the step for a change that every strength should undo."""
    return lambda worn, dice: worn._replace(planes=change(worn.planes, dice))
