"""New versions of a tile that are as sharp as the tile itself."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from train.data.dice import Dice
from train.data.filters import halve, lanczos, to_levels
from train.data.jpeg import luma

_WARPED = 0.4  # The share of tiles that are turned and shrunk.


def augment(planes: Tensor, dice: Dice) -> Tensor:
    """Return a random version of each tile, in whole levels."""
    count = int(len(planes) * _WARPED)
    moved = _shift(planes[count:], dice)
    if count:
        moved = torch.cat([_warp(planes[:count], dice), moved])
    return to_levels(_recolour(moved, dice))


def centres(size: int, device: torch.device) -> Tensor:
    """Return the centres of size pixels that span -1 to 1."""
    return (2 * torch.arange(size, device=device) + 1) / size - 1


def turn(x: Tensor, y: Tensor, angle: Tensor) -> Tensor:
    """Return the grid [N, H, W, 2] of the points x, y turned about the origin."""
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], -1)


def _shift(planes: Tensor, dice: Dice) -> Tensor:
    """Move by a pixel or not, so that the reduction meets all four phases."""
    for axis in (2, 3):
        rest = planes.narrow(axis, 1, planes.shape[axis] - 1)
        moved = torch.cat([rest, planes.narrow(axis, -1, 1)], axis)
        planes = torch.where(dice.chance(0.5, len(planes), 1, 1, 1), moved, planes)
    return planes


def _warp(planes: Tensor, dice: Dice) -> Tensor:
    """Turn and shrink, mirroring the tile to fill the frame.

    Shrinking by at least 1.15 hides the softness of interpolation: an enlarged
    or merely turned truth would teach the network to blur.
    """
    each = (len(planes), 1, 1)
    line = centres(2 * planes.shape[-1], dice.device)
    x = line * dice.uniform(1.15, 1.8, *each) + dice.uniform(-0.3, 0.3, *each)
    y = line[:, None] * dice.uniform(1.15, 1.8, *each) + dice.uniform(-0.3, 0.3, *each)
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
    planes = 255 * (planes.clamp(min=0) / 255) ** gamma
    planes = planes.mean((1, 2, 3), keepdim=True).lerp(planes, contrast)
    planes = luma(planes).lerp(planes, saturation * dice.chance(0.93, *each))
    return torch.where(dice.chance(0.04, *each), 255 - planes, planes)
