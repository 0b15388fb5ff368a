"""Training data: pictures and synthetic tiles, reduced and worn as real inputs are."""

from train.data.batch import Batch, Source
from train.data.pool import Pool

__all__ = ["Batch", "Pool", "Source"]
