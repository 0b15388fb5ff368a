"""Write the test vectors that Go's reference must match: python -m train.vectors DIR.

Each model gets a model file, and a JSON file with inputs and with a SHA-256 of what
each stage makes of them. A token is hashed as the E4M3 codes of a quarter of its
values, and a picture as big-endian RGBA.
"""

import base64
import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from train import export, pixels
from train.plain import Plain
from train.rounding import Grid
from train.shape import SOURCES, Shape

_MODELS = {
    "token1": Shape(1, "vbv^^B"),
    "token2": Shape(2, "bvb^"),
    "strength": Shape(1, "bb", strength=50),
}
# Width, height, bits a sample, and the strength for a model that takes one.
_PICTURES = (
    (1, 1, 8, 50),
    (2, 3, 16, 1),
    (7, 9, 8, 100),
    (13, 5, 16, 37),
    (19, 18, 8, 0),
    (17, 11, 16, 99),
)
_SPREADS = {Grid.BIAS: 0.25, Grid.HINT: 0.25, Grid.STRENGTH: 0.01, Grid.POSITION: 8}


def lively(shape: Shape, gain: float = 1.0) -> Tensor:
    """Return seeded weights that reach every clamp, and use every tensor."""
    spreads = [_SPREADS.get(e.grid, 2 / e.size[-1] ** 0.5) for e in shape.entries]
    noise = torch.tensor(np.random.default_rng(1).uniform(-gain, gain, shape.count))
    return noise.float().to(shape.device) * shape.spread(spreads)


def _with_every_step(shape: Shape) -> Tensor:
    """Return lively weights in which each matrix has rows of all eight steps."""
    weights = lively(shape, 1.5)
    tensors = shape.split(weights)
    for stage, name, _, grid in shape.entries:
        if grid is Grid.MATRIX:
            rows = tensors[stage][name]
            for number in range(8):
                largest = min(8, 120 * 2.0 ** (number - 10))
                rows[number] *= min(1, largest / float(rows[number].abs().max()))
                rows[number, number] = largest * (-1) ** number
    return export.bounded(shape, weights)


def _rgba(picture: Tensor, depth: int) -> bytes:
    opaque = torch.nn.functional.pad(picture, (0, 1), value=(1 << depth) - 1)
    return opaque.numpy().astype(f">u{depth // 8}").tobytes()


def _codes(tokens: Tensor) -> bytes:
    quarters = tokens / 4 + 0.0  # Adding zero turns -0 into 0.
    return quarters.to(torch.float8_e4m3fn).view(torch.uint8).numpy().tobytes()


def _case(shape: Shape, weights: Tensor, number: int) -> dict[str, object]:
    width, height, depth, strength = _PICTURES[number]
    white = (1 << depth) - 1
    source = number % SOURCES
    noise = np.random.default_rng(number).integers(0, white + 1, (1, height, width, 3))
    low = torch.tensor(noise)
    # Faint noise on the right brings the head's range clamp into play.
    low[:, :, width // 2 :] = low[:, :, width // 2 :] // 32 + white // 2
    *tokens, sums = Plain(shape).trace(
        weights, low, torch.tensor([source]), torch.tensor([strength]), white
    )
    high = pixels.output(sums, low, shape.token, white)
    stages = [*map(_codes, tokens), _rgba(high, depth)]
    return {
        "width": width,
        "height": height,
        "depth": depth,
        "source": source,
        **({} if shape.strength is None else {"strength": strength}),
        "pixels": base64.b64encode(_rgba(low, depth)).decode(),
        "stages": [hashlib.sha256(stage).hexdigest() for stage in stages],
    }


def files() -> dict[str, bytes]:
    """Return the content of each file by its name."""
    made = {}
    for name, shape in _MODELS.items():
        weights = _with_every_step(shape)
        cases = [_case(shape, weights, number) for number in range(len(_PICTURES))]
        made[f"{name}.safetensors"] = export.model_file(shape, weights)
        made[f"{name}.json"] = json.dumps(cases, indent=1).encode() + b"\n"
    return made


if __name__ == "__main__":
    for file, content in files().items():
        (Path(sys.argv[1]) / file).write_bytes(content)
