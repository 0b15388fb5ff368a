"""Where a run starts from, and a model's files in the output folder."""

import io
import math
import pickle
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from train.export import model_file, read_model
from train.recipe import Recipe, parse
from train.shape import Shape
from train.surgery import inherited


class Start(NamedTuple):
    """What a run starts from."""

    recipe: Recipe
    weights: Tensor
    progress: float


def resume(folder: Path, text: str, seed: int) -> Start:
    """Return the start for NAME[,SETTING=VALUE...].

    It is the first that exists of the model's checkpoint, its model file (which
    counts as fully trained), its parent, and fresh weights. A stored model keeps its
    shape, whatever its preset has become.
    """
    asked = parse(text)
    path = folder / f"{asked.name}.pt"
    if path.exists():
        shape, weights, progress = _read(path)
    elif (path := path.with_suffix(".safetensors")).exists():
        shape, weights = read_model(path)
        progress = 1.0
    elif asked.parent:
        path = Path(asked.parent)
        shape, weights = read_model(path)
        progress = 0.0
    else:
        shape = asked.shape()
        weights = shape.initial(seed)
        progress = 0.0

    recipe = parse(text, shape)
    if (recipe.token, recipe.outline) != (shape.token, shape.outline):
        raise ValueError(
            f"{path}: it holds token={shape.token},outline={shape.outline}"
        )
    if not math.isnan(recipe.start):
        progress = recipe.start
    elif progress >= recipe.until:
        raise ValueError(f"{path}: already at {progress:g}; set start= to train on")
    return Start(recipe, inherited(recipe.shape(), shape, weights, seed), progress)


def _read(path: Path) -> tuple[Shape, Tensor, float]:
    try:
        token, outline, weights, progress, *strength = torch.load(
            path, weights_only=True
        )
    except (pickle.UnpicklingError, EOFError, RuntimeError, ValueError, OSError) as e:
        raise ValueError(f"{path}: not a whole checkpoint") from e
    return Shape(token, outline, "cpu", *strength), weights, progress


def save(path: Path, shape: Shape, weights: Tensor, progress: float) -> None:
    """Write path.pt and path.safetensors."""
    model = model_file(shape, weights)
    state = io.BytesIO()
    torch.save(
        (shape.token, shape.outline, weights.cpu(), progress, shape.strength), state
    )
    write_whole(path.with_suffix(".pt"), state.getvalue())
    write_whole(path.with_suffix(".safetensors"), model)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file under a temporary name first, so that it is never half there."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
