"""A store of ready pairs on the device, from which a batch is one gather."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from train.data import corpus, inputs
from train.data.augment import augment
from train.data.corpus import Pairs
from train.data.filters import to_planes, to_tiles
from train.data.inputs import Source
from train.data.pictures import LOW, TILE

_AUTO = 0.25  # The share of samples whose source the network is not told.
_SYNTHETIC = 0.22  # The share of reduced tiles that are synthetic.
_MADE = 512  # Pairs made at once; each needs about 8 MB meanwhile.


class Batch(NamedTuple):
    """Inputs and truths as uint8 [N, H, W, 3], and each one's Source as int64."""

    low: Tensor
    high: Tensor
    source: Tensor


class _Kind(NamedTuple):
    share: float
    source: Source
    make: Callable[[int], Pairs]


class Pool:
    """Training pairs made from folders of pictures and from synthetic tiles.

    Each of the `pairs` is a random version of a tile with one kind of input, and
    takes 245 kB of the device's memory. The seed decides them all.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        synthetic: int = 8192,
        seed: int = 0,
        device: str | torch.device = "cuda",
        pairs: int = 65536,
    ) -> None:
        if synthetic < 0 or pairs < 1:
            raise ValueError(
                f"cannot make {pairs} pairs from {synthetic} synthetic tiles"
            )
        device = torch.device(device)
        self._corpus, self._dice = corpus.load(folders, synthetic, seed, device)
        self._rng = np.random.default_rng(seed)
        self._low = torch.empty(pairs, LOW, LOW, 3, dtype=torch.uint8, device=device)
        self._high = torch.empty(pairs, TILE, TILE, 3, dtype=torch.uint8, device=device)
        self._source = torch.empty(pairs, dtype=torch.int64, device=device)
        self.refresh()

    def __str__(self) -> str:
        tiles = self._corpus
        return (
            f"{len(self._source)} pairs from {len(tiles.real)} real tiles, "
            f"{len(tiles.synthetic)} synthetic tiles and {len(tiles.h264.high)} "
            f"H.264 frames; {len(tiles.held_out)} tiles held out"
        )

    def sample(self, batch: int, crop: int) -> Batch:
        """Return random inputs of crop x crop, flipped and transposed, and truths.

        This draws from torch's default generator and never waits for the device,
        so a CUDA graph can capture it.
        """
        if not 0 < crop <= LOW:
            raise ValueError(f"a crop of {crop} is not between 1 and {LOW}")
        device = self._source.device
        slot = torch.randint(len(self._source), (batch,), device=device)
        corner = torch.randint(LOW - crop + 1, (2, batch, 1), device=device)
        coins = torch.rand(4, batch, 1, device=device)
        heads = coins < 0.5
        return Batch(
            _cut(self._low, slot, corner, heads, crop),
            _cut(self._high, slot, 2 * corner, heads, 2 * crop),
            self._source[slot].masked_fill(coins[3, :, 0] < _AUTO, int(Source.AUTO)),
        )

    def refresh(self, fraction: float = 1.0) -> None:
        """Replace a random part of the pairs in place: captured graphs stay valid."""
        size = len(self._source)
        chosen = self._rng.permutation(size)[: round(size * fraction)]
        slots = torch.from_numpy(chosen).to(self._source.device)
        kinds = self._kinds()
        shares = np.array([kind.share for kind in kinds])
        counts = self._rng.multinomial(len(slots), shares / shares.sum())
        for kind, own in zip(kinds, torch.split(slots, counts.tolist()), strict=True):
            for start in range(0, len(own), _MADE):
                part = own[start : start + _MADE]
                self._low[part], self._high[part] = kind.make(len(part))
            self._source[own] = int(kind.source)

    def validation(self) -> dict[str, Batch]:
        """Return the held-out tiles whole, with bicubic, box and JPEG 75 inputs."""
        high = self._corpus.held_out
        if not len(high):
            raise ValueError("validation needs at least two pictures")
        return {
            name: Batch(
                to_tiles(reduce(to_planes(high), self._dice)),
                high,
                torch.full((len(high),), int(source), device=high.device),
            )
            for name, (source, reduce) in inputs.VALIDATION.items()
        }

    def _kinds(self) -> list[_Kind]:
        ready = (
            (inputs.JAGGED_SHARE, Source.RENDER, self._corpus.jagged),
            (inputs.H264_SHARE, Source.COMPRESSED, self._corpus.h264),
        )
        return [
            _Kind(share, source, partial(self._reduce, reduce))
            for share, source, reduce in inputs.RECIPES
        ] + [
            _Kind(share, source, partial(self._pick, pairs))
            for share, source, pairs in ready
            if len(pairs.high)
        ]

    def _reduce(self, reduce: inputs.Reduction, count: int) -> Pairs:
        dice = self._dice
        tiles = dice.pick(self._corpus.real, count)
        if len(self._corpus.synthetic):
            drawn = dice.pick(self._corpus.synthetic, count)
            tiles = torch.where(dice.chance(_SYNTHETIC, count, 1, 1, 1), drawn, tiles)
        high = augment(to_planes(tiles), dice)
        return Pairs(to_tiles(reduce(high, dice)), to_tiles(high))

    def _pick(self, pairs: Pairs, count: int) -> Pairs:
        index = self._dice.below(len(pairs.high), count)
        return Pairs(pairs.low[index], pairs.high[index])


def _cut(
    tiles: Tensor, slot: Tensor, corner: Tensor, heads: Tensor, size: int
) -> Tensor:
    """Gather crops; heads[0] and [1] flip their axes, and heads[2] swaps them."""
    steps = torch.arange(size, device=tiles.device)
    rows, columns = corner + torch.where(heads[:2], size - 1 - steps, steps)
    side = tiles.shape[1]
    rows, columns = (rows + slot[:, None] * side) * (3 * side), 3 * columns
    down = torch.where(heads[2], columns, rows)
    across = torch.where(heads[2], rows, columns)[..., None]
    across = across + torch.arange(3, device=tiles.device)
    return tiles.take(down[:, :, None, None] + across[:, None])
