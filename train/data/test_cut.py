"""Cutting tiles from listed pictures, and the committed lists themselves."""

import csv
import hashlib
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from train.data import cut, pictures
from train.data.test_data import picture


def _git(home: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    command = ["git", "-C", str(home), *identity, *arguments]
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture
def lists(tmp_path: Path) -> Path:
    """Return a folder whose lists name one picture, twice, in a local repository."""
    home = tmp_path / "owner" / "name"
    home.mkdir(parents=True)
    picture(0, 1024, 512).save(home / "a b.png")
    _git(home, "init", "--quiet")
    _git(home, "add", ".")
    _git(home, "commit", "--quiet", "--message", "Add a picture")
    revision = _git(home, "rev-parse", "HEAD")
    digest = hashlib.sha256((home / "a b.png").read_bytes()).hexdigest()
    (tmp_path / "sources.tsv").write_text(
        f"source\trepository\trevision\nme\t{home.as_uri()}\t{revision}\n"
    )
    (tmp_path / "pictures.tsv").write_text(
        "\t".join(cut.Picture._fields) + "\n"
        f"me\ta b.png\t{digest}\tart\t1\t3\n"
        f"me\ta b.png\t{digest}\tbuilding\t2\t9\n"
    )
    return tmp_path


def test_a_fetched_repository_and_a_mirror_give_the_same_tiles(lists: Path) -> None:
    cut.cut(lists, lists / "clones", lists / "fetched")
    cut.cut(lists, lists, lists / "mirrored")
    files = sorted((lists / "fetched").iterdir())
    for file in files:
        assert file.read_bytes() == (lists / "mirrored" / file.name).read_bytes()
    tiles = [file for file in files if file.suffix != ".tsv"]
    assert [tile.suffix for tile in tiles] == 3 * [".webp"] + 2 * [".jpg"]
    origins = set(pictures.origins(tiles))
    assert origins == {("me/a b.png", 4, 8), ("me/a b.png", 3, 1.5)}
    whole = pictures.read_tiles(lists / "owner/name/a b.png")
    assert (whole == pictures.read_tiles(tiles[0])).all((1, 2, 3)).any()


def test_a_picture_that_is_not_the_listed_one_is_refused(lists: Path) -> None:
    table = lists / "pictures.tsv"
    table.write_text(re.sub("[0-9a-f]{64}", 64 * "0", table.read_text()))
    with pytest.raises(ValueError, match=r"me/a b\.png: not the listed file"):
        cut.cut(lists, lists, lists / "out")


def test_lines_are_stronger_than_a_texture_of_the_same_contrast() -> None:
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    stripes = np.broadcast_to(noise[:1], noise.shape)
    texture, lines = cut.line_strength(np.stack([noise, stripes]))
    assert lines > 1.5 * texture


def test_every_listed_picture_has_a_pinned_and_credited_source() -> None:
    def rows(name: str) -> list[dict[str, str]]:
        text = Path(__file__).with_name(name).read_text(encoding="utf-8")
        return list(csv.DictReader(text.splitlines(), delimiter="\t"))

    sources, listed = rows("sources.tsv"), rows("pictures.tsv")
    assert {row["source"] for row in listed} == {row["source"] for row in sources}
    assert len({row["sha256"] for row in listed}) == len(listed)
    for source in sources:
        assert re.fullmatch("[0-9a-f]{40}", source["revision"])
        assert source["licence"]
        assert source["credit"]
