"""What stands in random clips: the sky, the ground, solids, wires, fences, particles.

Each thing is placed where some frame sees it, and is sized in input pixels.
"""

import math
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
    swings,
    turned,
)
from train.temporal.views import Camera

THINGS = 32
_SKY_RADIUS = 500.0
_PLAIN, _BARS, _MESH, _CHECKS, _LEAVES = range(5)


class Kind(IntEnum):
    """A clip's first thing is its sky, and the second its ground."""

    SKY = 0
    GROUND = 1
    SOLID = 2
    WIRE = 3
    FENCE = 4
    FOLIAGE = 5
    SPARKS = 6
    SMOKE = 7
    WALL = 8
    ABSENT = 9


# How common each kind is. Every clip then departs from this in its own way.
_SHARES = {
    Kind.SOLID: 10,
    Kind.WIRE: 5,
    Kind.FENCE: 0.8,
    Kind.FOLIAGE: 0.7,
    Kind.SPARKS: 0.1,
    Kind.SMOKE: 0.15,
    Kind.WALL: 0.8,
    Kind.ABSENT: 7,
}


class Things(NamedTuple):
    """[clips, THINGS] things. Every field has a last axis of 1 or 3."""

    size: Tensor  # Half of each side.
    round: Tensor  # An ellipsoid, and not a box.
    tint: Tensor
    picture: Tensor
    picture_share: Tensor  # How much the picture replaces the tint.
    texels: Tensor  # To a unit of length.
    pattern: Tensor
    pitch: Tensor
    duty: Tensor  # The share of the pitch that a bar fills, or a leaf's slimness.
    slant: Tensor
    cut_out: Tensor  # Only the pattern is there. Otherwise it is painted on.
    scroll: Tensor  # The material slides, without motion vectors.
    gloss: Tensor
    mirror: Tensor
    glow: Tensor  # If not 0, it takes the place of all lighting.
    opacity: Tensor  # Below 1, the thing is a particle: no depth, motion or shadow.
    changes: Tensor
    tracked: Tensor  # Whether its own movement is in the motion vectors.


class Population:
    """Draws the things of a batch of clips."""

    def __init__(self, dice: Dice, camera: Camera, side: int, *, odd: bool) -> None:
        self._dice, self._odd = dice, odd
        self._clips = len(camera.focal)
        self._shape = (self._clips, THINGS, 1)
        self._kinds = self._draw_kinds()

        frames = dice.below(FRAMES, self._clips, THINGS)
        pixels = dice.uniform(-0.2 * side, 1.2 * side, self._clips, THINGS, 2)
        share = 1 - 0.65 * dice.uniform(0, 1, *self._shape).square()
        share = torch.where(self._is(Kind.WALL), 1, share)
        self._origins = camera.point_at(frames, pixels, share)
        distances = (self._origins - camera.poses[0, :, None, 3]).norm(dim=-1)
        distances[:, Kind.SKY] = _SKY_RADIUS
        distances[:, Kind.GROUND] = camera.reach[:, 0]
        self._pixel = (distances / camera.focal)[..., None]  # An input pixel's width.

    def things(self, pictures: int) -> Things:
        """Return the things, with materials from so many pictures."""
        dice, shape, pixel = self._dice, self._shape, self._pixel
        particle = self._is(Kind.SPARKS, Kind.SMOKE)
        cut_out = self._is(Kind.FENCE, Kind.FOLIAGE, Kind.SPARKS)
        pattern, pitch, duty = self._patterns()

        grey = dice.uniform(0.05, 1, *shape).sqrt()
        hue = dice.uniform(0, 1, self._clips, THINGS, 3)
        tint = grey.lerp(hue, dice.uniform(0, 1, *shape)).square()
        # Some clips are in flat colours, and others all in pictures.
        usual = dice.uniform(0.15, 1.6, self._clips, 1, 1)
        usual = usual * torch.where(self._is(Kind.WIRE, Kind.FENCE, Kind.SKY), 0.35, 1)
        share = dice.uniform(0.2, 2, *shape).clamp(max=1)
        unlit = self._is(Kind.SKY) | particle | self._now_and_then(0.06)
        glow = torch.where(dice.chance(0.1, *shape), scaled(dice, 1, 6, *shape), 1)
        scrolls = self._is(Kind.SPARKS) | self._now_and_then(0.015 * self._odd)
        return Things(
            size=self._sizes(),
            round=self._is(Kind.SKY, Kind.SMOKE)
            | self._is(Kind.SOLID) & dice.chance(0.2, *shape),
            tint=tint,
            picture=dice.below(pictures, *shape),
            picture_share=share * (dice.uniform(0, 1, *shape) < usual),
            texels=scaled(dice, 0.5, 5, *shape) / pixel,
            pattern=pattern,
            pitch=pitch * pixel,
            duty=duty,
            slant=dice.uniform(-1, 1, *shape) * dice.chance(0.3, *shape),
            cut_out=cut_out,
            scroll=scrolls * scaled(dice, 0.1, 4, *shape) * pixel,
            gloss=scaled(dice, 0.2, 4, *shape) * self._now_and_then(0.2),
            mirror=dice.uniform(0.1, 0.8, *shape)
            * (self._now_and_then(0.04) & ~self._is(Kind.SKY)),
            glow=glow * unlit,
            opacity=torch.where(particle, dice.uniform(0.3, 0.99, *shape), 1),
            # Where everything changes at once, it is a cut that the depth hides.
            changes=dice.chance(0.2, *shape) | dice.chance(0.5, self._clips, 1, 1),
            tracked=~self._now_and_then(0.04 * self._odd),
        )

    def poses(self) -> Tensor:
        """Return [FRAMES, clips, THINGS] poses."""
        dice, (clips, things, _) = self._dice, self._shape
        fixed = self._is(Kind.SKY, Kind.GROUND)[..., 0]
        axes = torch.eye(3, device=dice.device)

        # Things mostly stand upright, and many share their clip's street plan.
        yaw = dice.uniform(0, math.pi, clips, 1)
        yaw = yaw + dice.uniform(0, math.pi, clips, things) * dice.chance(
            0.5, clips, things
        )
        card = self._is(Kind.FENCE, Kind.FOLIAGE, Kind.SPARKS, Kind.WALL)[..., 0]
        yaw = torch.where(card, dice.uniform(-1.1, 1.1, clips, things), yaw)
        wire = self._is(Kind.WIRE)[..., 0]
        lying = wire & dice.chance(0.5, clips, things)
        leaning = dice.uniform(0, 1, clips, things) < 0.25 + 0.35 * wire
        lean = scaled(dice, 0.03, 1.5, clips, things) * (leaning & ~fixed)
        axes = turned(turned(axes, 2, lying * (math.pi / 2)), 1, yaw)
        axes = turned(axes, directions(dice, clips, things), lean)

        busy = one_of(dice, {0: 0.25, 0.07: 0.45, 0.2: 0.24, 0.6: 0.06}, clips, 1)
        moves = (dice.uniform(0, 1, clips, things) < busy) & ~fixed
        moves &= ~card | dice.chance(0.3, clips, things)
        moves |= self._is(Kind.SMOKE)[..., 0]
        spin = scaled(dice, 0.002, 0.08, clips, things) * torch.where(
            card | wire, 0.2, 1
        )
        spin = spin * (moves & dice.chance(0.4, clips, things))
        about = directions(dice, clips, things)
        axes = turned(axes, about, swings(dice, clips, things) * spin)
        speed = scaled(dice, 0.1, 6, *self._shape) * self._pixel * moves[..., None]
        stride = directions(dice, clips, things) * speed
        stride[..., 1] *= dice.chance(0.4, clips, things)

        origins = self._origins + swings(dice, *self._shape) * stride
        origins[:, :, : Kind.SOLID] = 0
        origins[:, :, Kind.GROUND, 1] = -1
        return poses(axes, origins)

    def _draw_kinds(self) -> Tensor:
        dice = self._dice
        kinds = torch.tensor(list(_SHARES), device=dice.device)
        shares = torch.tensor(list(_SHARES.values()), device=dice.device)
        shares = shares * dice.normal(self._clips, len(kinds)).exp()
        limits = shares.cumsum(1)[:, :-1] / shares.sum(1, keepdim=True)
        drawn = kinds[
            torch.searchsorted(limits, dice.uniform(0, 1, self._clips, THINGS))
        ]
        drawn[:, Kind.SKY] = Kind.SKY
        drawn[:, Kind.GROUND] = Kind.GROUND
        return drawn[..., None]

    def _is(self, *kinds: Kind) -> Tensor:
        return torch.stack([self._kinds == kind for kind in kinds]).any(0)

    def _now_and_then(self, probability: float) -> Tensor:
        return self._dice.chance(probability, *self._shape)

    def _sizes(self) -> Tensor:
        dice, shape = self._dice, self._shape

        def sides(low: float, high: float) -> Tensor:
            return scaled(dice, low, high, *shape) * scaled(
                dice, 0.4, 2.5, *shape[:2], 3
            )

        wire = scaled(dice, 0.04, 0.9, *shape).repeat(1, 1, 3)
        wire[..., 1:2] = scaled(dice, 8, 150, *shape)
        card, wall = sides(8, 40), sides(25, 90)
        card[..., 2] = wall[..., 2] = 0.1
        sizes = sides(1.2, 16)
        for kinds, size in (
            ((Kind.WIRE,), wire),
            ((Kind.FENCE, Kind.FOLIAGE, Kind.SPARKS), card),
            ((Kind.SMOKE,), sides(5, 30)),
            ((Kind.WALL,), wall),
            ((Kind.ABSENT,), torch.full_like(wire, 1e-3)),
        ):
            sizes = torch.where(self._is(*kinds), size, sizes)
        sizes = sizes * self._pixel
        sizes[:, : Kind.SOLID] = _SKY_RADIUS
        sizes[:, Kind.GROUND, 1] = 1
        return sizes

    def _patterns(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return each thing's pattern, its pitch in pixels, and its duty."""
        dice, shape = self._dice, self._shape
        shares = {_PLAIN: 0.82, _BARS: 0.05, _MESH: 0.05, _CHECKS: 0.05, _LEAVES: 0.03}
        pattern = one_of(dice, shares, *shape) * ~self._is(Kind.SKY, Kind.WIRE)
        fence = one_of(dice, {_BARS: 0.6, _MESH: 0.4}, *shape)
        pattern = torch.where(self._is(Kind.FENCE), fence, pattern)
        pattern = torch.where(self._is(Kind.FOLIAGE, Kind.SPARKS), _LEAVES, pattern)
        pitch = scaled(dice, 1.8, 20, *shape)
        bars = (scaled(dice, 0.1, 2, *shape) / pitch).clamp(max=0.5)
        leaves = scaled(dice, 0.05, 0.8, *shape)
        return pattern, pitch, torch.where(pattern == _LEAVES, leaves, bars)
