"""A temporal network's shape, its first weights, and its model file."""

import json
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from train import export
from train.rounding import Grid
from train.shape import CHANNELS, Shape, Sizes, Stage, matrix, outline_of

FEATURES = 56
PADDED_FEATURES = 64
SUMS = 32

# For each output pixel: reject, forget, correction, note, and the four gains. This is
# a plain accumulation, in which each sample counts where it lies.
_FIRST_SUMS = (
    (0.25, 0.3, 0, 0, 0.7, 0, 0, 0),
    (0.25, 0.3, 0, 0, 0.15, 0.15, 0, 0),
    (0.25, 0.3, 0, 0, 0.15, 0, 0.15, 0),
    (0.25, 0.3, 0, 0, 0.05, 0.05, 0.05, 0.05),
)


class SequenceShape(Shape):
    """The usual stages between the temporal gather and head."""

    def __init__(self, outline: str, device: str = "cpu") -> None:
        super().__init__(1, outline, device)

    def tensors(self, stage: Stage) -> Sizes:
        """Return the size and the grid of each of a stage's tensors, by name."""
        match stage.kind:
            case "gather":
                return {
                    "weight": ((CHANNELS, FEATURES), Grid.FINE),
                    "bias": ((CHANNELS,), Grid.HINT),
                }
            case "head":
                return matrix("", SUMS, CHANNELS)
        return super().tensors(stage)

    def initial(self, seed: int) -> Tensor:
        """Return weights that accumulate samples, and do little else."""
        weights = super().initial(seed)
        head = self.split(weights)[self.stages[-1]]
        head["bias"].copy_(torch.tensor(_FIRST_SUMS).flatten())
        return weights


def model_file(shape: SequenceShape, weights: Tensor) -> bytes:
    """Return the file of a temporal model."""
    tensors = export.stored_tensors(shape, weights)
    return export.safetensors_file(_metadata(shape), tensors)


def read_model(path: Path) -> tuple[SequenceShape, Tensor]:
    """Return the shape and the weights in a temporal model's file."""
    try:
        with safe_open(path, "pt") as file:
            shape = _shape(path, file.metadata())
            return shape, export.read_weights(file, shape)
    except SafetensorError as error:
        raise ValueError(f"{path}: not a whole model file: {error}") from error


def _metadata(shape: SequenceShape) -> dict[str, str]:
    return export.metadata(shape) | {"input": "sequence"}


def _shape(path: Path, metadata: dict[str, str]) -> SequenceShape:
    with suppress(KeyError, TypeError, ValueError):
        stages = [Stage(**stage) for stage in json.loads(metadata["stages"])]
        shape = SequenceShape(outline_of(stages))
        if metadata == _metadata(shape):
            return shape
    raise ValueError(f"{path}: not a temporal model that this trainer wrote")
