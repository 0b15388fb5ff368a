"""Inputs are held to Pillow and libjpeg, and every pair to its own truth."""

import io
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import Tensor
from torch.profiler import profile

from train.data import (
    Pool,
    Source,
    corpus,
    filters,
    h264,
    jpeg,
    pictures,
    scenes,
    sheets,
)
from train.data.dice import Dice
from train.data.pictures import Pixels

CPU = torch.device("cpu")


def picture(seed: int, width: int = 256, height: int = 256) -> Image.Image:
    """Return coloured blobs a few pixels wide, unlike those of any other seed."""
    noise = np.random.default_rng(seed).integers(40, 216, (48, 48, 3), np.uint8)
    return Image.fromarray(noise).resize((width, height), Image.Resampling.BICUBIC)


def planes(image: Image.Image) -> Tensor:
    """Return one picture as planes."""
    return filters.to_planes(torch.from_numpy(np.array(image))[None])


def misfit(low: Tensor, high: Tensor) -> Tensor:
    """Return how far each input's luma lies from its box-reduced truth's."""
    reduced = filters.halve(filters.to_planes(high), filters.box)
    return jpeg.luma(reduced - filters.to_planes(low)).abs().mean((1, 2, 3))


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Return a folder of four tiles."""
    path = tmp_path_factory.mktemp("pictures")
    for seed in range(4):
        picture(seed).save(path / f"{seed}.png")
    return path


@pytest.fixture(scope="module")
def pool(folder: Path) -> Pool:
    """Return a pool large enough to hold every kind of input."""
    return Pool([folder], 0, 1, CPU, 80)


@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (filters.bicubic, Image.Resampling.BICUBIC),
        (filters.lanczos, Image.Resampling.LANCZOS),
        (filters.triangle, Image.Resampling.BILINEAR),
        (filters.box, Image.Resampling.BOX),
    ],
)
def test_filters_match_pillow(kernel: filters.Kernel, peer: Image.Resampling) -> None:
    """Pillow's filters are MATLAB's, but for the edges."""
    noise = np.random.default_rng(0).uniform(0, 255, (40, 48)).astype(np.float32)
    want = np.array(Image.fromarray(noise).resize((24, 20), peer))
    got = filters.halve(torch.from_numpy(noise), kernel).numpy()
    assert np.abs(got - want)[3:-3, 3:-3].max() < 1e-3


def test_edges_mirror() -> None:
    """An edge reduces as if the picture went on in a mirror, as in MATLAB."""
    half = planes(picture(0, 16, 16))
    whole = filters.halve(torch.cat([half.flip(3), half], 3), filters.bicubic)
    assert torch.allclose(
        filters.halve(half, filters.bicubic), whole[..., 8:], atol=1e-3
    )


def test_linear_light() -> None:
    """Black and white stripes average to sRGB 187.5, not 127.5."""
    stripes = torch.tensor([0.0, 255.0]).repeat(8, 4)
    assert (filters.halve_light(stripes, filters.box) - 187.5).abs().max() < 0.1


@pytest.mark.parametrize("quality", [50, 75, 95])
@pytest.mark.parametrize("subsample", [True, False])
def test_jpeg_matches_libjpeg(quality: int, subsample: bool) -> None:
    """We lose as much as libjpeg, and for the most part the same details."""
    image, file = picture(1, 128, 128), io.BytesIO()
    image.save(file, "JPEG", quality=quality, subsampling=2 * subsample)
    clean, want = planes(image), planes(Image.open(file))
    got = filters.to_levels(jpeg.compress(clean, torch.tensor([quality]), subsample))
    assert (got - clean).std() == pytest.approx((want - clean).std(), rel=0.02)
    assert (got - want).abs().mean() < 0.3 * (want - clean).abs().mean()


@pytest.mark.parametrize("crop", [7, 32, 128])
def test_samples_line_up(pool: Pool, crop: int) -> None:
    """No flip, transposition or reduction moves an input against its truth."""
    torch.manual_seed(crop)
    low, high, source, _ = pool.sample(48, crop)
    assert (low.shape, low.dtype) == ((48, crop, crop, 3), torch.uint8)
    assert (high.shape, high.dtype) == ((48, 2 * crop, 2 * crop, 3), torch.uint8)
    assert (source.shape, source.dtype) == ((48,), torch.int64)
    assert (misfit(low, high) < misfit(low, high.roll((1, 1), (1, 2)))).all()
    assert misfit(low, high)[source == Source.RENDER].median() < 0.3


def test_hints(pool: Pool) -> None:
    """Twins are not told their source, and neither are a few of the others."""
    torch.manual_seed(0)
    source = pool.sample(4000, 1, twins=500).source
    assert (source[:1000] == Source.AUTO).all()
    shares = source[1000:].bincount() / 3000
    assert shares[Source.AUTO] == pytest.approx(0.08, abs=0.04)
    assert shares.tolist()[1:] == pytest.approx([0.42, 0.37, 0.11], abs=0.12)


@pytest.mark.parametrize("crop", [7, 128])
def test_twins_are_a_pixel_apart(pool: Pool, crop: int) -> None:
    """However it is cut, the second truth starts one down and one to the right."""
    torch.manual_seed(crop)
    low, high, *_ = pool.sample(32, crop, twins=16)
    assert torch.equal(high[::2, 1:, 1:], high[1::2, :-1, :-1])
    assert (misfit(low, high) < misfit(low, high.roll((1, 1), (1, 2)))).all()


def test_sample_can_be_captured(pool: Pool) -> None:
    """A CUDA graph cannot hold a step that reads or makes a tensor on the host."""
    with profile() as trace:
        pool.sample(3, 8, twins=1)
    steps = {event.name for event in trace.events() if event.cpu_parent is None}
    assert "aten::take" in steps
    assert not steps & {
        "aten::item",
        "aten::is_nonzero",
        "aten::nonzero",
        "aten::lift_fresh",
    }


def test_seed_and_refresh(folder: Path) -> None:
    """A seed gives the same pairs every time, and a refresh gives new ones."""

    def truths(pool: Pool) -> Tensor:
        torch.manual_seed(0)
        return pool.sample(4, 16).high

    one, two = (Pool([folder], 0, 5, CPU, 3) for _ in range(2))
    assert torch.equal(truths(one), truths(two))
    two.refresh(0)
    assert torch.equal(truths(one), truths(two))
    two.refresh()
    assert not torch.equal(truths(one), truths(two))


def test_validation(folder: Path, pool: Pool) -> None:
    """Validation is on the held-out pictures, untouched."""
    _, (held,) = pictures.find_pictures([folder])
    sets = pool.validation()
    assert {name: batch.source.tolist() for name, batch in sets.items()} == {
        "bicubic": [1],
        "box": [2],
        "jpeg75": [3],
    }
    assert np.array_equal(sets["box"].high, pictures.read_tiles(held))
    assert misfit(*sets["box"][:2]) < 0.3 < misfit(*sets["jpeg75"][:2]) < 6


def test_split_is_by_picture(tmp_path: Path) -> None:
    """Tiles of one picture stay on one side, whichever shard they lie in."""
    rows, shards = ["tile\tsource\tpath"], [tmp_path / "a", tmp_path / "b"]
    for shard in shards:
        shard.mkdir()
        for number in range(200):
            (shard / f"{shard.name}-{number}.png").touch()
            rows.append(f"{shard.name}/{shard.name}-{number}.png\tme\t{number}.jpg")
    (tmp_path / "TILES.tsv").write_text("\r\n".join(rows), "utf-8-sig")
    training, held = pictures.find_pictures(shards)
    assert 2 <= len(held) < 40
    assert len(training) + len(held) == 400
    assert not {p.name[2:] for p in training} & {p.name[2:] for p in held}


@pytest.mark.parametrize(
    ("name", "size", "count"),
    [("a.png", (1, 1), 1), ("a.png", (800, 100), 3), ("a.jpg", (1024, 512), 2)],
)
def test_any_size(tmp_path: Path, name: str, size: tuple[int, int], count: int) -> None:
    """Small pictures are mirrored, large ones cut, and JPEG is halved first."""
    picture(0, *size).save(tmp_path / name)
    assert pictures.read_tiles(tmp_path / name).shape == (count, 256, 256, 3)


@pytest.mark.parametrize(
    "pixels",
    [np.full((4, 4), 128 * 257, np.uint16), np.zeros((4, 4, 4), np.uint8)],
)
def test_depth_and_alpha(tmp_path: Path, pixels: Pixels) -> None:
    """Sixteen bits are scaled, not clipped, and transparency shows grey."""
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert (pictures.read_picture(tmp_path / "a.png") == 128).all()


def test_bad_folders(tmp_path: Path) -> None:
    """Each error names its file and cause."""
    with pytest.raises(ValueError, match="missing: not a folder"):
        Pool([tmp_path / "missing"], 0, 0, CPU, 1)
    with pytest.raises(ValueError, match="no pictures"):
        Pool([tmp_path], 0, 0, CPU, 1)
    picture(0).save(tmp_path / "cut.png")
    with pytest.raises(ValueError, match="two pictures"):
        Pool([tmp_path], 0, 0, CPU, 1).validation()
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:900])
    with pytest.raises(ValueError, match=r"cut\.png: cannot read"):
        Pool([tmp_path], 0, 0, CPU, 1)


def test_drawings() -> None:
    """Every kind of drawing has something on it, and follows its seed."""
    fonts = sheets.find_fonts([])
    for draw in (sheets.draw_sheet, sheets.draw_screen):
        for seed in range(7):
            drawing = draw(fonts, seed)
            assert drawing.std() > 1
            assert np.array_equal(drawing, draw(fonts, seed))


def test_cloth_has_stripes_on_both_sides_of_what_an_input_can_hold() -> None:
    grey = torch.full((1, pictures.TILE, pictures.TILE, 3), 128, dtype=torch.uint8)
    tiles = scenes.cloth(grey, 12, Dice(0, CPU))[..., 1].float()
    power = torch.fft.fft2(tiles - tiles.mean((1, 2), keepdim=True)).abs().square()
    held = torch.fft.fftfreq(pictures.TILE).abs() < 0.25
    assert tiles.std((1, 2)).min() > 5
    assert 0.25 < power[:, held][:, :, held].sum() / power.sum() < 0.75


def test_ready_pairs_line_up(folder: Path, tmp_path: Path) -> None:
    """Jagged and H.264 inputs fit their truths better than moved ones."""
    h264.prepare(tmp_path, [folder], 2)
    made, _ = corpus.load([folder, tmp_path], 4, 0, CPU)
    assert len(made.real) == 3
    for low, high in (made.jagged, made.h264):
        assert len(low) == 2
        for step in ((1, 1), (-1, -1)):
            assert (misfit(low, high) < misfit(low, high.roll(step, (1, 2)))).all()
    colour = made.h264.low.float().mean((1, 2)) - made.h264.high.float().mean((1, 2))
    assert colour.abs().max() < 1
