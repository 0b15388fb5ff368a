"""Rearranging grids of the form [N, H, W, C]."""

import torch
from torch import Tensor


def mirrored(grid: Tensor, before: int, height: int, width: int) -> Tensor:
    """Return height x width cells from (-before, -before) on; edges mirror."""
    for axis, count in ((1, height), (2, width)):
        n = grid.shape[axis]
        i = torch.arange(-before, count - before, device=grid.device) % (2 * n)
        grid = grid.index_select(axis, torch.minimum(i, 2 * n - 1 - i))
    return grid


def patches(grid: Tensor, side: int, step: int) -> Tensor:
    """Return the squares that start every step cells, each row by row in one cell."""
    squares = grid.unfold(1, side, step).unfold(2, side, step)
    return squares.permute(0, 1, 2, 4, 5, 3).flatten(3)


def unpatch(grid: Tensor, side: int) -> Tensor:
    """Undo patches(grid, side, side)."""
    n, height, width = grid.shape[:3]
    squares = grid.reshape(n, height, width, side, side, -1)
    return squares.transpose(2, 3).reshape(n, height * side, width * side, -1)


def covering(grid: Tensor, step: int, shift: int = 0, border: int = 0) -> Tensor:
    """Extend a grid to whole squares of step cells, shifted back, and a border."""
    height, width = (-(-(n + shift) // step) * step for n in grid.shape[1:3])
    return mirrored(grid, shift + border, height + 2 * border, width + 2 * border)
