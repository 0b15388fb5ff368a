"""Inputs are held to Pillow and libjpeg, and every pair to its own truth."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import max_pool2d
from torch.profiler import profile

from train.data import (
    Batch,
    Pool,
    Source,
    cartoons,
    corpus,
    filters,
    jpeg,
    menus,
    pictures,
    scenes,
    sheets,
)
from train.data.corpus import Corpus
from train.data.dice import Dice
from train.data.pictures import Pixels
from train.data.pool import Teacher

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
def tiles(folder: Path) -> Corpus:
    """Return the folder's tiles, without synthetic ones."""
    return corpus.load([folder], 0, 0, "cpu")


@pytest.fixture(scope="module")
def pool(tiles: Corpus) -> Pool:
    """Return a pool large enough to hold the common kinds of input."""
    return Pool(tiles, menus.UPSCALING, 1, 64)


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
    fits = misfit(low, high) < misfit(low, high.roll((1, 1), (1, 2)))
    flat = (low == low[:, :1, :1]).flatten(1).all(1)
    assert (fits | flat)[source != Source.COMPRESSED].all()
    assert fits.float().mean() > 0.9
    assert misfit(low, high)[source == Source.RENDER].median() < 0.3


def test_hints(pool: Pool) -> None:
    """Moving twins are not told their source, and neither are a few of the others."""
    torch.manual_seed(0)
    moving, still, singles = pool.sample(4000, 1).source.split([1000, 500, 2500])
    assert (moving == Source.AUTO).all()
    assert (still == Source.AUTO).all()
    shares = singles.bincount(minlength=4) / len(singles)
    assert shares.tolist() == pytest.approx([0.16, 0.42, 0.39, 0.03], abs=0.15)


@pytest.mark.parametrize("source", menus.SPECIALISTS)
def test_a_specialists_hint_is_taught_to_it_alone(source: str) -> None:
    def shares(menu: menus.Menu) -> list[float]:
        kinds = (*menu.singles, *menu.moving, *menu.still)
        return [getattr(kind.hints, source) / sum(kind.hints) for kind in kinds]

    assert set(shares(menus.SPECIALISTS[source])) == {1}
    assert max(shares(menus.UPSCALING)) > 0
    assert set(shares(menus.beside(frozenset([source])))) == {0}


@pytest.mark.parametrize("crop", [7, 128])
def test_twins(pool: Pool, crop: int) -> None:
    """However they are cut, moving twins are a pixel apart, and still ones a level."""
    torch.manual_seed(crop)
    low, high, *_ = pool.sample(128, crop)
    assert torch.equal(high[:32:2, 1:, 1:], high[1:32:2, :-1, :-1])
    assert torch.equal(high[32:48:2], high[33:48:2])
    change = (low[32:48:2].int() - low[33:48:2]).abs()
    assert change.max() == 1
    assert change.float().mean() < 0.05


def test_most_crops_keep_a_codecs_blocks_in_place(tiles: Corpus) -> None:
    def marked(_: Corpus, count: int, dice: Dice) -> tuple[Tensor, Tensor]:
        low = torch.zeros(count, 3, 128, 128)
        low[..., ::16, :] = low[..., 15::16, :] = 255  # The same when flipped.
        return torch.maximum(low, low.mT), torch.zeros(count, 3, 256, 256)

    kinds = (menus.Kind(1, menus.Hints(auto=1), lambda worn, _: worn, marked),)
    torch.manual_seed(0)
    low = Pool(tiles, menus.Menu(kinds, (), kinds, {}), 0, 16).sample(400, 32).low
    aligned = (low[:, [0, 15], :] > 250).flatten(1).all(1)
    aligned &= (low[:, :, [0, 15]] > 250).flatten(1).all(1)
    assert aligned.float().mean() == pytest.approx(0.7, abs=0.08)


def test_a_teacher_has_most_of_the_say_in_clean_single_targets(tiles: Corpus) -> None:
    def sample(teacher: Teacher | None) -> Batch:
        torch.manual_seed(0)
        return Pool(tiles, menus.UPSCALING, 0, 16, teacher).sample(64, 8)

    plain, taught = sample(None), sample(lambda pairs: 0 * pairs.high)
    same = (taught.high == plain.high).flatten(1).all(1)
    quartered = ((taught.high - plain.high / 4).abs() <= 1).flatten(1).all(1)
    assert torch.equal(taught.low, plain.low)
    assert (same | quartered).all()
    assert same[:24].all()
    assert same[plain.source == Source.COMPRESSED].all()
    assert quartered.any()


def test_sample_can_be_captured(pool: Pool) -> None:
    """A CUDA graph cannot hold a step that reads or makes a tensor on the host."""
    with profile() as trace:
        pool.sample(16, 8)
    steps = {event.name for event in trace.events() if event.cpu_parent is None}
    assert "aten::take" in steps
    assert not steps & {
        "aten::item",
        "aten::is_nonzero",
        "aten::nonzero",
        "aten::lift_fresh",
    }


def test_seed_and_refresh(tiles: Corpus) -> None:
    """A seed gives the same pairs every time, and a refresh gives new ones."""

    def truths(pool: Pool) -> Tensor:
        torch.manual_seed(0)
        return pool.sample(4, 16).high

    one, two = (Pool(tiles, menus.UPSCALING, 5, 16) for _ in range(2))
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
        "x264": [3],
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


def test_tiles_are_drawn_by_their_weights(folder: Path, tmp_path: Path) -> None:
    rows = ["tile\tsource\tpath\tweight\tworn_weight"]
    for number in range(4):
        shutil.copy(folder / f"{number}.png", tmp_path)
        rows.append(f"{number}.png\tme\t{number}\t{number + 1}\t{9 - number}")
    table = tmp_path / "TILES.tsv"
    table.write_text("\n".join(rows))
    training, _ = pictures.find_pictures([tmp_path])
    loaded = corpus.load([tmp_path], 0, 0, "cpu")
    assert loaded.weights.tolist() == [int(path.stem) + 1 for path in training]
    assert loaded.worn_weights.tolist() == [9 - int(path.stem) for path in training]
    table.write_text("\n".join([*rows, "0.png\tme\t0\t-1"]))
    with pytest.raises(ValueError, match=r"TILES\.tsv: the weight '-1' is not"):
        pictures.find_pictures([tmp_path])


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
        corpus.load([tmp_path / "missing"], 0, 0, "cpu")
    with pytest.raises(ValueError, match="no pictures"):
        corpus.load([tmp_path], 0, 0, "cpu")
    picture(0).save(tmp_path / "cut.png")
    with pytest.raises(ValueError, match="two pictures"):
        Pool(corpus.load([tmp_path], 0, 0, "cpu"), menus.UPSCALING, 0, 1).validation()
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:900])
    with pytest.raises(ValueError, match=r"cut\.png: cannot read"):
        corpus.load([tmp_path], 0, 0, "cpu")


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


def test_jagged_inputs_line_up(folder: Path) -> None:
    made = corpus.load([folder], 9, 0, "cpu")
    assert (len(made.real), len(made.synthetic), len(made.jagged)) == (3, 9, 3)
    for step in ((1, 1), (-1, -1)):
        moved = made.antialiased.roll(step, (1, 2))
        assert (
            misfit(made.jagged, made.antialiased) < misfit(made.jagged, moved)
        ).all()


def test_a_sprites_truth_adds_no_colour() -> None:
    low, high = cartoons.sprites(6, Dice(0, CPU))
    most, least = (sign * max_pool2d(sign * low, 5, 1, 2) for sign in (1, -1))
    assert (max_pool2d(high, 2) <= most + 0.01).all()
    assert (-max_pool2d(-high, 2) >= least - 0.01).all()
    assert (low.amax(1) < 27).flatten(1).any(1).all()  # Each has its ink.
