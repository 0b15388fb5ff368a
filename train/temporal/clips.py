"""Random looping clips, drawn by the ray tracer in kernels/render.cpp."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, pad

from train.data.dice import Dice
from train.data.pictures import read_tiles
from train.temporal.motion import FRAMES, one_of, scaled
from train.temporal.native import launch
from train.temporal.stages import Frames
from train.temporal.things import Population
from train.temporal.views import Pace, draw_camera, draw_views

_PACES = {Pace.STILL: 0.28, Pace.TURN: 0.26, Pace.WALK: 0.46}
_AT_ONCE = 256  # Clips.


class Clips(NamedTuple):
    """Frames and truths [clips, FRAMES], and each clip's Pace."""

    frames: Frames
    truth: Tensor
    paces: Tensor


def read_textures(files: Sequence[Path], device: torch.device) -> Tensor:
    """Return the files' tiles as [N, texels, 4] bytes, each followed by its mips."""
    with ThreadPoolExecutor() as workers:
        tiles = np.concatenate(list(workers.map(read_tiles, files)))
    parts = torch.from_numpy(tiles).to(device).split(_AT_ONCE)
    return torch.cat([_with_mips(part) for part in parts])


def mixed_paces(dice: Dice, count: int) -> Tensor:
    """Return the paces of so many training clips."""
    return one_of(dice, _PACES, count)


def draw_clips(
    textures: Tensor, dice: Dice, paces: Tensor, side: int, samples: int, *, odd: bool
) -> Clips:
    """Draw a clip for each pace, with so many samples in each pixel of its truth.

    odd adds what engines do wrong or unusually: flashes, missing vectors, and so on.
    """
    size = (len(paces), FRAMES, side, side)
    frames = Frames(
        colour=textures.new_empty(*size, 3),
        motion=textures.new_empty(*size, 2, dtype=torch.half),
        depth=textures.new_empty(size, dtype=torch.half),
        jitter=textures.new_empty(*size[:2], 2, dtype=torch.float),
    )
    truth = textures.new_empty(*size[:2], 2 * side, 2 * side, 3)
    for first in range(0, len(paces), _AT_ONCE):
        part = slice(first, first + _AT_ONCE)
        some = Clips(frames.at(part), truth[part], paces[part])
        _render(textures, dice, some, samples, odd=odd)
        if odd:
            _spoil(dice, some.frames)
    return Clips(frames, truth, paces)


def _render(
    textures: Tensor, dice: Dice, clips: Clips, samples: int, *, odd: bool
) -> None:
    count, _, side, _ = clips.frames.depth.shape
    camera = draw_camera(dice, clips.paces, side)
    views = draw_views(dice, camera, side, odd=odd)
    population = Population(dice, camera, side, odd=odd)
    things = _joined(population.things(len(textures)))
    by_frame = (
        population.poses(),
        camera.poses,
        _joined(field.expand(FRAMES, count, -1) for field in views),
    )
    by_clip = (array.transpose(0, 1).contiguous() for array in by_frame)
    truth_samples = torch.tensor(samples, dtype=torch.int32, device=dice.device)
    colour, motion, depth, jitter = clips.frames
    arrays = (things, *by_clip, truth_samples, colour, motion, depth, clips.truth)
    launch("render.Render", (count * FRAMES, side, side), textures, *arrays)
    jitter.copy_(views.jitter.transpose(0, 1))


def _spoil(dice: Dice, frames: Frames) -> None:
    """Flatten the depth of a few clips, and falsify motion in parts of a few frames."""
    count, _, side, _ = frames.depth.shape
    frames.depth.masked_fill_(dice.chance(0.05, count, 1, 1, 1), 1)
    places = torch.arange(side, device=dice.device)
    corners = dice.uniform(-side, side, 2, count, FRAMES, 1, 1)
    spoilt = (places > corners[0]) & (places[:, None] > corners[1])
    spoilt &= dice.chance(0.004, count, FRAMES, 1, 1)
    size = (count, FRAMES, 1, 1)
    wrong = dice.normal(*size, 2) * scaled(dice, 1, 40, *size, 1)
    frames.motion.add_(spoilt[..., None] * wrong.half())


def _joined(fields: Iterable[Tensor]) -> Tensor:
    """Return the fields as the ray tracer's structs of floats."""
    return torch.cat([field.float() for field in fields], -1)


def _with_mips(tiles: Tensor) -> Tensor:
    # The ray tracer takes the square of a texel as its linear light.
    levels = [tiles.movedim(-1, 1).float().square()]
    while levels[-1].shape[-1] > 1:
        levels.append(avg_pool2d(levels[-1], 2))
    texels = torch.cat([level.flatten(2) for level in levels], 2).sqrt().round()
    return pad(texels.byte().movedim(1, -1), (0, 1)).contiguous()
