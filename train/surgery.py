"""Changes to trained weights that gradients would not make."""

import torch
from torch import Tensor

from train.data import Batch
from train.data.strength import TRUE
from train.plain import Plain
from train.shape import CHANNELS, Shape

_FIRST_STRENGTH = 0.001  # Enough that the blocks can tell strengths apart at once.
_DEAD = 0.05  # A colour is dead if its rows are shorter than this part of luma's.


def inherited(shape: Shape, parent: Shape, weights: Tensor, seed: int) -> Tensor:
    """Return a parent's weights for a shape that may differ in taking a strength.

    At the strength that asks for the truth, a network that gains one is its parent.
    """
    result = torch.zeros(shape.count)
    old, new = parent.split(weights), shape.split(result)
    for stage, name, _, _ in shape.entries:
        if name in old[stage]:
            new[stage][name].copy_(old[stage][name])
    if parent.strength is None and shape.strength is not None:
        gather = new[shape.stages[0]]
        generator = torch.Generator().manual_seed(seed)
        gather["strength"].normal_(0, _FIRST_STRENGTH, generator=generator)
        gather["hint"] -= TRUE * gather["strength"]
    return result


def revive_colours(shape: Shape, weights: Tensor, batch: Batch, size: float) -> None:
    """Give each dead colour difference new rows of this size in the head, in place.

    Once those rows have fallen to zero, no gradient makes the blocks carry the colour.
    The new ones read the directions that the last block's tokens use least.
    """
    inputs = (batch.low, batch.source, batch.strength)
    *_, tokens, _ = Plain(shape).trace(shape.quantise(weights), *inputs)
    _, directions = torch.linalg.eigh(tokens.reshape(-1, CHANNELS).T.cov().cpu())
    head = shape.split(weights)[shape.stages[-1]]
    luma, *colours = head["weight"].view(-1, 3, CHANNELS).unbind(1)
    for number, rows in enumerate(colours):
        if rows.norm() < _DEAD * luma.norm():
            quiet = directions.T[number::2][: len(rows)]
            rows.copy_(size * quiet)
