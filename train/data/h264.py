"""H.264 inputs, made beforehand so that training itself needs no ffmpeg.

python -m train.data.h264 OUT FOLDER... [--count N]
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image

from train.data import filters, jpeg
from train.data.frames import file_name
from train.data.pictures import LOW, Pixels, find_pictures, read_tiles

_CLIP = 16  # Tiles side by side in one clip, which has one quality and one motion.
_FRAMES = 7


def _pan(tiles: Sequence[Pixels], rng: Random, still: int) -> bytes:
    """Return raw 4:2:0 frames of a row of sliding tiles, in place at `still`."""
    planes = filters.to_planes(torch.from_numpy(np.stack(tiles)))
    kernel = rng.choice((filters.bicubic, filters.bicubic, filters.box))
    down, across = rng.randint(-3, 3), rng.randint(-5, 5)
    raw = b""
    for time in range(-still, _FRAMES - still):
        moved = planes.roll((time * down, time * across), (2, 3))
        y, chroma = jpeg.split_ycbcr(filters.halve(moved, kernel))
        for plane in (y, filters.halve(chroma, filters.box).round()):
            raw += plane.permute(1, 2, 0, 3).byte().numpy().tobytes()
    return raw


def _ffmpeg(arguments: str, data: bytes) -> bytes:
    command = ["ffmpeg", "-v", "error", *arguments.split(), "-"]
    return subprocess.run(
        command, input=data, stdout=subprocess.PIPE, check=True
    ).stdout


def _encode(tiles: Sequence[Pixels], rng: Random) -> list[Pixels]:
    """Return each tile's planes from an I, P or B frame of a moving clip."""
    still, width = rng.randrange(_FRAMES), LOW * len(tiles)
    raw = "-f rawvideo -pix_fmt yuv420p"
    encoder = f"-c:v libx264 -threads 1 -crf {rng.randint(17, 31)} -f h264"
    clip = _ffmpeg(f"{raw} -s {width}x{LOW} -i - {encoder}", _pan(tiles, rng, still))
    frames = np.frombuffer(_ffmpeg(f"-f h264 -i - {raw}", clip), np.uint8)
    y, chroma = np.split(frames.reshape(_FRAMES, -1)[still], [LOW * width])
    lumas = np.split(y.reshape(LOW, width), len(tiles), 1)
    chromas = np.split(chroma.reshape(2, LOW // 2, -1), len(tiles), 2)
    return [
        np.vstack([a, np.hstack(list(b))]) for a, b in zip(lumas, chromas, strict=True)
    ]


def prepare(out: Path, folders: Sequence[Path], count: int) -> None:
    """Write frames for at most count of the folders' training tiles."""
    rng = Random(0)
    files, _ = find_pictures(folders)
    rng.shuffle(files)
    chosen = islice(chain.from_iterable(map(read_tiles, files)), count)
    out.mkdir(parents=True, exist_ok=True)
    while tiles := list(islice(chosen, _CLIP)):
        for tile, planes in zip(tiles, _encode(tiles, rng), strict=True):
            partial = out / ".partial"
            Image.fromarray(planes).save(partial, "WEBP", lossless=True)
            partial.replace(out / file_name(tile))


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description="Prepare H.264 inputs for training.")
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("folders", type=Path, nargs="+", help="folders of pictures")
    parser.add_argument("--count", type=int, default=800, help="tiles to encode")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    try:
        prepare(arguments.out, arguments.folders, arguments.count)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"h264: {error}")


if __name__ == "__main__":
    main()
