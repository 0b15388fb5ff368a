"""Everything that pairs are made from, decoded and drawn on all cores."""

import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from train.data import cartoons, pictures, scenes, sheets
from train.data.dice import Dice
from train.data.pictures import Pixels

_VIEWS = 14  # Synthetic tiles for each sheet drawn.
_RENDERED = 64  # Synthetic tiles made at once; each needs about 40 MB.


class Corpus(NamedTuple):
    """Stored tiles on the device. All but the real ones may be none."""

    real: Tensor
    weights: Tensor  # How often each real tile is drawn.
    worn_weights: Tensor  # The same, for inputs that are compressed or otherwise worn.
    held_out: Tensor
    synthetic: Tensor
    jagged: Tensor  # Inputs without antialiasing.
    antialiased: Tensor  # Their truths.

    def __str__(self) -> str:
        return (
            f"{len(self.real)} real tiles, {len(self.synthetic)} synthetic tiles "
            f"and {len(self.held_out)} tiles held out"
        )


def load(folders: Sequence[Path], synthetic: int, seed: int, device: str) -> Corpus:
    """Read the folders, and make so many synthetic tiles."""
    if synthetic < 0:
        raise ValueError(f"cannot make {synthetic} synthetic tiles")
    training, validation = pictures.find_pictures(folders)
    fonts = sheets.find_fonts(folders)
    seeds = range(seed << 32, (seed << 32) + synthetic)
    # Forked workers start at once, where spawned ones would each import torch.
    # They get all their work first, and do it while the device wakes.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as workers:
        read = workers.map(pictures.read_tiles, training, chunksize=8)
        jobs = (
            workers.map(pictures.read_tiles, validation),
            workers.map(partial(sheets.draw_sheet, fonts), seeds[::_VIEWS]),
            workers.map(partial(sheets.draw_screen, fonts), seeds[: synthetic // 8]),
        )
        dice = Dice(seed, torch.device(device))
        parts = [torch.from_numpy(tiles).to(device) for tiles in read]
        held_out, drawn, screens = (_gather(job, device) for job in jobs)
    real = torch.cat(parts)
    origins = [
        origin
        for origin, part in zip(pictures.origins(training), parts, strict=True)
        for _ in range(len(part))
    ]

    made = [screens, scenes.gradients(synthetic // 40, dice)]
    made += [scenes.cloth(real, count, dice) for count in _portions(synthetic // 7)]
    made += [cartoons.cels(real, count, dice) for count in _portions(synthetic // 9)]
    rest = synthetic - sum(map(len, made))
    views = [scenes.render(drawn, real, count, dice) for count in _portions(rest)]
    jagged = _join([low for low, _ in views], device)
    antialiased = _join([high for _, high in views], device)
    return Corpus(
        real,
        torch.tensor([origin.weight for origin in origins], device=device),
        torch.tensor([origin.worn_weight for origin in origins], device=device),
        held_out,
        torch.cat([antialiased, *made]),
        *_milder(jagged, antialiased),
    )


def _gather(arrays: Iterable[Pixels], device: str) -> Tensor:
    return _join([torch.from_numpy(array).to(device) for array in arrays], device)


def _join(parts: Sequence[Tensor], device: str) -> Tensor:
    """Concatenate stored tiles, even if there are none."""
    return torch.cat([torch.empty(0, dtype=torch.uint8, device=device), *parts])


def _portions(count: int) -> list[int]:
    return [min(_RENDERED, count - done) for done in range(0, count, _RENDERED)]


def _milder(jagged: Tensor, antialiased: Tensor) -> tuple[Tensor, Tensor]:
    """Keep the half with less aliasing: point samples of fine stripes are noise."""
    if not len(jagged):
        return jagged, antialiased
    error = (antialiased[:, ::2, ::2].half() - jagged).abs().mean((1, 2, 3))
    kept = error <= error.median()
    return jagged[kept], antialiased[kept]
