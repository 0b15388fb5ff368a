"""Writes the model file that docs/model-format.md describes, and reads both formats."""

import json
import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from train.rounding import Grid, row_steps
from train.shape import Entry, Shape, Stage, outline_of

# The loader demands that no sum can reach 512. With inputs of at most 4, this total
# of a row's weights leaves room for the sum's start and for rounding the weights.
_ROW_BUDGET = 112.0
_FINE_SCALE = 2  # A fine weight is stored as half its value.
_DTYPES = {torch.float32: "F32", torch.float8_e4m3fn: "F8_E4M3"}


def bounded(shape: Shape, weights: Tensor) -> Tensor:
    """Return quantised weights, after shrinking any row whose sum could be inexact."""
    weights = weights.clone()
    for tensors in shape.split(weights).values():
        for name, rows in tensors.items():
            if name.endswith("weight"):
                # The residual runs on as one sum through these two.
                sharing = 2 if name in ("out.weight", "down.weight") else 1
                used = rows.abs().sum(1, keepdim=True) * sharing / _ROW_BUDGET
                rows.div_(used.clamp(min=1))
    return shape.quantise(weights)


def model_file(
    shape: Shape, weights: Tensor, specialists: Mapping[str, Tensor] | None = None
) -> bytes:
    """Return the file of a model, in format 2. Specialists go by their source."""
    described = metadata(shape)
    tensors = list(stored_tensors(shape, weights))
    if specialists:
        described["specialists"] = ",".join(specialists)
        for source, own in specialists.items():
            tensors += [(f"{source}/{n}", v) for n, v in stored_tensors(shape, own)]
    return safetensors_file(described, tensors)


def metadata(shape: Shape, version: int = 2) -> dict[str, str]:
    """Return what a model file says of a shape."""
    stages = [
        {key: value for key, value in stage._asdict().items() if value}
        for stage in shape.stages
    ]
    described = {
        "format": "twofold-model",
        "version": str(version),
        "token": str(shape.token),
        "stages": json.dumps(stages),
    }
    if shape.strength is not None:
        described["strength"] = str(shape.strength)
    return described


def stored_tensors(shape: Shape, weights: Tensor) -> Iterator[tuple[str, Tensor]]:
    """Yield the name and the content of each tensor of a model's file."""
    if not weights.isfinite().all():
        raise ValueError("training diverged: some weights are not finite")
    # Adding zero turns -0 into 0.
    tensors = shape.split(bounded(shape, weights).cpu() + 0.0)
    for entry in shape.entries:
        values = tensors[entry.stage][entry.name]
        if entry.grid is Grid.MATRIX:
            steps = row_steps(values.abs().amax(1))
            yield _name(entry), (values / steps[:, None]).to(torch.float8_e4m3fn)
            yield _step_name(entry), steps
        elif entry.grid is Grid.FINE:
            yield _name(entry), (values / _FINE_SCALE).to(torch.float8_e4m3fn)
        else:
            yield _name(entry), values


def safetensors_file(
    described: dict[str, str], tensors: Iterable[tuple[str, Tensor]]
) -> bytes:
    """Return a safetensors file. Unlike the library's, its bytes never vary."""
    header: dict[str, object] = {"__metadata__": described}
    data = bytearray()
    for name, values in tensors:
        begin = len(data)
        data += values.view(torch.uint8).numpy().tobytes()
        header[name] = {
            "dtype": _DTYPES[values.dtype],
            "shape": values.shape,
            "data_offsets": (begin, len(data)),
        }
    text = json.dumps(header, separators=(",", ":")).encode()
    return struct.pack("<Q", len(text)) + text + data


class Model(NamedTuple):
    """What a model file holds."""

    shape: Shape
    weights: Tensor
    specialists: dict[str, Tensor]  # Other weights, by the source that they run for.


def read_model(path: Path) -> Model:
    """Read a model file.

    Weights of format 1 come as they are, and so are not yet quantised for format 2.
    """
    try:
        with safe_open(path, "pt") as file:
            described = file.metadata() or {}
            sources = described.pop("specialists", "").split(",")
            shape = _shape(path, described)
            specialists = {s: read_weights(file, shape, f"{s}/") for s in sources if s}
            return Model(shape, read_weights(file, shape), specialists)
    except SafetensorError as error:
        raise ValueError(f"{path}: not a whole model file: {error}") from error


def read_weights(file: safe_open, shape: Shape, prefix: str = "") -> Tensor:
    """Return the flat vector of the tensors with a prefix, in an open model file."""
    has_steps = file.metadata()["version"] != "1"
    parts = []
    for entry in shape.entries:
        values = file.get_tensor(prefix + _name(entry)).float()
        if entry.grid is Grid.MATRIX and has_steps:
            values = values * file.get_tensor(prefix + _step_name(entry))[:, None]
        elif entry.grid in (Grid.MATRIX, Grid.FINE):
            values = values * _FINE_SCALE
        parts.append(values.flatten())
    return torch.cat(parts)


def _shape(path: Path, described: dict[str, str]) -> Shape:
    with suppress(KeyError, TypeError, ValueError):
        stages = [Stage(**stage) for stage in json.loads(described["stages"])]
        strength = int(described["strength"]) if "strength" in described else None
        shape = Shape(int(described["token"]), outline_of(stages), strength=strength)
        if described in (metadata(shape, 1), metadata(shape, 2)):
            return shape
    raise ValueError(f"{path}: not a model that this trainer wrote")


def _name(entry: Entry) -> str:
    return f"{entry.stage.name}.{entry.name}"


def _step_name(entry: Entry) -> str:
    return _name(entry).removesuffix("weight") + "step"
