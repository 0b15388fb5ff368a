"""A model's files in the output folder: its checkpoint and its model file."""

import io
import math
import pickle
from pathlib import Path

import torch
from torch import Tensor

from train.export import model_file, read_model
from train.recipe import Recipe, parse
from train.shape import Shape


def resume(folder: Path, text: str, seed: int) -> tuple[Recipe, Tensor, float]:
    """Return the settings, weights and progress to start NAME[,SETTING=VALUE...] from.

    A stored model keeps its shape, whatever its preset has become. A model file
    without its checkpoint counts as fully trained.
    """
    path = folder / f"{text.partition(',')[0]}.pt"
    if path.exists():
        shape, weights, progress = _read(path)
    elif (path := path.with_suffix(".safetensors")).exists():
        (shape, weights), progress = read_model(path), 1.0
    else:
        fresh = parse(text)
        shape = Shape(fresh.token, fresh.outline)
        weights, progress = shape.initial(seed), 0.0
    recipe = parse(text, shape)
    if (recipe.token, recipe.outline) != (shape.token, shape.outline):
        raise ValueError(
            f"{path}: it holds token={shape.token},outline={shape.outline}"
        )
    if not math.isnan(recipe.start):
        return recipe, weights, recipe.start
    if progress >= recipe.until:
        raise ValueError(f"{path}: already at {progress:g}; set start= to train on")
    return recipe, weights, progress


def _read(path: Path) -> tuple[Shape, Tensor, float]:
    try:
        token, outline, weights, progress = torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, EOFError, RuntimeError, ValueError, OSError) as e:
        raise ValueError(f"{path}: not a whole checkpoint") from e
    return Shape(token, outline), weights, progress


def save(path: Path, shape: Shape, weights: Tensor, progress: float) -> None:
    """Write path.pt and path.safetensors."""
    state = io.BytesIO()
    torch.save((shape.token, shape.outline, weights.cpu(), progress), state)
    model = model_file(shape, weights)
    write_whole(path.with_suffix(".pt"), state.getvalue())
    write_whole(path.with_suffix(".safetensors"), model)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file under a temporary name first, so that it is never half there."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
