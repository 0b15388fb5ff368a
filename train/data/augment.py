"""New versions of a tile that are as sharp as the tile itself."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from train.data.dice import Dice
from train.data.filters import halve, lanczos, to_levels
from train.data.jpeg import luma

_SHRUNK = 0.2  # The share of tiles that are turned and shrunk.
_ENLARGED = 0.15  # The share that are turned and enlarged, and so are softer.
_VIVID = 0.06  # The share that are made so vivid that they clip, which shifts a mean.


def augment(planes: Tensor, dice: Dice) -> Tensor:
    """Return a random version of each tile, in whole levels."""
    shrunk, enlarged = (int(len(planes) * share) for share in (_SHRUNK, _ENLARGED))
    parts = [_shift(planes[shrunk + enlarged :], dice)]
    if shrunk:
        parts.append(_warp(planes[:shrunk], 1.15, 1.8, dice))
    if enlarged:
        parts.append(_warp(planes[shrunk : shrunk + enlarged], 0.65, 1.1, dice))
    return to_levels(_recolour(torch.cat(parts), dice))


def moved(planes: Tensor, axis: int) -> Tensor:
    """Drop the first pixel along an axis, and repeat the last."""
    rest = planes.narrow(axis, 1, planes.shape[axis] - 1)
    return torch.cat([rest, planes.narrow(axis, -1, 1)], axis)


def centres(size: int, device: torch.device) -> Tensor:
    """Return the centres of size pixels that span -1 to 1."""
    return (2 * torch.arange(size, device=device) + 1) / size - 1


def turn(x: Tensor, y: Tensor, angle: Tensor) -> Tensor:
    """Return the grid [N, H, W, 2] of the points x, y turned about the origin."""
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], -1)


def _shift(planes: Tensor, dice: Dice) -> Tensor:
    """Flip, and move by a pixel, or not: the reduction meets all four phases."""
    for axis in (2, 3):
        flip, move = dice.chance(0.5, 2, len(planes), 1, 1, 1)
        planes = torch.where(flip, planes.flip(axis), planes)
        planes = torch.where(move, moved(planes, axis), planes)
    return planes


def _warp(planes: Tensor, least: float, most: float, dice: Dice) -> Tensor:
    """Turn, and shrink by a factor in the range, mirroring to fill the frame.

    From 1.15 up, shrinking hides the softness of the interpolation.
    """
    each = (len(planes), 1, 1)
    line = centres(2 * planes.shape[-1], dice.device)
    x = line * dice.uniform(least, most, *each) + dice.uniform(-0.3, 0.3, *each)
    y = line[:, None] * dice.uniform(least, most, *each) + dice.uniform(
        -0.3, 0.3, *each
    )
    angle = dice.uniform(-math.pi, math.pi, *each)
    angle = torch.where(dice.chance(0.5, *each), angle, angle / 30)
    grid = turn(x, y, angle)
    fine = functional.grid_sample(planes, grid, "bicubic", "reflection", False)
    return halve(fine, lanczos)


def _recolour(planes: Tensor, dice: Dice) -> Tensor:
    """Swap channels, and change tone and saturation, of some of the tiles."""
    each = (len(planes), 1, 1, 1)
    order = dice.uniform(0, 1, len(planes), 3, 1, 1).argsort(1)
    swapped = planes.gather(1, order.expand_as(planes))
    planes = torch.where(dice.chance(0.5, *each), swapped, planes)

    changed = dice.chance(0.6, *each)
    gamma, contrast, saturation = (dice.uniform(-0.3, 0.3, 3, *each) * changed).exp()
    vivid = dice.uniform(0.2, 0.7, *each) * dice.chance(_VIVID, *each)
    contrast, saturation = contrast * (vivid / 2).exp(), saturation * vivid.exp()
    planes = 255 * (planes.clamp(min=0) / 255) ** gamma
    planes = planes.mean((1, 2, 3), keepdim=True).lerp(planes, contrast)
    planes = luma(planes).lerp(planes, saturation * dice.chance(0.93, *each))
    return torch.where(dice.chance(0.04, *each), 255 - planes, planes)
