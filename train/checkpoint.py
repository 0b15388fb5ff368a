"""A model's files in the output folder: its checkpoint and its model file."""

import io
import math
import pickle
from pathlib import Path

import torch
from torch import Tensor

from train.export import model_file
from train.recipe import Recipe
from train.shape import Shape


def resume(folder: Path, recipe: Recipe, seed: int) -> tuple[Tensor, float]:
    """Return the weights and the progress to start from."""
    path = folder / f"{recipe.name}.pt"
    if not path.exists():
        weights, progress = Shape(recipe.token, recipe.outline).initial(seed), 0.0
    else:
        try:
            token, outline, weights, progress = torch.load(path, weights_only=True)
        except (pickle.UnpicklingError, EOFError, RuntimeError, ValueError) as error:
            raise ValueError(f"{path}: not a whole checkpoint") from error
        if (token, outline) != (recipe.token, recipe.outline):
            raise ValueError(f"{path}: it holds token={token},outline={outline}")
    if not math.isnan(recipe.start):
        return weights, recipe.start
    if progress >= recipe.until:
        raise ValueError(f"{path}: already at {progress:g}; set start= to train on")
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
