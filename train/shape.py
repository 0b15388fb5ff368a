"""A network's stages, and where each of its tensors lies in one flat vector."""

import math
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from train.rounding import Grid, Rounding

CHANNELS = 32
HEADS = 2
WINDOW = 8
OFFSETS = 2 * WINDOW - 1
SOURCES = 4
MAX_STRENGTH = 100

_MAX_LEVELS = 3
_MAX_STAGES = 128
_LETTERS = {
    "b": ("block", 64),
    "B": ("block", 128),
    "v": ("merge", 0),
    "^": ("expand", 0),
}

type Tensors = dict[str, Tensor]
type Sizes = dict[str, tuple[tuple[int, ...], Grid]]


class Stage(NamedTuple):
    """An entry of a model file's stage list."""

    name: str
    kind: str
    shift: int = 0
    hidden: int = 0


class Entry(NamedTuple):
    """A tensor of a stage."""

    stage: Stage
    name: str
    size: tuple[int, ...]
    grid: Grid


class Shape:
    """A network without its weights.

    The outline has a letter for each stage between gather and head: b for a block,
    B for one with a wider MLP, v for a merge and ^ for an expansion. strength is
    the default of a network that takes one.
    """

    def __init__(
        self, token: int, outline: str, device: str = "cpu", strength: int | None = None
    ) -> None:
        if token not in (1, 2):
            raise ValueError(f"a token of {token} pixels a side; it must be 1 or 2")
        if strength is not None and not 0 <= strength <= MAX_STRENGTH:
            raise ValueError(f"a strength of {strength}; it must be from 0 to 100")
        self.token = token
        self.outline = outline
        self.device = device
        self.strength = strength
        self.levels = _levels(outline)
        self.stages = _stages(outline)
        self.entries = [
            Entry(stage, name, size, grid)
            for stage in self.stages
            for name, (size, grid) in self.tensors(stage).items()
        ]
        self._counts = [math.prod(entry.size) for entry in self.entries]
        self.count = sum(self._counts)
        self.quantise = Rounding([(e.size, e.grid) for e in self.entries], device)

    def tensors(self, stage: Stage) -> Sizes:
        """Return the size and the grid of each of a stage's tensors, by name."""
        match stage.kind:
            case "gather":
                sizes: Sizes = {
                    "weight": ((CHANNELS, 3 * (self.token + 2) ** 2), Grid.FINE),
                    "hint": ((SOURCES, CHANNELS), Grid.HINT),
                }
                if self.strength is not None:
                    sizes["strength"] = ((CHANNELS,), Grid.STRENGTH)
                return sizes
            case "merge":
                return matrix("", CHANNELS, 4 * CHANNELS)
            case "expand":
                skip: Sizes = {"skip": ((CHANNELS,), Grid.FINE)}
                return matrix("", 4 * CHANNELS, CHANNELS) | skip
            case "head":
                return matrix("", 12 * self.token**2, CHANNELS)
        return {
            **matrix("conv.", CHANNELS, 9 * CHANNELS),
            **matrix("query.", CHANNELS, CHANNELS),
            **matrix("key.", CHANNELS, CHANNELS),
            **matrix("value.", CHANNELS, CHANNELS, bias=False),
            "position": ((HEADS, OFFSETS, OFFSETS), Grid.POSITION),
            **matrix("out.", CHANNELS, CHANNELS, bias=False),
            **matrix("up.", stage.hidden, CHANNELS),
            **matrix("down.", CHANNELS, stage.hidden, bias=False),
        }

    def spread(self, values: list[float] | list[bool]) -> Tensor:
        """Return a flat vector in which each entry is filled with its own value."""
        counts = torch.tensor(self._counts)
        return torch.tensor(values).repeat_interleave(counts).to(self.device)

    def split(self, flat: Tensor) -> dict[Stage, Tensors]:
        """Return views of a flat vector, by stage and name."""
        views: dict[Stage, Tensors] = {stage: {} for stage in self.stages}
        for entry, part in zip(self.entries, flat.split(self._counts), strict=True):
            views[entry.stage][entry.name] = part.view(entry.size)
        return views

    def initial(self, seed: int) -> Tensor:
        """Return weights whose output is near the plain interpolation."""
        generator = torch.Generator().manual_seed(seed)
        # The blocks' branches together add about as much as the gather gives.
        branch = 0.5 / math.sqrt(len(self.stages))
        by_kind = {"gather": 1.5, "expand": 0.3, "head": 0.05}
        by_name = {
            "conv.weight": 4 * branch,
            "out.weight": branch,
            "up.weight": 2.0,
            "down.weight": branch,
        }
        parts = []
        for stage, name, size, _ in self.entries:
            values = torch.zeros(size)
            if name == "skip":
                values += 1
            elif name == "position":
                values += _nearby()
            elif name.endswith("weight"):
                gain = by_name.get(name, by_kind.get(stage.kind, 1.0))
                values.normal_(0, gain / math.sqrt(size[1]), generator=generator)
            parts.append(values.flatten())
        return torch.cat(parts).to(self.device)


def matrix(prefix: str, rows: int, columns: int, *, bias: bool = True) -> Sizes:
    """Return the tensors of a matrix whose inputs are activations."""
    sizes: Sizes = {f"{prefix}weight": ((rows, columns), Grid.MATRIX)}
    if bias:
        sizes[f"{prefix}bias"] = ((rows,), Grid.BIAS)
    return sizes


def outline_of(stages: list[Stage]) -> str:
    """Return the letters of the stages between gather and head."""
    letters = {meaning: letter for letter, meaning in _LETTERS.items()}
    return "".join(letters[stage.kind, stage.hidden] for stage in stages[1:-1])


def dense_position(position: Tensor) -> Tensor:
    """Turn a bias by offset into one by head, query and key."""
    token = torch.arange(WINDOW**2, device=position.device)
    place = token // WINDOW * OFFSETS + token % WINDOW
    middle = OFFSETS**2 // 2
    return position.flatten(1)[:, place[:, None] - place + middle]


def _nearby() -> Tensor:
    """Return a position bias with one near-sighted head and one that sees further."""
    offsets = torch.arange(OFFSETS) - (WINDOW - 1.0)
    distance = torch.hypot(offsets[:, None], offsets)
    return torch.stack([4 - 1.25 * distance, 2.5 - 0.4 * distance]).clamp(min=-3)


def _levels(outline: str) -> int:
    """Return how deep an outline's merges nest, after checking it."""
    if set(outline) - set(_LETTERS) or len(outline) + 2 > _MAX_STAGES:
        raise ValueError(
            f"outline {outline!r} must be at most {_MAX_STAGES - 2} of b, B, v and ^"
        )
    changes = ({"v": 1, "^": -1}.get(letter, 0) for letter in outline)
    depths = list(accumulate(changes, initial=0))
    if min(depths) < 0 or max(depths) > _MAX_LEVELS or depths[-1]:
        raise ValueError(
            f"outline {outline!r}: v and ^ must pair up, at most {_MAX_LEVELS} deep"
        )
    return max(depths)


def _stages(outline: str) -> list[Stage]:
    """Return an outline's stages. Every second block has shifted windows."""
    stages = [Stage("gather", "gather")]
    blocks = 0
    for number, letter in enumerate(outline, 1):
        kind, hidden = _LETTERS[letter]
        shift = 0
        if kind == "block":
            shift = blocks % 2 * WINDOW // 2
            blocks += 1
        stages.append(Stage(f"{kind}{number}", kind, shift, hidden))
    return [*stages, Stage("head", "head")]
