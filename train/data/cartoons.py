"""Synthetic drawings in flat colours and ink: animation cels, and sprites."""

import torch
from torch import Tensor
from torch.nn import functional

from train.data import filters
from train.data.dice import Dice
from train.data.pictures import LOW, TILE

_LAYERS = 4
_COLOURS = 4  # Of a sprite, beside its ink.


def cels(photos: Tensor, count: int, dice: Dice) -> Tensor:
    """Return tiles of drawn animation: inked and shaded shapes on a soft background."""
    each = (count, 1, 1, 1)
    picked = filters.to_planes(dice.pick(photos, count))
    planes = filters.blur(picked, dice.uniform(0.3, 5, count))
    ink = dice.uniform(0, 1, *each) ** 2 * dice.uniform(20, 110, count, 3, 1, 1)
    pen = dice.uniform(-0.3, 1.3, *each).exp()  # A line's usual width in pixels.
    for _ in range(_LAYERS):
        # Where two outlines cross, the shape has a corner or a strand's tip.
        outlines = _distance(count, dice), _distance(count, dice)
        inside = torch.minimum(outlines[0] + 10, outlines[1] + 20)
        tint = dice.uniform(-110, 110, count, 3, 1, 1) * dice.uniform(0, 1, *each)
        paint = (dice.uniform(70, 250, *each) + tint).clamp(0, 255)
        shadow = _covered(_distance(count, dice)) * dice.uniform(0, 0.35, *each)
        planes = planes.lerp(paint * (1 - shadow), _covered(inside))

        edge = _line(inside, pen * (1 + 0.5 * _field(count, 6, 6, dice)))
        tapering = (2 * _field(count, 7, 7, dice)).clamp(0, 1)
        strokes = _line(_distance(count, dice), pen * tapering) * _covered(inside)
        planes = planes.lerp(ink, torch.maximum(edge, strokes))
    return filters.to_tiles(filters.blur(planes, dice.uniform(0.2, 0.8, count)))


def sprites(count: int, dice: Dice) -> tuple[Tensor, Tensor]:
    """Return the planes of saturated pixel art with near-black ink, and of its truth.

    The truth only mixes neighbouring colours. Photographs have no such contrast, and
    a network that has met nothing else tints the ink with the opposite colour.
    """
    each = (count, 1, 1, 1)
    fields = dice.uniform(0, 1, count, _COLOURS, 14, 14)
    labels = functional.interpolate(fields, LOW, mode="bicubic").argmax(1, keepdim=True)
    outline = (labels != labels.roll(1, 2)) | (labels != labels.roll(1, 3))
    dots = dice.uniform(0, 1, *labels.shape) < dice.uniform(0, 0.35, *each) ** 2
    labels = labels.masked_fill(outline & dice.chance(0.7, *each) | dots, _COLOURS)
    # Half of the sprites have been enlarged already, by repeating their pixels.
    zoom = (dice.below(6, count, 1) - 1).clamp(min=1)
    repeated = torch.arange(LOW, device=dice.device) // zoom
    labels = labels.gather(2, repeated.view(count, 1, LOW, 1).expand_as(labels))
    labels = labels.gather(3, repeated.view(count, 1, 1, LOW).expand_as(labels))

    palette = dice.uniform(-200, 455, count, 3, _COLOURS + 1).clamp(0, 255)
    palette[..., -1] = dice.uniform(0, 20, count, 1) + dice.uniform(0, 6, count, 3)
    shares = functional.one_hot(labels[:, 0], _COLOURS + 1).movedim(3, 1).float()
    # The power lets the nearest colour win, which rounds corners and keeps edges hard.
    spread = functional.interpolate(shares, TILE, mode="bicubic").clamp(min=0) ** 1.5
    return (
        torch.einsum("nck,nkyx->ncyx", palette, shares),
        torch.einsum("nck,nkyx->ncyx", palette, spread / spread.sum(1, keepdim=True)),
    )


def _field(count: int, rows: int, columns: int, dice: Dice) -> Tensor:
    """Return smooth values of about -1 to 1, through so many random knots."""
    knots = dice.uniform(-1, 1, count, 1, rows, columns)
    return functional.interpolate(knots, TILE, mode="bicubic", align_corners=True)


def _distance(count: int, dice: Dice) -> Tensor:
    """Return about how many pixels each one lies inside of a random curve."""
    field = _field(count, dice.host.randint(3, 7), dice.host.randint(3, 12), dice)
    down, across = torch.gradient(field, dim=(2, 3))
    return field / (torch.hypot(down, across) + 1e-4)


def _covered(distance: Tensor) -> Tensor:
    """Return how much of each pixel lies inside."""
    return (distance + 0.5).clamp(0, 1)


def _line(distance: Tensor, width: Tensor) -> Tensor:
    """Return how much of each pixel a line along the curve covers."""
    return _covered(distance + width / 2) - _covered(distance - width / 2)
