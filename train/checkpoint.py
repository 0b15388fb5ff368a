"""A model's files in the output folder: its checkpoint and its model file."""

import io
import math
import pickle
from pathlib import Path

import torch
from torch import Tensor

from train.export import model_file, read_model
from train.recipe import Recipe
from train.shape import Shape


def resume(folder: Path, recipe: Recipe, seed: int) -> tuple[Tensor, float]:
    """Return the weights and the progress to start from.

    A model file without its checkpoint counts as fully trained.
    """
    shape, path = Shape(recipe.token, recipe.outline), folder / f"{recipe.name}.pt"
    if path.exists():
        weights, progress = _read(path, shape)
    elif (path := path.with_suffix(".safetensors")).exists():
        weights, progress = read_model(path, shape), 1.0
    else:
        weights, progress = shape.initial(seed), 0.0
    if not math.isnan(recipe.start):
        return weights, recipe.start
    if progress >= recipe.until:
        raise ValueError(f"{path}: already at {progress:g}; set start= to train on")
    return weights, progress


def _read(path: Path, shape: Shape) -> tuple[Tensor, float]:
    try:
        token, outline, weights, progress = torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, EOFError, RuntimeError, ValueError, OSError) as e:
        raise ValueError(f"{path}: not a whole checkpoint") from e
    if (token, outline) != (shape.token, shape.outline):
        raise ValueError(f"{path}: it holds token={token},outline={outline}")
    return weights, progress


def save(path: Path, shape: Shape, weights: Tensor, progress: float) -> None:
    """Write path.pt and path.safetensors, each under a temporary name first."""
    state = io.BytesIO()
    torch.save((shape.token, shape.outline, weights.cpu(), progress), state)
    files = {".pt": state.getvalue(), ".safetensors": model_file(shape, weights)}
    for suffix, content in files.items():
        partial = path.with_suffix(".partial")
        partial.write_bytes(content)
        partial.replace(path.with_suffix(suffix))
