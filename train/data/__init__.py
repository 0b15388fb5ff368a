"""Training data: pictures and synthetic tiles, reduced as real inputs are."""

from train.data.inputs import Source
from train.data.pool import Batch, Pool

__all__ = ["Batch", "Pool", "Source"]
