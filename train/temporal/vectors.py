"""Write vectors for Go's reference to match: python -m train.temporal.vectors DIR.

They are a model file, and a JSON file of sequences. Each frame has its input, and a
SHA-256 of its RGBA output and of its history's five planes of 16-bit integers.
"""

import base64
import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from train import export
from train.temporal.model import SequenceShape, model_file
from train.temporal.network import Passes, PlainPasses
from train.temporal.stages import Frames, State, advance
from train.vectors import lively

_SIZES = ((1, 1), (3, 2), (13, 9))  # Width and height.
_JITTERS = ((0.25, 0.1), (-0.4, 0.5), (0.03, -0.5), (-0.2, -0.3), (0, 0), (0.5, -0.01))
_ODD = (np.nan, np.inf, -np.inf, 0, 1e-42, -3.0, 4095.999, 1e30, -1.5 / 512)


def _frame(rng: np.random.Generator, width: int, height: int, number: int) -> Frames:
    """Return noise, faint on the right, with a few odd values of motion and depth."""
    colour = rng.integers(0, 256, (height, width, 3), dtype=np.uint8)
    colour[:, width // 2 :] = colour[:, width // 2 :] // 32 + 120
    motion = rng.uniform(-1, 1, (height, width, 2)) * width / 8
    depth = rng.uniform(1, rng.choice([1.02, 5], (height, 1)), (height, width))
    for values in (motion, depth):
        odd = rng.random(values.shape) < 0.04
        values[odd] = rng.choice(_ODD, odd.sum())
    floats = (np.array(a, np.float32) for a in (motion, depth, _JITTERS[number]))
    return Frames(*(torch.tensor(array)[None] for array in (colour, *floats)))


def _opaque(picture: Tensor) -> bytes:
    return pad(picture, (0, 1), value=255).numpy().tobytes()


def _sequence(passes: Passes, width: int, height: int) -> list[dict[str, object]]:
    rng = np.random.default_rng(width)
    state: State | None = None
    described: list[dict[str, object]] = []
    for number, jitter in enumerate(_JITTERS):
        frame = _frame(rng, width, height, number)
        state = advance(passes, frame, state)
        geometry = frame.motion.numpy().tobytes() + frame.depth.numpy().tobytes()
        described.append(
            {
                "width": width,
                "height": height,
                "jitter": jitter,
                "reset": number == 0,
                "pixels": base64.b64encode(_opaque(frame.colour)).decode(),
                "geometry": base64.b64encode(geometry).decode(),
                "output": hashlib.sha256(_opaque(state.picture())).hexdigest(),
                "history": hashlib.sha256(state.history.numpy().tobytes()).hexdigest(),
            }
        )
    return described


def files() -> dict[str, bytes]:
    """Return the content of each file by its name."""
    shape = SequenceShape("v^")
    weights = export.bounded(shape, lively(shape, 1.2))
    passes = PlainPasses(shape, weights)
    frames = [frame for size in _SIZES for frame in _sequence(passes, *size)]
    return {
        "temporal.safetensors": model_file(shape, weights),
        "temporal.json": json.dumps(frames, indent=1).encode() + b"\n",
    }


if __name__ == "__main__":
    for file, content in files().items():
        (Path(sys.argv[1]) / file).write_bytes(content)
