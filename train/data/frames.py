"""Stored video frames, each the half-size input for one tile.

A file is named by a checksum of its tile's pixels. It holds the decoded luma
above, and the two chroma planes side by side below.
"""

import zlib
from pathlib import Path

import torch
from torch import Tensor

from train.data import filters, jpeg
from train.data.pictures import H264_SUFFIX, LOW, Pixels, read_picture


def file_name(tile: Pixels) -> str:
    """Return the name of the file that holds a tile's frame."""
    return f"{zlib.crc32(tile.tobytes()):08x}{H264_SUFFIX}"


def read_frame(path: Path) -> Pixels:
    """Return a file's planes, as [1, height, width]."""
    planes = read_picture(path)[None, ..., 0]
    if planes.shape[1:] != (LOW * 3 // 2, LOW):
        raise ValueError(f"{path}: not a frame from train.data.h264")
    return planes


def to_rgb(frames: Tensor) -> Tensor:
    """Turn the planes of read_frame into stored tiles."""
    y, chroma = torch.split(frames.float(), LOW, 1)
    return filters.to_tiles(
        jpeg.join_ycbcr(y[:, None], torch.stack(chroma.chunk(2, 2), 1))
    )
