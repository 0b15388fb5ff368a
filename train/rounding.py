"""The values that a model's tensors may hold, and rounding onto them."""

import math
from collections.abc import Sequence
from enum import Enum, auto

import torch
from torch import Tensor

from train import exact

_LEAST_ROW_STEP = 2.0**-10


class Grid(Enum):
    """A set of values. docs/model-format.md defines each."""

    MATRIX = auto()  # E4M3 numbers of steps, at most 120, with a step for each row.
    BIAS = auto()  # On the step of the sums of the matrix just before it.
    FINE = auto()  # E4M3 on one fixed step: the gather's matrix and the skips.
    HINT = auto()
    STRENGTH = auto()
    POSITION = auto()


# The step of a grid, or the factor that turns its row's step into its own.
_STEPS = {
    Grid.MATRIX: 1.0,
    Grid.BIAS: exact.ACTIVATION_STEP,
    Grid.FINE: 2.0**-8,
    Grid.HINT: exact.SUM_STEP,
    Grid.STRENGTH: exact.SUM_STEP,
    Grid.POSITION: 0.125,
}
_LIMIT = 8.0
_STRENGTH_LIMIT = 0.125  # It is multiplied by up to 100.


def row_steps(largest: Tensor) -> Tensor:
    """Return the steps of rows whose largest weights have these magnitudes."""
    step = exact.power_below(largest) / 64
    step = torch.where(largest > exact.MAX_STEPS * step, 2 * step, step)
    return step.clamp(min=_LEAST_ROW_STEP)


class Rounding:
    """Rounds a flat vector of tensors all at once, without waiting for the device."""

    def __init__(
        self, tensors: Sequence[tuple[tuple[int, ...], Grid]], device: str
    ) -> None:
        """Take the size and the grid of each tensor, in order."""
        grids = [grid for _, grid in tensors]
        counts = torch.tensor([math.prod(size) for size, _ in tensors])

        def spread(values: list[float] | list[bool]) -> Tensor:
            return torch.tensor(values).repeat_interleave(counts).to(device)

        self.e4m3 = spread([grid in (Grid.MATRIX, Grid.FINE) for grid in grids])
        self._in_matrix = spread([grid is Grid.MATRIX for grid in grids])
        self._by_row = spread([grid in (Grid.MATRIX, Grid.BIAS) for grid in grids])
        self._steps = spread([_STEPS[grid] for grid in grids])
        self._limits = spread(
            [_STRENGTH_LIMIT if grid is Grid.STRENGTH else _LIMIT for grid in grids]
        )
        self._rows = _row_numbers(tensors).to(device)
        self._row_count = int(self._rows.max()) + 1

    def __call__(self, flat: Tensor) -> Tensor:
        """Round each value onto its grid. All results fit half precision."""
        flat = flat.clamp(-self._limits, self._limits)
        largest = flat.new_zeros(self._row_count).scatter_reduce(
            0, self._rows, flat.abs() * self._in_matrix, "amax"
        )
        by_row = row_steps(largest)[self._rows] * self._steps
        steps = torch.where(self._by_row, by_row, self._steps)
        return torch.where(
            self.e4m3,
            exact.round_e4m3(flat, steps),
            exact.round_to_step(exact.f16(flat), steps),
        )


def _row_numbers(tensors: Sequence[tuple[tuple[int, ...], Grid]]) -> Tensor:
    """Number the rows of all tensors. A bias has the numbers of its matrix's rows."""
    numbers, used = [], 0
    for size, grid in tensors:
        if grid is not Grid.BIAS:
            used += size[0]
        rows = torch.arange(used - size[0], used)
        numbers.append(rows.repeat_interleave(math.prod(size[1:])))
    return torch.cat(numbers)
