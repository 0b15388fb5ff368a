"""The camera and the light of random clips.

The world's y is up, and the camera starts 1 above the ground. A clip is a small window
anywhere in a game's frame. Arrays that change start with [FRAMES, clips].
"""

from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor

from train.data.dice import Dice
from train.temporal.motion import (
    FRAMES,
    directions,
    one_of,
    poses,
    scaled,
    spells,
    swings,
    turned,
)

_NO_MIPS = -20.0
_FLIP_Y = (1.0, -1.0, 1.0)  # A picture's y runs down.


class Pace(IntEnum):
    """How a clip's camera moves."""

    STILL = 0
    TURN = 1
    WALK = 2


class Views(NamedTuple):
    """How each frame is seen and lit. Every field has a last axis of 1, 2 or 3."""

    focal: Tensor  # In input pixels.
    centre: Tensor  # Where the camera's axis meets the window's plane.
    jitter: Tensor
    sun: Tensor  # Its direction.
    sunlight: Tensor
    ambient: Tensor
    flash: Tensor  # The place of a lamp that comes and goes.
    flash_power: Tensor
    flash_reach: Tensor
    softness: Tensor  # The sun's size. Each sample sees one point of it.
    noise: Tensor  # How much the light of one sample may be off.
    mip_bias: Tensor
    drift: Tensor  # The clock of scrolling materials.
    changed: Tensor  # Whether things that change show their other picture.


class Camera(NamedTuple):
    """A camera's lens and path, and how far away most of its scene is."""

    focal: Tensor
    centre: Tensor
    poses: Tensor
    reach: Tensor

    def point_at(self, frames: Tensor, pixels: Tensor, share: Tensor) -> Tensor:
        """Return [clips, N, 3] points, each seen at a pixel of a frame.

        They lie a share of the way to the ground, or to the scene's reach.
        """
        clips = torch.arange(len(frames), device=frames.device)[:, None]
        pose = self.poses[frames, clips]
        flat = (pixels - self.centre[:, None]) / self.focal[:, None]
        ray = (flat[..., None] * pose[..., :2, :]).sum(-2) + pose[..., 2, :]
        origin = pose[..., 3, :]
        to_ground = origin[..., 1:2] / (-ray[..., 1:2]).clamp(min=1e-6)
        return origin + ray * share * to_ground.minimum(2 * self.reach[:, None])


def halton(index: int, base: int) -> float:
    """Return a number of Halton's sequence, from 0 to 1."""
    return (index % base + halton(index // base, base)) / base if index else 0


def draw_camera(dice: Dice, paces: Tensor, side: int) -> Camera:
    """Return a camera for each clip."""
    count = len(paces)
    focal = scaled(dice, 110, 900, count, 1)
    centre = side / 2 + dice.uniform(-0.45, 0.45, count, 2) * focal
    down = dice.uniform(0, 1, count).square() * 0.9 - 0.05
    below = down + (side / 2 - centre[:, 1]) / focal[:, 0]
    reach = (1 / below.clamp(min=0.01)).minimum(scaled(dice, 3, 20, count))[:, None]

    # Speeds are in input pixels a frame.
    turns = (paces == Pace.TURN) | (paces == Pace.WALK) & dice.chance(0.6, count)
    speed = torch.where(
        dice.chance(0.75, count),
        scaled(dice, 0.5, 6, count),
        scaled(dice, 0.02, 16, count),
    )
    rates = directions(dice, count) * (turns * speed)[:, None] / focal
    rates[:, 0] *= 0.6 * dice.chance(0.7, count)
    rates[:, 2] *= dice.chance(0.2, count)
    pitch, yaw, roll = (swings(dice, count, 3) * rates).unbind(-1)
    axes = torch.tensor(_FLIP_Y, device=dice.device).diag()
    axes = turned(turned(turned(axes, 2, roll), 0, down + pitch), 1, yaw)

    stride = directions(dice, count) * scaled(dice, 0.2, 6, count, 1) * reach / focal
    stride[:, 1] *= 0.4 * dice.chance(0.5, count)
    stride[:, 2] *= 2
    stride = stride.clamp(-0.025 * reach, 0.025 * reach) * (paces == Pace.WALK)[:, None]
    origins = swings(dice, count, 1) * stride
    origins[..., 1] = 1 + origins[..., 1].clamp(min=-0.7)
    return Camera(focal, centre, poses(axes, origins), reach)


def draw_views(dice: Dice, camera: Camera, side: int, *, odd: bool) -> Views:
    """Return each clip's views. Only odd ones have unusual jitter, or upsets."""
    count = len(camera.focal)

    def sometimes(probability: float) -> Tensor:
        return dice.chance(probability * odd, count, 1)

    sun = directions(dice, count)
    sun[:, 1] = sun[:, 1].abs() + 0.3
    sun = torch.nn.functional.normalize(sun, dim=-1)
    wander = swings(dice, count, 1) * scaled(dice, 5e-4, 0.02, count, 1)
    sun = turned(sun[:, None], 1, (wander * sometimes(0.08))[..., 0])[..., 0, :]

    exposure = torch.where(sometimes(0.15), scaled(dice, 0.05, 3, count, 1), 1)
    fade = swings(dice, count, 1) * scaled(dice, 0.002, 0.05, count, 1)
    exposure = exposure * (fade * sometimes(0.08)).exp()

    def light(low: float, high: float) -> Tensor:
        hue = dice.uniform(0.85, 1.15, count, 3)
        return dice.uniform(low, high, count, 1) * hue * exposure

    start = torch.zeros(count, 1, dtype=torch.long, device=dice.device)
    pixel = dice.uniform(0, side, count, 1, 2)
    flash = camera.point_at(start, pixel, dice.uniform(0.6, 1, count, 1, 1))[:, 0]
    flashes = spells(dice, 20, count, 1) * sometimes(0.15)
    return Views(
        focal=camera.focal,
        centre=camera.centre,
        jitter=_jitters(dice, count, odd=odd),
        sun=sun,
        sunlight=light(0.3, 1.4),
        ambient=light(0.2, 0.8),
        flash=flash,
        flash_power=flashes * scaled(dice, 0.2, 4, count, 1),
        flash_reach=scaled(dice, 10, 200, count, 1) * camera.reach / camera.focal,
        softness=scaled(dice, 0.005, 0.1, count, 1) * dice.chance(0.2, count, 1),
        noise=scaled(dice, 0.03, 0.5, count, 1) * sometimes(0.08),
        mip_bias=one_of(dice, {_NO_MIPS: 0.4, -2: 0.3, -1: 0.25, 0: 0.05}, count, 1),
        drift=swings(dice, count, 1),
        changed=spells(dice, 40, count, 1) * sometimes(0.2),
    )


def _jitters(dice: Dice, count: int, *, odd: bool) -> Tensor:
    """Most clips have 32 phases of Halton(2, 3). The rest have others, or none."""
    table = [[halton(i, 2) - 0.5, halton(i, 3) - 0.5] for i in range(1, FRAMES + 1)]
    shares = {32.0: 0.86, 8: 0.03, 16: 0.03, 64: 0.08} if odd else {32.0: 1.0}
    time = torch.arange(FRAMES, device=dice.device)[:, None] + dice.below(FRAMES, count)
    phases = time % one_of(dice, shares, count).long()
    jitters = torch.tensor(table, device=dice.device)[phases]
    # Engines whose y runs up give the sequence mirrored.
    jitters *= 1 - 2 * dice.chance(0.25 * odd, count, 2).float()
    scattered = dice.uniform(-0.5, 0.5, FRAMES, count, 2)
    jitters = torch.where(dice.chance(0.02 * odd, count, 1), scattered, jitters)
    return jitters * ~dice.chance(0.02 * odd, count, 1)
