"""Real codecs: WebP through Pillow, and video through ffmpeg.

Starting an encoder costs more than coding a tile, so tiles are coded side by side,
as strips. Each strip has settings of its own, and all cores work at once.
"""

import io
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from train.data import filters, jpeg
from train.data.augment import centres
from train.data.dice import Dice

# Returns ffmpeg's options for an encoder, given a random generator.
type Encoder = Callable[[Random], str]

_STRIP = 16  # Tiles.
_FRAMES = 4  # Of a moving clip.
_LUMA_RANGE, _CHROMA_RANGE = 219 / 255, 224 / 255  # Video does not use all levels.


def h264(least: int, most: int) -> Encoder:
    """Return x264, at a quantiser in the range, or at a rate factor that equals it."""

    def options(rng: Random) -> str:
        level = rng.randint(least, most)
        # On so short a clip, a rate factor loses as much as a quantiser of 7 more.
        control = rng.choice((f"-crf {level - 7}", f"-i_qfactor 1 -qp {level}"))
        preset = rng.choice(("medium", "medium", "medium", "veryfast"))
        profile = rng.choices(("high", "baseline"), (7, 1))[0]
        return f"libx264 -preset {preset} -profile:v {profile} {control}"

    return options


def mpeg(codec: str, least: int, most: int) -> Encoder:
    """Return mpeg2video or mpeg4, at a quantiser in the range."""
    return lambda rng: f"{codec} -bf 1 -q:v {rng.randint(least, most)}"


def vp9(least: int, most: int) -> Encoder:
    """Return libvpx's VP9, at a quantiser in the range."""

    def options(rng: Random) -> str:
        level = rng.randint(least, most)
        fixed = f"-b:v 0 -crf {level} -qmin {level} -qmax {level}"
        return f"libvpx-vp9 -cpu-used 5 -lag-in-frames 0 {fixed}"

    return options


def through_video(
    planes: Tensor, encoder: Encoder, dice: Dice, *, moving: bool
) -> Tensor:
    """Code RGB planes as 4:2:0 key frames, or as P or B frames of a moving clip."""
    wanted = dice.host.randrange(1, _FRAMES) if moving else 0
    clip = _clip(planes, wanted, dice) if moving else planes[None]
    halving = dice.host.choice((filters.bicubic, filters.bicubic, filters.box))
    lumas, chromas = zip(*(_to_video(frame, halving) for frame in clip), strict=True)
    luma_strips = torch.stack(lumas, 1).cpu().split(_STRIP)
    chroma_strips = torch.stack(chromas, 1).cpu().split(_STRIP)
    options = [encoder(dice.host) for _ in luma_strips]
    with ThreadPoolExecutor() as threads:
        coded = list(threads.map(_code_strip, luma_strips, chroma_strips, options))

    decoded = []
    for luma, chroma in coded:
        y = (luma[:, wanted].to(dice.device).float() - 16) / _LUMA_RANGE
        colour = (chroma[:, wanted].to(dice.device).float() - 128) / _CHROMA_RANGE
        mode = dice.host.choice(("bicubic", "bicubic", "bilinear", "nearest"))
        decoded.append(jpeg.join_ycbcr(y, colour + 128, mode))
    return torch.cat(decoded)


def through_webp(planes: Tensor, least: int, most: int, dice: Dice) -> Tensor:
    """Code RGB planes as lossy WebP, at qualities in the range."""

    def code(tiles: Tensor, quality: int) -> Tensor:
        file = io.BytesIO()
        Image.fromarray(tiles.flatten(0, 1).numpy()).save(file, "WEBP", quality=quality)
        return torch.from_numpy(np.array(Image.open(file))).view(tiles.shape)

    strips = filters.to_tiles(planes).cpu().split(_STRIP)
    qualities = [dice.host.randint(least, most) for _ in strips]
    with ThreadPoolExecutor() as threads:
        coded = torch.cat(list(threads.map(code, strips, qualities)))
    return filters.to_planes(coded.to(dice.device))


def _clip(planes: Tensor, still: int, dice: Dice) -> Tensor:
    """Return frames [T, N, 3, H, W] that drift and zoom, and are in place at still."""
    count, _, side, _ = planes.shape
    line = centres(side, dice.device)
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)
    drift = dice.uniform(-5, 5, count, 1, 1, 2) / side
    zoom = dice.uniform(-0.015, 0.015, count, 1, 1, 1)
    motion = (drift + zoom * grid) * dice.uniform(0, 1, count, 1, 1, 1)

    def frame(time: int) -> Tensor:
        moved = grid + time * motion
        return functional.grid_sample(planes, moved, "bicubic", "reflection", False)

    times = range(-still, _FRAMES - still)
    return torch.stack([frame(time) if time else planes for time in times])


def _to_video(planes: Tensor, halving: filters.Kernel) -> tuple[Tensor, Tensor]:
    """Return the bytes of luma and of halved chroma, in video's range."""
    y, chroma = jpeg.split_ycbcr(filters.to_levels(planes))
    chroma = (filters.halve(chroma, halving) - 128) * _CHROMA_RANGE + 128
    return (y * _LUMA_RANGE + 16).round().byte(), filters.to_levels(chroma).byte()


def _code_strip(luma: Tensor, chroma: Tensor, options: str) -> tuple[Tensor, Tensor]:
    """Code planes [tile, time, channel, H, W] as a clip of tiles above one another."""
    tiles, frames, _, height, width = luma.shape
    planes = [part.movedim(0, 2) for part in (luma, chroma)]
    clip = torch.cat([plane.flatten(1) for plane in planes], 1).numpy().tobytes()
    raw = "-f rawvideo -pix_fmt yuv420p"
    size = f"{width}x{tiles * height}"
    coded = _ffmpeg(f"{raw} -s {size} -i - -threads 1 -c:v {options} -f matroska", clip)
    decoded = _ffmpeg(f"-threads 1 -f matroska -i - {raw}", coded)
    if len(decoded) != len(clip):
        raise ValueError(f"ffmpeg -c:v {options}: the number of frames changed")
    values = torch.frombuffer(bytearray(decoded), dtype=torch.uint8).view(frames, -1)
    y, colour = values.tensor_split([tiles * height * width], 1)
    return (
        y.reshape(planes[0].shape).movedim(2, 0),
        colour.reshape(planes[1].shape).movedim(2, 0),
    )


def _ffmpeg(arguments: str, data: bytes) -> bytes:
    command = ["ffmpeg", "-v", "error", *arguments.split(), "-"]
    done = subprocess.run(command, input=data, capture_output=True)
    if done.returncode:
        raise ValueError(f"ffmpeg: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
