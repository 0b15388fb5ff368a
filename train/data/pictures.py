"""Finding pictures in folders, and cutting them into tiles."""

import csv
import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

TILE = 256
LOW = TILE // 2  # The side of a tile's input.
H264_SUFFIX = ".h264.webp"  # Such a file is an input for a tile, not a picture.

Pixels = NDArray[np.uint8]

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_HELD_OUT = 32  # One picture in this many is kept for validation.
_FLAT = 0.5  # A tile whose neighbours differ by less, on average, teaches little.


def find_files(folders: Sequence[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """List the files under the folders that end in a suffix, but not hidden ones."""
    found: set[Path] = set()
    for folder in folders:
        if not folder.is_dir():
            raise ValueError(f"{folder}: not a folder")
        found.update(folder.resolve().rglob("[!.]*"))
    return sorted(p for p in found if p.name.lower().endswith(suffixes) and p.is_file())


def find_pictures(folders: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files for training and those for validation.

    A picture's name alone decides its side, so adding folders moves none, and
    tiles that a TILES.tsv traces to one picture stay together.
    """
    files = find_files(folders, _SUFFIXES)
    files = [file for file in files if not file.name.endswith(H264_SUFFIX)]
    if not files:
        names = ", ".join(map(str, folders))
        raise ValueError(f"{names}: no pictures ({' '.join(_SUFFIXES)})")
    origins = _origins({home for file in files for home in file.parents[:2]})
    keys = {f: zlib.crc32(os.fsencode(origins.get(f, f.name))) for f in files}
    pictures = set(keys.values())
    held = {key for key in pictures if key % _HELD_OUT == 0}
    if held in (set(), pictures):
        held = set(sorted(pictures)[1:2])
    return (
        [file for file in files if keys[file] not in held],
        [file for file in files if keys[file] in held],
    )


def _origins(folders: set[Path]) -> dict[Path, str]:
    """Map each tile that the folders' TILES.tsv list to its picture's name."""
    origins = {}
    for table in filter(Path.is_file, (folder / "TILES.tsv" for folder in folders)):
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            if not {"tile", "source", "path"} <= set(rows.fieldnames or ()):
                raise ValueError(f"{table}: needs the columns tile, source and path")
            for row in rows:
                origins[table.parent / row["tile"]] = f"{row['source']}/{row['path']}"
    return origins


def read_picture(path: Path) -> Pixels:
    """Return a picture as 8-bit RGB, over grey where it is transparent."""
    try:
        with Image.open(path) as image:
            return np.array(_clean(image))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path}: cannot read the picture: {error}") from error


def _clean(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) / 257).round().astype(np.uint8))
    if image.has_transparency_data:
        grey = Image.new("RGBA", image.size, "grey")
        image = Image.alpha_composite(grey, image.convert("RGBA"))
    rgb = image.convert("RGB")
    if image.format in ("JPEG", "MPO") and min(image.size) >= 2 * TILE:
        # At full size the network would learn to paint JPEG's blocks and ringing.
        return rgb.resize((rgb.width // 2, rgb.height // 2), Image.Resampling.LANCZOS)
    return rgb


def read_tiles(path: Path) -> Pixels:
    """Cover a picture with tiles [N, TILE, TILE, 3], leaving out flat ones."""
    pixels = read_picture(path)
    if pixels.shape[:2] == (TILE, TILE):
        return pixels[None]
    missing = [(0, max(TILE - side, 0)) for side in pixels.shape[:2]]
    pixels = np.pad(pixels, [*missing, (0, 0)], "symmetric")
    tops, lefts = (
        np.linspace(0, side - TILE, round(side / TILE), dtype=int)
        for side in pixels.shape[:2]
    )
    tiles = np.stack([pixels[y : y + TILE, x : x + TILE] for y in tops for x in lefts])
    green = tiles[..., 1].astype(np.int16)
    detail = sum(np.abs(np.diff(green, axis=axis)).mean((1, 2)) for axis in (1, 2))
    return tiles[np.asarray(detail) >= min(_FLAT, np.max(detail))]
