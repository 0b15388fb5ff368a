"""A store of ready pairs on the device, from which a batch is one gather."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from train.data import corpus, inputs
from train.data.augment import augment, moved
from train.data.corpus import Pairs
from train.data.filters import to_planes, to_tiles
from train.data.inputs import Source
from train.data.pictures import LOW, TILE

_UNTOLD = (1, 0.03, 0.06, 0.5)  # By source, the share of samples that get `auto`.
_MADE = 512  # Pairs made at once; each needs about 8 MB meanwhile.


class Batch(NamedTuple):
    """Inputs and truths as uint8 [N, H, W, 3], and as int64 what the network is told.

    That is each one's Source, and its strength, which only some networks take.
    """

    low: Tensor
    high: Tensor
    source: Tensor
    strength: Tensor


class _Kind(NamedTuple):
    share: float
    source: Source
    make: Callable[[int], Pairs]


class Pool:
    """Training pairs made from folders of pictures and from synthetic tiles.

    Each of the `pairs` is a random version of a tile with one kind of input, and
    takes 245 kB of the device's memory. The seed decides them all. The first ones are
    twins, in twos: the second's truth starts a pixel further down and to the right.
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
        self._twins = max(1, pairs // inputs.TO_A_TWIN)
        pairs = max(pairs, 2 * self._twins + 1)
        self._untold = torch.tensor(_UNTOLD, device=device)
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

    def sample(self, batch: int, crop: int, twins: int = 0) -> Batch:
        """Return random inputs of crop x crop, flipped and transposed, and truths.

        The batch begins with so many pairs of twins. This draws from torch's default
        generator and never waits for the device, so a CUDA graph can capture it.
        """
        if not 0 < crop <= LOW:
            raise ValueError(f"a crop of {crop} is not between 1 and {LOW}")
        device = self._source.device
        slot = torch.randint(
            2 * self._twins, len(self._source), (batch,), device=device
        )
        corner = torch.randint(LOW - crop + 1, (2, batch, 1), device=device)
        coins = torch.rand(4, batch, 1, device=device)
        heads = coins < 0.5
        first, second = slice(0, 2 * twins, 2), slice(1, 2 * twins, 2)
        slot[first] = 2 * torch.randint(self._twins, (twins,), device=device)
        slot[second], corner[:, second] = slot[first] + 1, corner[:, first]
        heads[2, second] = heads[2, first]
        heads[:2, : 2 * twins].zero_()  # A flip would reverse the step between twins.
        source = self._source[slot]
        return Batch(
            _cut(self._low, slot, corner, heads, crop),
            _cut(self._high, slot, 2 * corner, heads, 2 * crop),
            source.masked_fill(coins[3, :, 0] < self._untold[source], int(Source.AUTO)),
            torch.zeros_like(source),
        )

    def refresh(self, fraction: float = 1.0) -> None:
        """Replace a random part of the pairs in place: captured graphs stay valid."""
        singles = np.arange(2 * self._twins, len(self._source))
        for kind, slots in self._deal(singles, fraction, self._kinds()):
            self._fill(slots, kind.source, kind.make(len(slots)))
        firsts = 2 * np.arange(self._twins)
        twins = [r._replace(share=r.twin_share) for r in inputs.RECIPES if r.twin_share]
        for recipe, slots in self._deal(firsts, fraction, twins):
            high = self._truths(recipe, len(slots))
            for own, truth in ((slots, high), (slots + 1, moved(moved(high, 2), 3))):
                self._fill(own, Source.AUTO, self._paired(recipe.reduce, truth))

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
                torch.full((len(high),), 0, device=high.device),
            )
            for name, (source, reduce) in inputs.VALIDATION.items()
        }

    def _deal[K: (_Kind, inputs.Recipe)](
        self, slots: NDArray[np.int64], fraction: float, kinds: Sequence[K]
    ) -> Iterator[tuple[K, Tensor]]:
        """Share a random part of the slots among the kinds, a few at a time."""
        chosen = self._rng.permutation(slots)[: round(len(slots) * fraction)]
        shares = np.array([kind.share for kind in kinds])
        counts = self._rng.multinomial(len(chosen), shares / shares.sum())
        parts = torch.from_numpy(chosen).to(self._source.device).split(counts.tolist())
        for kind, own in zip(kinds, parts, strict=True):
            for start in range(0, len(own), _MADE):
                yield kind, own[start : start + _MADE]

    def _fill(self, slots: Tensor, source: Source, pairs: Pairs) -> None:
        self._low[slots], self._high[slots] = pairs
        self._source[slots] = int(source)

    def _kinds(self) -> list[_Kind]:
        ready = (
            (inputs.JAGGED_SHARE, Source.RENDER, self._corpus.jagged),
            (inputs.UNTOLD_JAGGED_SHARE, Source.AUTO, self._corpus.jagged),
            (inputs.H264_SHARE, Source.COMPRESSED, self._corpus.h264),
        )
        return [
            _Kind(recipe.share, recipe.source, partial(self._reduce, recipe))
            for recipe in inputs.RECIPES
        ] + [
            _Kind(share, source, partial(self._pick, pairs))
            for share, source, pairs in ready
            if len(pairs.high)
        ]

    def _reduce(self, recipe: inputs.Recipe, count: int) -> Pairs:
        return self._paired(recipe.reduce, self._truths(recipe, count))

    def _paired(self, reduce: inputs.Reduction, high: Tensor) -> Pairs:
        return Pairs(to_tiles(reduce(high, self._dice)), to_tiles(high))

    def _truths(self, recipe: inputs.Recipe, count: int) -> Tensor:
        dice = self._dice
        tiles = dice.pick(self._corpus.real, count)
        if len(self._corpus.synthetic):
            drawn = dice.pick(self._corpus.synthetic, count)
            chosen = dice.chance(recipe.synthetic, count, 1, 1, 1)
            tiles = torch.where(chosen, drawn, tiles)
        return augment(to_planes(tiles), dice)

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
