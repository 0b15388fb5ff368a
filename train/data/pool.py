"""A store of ready pairs on the device, from which a batch is one gather.

The pool and every batch are laid out alike:

    | moving twins, in twos | still twins, in twos | single pairs |
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from train.data import strength, wear
from train.data.augment import moved
from train.data.batch import Batch
from train.data.corpus import Corpus
from train.data.dice import Dice
from train.data.filters import to_planes, to_tiles
from train.data.menus import Kind, Menu
from train.data.pictures import LOW, TILE
from train.data.wear import Worn

# Returns the tiles that another network makes of a batch's inputs.
type Teacher = Callable[[Batch], Tensor]

_MADE = 512  # Pairs made at once; each needs about 12 MB meanwhile.
_TAUGHT = 0.75  # The teacher's part in a taught target.
# A codec's blocks start at a picture's corner, and so do the network's windows. Most
# crops keep that relation, from which a network can tell where the blocks' edges are.
_ALIGNED = 0.7
_MACROBLOCK = 16
_LEAST_PAIRS = 16  # So many hold a twin of each kind.


class Pool:
    """Training pairs of the kinds on a menu. The seed decides them all.

    Each is a random version of a tile with one input, and takes 245 kB of memory.
    """

    def __init__(
        self,
        corpus: Corpus,
        menu: Menu,
        seed: int = 0,
        pairs: int = 65536,
        teacher: Teacher | None = None,
    ) -> None:
        if pairs < 1:
            raise ValueError(f"cannot make {pairs} pairs")
        pairs = max(pairs, _LEAST_PAIRS)
        self._corpus = corpus
        self._menu = menu
        self._teacher = teacher
        self._dice = Dice(seed, corpus.real.device)
        self._rng = np.random.default_rng(seed)
        self._pairs = Batch(
            low=corpus.real.new_empty(pairs, LOW, LOW, 3),
            high=corpus.real.new_empty(pairs, TILE, TILE, 3),
            source=corpus.real.new_empty(pairs, dtype=torch.int64),
            strength=corpus.real.new_empty(pairs, dtype=torch.int64),
        )
        self._moving, self._still, self._singles = self._parts(pairs)
        self.refresh()

    def sample(self, batch: int, crop: int) -> Batch:
        """Return random inputs of crop x crop, flipped and transposed, and targets.

        This draws from torch's default generator and never waits for the device, so
        a CUDA graph can capture it.
        """
        if not 0 < crop <= LOW:
            raise ValueError(f"a crop of {crop} is not between 1 and {LOW}")
        device = self._dice.device
        moving, still, singles = self._parts(batch)
        pooled = (self._moving, self._still, self._singles)
        firsts = torch.cat(
            [
                slots.start
                + slots.step * torch.randint(len(slots), (len(wanted),), device=device)
                for slots, wanted in zip(pooled, (moving, still, singles), strict=True)
                if wanted
            ]
        )

        # Each place in the batch takes the draws of its pair, which twins share.
        place = torch.arange(batch, device=device)
        is_twin = place < singles.start
        draw = torch.where(is_twin, place // 2, place - singles.start // 2)
        slot = firsts[draw] + place % 2 * is_twin
        coins = torch.rand(4, batch, 1, device=device)[:, draw]
        corner = self._corners(batch, crop, coins[3] < _ALIGNED)[:, draw]
        turns = coins[:3] < 0.5
        turns[:2, : moving.stop].zero_()  # A flip would reverse the step between twins.
        return Batch(
            _cut(self._pairs.low, slot, corner, turns, crop),
            _cut(self._pairs.high, slot, 2 * corner, turns, 2 * crop),
            self._pairs.source[slot],
            self._pairs.strength[slot],
        )

    def refresh(self, fraction: float = 1.0) -> None:
        """Replace a random part of the pairs in place: captured graphs stay valid."""
        for kind, slots in self._deal(self._singles, fraction, self._menu.singles):
            self._fill(slots, self._make(kind, *self._start(kind, len(slots))))
        for kind, slots in self._deal(self._moving, fraction, self._menu.moving):
            _, truth = self._start(kind, len(slots))
            later = moved(moved(truth, 2), 3)
            self._fill(slots, self._make(kind, truth, truth))
            self._fill(slots + 1, self._make(kind, later, later))
        for kind, slots in self._deal(self._still, fraction, self._menu.still):
            first = self._make(kind, *self._start(kind, len(slots)))
            self._fill(slots, first)
            self._fill(slots + 1, stirred(first, self._dice))

    def validation(self) -> dict[str, Batch]:
        """Return the held-out tiles whole, with each of the menu's inputs for that."""
        high = self._corpus.held_out
        if not len(high):
            raise ValueError("validation needs at least two pictures")
        truth = to_planes(high)
        dice = Dice(0, high.device)  # Scores of different runs are then comparable.
        ones = high.new_ones(len(high), dtype=torch.int64)
        return {
            name: Batch(
                to_tiles(step(Worn(truth, truth), dice).planes),
                high,
                ones * int(source),
                ones * strength.TRUE,
            )
            for name, (source, step) in self._menu.validation.items()
        }

    def _parts(self, pairs: int) -> tuple[range, range, range]:
        """Return where the moving twins, the still twins and the singles begin."""
        moving, still = self._menu.twins(pairs)
        twins = 2 * (moving + still)
        return range(0, 2 * moving, 2), range(2 * moving, twins, 2), range(twins, pairs)

    def _corners(self, count: int, crop: int, aligned: Tensor) -> Tensor:
        """Return the top and the left of random crops, as [2, count, 1]."""
        room, size, device = LOW - crop, (2, count, 1), aligned.device
        anywhere = torch.randint(room + 1, size, device=device)
        blocks = torch.randint(room // _MACROBLOCK + 1, size, device=device)
        return torch.where(aligned, blocks * _MACROBLOCK, anywhere)

    def _deal(
        self, slots: range, fraction: float, kinds: Sequence[Kind]
    ) -> Iterator[tuple[Kind, Tensor]]:
        """Share a random part of the slots among the kinds, a few at a time."""
        if not slots:
            return
        chosen = self._rng.permutation(slots)[: round(len(slots) * fraction)]
        shares = np.array([kind.share for kind in kinds])
        counts = self._rng.multinomial(len(chosen), shares / shares.sum())
        parts = torch.from_numpy(chosen).to(self._dice.device).split(counts.tolist())
        for kind, own in zip(kinds, parts, strict=True):
            for start in range(0, len(own), _MADE):
                yield kind, own[start : start + _MADE]

    def _start(self, kind: Kind, count: int) -> tuple[Tensor, Tensor]:
        return kind.start(self._corpus, count, self._dice)

    def _make(self, kind: Kind, planes: Tensor, truth: Tensor) -> Batch:
        dice, count = self._dice, len(truth)
        worn = kind.step(Worn(planes, truth), dice)
        sources = dice.weighted(truth.new_tensor(kind.hints), count)
        strengths = torch.full_like(sources, strength.TRUE)
        if self._menu.has_strength:
            strengths = strength.draw(count, dice)
            truth = strength.target(truth, worn.kept, strengths)
        pairs = Batch(to_tiles(worn.planes), to_tiles(truth), sources, strengths)
        if kind.taught and self._teacher:
            target = truth.lerp(to_planes(self._teacher(pairs)), _TAUGHT)
            return pairs._replace(high=to_tiles(target))
        return pairs

    def _fill(self, slots: Tensor, pairs: Batch) -> None:
        for stored, new in zip(self._pairs, pairs, strict=True):
            stored[slots] = new


def stirred(pairs: Batch, dice: Dice) -> Batch:
    """Return the still twins of some pairs."""
    return pairs._replace(low=to_tiles(wear.stirred(to_planes(pairs.low), dice)))


def _cut(
    tiles: Tensor, slot: Tensor, corner: Tensor, turns: Tensor, size: int
) -> Tensor:
    """Gather crops; turns[0] and [1] flip their axes, and turns[2] swaps them."""
    side = tiles.shape[1]
    steps = torch.arange(size, device=tiles.device)
    rows, columns = corner + torch.where(turns[:2], size - 1 - steps, steps)
    # From here on, rows and columns are offsets in bytes.
    rows = (rows + slot[:, None] * side) * (3 * side)
    columns = 3 * columns
    down = torch.where(turns[2], columns, rows)
    across = torch.where(turns[2], rows, columns)[..., None]
    across = across + torch.arange(3, device=tiles.device)
    return tiles.take(down[:, :, None, None] + across[:, None])
