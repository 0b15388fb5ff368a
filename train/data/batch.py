"""What a network is given, and what it should make of it."""

from enum import IntEnum
from typing import NamedTuple

from torch import Tensor


class Source(IntEnum):
    """The hint that tells the network how its input was made."""

    AUTO = 0
    PHOTO = 1
    RENDER = 2
    COMPRESSED = 3


class Batch(NamedTuple):
    """Inputs and targets as uint8 [N, H, W, 3], and as int64 what the network is told.

    That is each one's Source, and its strength, which only some networks take.
    """

    low: Tensor
    high: Tensor
    source: Tensor
    strength: Tensor
