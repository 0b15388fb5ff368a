"""Random numbers, turns and movements for scenes. Every movement is a loop."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from train.data.dice import Dice

FRAMES = 64  # Of one loop.


def scaled(dice: Dice, low: float, high: float, *shape: int) -> Tensor:
    """Return floats whose logarithms are spread evenly."""
    return dice.uniform(math.log(low), math.log(high), *shape).exp()


def one_of[Key: float](dice: Dice, shares: Mapping[Key, float], *shape: int) -> Tensor:
    """Return the keys, each as often as its share says."""
    values, weights = torch.tensor(list(shares.items()), device=dice.device).T
    limits = weights.cumsum(0)[:-1] / weights.sum()
    return values[torch.bucketize(dice.uniform(0, 1, *shape), limits)]


def directions(dice: Dice, *shape: int) -> Tensor:
    """Return unit vectors."""
    return torch.nn.functional.normalize(dice.normal(*shape, 3), dim=-1)


def swings(dice: Dice, *shape: int) -> Tensor:
    """Return [FRAMES, *shape] positions that go to and fro, at most 1 in a frame.

    Some keep a steady speed and turn sharply, some turn gently, and some pause.
    """
    time = torch.arange(FRAMES, device=dice.device).view(-1, *[1] * len(shape))
    angle = (time + dice.uniform(0, FRAMES, *shape)) * (2 * math.pi / FRAMES)
    sharpness = 1 - scaled(dice, 0.001, 0.5, *shape)
    position = (sharpness * angle.sin()).asin()
    pause = torch.where(dice.chance(0.15, *shape), dice.uniform(0.4, 1.2, *shape), 2)
    return position.clamp(-pause, pause) * (FRAMES / (2 * math.pi))


def spells(dice: Dice, longest: int, *shape: int) -> Tensor:
    """Return [FRAMES, *shape] booleans that are true for one stretch of each loop."""
    time = torch.arange(FRAMES, device=dice.device).view(-1, *[1] * len(shape))
    since = (time + dice.below(FRAMES, *shape)) % FRAMES
    return since < scaled(dice, 0.7, longest, *shape)


def turned(axes: Tensor, about: Tensor | int, angle: Tensor) -> Tensor:
    """Turn axes [..., 3, 3], one in each row, about a unit vector or a world axis."""
    if isinstance(about, int):
        about = torch.eye(3, device=axes.device)[about]
    axes, about = torch.broadcast_tensors(axes, about[..., None, :])
    cos, sin = angle.cos()[..., None, None], angle.sin()[..., None, None]
    along = about * (axes * about).sum(-1, keepdim=True)
    return along + (axes - along) * cos + torch.linalg.cross(about, axes) * sin


def poses(axes: Tensor, origins: Tensor) -> Tensor:
    """Return [..., 4, 3]: three axes and the origin, as the ray tracer wants them."""
    return torch.cat([axes, origins[..., None, :]], -2)
