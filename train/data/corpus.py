"""Everything that pairs are made from, decoded and drawn on all cores."""

import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from train.data import frames, pictures, scenes, sheets
from train.data.dice import Dice
from train.data.pictures import Pixels

_VIEWS = 14  # Synthetic tiles for each sheet drawn.
_RENDERED = 64  # Synthetic tiles rendered at once; each needs about 40 MB.


class Pairs(NamedTuple):
    """Inputs and their truths, as stored tiles."""

    low: Tensor
    high: Tensor


class Corpus(NamedTuple):
    """Stored tiles on the device. All but `real` may be empty."""

    real: Tensor
    held_out: Tensor
    synthetic: Tensor
    jagged: Pairs
    h264: Pairs


def load(
    folders: Sequence[Path], synthetic: int, seed: int, device: torch.device
) -> tuple[Corpus, Dice]:
    """Read the folders and make so many synthetic tiles; return the dice as well."""
    training, validation = pictures.find_pictures(folders)
    stored = pictures.find_files(folders, (pictures.H264_SUFFIX,))
    fonts = sheets.find_fonts(folders)
    seeds = range(seed << 32, (seed << 32) + synthetic)
    # Forked workers start at once, where spawned ones would each import torch.
    # They get all their work first, and do it while the device wakes.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as workers:
        named = workers.map(_read_named, training, chunksize=4)
        jobs = (
            workers.map(pictures.read_tiles, validation),
            workers.map(frames.read_frame, stored, chunksize=16),
            workers.map(
                partial(sheets.draw_sheet, fonts), seeds[: -(-synthetic // _VIEWS)]
            ),
            workers.map(partial(sheets.draw_screen, fonts), seeds[: synthetic // 12]),
        )
        dice = Dice(seed, device)
        names: list[str] = []
        parts = []
        for tiles, tile_names in named:
            names += tile_names
            parts.append(torch.from_numpy(tiles).to(device))
        held_out, planes, drawn, screens = (_gather(job, device) for job in jobs)
    real = torch.cat(parts)
    others = [screens, scenes.gradients(synthetic // 40, dice)]
    others += [scenes.cloth(real, count, dice) for count in _portions(synthetic // 6)]
    views = _render(drawn, real, synthetic - sum(map(len, others)), dice)
    made = torch.cat([views.high, *others])
    h264 = _match(real, names, planes, stored)
    return Corpus(real, held_out, made, _milder(views), h264), dice


def _read_named(path: Path) -> tuple[Pixels, list[str]]:
    tiles = pictures.read_tiles(path)
    return tiles, [frames.file_name(tile) for tile in tiles]


def _gather(arrays: Iterable[Pixels], device: torch.device) -> Tensor:
    return _join([torch.from_numpy(array).to(device) for array in arrays], device)


def _join(parts: Sequence[Tensor], device: torch.device) -> Tensor:
    return torch.cat([torch.empty(0, dtype=torch.uint8, device=device), *parts])


def _portions(count: int) -> list[int]:
    return [min(_RENDERED, count - done) for done in range(0, count, _RENDERED)]


def _render(drawn: Tensor, real: Tensor, count: int, dice: Dice) -> Pairs:
    parts = [scenes.render(drawn, real, portion, dice) for portion in _portions(count)]
    return Pairs(
        *(_join([part[side] for part in parts], dice.device) for side in (0, 1))
    )


def _milder(jagged: Pairs) -> Pairs:
    """Keep the half with less aliasing: point samples of fine stripes are noise."""
    low, high = jagged
    if not len(low):
        return jagged
    error = (high[:, ::2, ::2].half() - low).abs().mean((1, 2, 3))
    kept = error <= error.median()
    return Pairs(low[kept], high[kept])


def _match(real: Tensor, names: list[str], planes: Tensor, stored: list[Path]) -> Pairs:
    """Pair each stored frame with its tile, if that is among the training tiles."""
    tiles = {name: index for index, name in enumerate(names)}
    found = [index for index, path in enumerate(stored) if path.name in tiles]
    high = real[[tiles[stored[index].name] for index in found]]
    return Pairs(frames.to_rgb(planes[found]) if found else high, high)
