"""Score a temporal model: python -m train.temporal.score MODEL FOLDER.

The folder holds NumPy archives with the arrays colour, motion, depth and jitter for
each frame, and truth for the last few.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from train import pixels
from train.temporal.model import read_model
from train.temporal.network import Passes, PlainPasses
from train.temporal.stages import Frames, State, advance


class Score(NamedTuple):
    """Luma PSNR in dB, and the rms change of the luma error from frame to frame."""

    psnr: float
    flicker: float

    def __str__(self) -> str:
        return f"{self.psnr:.2f} ({self.flicker:.2f})"


def score(pictures: Tensor, truth: Tensor) -> Score:
    """Return the mean score of [sequences, frames] pictures."""
    errors = pixels.luma(pictures.float() - truth)[..., 2:-2, 2:-2]
    flicker = errors.diff(dim=1).square().mean((1, 2, 3)).sqrt().mean()
    return Score(
        pixels.psnr(pictures.flatten(0, 1), truth.flatten(0, 1)), float(flicker)
    )


def play(
    passes: Passes, frames: Frames, times: Iterable[int], state: State | None = None
) -> Iterator[State]:
    """Yield the state after each of some frames of [sequences, frames]."""
    for time in times:
        state = advance(passes, frames.at(slice(None), time), state)
        yield state


def _score_archive(passes: Passes, path: Path, out: Path | None) -> Score:
    with np.load(path) as arrays:
        missing = {*Frames._fields, "truth"} - set(arrays)
        if missing:
            raise ValueError(f"{path}: it has no array {', '.join(sorted(missing))}")
        frames = Frames(*(torch.tensor(arrays[name])[None] for name in Frames._fields))
        truth = torch.tensor(arrays["truth"])[None]
    count, height, width = frames.depth.shape[1:]
    wanted = [(count, height, width, 3), (count, height, width, 2), (count, 2)]
    got = [part.shape[1:] for part in (frames.colour, frames.motion, frames.jitter)]
    if got != wanted or frames.colour.dtype != torch.uint8:
        raise ValueError(f"{path}: its arrays do not describe the same 8-bit frames")
    pictures = [state.picture() for state in play(passes, frames, range(count))]
    if out:
        Image.fromarray(pictures[-1][0].numpy()).save(out / f"{path.stem}.png")
    return score(torch.stack(pictures[-truth.shape[1] :], 1), truth)


@torch.no_grad()
def main(argv: list[str]) -> None:
    """Print each sequence's PSNR and flicker, and the mean PSNR."""
    parser = argparse.ArgumentParser(prog="python -m train.temporal.score")
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder for the last frames")
    args = parser.parse_args(argv)
    passes = PlainPasses(*read_model(args.model))
    paths = sorted(args.folder.glob("*.npz"))
    if not paths:
        raise ValueError(f"{args.folder}: no sequences (.npz)")
    total = 0.0
    for path in paths:
        result = _score_archive(passes, path, args.pictures)
        total += result.psnr
        print(f"{path.stem}: {result}", flush=True)
    print(f"mean: {total / len(paths):.2f} dB")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"score: {error}")
