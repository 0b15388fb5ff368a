"""Reduction by two, blurring, and the two forms that pixels take.

Stored tiles are uint8 [N, H, W, 3]. Planes, which all the arithmetic works on,
are float32 [N, C, H, W] on the same scale of 0 to 255.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

# A filter's weight at a distance from its centre, in output pixels.
Kernel = Callable[[Tensor], Tensor]

_REACH = 6  # Input pixels on each side that the widest kernel touches.


def to_planes(tiles: Tensor) -> Tensor:
    """Turn stored tiles into planes."""
    return tiles.permute(0, 3, 1, 2).float().contiguous()


def to_levels(planes: Tensor) -> Tensor:
    """Round to the values that 8 bits can hold."""
    return planes.round().clamp(0, 255)


def to_tiles(planes: Tensor) -> Tensor:
    """Turn planes into stored tiles."""
    return to_levels(planes).byte().permute(0, 2, 3, 1).contiguous()


def box(x: Tensor) -> Tensor:
    """Average 2x2 pixels."""
    return (x < 0.5).float()


def bicubic(x: Tensor) -> Tensor:
    """Keys' cubic with a = -0.5, as in MATLAB's antialiased imresize."""
    near = (1.5 * x - 2.5) * x * x + 1
    far = ((2.5 - 0.5 * x) * x - 4) * x + 2
    return torch.where(x < 1, near, far) * (x < 2)


def lanczos(x: Tensor) -> Tensor:
    """Lanczos' windowed sinc of three lobes."""
    return torch.sinc(x) * torch.sinc(x / 3) * (x < 3)


def triangle(x: Tensor) -> Tensor:
    """Antialiased bilinear."""
    return (1 - x).clamp(min=0)


def gaussian(x: Tensor) -> Tensor:
    """The softness of a lens: a deviation of 0.6 pixels."""
    return torch.exp(-0.5 * (x / 0.6) ** 2)


def point(x: Tensor) -> Tensor:
    """Interpolate at the centre of each 2x2 block, with no antialiasing."""
    return lanczos(2 * x)


@cache
def halving(kernel: Kernel, size: int, device: torch.device) -> Tensor:
    """Return the matrix [size / 2, size] that reduces a line; edges mirror."""
    taps = torch.arange(1 - _REACH, 1 + _REACH)
    weights = kernel((taps - 0.5).abs() / 2)
    columns = (torch.arange(0, size, 2)[:, None] + taps) % (2 * size)
    columns = torch.minimum(columns, 2 * size - 1 - columns)
    rows = (weights / weights.sum()).expand_as(columns)
    return torch.zeros(size // 2, size).scatter_add(1, columns, rows).to(device)


def halve(planes: Tensor, kernel: Kernel) -> Tensor:
    """Reduce planes by two. The picture stays centred."""
    down, across = (halving(kernel, n, planes.device) for n in planes.shape[-2:])
    return down @ (planes @ across.T)


def blur(planes: Tensor, down: Tensor, across: Tensor | None = None) -> Tensor:
    """Blur square planes by a Gaussian, each with its own deviation in pixels."""
    line = torch.arange(planes.shape[-1], device=planes.device)

    def matrices(deviations: Tensor) -> Tensor:
        distances = (line[:, None] - line) / deviations.view(-1, 1, 1, 1)
        weights = torch.exp(-0.5 * distances.square()) * (distances.abs() < 4)
        return weights / weights.sum(-1, keepdim=True)

    return matrices(down) @ planes @ matrices(down if across is None else across).mT


def halve_light(planes: Tensor, kernel: Kernel) -> Tensor:
    """Reduce sRGB planes in linear light, as renderers and careful editors do."""
    coded = planes / 255
    curve = ((coded + 0.055) / 1.055) ** 2.4
    light = halve(torch.where(coded > 0.04045, curve, coded / 12.92), kernel)
    curve = 1.055 * light.clamp(min=0) ** (1 / 2.4) - 0.055
    return 255 * torch.where(light > 0.0031308, curve, light * 12.92)
