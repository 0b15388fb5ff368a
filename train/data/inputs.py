"""The ways in which a small picture is made from the truth, and their shares."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor

from train.data import filters, jpeg
from train.data.dice import Dice


class Source(IntEnum):
    """The hint that tells the network how its input was made."""

    AUTO = 0
    PHOTO = 1
    RENDER = 2
    COMPRESSED = 3


Reduction = Callable[[Tensor, Dice], Tensor]


class Recipe(NamedTuple):
    """One way to make inputs, and its share of singles and of twins in per cent."""

    share: float
    source: Source
    reduce: Reduction
    twin_share: float = 0
    synthetic: float = 0.1  # The part of its truths that are synthetic.


def _filtered(kernel: filters.Kernel) -> Reduction:
    return lambda high, _: filters.halve(high, kernel)


def _in_light(kernel: filters.Kernel) -> Reduction:
    return lambda high, _: filters.halve_light(high, kernel)


def _jpeg(
    kernel: filters.Kernel, subsample: bool = True, mode: str = "bilinear"
) -> Reduction:
    def reduce(high: Tensor, dice: Dice) -> Tensor:
        quality = 50 + dice.below(46, len(high))
        return jpeg.compress(filters.halve(high, kernel), quality, subsample, mode)

    return reduce


def _jpeg75(high: Tensor, _: Dice) -> Tensor:
    quality = torch.full((len(high),), 75, device=high.device)
    return jpeg.compress(filters.halve(high, filters.bicubic), quality)


RECIPES = (
    Recipe(38, Source.PHOTO, _filtered(filters.bicubic), twin_share=48),
    Recipe(2, Source.PHOTO, _filtered(filters.lanczos), twin_share=2),
    Recipe(1, Source.PHOTO, _filtered(filters.triangle), twin_share=2),
    Recipe(1, Source.PHOTO, _in_light(filters.bicubic), twin_share=1),
    Recipe(34, Source.RENDER, _filtered(filters.box), twin_share=42),
    Recipe(2, Source.RENDER, _in_light(filters.box), twin_share=3),
    Recipe(1.5, Source.RENDER, _filtered(filters.point), twin_share=2),
    # Only drawings alias enough to teach auto how point samples look.
    Recipe(1, Source.AUTO, _filtered(filters.point), synthetic=0.7),
    Recipe(7.5, Source.COMPRESSED, _jpeg(filters.bicubic)),
    Recipe(3, Source.COMPRESSED, _jpeg(filters.bicubic, mode="nearest")),
    Recipe(1.5, Source.COMPRESSED, _jpeg(filters.box)),
    Recipe(2.5, Source.COMPRESSED, _jpeg(filters.bicubic, subsample=False)),
)

TO_A_TWIN = 8  # Pool and batch have one pair of twins for so many pairs.

# The shares of the pairs that cannot be made from the truth alone.
JAGGED_SHARE = 2
UNTOLD_JAGGED_SHARE = 0.5
H264_SHARE = 4

# The inputs that the benchmark scores.
VALIDATION = {
    "bicubic": (Source.PHOTO, _filtered(filters.bicubic)),
    "box": (Source.RENDER, _filtered(filters.box)),
    "jpeg75": (Source.COMPRESSED, _jpeg75),
}
