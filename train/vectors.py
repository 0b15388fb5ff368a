"""Write the test vectors that Go's reference must match: python -m train.vectors DIR.

Each model gets a model file, and a JSON file with inputs and with a SHA-256 of what
each stage makes of them, in the arena's layout.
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
from train.shape import SOURCES, Grid, Shape

_MODELS = {"token1": (1, "vbv^^B"), "token2": (2, "bvb^")}
_PICTURES = ((1, 1, 8), (2, 3, 16), (7, 9, 8), (13, 5, 16), (19, 18, 8), (17, 11, 16))


def lively(shape: Shape, gain: float = 1.0) -> Tensor:
    """Return seeded weights that reach every clamp, and use every tensor."""
    spreads = [
        {Grid.FP8: 2 / e.size[-1] ** 0.5, Grid.BIAS: 0.25, Grid.POSITION: 8}[e.grid]
        for e in shape.entries
    ]
    noise = torch.tensor(np.random.default_rng(1).uniform(-gain, gain, shape.count))
    return noise.float().to(shape.device) * shape.spread(spreads)


def _rgba(picture: Tensor, depth: int) -> bytes:
    opaque = torch.nn.functional.pad(picture, (0, 1), value=(1 << depth) - 1)
    return opaque.numpy().astype(f">u{depth // 8}").tobytes()


def _codes(tokens: Tensor) -> bytes:
    # Adding zero turns -0 into 0.
    return (
        (tokens / 4 + 0.0).to(torch.float8_e4m3fn).view(torch.uint8).numpy().tobytes()
    )


def _case(shape: Shape, weights: Tensor, number: int) -> dict[str, object]:
    width, height, depth = _PICTURES[number]
    white, source = (1 << depth) - 1, number % SOURCES
    noise = np.random.default_rng(number).integers(0, white + 1, (1, height, width, 3))
    low = torch.tensor(noise)
    # Faint noise on the right brings the head's range clamp into play.
    low[:, :, width // 2 :] = low[:, :, width // 2 :] // 32 + white // 2
    *tokens, sums = Plain(shape).trace(weights, low, torch.tensor([source]), white)
    high = pixels.output(sums, low, shape.token, white)
    stages = [*map(_codes, tokens), _rgba(high, depth)]
    return {
        "width": width,
        "height": height,
        "depth": depth,
        "source": source,
        "pixels": base64.b64encode(_rgba(low, depth)).decode(),
        "stages": [hashlib.sha256(stage).hexdigest() for stage in stages],
    }


def files() -> dict[str, bytes]:
    """Return the content of each file by its name."""
    made = {}
    for name, (token, outline) in _MODELS.items():
        shape = Shape(token, outline)
        weights = export.bounded(shape, lively(shape, 1.5))
        cases = [_case(shape, weights, number) for number in range(len(_PICTURES))]
        made[f"{name}.safetensors"] = export.model_file(shape, weights)
        made[f"{name}.json"] = json.dumps(cases, indent=1).encode() + b"\n"
    return made


if __name__ == "__main__":
    for file, content in files().items():
        (Path(sys.argv[1]) / file).write_bytes(content)
