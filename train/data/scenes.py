"""Synthetic tiles: sheets painted with real textures and seen through a camera."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from train.data import filters
from train.data.augment import centres, turn
from train.data.dice import Dice
from train.data.pictures import TILE
from train.data.sheets import INK, PAPER, SHEET

# Eight samples in a pixel, no two in one row or column, as in 8x multisampling.
_SAMPLES = ((1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7))
_LENSES = (filters.box, filters.bicubic, filters.lanczos, filters.gaussian)
_TEXTURES = 2
_PATCHES = 3


def render(
    sheets: Tensor, photos: Tensor, count: int, dice: Dice
) -> tuple[Tensor, Tensor]:
    """Return count jagged inputs and their antialiased truths, as stored tiles.

    The input takes one sample at each pixel's centre, as a game does with
    antialiasing off. The truth takes 32 samples a pixel.
    """
    labels = dice.pick(sheets, count)[:, None].float()
    textures = [filters.to_planes(dice.pick(photos, count)) for _ in range(_TEXTURES)]
    palette, grid = _palette(textures[0], dice), _camera(count, dice)
    light = _smooth(count, 1, dice) * dice.uniform(0, 0.5, count, 1, 1, 1)
    glare = _smooth(count, 3, dice) * dice.uniform(-30, 40, count, 1, 1, 1).relu()

    def shade(paint: Tensor) -> Tensor:
        colour, weights = paint[:, :3], paint[:, 3:].chunk(_TEXTURES, 1)
        for weight, texture in zip(weights, textures, strict=True):
            colour = colour + weight * (texture - texture.mean((2, 3), keepdim=True))
        return colour * (1 + light) + glare

    high = shade(_antialiased(labels, palette, grid, dice))
    grain = dice.uniform(-1.5, 1.5, count, 1, 1, 1).relu()
    high = high + grain * dice.normal(count, 1, TILE, TILE)
    middles = functional.avg_pool2d(grid.permute(0, 3, 1, 2), 4).permute(0, 2, 3, 1)
    hard = functional.interpolate(_paint(labels, palette, middles), scale_factor=2)
    low = filters.halve(shade(hard), filters.box)
    return filters.to_tiles(low), filters.to_tiles(high)


def gradients(count: int, dice: Dice) -> Tensor:
    """Return tiles of smoothly changing colour, to which nothing must be added."""
    swing = dice.uniform(1, 5, count, 1, 1, 1).exp()
    colour = dice.uniform(0, 255, count, 3, 1, 1)
    return filters.to_tiles(colour + swing * _smooth(count, 3, dice))


def cloth(photos: Tensor, count: int, dice: Dice) -> Tensor:
    """Return photographs with folded patches of stripes, from 2.4 to 6 pixels apart.

    A reduction turns those under 4 into false, coarser ones. A network that has not
    met them takes every stripe for real, and so makes moire stronger.
    """
    each = (count, 1, 1, 1)
    tiles = filters.to_planes(dice.pick(photos, count))
    shading = functional.avg_pool2d(tiles, 8)
    shading = functional.interpolate(shading, TILE, mode="bicubic")
    shading = shading.lerp(tiles, dice.uniform(0.2, 1, *each))
    # Each patch lies where its field is highest; the last field leaves the photograph.
    shares = (40 * _smooth(count, _PATCHES + 1, dice, knots=5)).softmax(1)[:, :-1]
    stripes = _waves(count, dice) + _waves(count, dice) * dice.chance(0.25, *each)
    stripes = (shares * stripes).sum(1, keepdim=True)
    dye = 1 + dice.normal(count, 3, 1, 1) * dice.uniform(-0.3, 0.4, *each).relu()
    woven = tiles.lerp(shading, shares.sum(1, keepdim=True)) * (1 + dye * stripes)
    grain = dice.uniform(0.5, 4, *each) * dice.normal(count, 1, TILE, TILE)
    return filters.to_tiles(woven + grain)


def _waves(count: int, dice: Dice) -> Tensor:
    """Return each patch's stripes, which bend, fade and have ragged threads."""
    each = (count, _PATCHES, 1, 1)

    def field(knots: int, most: float) -> Tensor:
        return dice.uniform(0, most, *each) * _smooth(count, _PATCHES, dice, knots)

    line = torch.arange(TILE, device=dice.device)
    angle = dice.uniform(0, math.pi, *each)
    along = line * angle.cos() + line[:, None] * angle.sin()
    along = along + field(4, 14) + field(12, 2.5) + field(64, 0.3)
    period = dice.uniform(math.log(2.4), math.log(6), *each).exp()
    depth = dice.uniform(0.05, 0.45, *each) * (1 + field(9, 0.8))
    return depth * torch.sin(math.tau * along / period)


def _smooth(count: int, channels: int, dice: Dice, knots: int = 3) -> Tensor:
    values = dice.uniform(-1, 1, count, channels, knots, knots)
    return functional.interpolate(values, TILE, mode="bicubic", align_corners=True)


def _palette(photos: Tensor, dice: Dice) -> Tensor:
    """Return each label's colour and texture weights, as [N, 256, 3 + _TEXTURES]."""
    count = len(photos)
    each, materials = (count, 1, 1, 1), (count, 16, 1, 1)
    spots = dice.below(TILE * TILE, count, 1, 16).expand(-1, 3, -1)
    natural = photos.flatten(2).gather(2, spots).transpose(1, 2)[:, :, None]
    tint = dice.uniform(-1, 1, count, 16, 1, 3) * dice.uniform(0, 1, *each) ** 2
    invented = dice.uniform(20, 235, *materials) + 150 * tint
    colour = torch.where(dice.chance(0.4, *materials), natural, invented).clamp(0, 255)
    pole = 255.0 * dice.chance(0.7, count, 1, 1)
    contrast = dice.uniform(0, 1, count, 1, 1).sqrt()
    colour[:, PAPER] = colour[:, PAPER].lerp(pole, contrast)
    colour[:, INK] = colour[:, INK].lerp(255 - pole, contrast)
    colour = colour + dice.normal(count, 16, 16, 1) * dice.uniform(0, 25, *each)
    weights = dice.uniform(-0.7, 0.9, count, 16, 1, _TEXTURES).relu()
    weights = weights * dice.uniform(-0.3, 1, *each).relu()
    return torch.cat([colour, weights.expand(-1, -1, 16, -1)], 3).flatten(1, 2)


def _camera(count: int, dice: Dice) -> Tensor:
    """Return where each pixel of a double-size tile falls on its sheet.

    The sheet leans away, and may fold like a building's corner, or bend.
    """
    each = (count, 1, 1)

    def sometimes(probability: float, most: float) -> Tensor:
        return dice.uniform(-most, most, *each) * dice.chance(probability, *each)

    line = centres(2 * TILE, dice.device)
    roll = sometimes(0.45, math.pi) + sometimes(0.7, 0.12)
    x, y = turn(line, line[:, None], roll).unbind(-1)
    fold = (x - dice.uniform(-0.7, 0.7, *each)).abs()
    depth = 1 + sometimes(0.7, 0.25) * x + sometimes(0.7, 0.25) * y
    depth = depth + sometimes(0.25, 0.15) * fold
    y = y + sometimes(0.25, 0.7) * fold + sometimes(0.3, 0.6) * x
    y = y + sometimes(0.25, 0.25) * torch.sin(x * dice.uniform(0.5, 3, *each))
    zoom = dice.uniform(math.log(2.2), math.log(5.5), *each).exp() * TILE / SHEET
    squeeze = sometimes(0.6, 0.4).exp()
    grid = torch.stack([x * squeeze, y / squeeze], -1)
    grid = grid * (zoom / depth.clamp(min=0.4))[..., None]
    return grid + dice.uniform(-0.5, 0.5, *each, 2)


def _paint(labels: Tensor, palette: Tensor, grid: Tensor) -> Tensor:
    """Return the palette's entries under the grid's points, as planes."""
    seen = functional.grid_sample(labels, grid, "nearest", "reflection", False)
    index = seen.long().flatten(2).expand(-1, palette.shape[2], -1)
    return torch.unflatten(palette.mT.gather(2, index), 2, grid.shape[1:3])


def _antialiased(labels: Tensor, palette: Tensor, grid: Tensor, dice: Dice) -> Tensor:
    """Multisample at double size, then reduce each tile through one of the lenses."""
    down, across = torch.gradient(grid, dim=(1, 2))
    total = torch.zeros((), device=dice.device)
    for x, y in _SAMPLES:
        moved = grid.add(across, alpha=x / 16).add(down, alpha=y / 16)
        total = total + _paint(labels, palette, moved)
    lenses = [filters.halving(lens, 2 * TILE, dice.device) for lens in _LENSES]
    lens = dice.pick(torch.stack(lenses), len(grid))[:, None]
    return lens @ total @ lens.mT / len(_SAMPLES)
