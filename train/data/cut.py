"""Cut the tiles that the embedded models train on, from the listed public pictures.

sources.tsv gives each source's repository, revision, licence and credit.
pictures.tsv gives each picture's path there, its SHA-256, its kind, the factor by
which it is reduced first, and the number of tiles to keep.
"""

import argparse
import csv
import hashlib
import io
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from train.data import pictures
from train.data.pictures import Pixels

# How often a tile of each kind is drawn. There are far fewer of the last three.
_WEIGHTS = {"photo": 3, "building": 3, "game": 4, "art": 4, "ui": 4}
# The same for worn inputs, which are as often films, drawings and screens as photos.
_WORN_WEIGHTS = {"photo": 2, "building": 1.5, "game": 10, "art": 8, "ui": 8}
# Photographs are kept as 4:4:4 JPEG with these steps for luma and chroma. That adds
# less than a level of noise, and takes a third of the room.
_PHOTO_STEPS = (3, 4)
_PHOTOS = ("photo", "building")


class Picture(NamedTuple):
    """A row of pictures.tsv."""

    source: str
    path: str
    sha256: str
    kind: str
    reduction: str
    tiles: str


def cut(lists: Path, clones: Path, out: Path) -> None:
    """Write the tiles and their TILES.tsv. Missing repositories are fetched."""
    sources = {row["source"]: row for row in _read_table(lists / "sources.tsv")}
    listed = [Picture(**row) for row in _read_table(lists / "pictures.tsv")]
    homes = {name: _clone(source, clones) for name, source in sources.items()}
    out.mkdir(parents=True, exist_ok=True)

    def save(number: int, picture: Picture) -> list[tuple[str | float, ...]]:
        revision = sources[picture.source]["revision"]
        file = _git(homes[picture.source], "show", f"{revision}:{picture.path}")
        if hashlib.sha256(file).hexdigest() != picture.sha256:
            raise ValueError(f"{picture.source}/{picture.path}: not the listed file")
        names = _save_tiles(picture, file, out / f"{picture.kind}-{number:04}")
        weights = (_WEIGHTS[picture.kind], _WORN_WEIGHTS[picture.kind])
        return [(name, picture.source, picture.path, *weights) for name in names]

    with ThreadPoolExecutor() as threads:
        saved = list(threads.map(save, range(len(listed)), listed))
    with (out / "TILES.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(("tile", "source", "path", "weight", "worn_weight"))
        table.writerows(row for rows in saved for row in rows)


def _read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _clone(source: dict[str, str], clones: Path) -> Path:
    """Return the folder, OWNER/NAME in clones, that holds a source's revision."""
    url, revision = source["repository"], source["revision"]
    home = clones.joinpath(*url.split("/")[-2:])
    if not home.exists():
        partial = home.with_name(f"{home.name}.partial")
        partial.mkdir(parents=True, exist_ok=True)
        _git(partial, "init", "--bare")
        _git(partial, "fetch", "--depth=1", url, f"{revision}:refs/heads/listed")
        partial.rename(home)
    return home


def _git(home: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", home, *arguments], capture_output=True)
    if done.returncode:
        raise ValueError(f"{home}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _save_tiles(picture: Picture, file: bytes, stem: Path) -> Iterator[str]:
    """Write a picture's tiles, and yield their names."""
    with Image.open(io.BytesIO(file)) as image:
        whole = pictures.reduced(pictures.opaque_rgb(image), int(picture.reduction))
    tiles = pictures.cut_tiles(np.array(whole))
    for number, tile in enumerate(_chosen(tiles, picture)):
        if picture.kind in _PHOTOS:
            path = stem.with_name(f"{stem.name}-{number}.jpg")
            tables = [[step] * 64 for step in _PHOTO_STEPS]
            Image.fromarray(tile).save(
                path, qtables=tables, subsampling=0, optimize=True
            )
        else:
            path = stem.with_name(f"{stem.name}-{number}.webp")
            Image.fromarray(tile).save(path, lossless=True)
        yield path.name


def _chosen(tiles: Pixels, picture: Picture) -> Pixels:
    """Keep a building's tiles with the strongest lines, and a spread of any other's."""
    count = min(int(picture.tiles), len(tiles))
    ranked = np.argsort(-line_strength(tiles), kind="stable")
    if picture.kind == "building":
        return tiles[ranked[:count]]
    last = max(count, 2 * len(tiles) // 3) - 1  # The emptiest third teaches little.
    return tiles[ranked[np.linspace(0, last, count, dtype=int)]]


def line_strength(tiles: Pixels) -> np.ndarray:
    """Return how steeply each tile changes in one direction, over squares of 8x8.

    Squaring a gradient, as a complex number, makes the two sides of a line add up,
    while a texture's many directions cancel.
    """
    down, across = np.gradient(tiles[..., 1].astype(np.float32), axis=(1, 2))
    squares = (across + 1j * down) ** 2
    squares = squares.reshape(len(tiles), pictures.TILE // 8, 8, -1, 8).mean((2, 4))
    return np.asarray(np.sqrt(np.abs(squares)).mean((1, 2)))


def main(argv: list[str]) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser("python -m train.data.cut", description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write the tiles to")
    parser.add_argument(
        "--clones",
        type=Path,
        required=True,
        help="a folder of git repositories, as OWNER/NAME; missing ones are fetched",
    )
    parser.add_argument(
        "--lists",
        type=Path,
        default=Path(__file__).parent,
        help="the folder of sources.tsv and pictures.tsv",
    )
    args = parser.parse_args(argv)
    cut(args.lists, args.clones, args.out)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"cut: {error}")
