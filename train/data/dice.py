"""Seeded random numbers, made on the device that uses them."""

from random import Random

import torch
from torch import Tensor


class Dice:
    """A private generator, so that making data never moves the trainer's own."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self.host = Random(seed)  # For choices that Python itself must know.
        self._generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """Return floats spread evenly between low and high."""
        values = torch.empty(shape, device=self.device)
        return values.uniform_(low, high, generator=self._generator)

    def normal(self, *shape: int) -> Tensor:
        """Return floats of mean 0 and deviation 1."""
        return torch.randn(shape, device=self.device, generator=self._generator)

    def below(self, limit: int, *shape: int) -> Tensor:
        """Return integers from 0 to limit - 1."""
        return torch.randint(
            limit, shape, device=self.device, generator=self._generator
        )

    def chance(self, probability: float, *shape: int) -> Tensor:
        """Return booleans that are true with the given probability."""
        return self.uniform(0, 1, *shape) < probability

    def weighted(self, weights: Tensor, count: int) -> Tensor:
        """Return count indices, each as likely as its weight says."""
        return torch.multinomial(weights, count, True, generator=self._generator)

    def pick(self, rows: Tensor, count: int) -> Tensor:
        """Return count of the rows, with replacement."""
        return rows[self.below(len(rows), count)]
