"""Finding pictures in folders, and cutting them into tiles."""

import csv
import math
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

TILE = 256
LOW = TILE // 2  # The side of a tile's input.

Pixels = NDArray[np.uint8]

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_HELD_OUT = 32  # One picture in this many is kept for validation.
_FLAT = 0.5  # A tile whose neighbours differ by less, on average, teaches little.


class Origin(NamedTuple):
    """The picture that a file is cut from, and how often its tiles are drawn."""

    picture: str
    weight: float = 1.0
    worn_weight: float = 1.0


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
    paths = find_files(folders, _SUFFIXES)
    if not paths:
        names = ", ".join(map(str, folders))
        raise ValueError(f"{names}: no pictures ({' '.join(_SUFFIXES)})")
    keys = [zlib.crc32(os.fsencode(origin.picture)) for origin in origins(paths)]
    held = {key for key in keys if key % _HELD_OUT == 0}
    if held in (set(), set(keys)):  # Each side needs a picture, if there are two.
        held = set(sorted(set(keys))[1:2])
    return (
        [path for path, key in zip(paths, keys, strict=True) if key not in held],
        [path for path, key in zip(paths, keys, strict=True) if key in held],
    )


def origins(paths: Sequence[Path]) -> list[Origin]:
    """Look files up in any TILES.tsv beside them or one folder up."""
    listed: dict[Path, Origin] = {}
    for table in {home / "TILES.tsv" for path in paths for home in path.parents[:2]}:
        if table.is_file():
            listed |= _read_origins(table)
    return [listed.get(path, Origin(path.name)) for path in paths]


def _read_origins(table: Path) -> dict[Path, Origin]:
    with table.open(encoding="utf-8-sig", newline="") as text:
        rows = csv.DictReader(text, delimiter="\t")
        if not {"tile", "source", "path"} <= set(rows.fieldnames or ()):
            raise ValueError(f"{table}: needs the columns tile, source and path")
        return {
            table.parent / row["tile"]: Origin(
                f"{row['source']}/{row['path']}",
                _weight(table, row.get("weight") or "1"),
                _weight(table, row.get("worn_weight") or row.get("weight") or "1"),
            )
            for row in rows
        }


def _weight(table: Path, text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise ValueError(f"{table}: the weight {text!r} is not a positive number")
    return weight


def read_picture(path: Path) -> Pixels:
    """Return a picture as 8-bit RGB, over grey where it is transparent."""
    try:
        with Image.open(path) as image:
            # At full size the network would learn to paint JPEG's blocks and ringing.
            halve = image.format in ("JPEG", "MPO") and min(image.size) >= 2 * TILE
            return np.array(reduced(opaque_rgb(image), 2 if halve else 1))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path}: cannot read the picture: {error}") from error


def opaque_rgb(image: Image.Image) -> Image.Image:
    """Return an image as 8-bit RGB, over grey where it is transparent."""
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) / 257).round().astype(np.uint8))
    if image.has_transparency_data:
        grey = Image.new("RGBA", image.size, "grey")
        image = Image.alpha_composite(grey, image.convert("RGBA"))
    return image.convert("RGB")


def reduced(image: Image.Image, factor: int) -> Image.Image:
    """Return an image that is so many times smaller."""
    size = (image.width // factor, image.height // factor)
    return image.resize(size, Image.Resampling.LANCZOS)


def read_tiles(path: Path) -> Pixels:
    """Return the tiles of a picture's file."""
    return cut_tiles(read_picture(path))


def cut_tiles(pixels: Pixels) -> Pixels:
    """Cover a picture with tiles [N, TILE, TILE, 3], leaving out flat ones."""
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
