"""Where a run starts from, and a model's files in the output folder."""

import io
import math
import pickle
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from train.export import model_file, read_model
from train.recipe import MAIN, Recipe, parse
from train.shape import Shape
from train.surgery import inherited


class Trained(NamedTuple):
    """A set of weights, and how far along its schedule it is."""

    weights: Tensor
    progress: float


# A model's main weights, and its specialists by their source.
type Sets = dict[str, Trained]


class Start(NamedTuple):
    """What a run starts from. It trains the set that the recipe's specialist names."""

    recipe: Recipe
    sets: Sets


def resume(folder: Path, text: str, seed: int) -> Start:
    """Return the start for NAME[,SETTING=VALUE...].

    It is the first that exists of the model's checkpoint, its model file (which
    counts as fully trained), its parent, and fresh weights. A stored model keeps its
    shape, whatever its preset has become. A new specialist copies the main weights.
    """
    asked = parse(text)
    path = folder / f"{asked.name}.pt"
    if path.exists():
        shape, sets = _read_checkpoint(path)
    elif (path := path.with_suffix(".safetensors")).exists():
        shape, sets = _read_model(path, progress=1)
    elif asked.parent:
        path = Path(asked.parent)
        shape, sets = _read_model(path, progress=0)
    elif asked.specialist:
        raise ValueError(f"{path}: a specialist needs this model, or a parent")
    else:
        shape = asked.shape()
        sets = {MAIN: Trained(shape.initial(seed), 0)}

    recipe = parse(text, shape)
    if (recipe.token, recipe.outline) != (shape.token, shape.outline):
        raise ValueError(
            f"{path}: it holds token={shape.token},outline={shape.outline}"
        )
    weights, progress = sets.get(recipe.specialist, Trained(sets[MAIN].weights, 0))
    if not math.isnan(recipe.start):
        progress = recipe.start
    elif progress >= recipe.until:
        raise ValueError(f"{path}: already at {progress:g}; set start= to train on")
    if recipe.menu.has_strength:
        sets = {}  # One set learns every source. A specialist would not restore.
    own = Trained(inherited(recipe.shape(), shape, weights, seed), progress)
    return Start(recipe, sets | {recipe.specialist: own})


def _read_model(path: Path, progress: float) -> tuple[Shape, Sets]:
    shape, weights, specialists = read_model(path)
    by_name = {MAIN: weights} | specialists
    return shape, {name: Trained(own, progress) for name, own in by_name.items()}


def _read_checkpoint(path: Path) -> tuple[Shape, Sets]:
    try:
        token, outline, weights, progress, *rest = torch.load(path, weights_only=True)
        strength, specialists = rest or (None, {})  # The first release had neither.
    except (pickle.UnpicklingError, EOFError, RuntimeError, ValueError, OSError) as e:
        raise ValueError(f"{path}: not a whole checkpoint") from e
    sets = {name: Trained(*own) for name, own in specialists.items()}
    shape = Shape(token, outline, "cpu", strength)
    return shape, {MAIN: Trained(weights, progress)} | sets


def save(path: Path, shape: Shape, sets: Sets) -> None:
    """Write path.pt and path.safetensors."""
    weights = {name: own.weights.to(shape.device) for name, own in sets.items()}
    model = model_file(shape, weights.pop(MAIN), weights)

    stored = {name: (own.weights.cpu(), own.progress) for name, own in sets.items()}
    main = stored.pop(MAIN)
    state = io.BytesIO()
    torch.save((shape.token, shape.outline, *main, shape.strength, stored), state)
    write_whole(path.with_suffix(".pt"), state.getvalue())
    write_whole(path.with_suffix(".safetensors"), model)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file under a temporary name first, so that it is never half there."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
