"""What each strength asks of a network.

0                        50                       100
softness and grain stay  the truth                smoothed and sharpened
"""

from torch import Tensor
from torch.nn import functional

from train.data import filters
from train.data.dice import Dice

TRUE, MOST = 50, 100

_FAINT = 3.0  # Detail of about so many levels is taken for the truth's own grain.
_SHARPENING = 1.2


def draw(count: int, dice: Dice) -> Tensor:
    """Return strengths. Most are the three that people will ask for."""
    roll = dice.uniform(0, 1, count)
    strengths = dice.below(MOST + 1, count)
    for below, strength in ((0.82, MOST), (0.67, 0), (0.6, TRUE)):
        strengths = strengths.masked_fill(roll < below, strength)
    return strengths


def beyond_true(strengths: Tensor) -> Tensor:
    """Return 0 for strengths up to TRUE, rising to 1 at MOST."""
    return ((strengths - TRUE) / (MOST - TRUE)).clamp(min=0)


def target(truth: Tensor, kept: Tensor, strengths: Tensor) -> Tensor:
    """Return the planes that the strengths ask for. kept is what 0 asks for."""
    strengths = strengths.view(-1, 1, 1, 1)
    restored = kept.lerp(truth, (strengths / TRUE).clamp(max=1))
    return restored + beyond_true(strengths) * (_crisp(truth) - truth)


def _crisp(planes: Tensor) -> Tensor:
    """Halve faint detail, and steepen edges without any halo."""
    one_pixel = planes.new_ones(len(planes))
    detail = planes - filters.blur(planes, one_pixel)
    energy = filters.blur(detail.square().mean(1, keepdim=True), one_pixel)
    gain = (_SHARPENING * energy - 0.5 * _FAINT**2) / (energy + _FAINT**2)
    highest = functional.max_pool2d(planes, 3, 1, 1)
    lowest = -functional.max_pool2d(-planes, 3, 1, 1)
    return (planes + gain * detail).clamp(lowest, highest)
