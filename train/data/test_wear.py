"""The faults of worn inputs, the real codecs, and what each strength asks for."""

import subprocess
from collections.abc import Callable

import pytest
import torch
from PIL import ImageFilter
from torch import Tensor

from train.data import codecs, filters, jpeg, menus, strength, wear
from train.data.corpus import Corpus
from train.data.dice import Dice
from train.data.test_data import CPU, picture, planes
from train.data.wear import Step, Worn

_TRUTH = torch.cat([planes(picture(seed)) for seed in range(2)])
_CLEAN = filters.halve(_TRUTH, filters.bicubic)


def _worn(step: Step) -> Worn:
    return step(Worn(_CLEAN, _TRUTH), Dice(0, CPU))


def _luma_error(got: Tensor, wanted: Tensor) -> float:
    return float(jpeg.luma(got - wanted).square().mean().sqrt())


@pytest.mark.parametrize(
    "step",
    [
        wear.key_frame(codecs.h264(30, 30)),
        wear.moving_frame(codecs.h264(28, 28)),
        wear.moving_frame(codecs.mpeg("mpeg2video", 6, 6)),
        wear.moving_frame(codecs.mpeg("mpeg4", 6, 6)),
        wear.moving_frame(codecs.vp9(30, 30)),
        wear.webp(60, 60),
        wear.off_grid(wear.jpeg(60, 60)),
        wear.enlarged_from(96, "bicubic", wear.chain()),
    ],
    ids=["key", "h264", "mpeg2", "mpeg4", "vp9", "webp", "off grid", "enlarged"],
)
def test_a_fault_loses_detail_but_moves_nothing(step: Step) -> None:
    coded = _worn(step).planes
    error = _luma_error(coded, _CLEAN)
    assert 1 < error < 9
    for axis in (2, 3):
        for way in (1, -1):
            assert error < 0.6 * _luma_error(coded, _CLEAN.roll(way, axis))


@pytest.mark.parametrize("step", [wear.key_frame, wear.moving_frame])
def test_lossless_video_keeps_the_mean_colour(
    step: Callable[[codecs.Encoder], Step],
) -> None:
    coded = _worn(step(lambda _: "libx264 -qp 0")).planes
    assert _luma_error(coded, _CLEAN) < 0.6
    assert (coded - _CLEAN).mean((2, 3)).abs().max() < 0.3


def test_a_key_frame_loses_what_ffmpeg_alone_would() -> None:
    """Our own colour conversion stands in for that of ffmpeg."""
    tile = filters.to_tiles(_CLEAN[:1])
    raw = "-f rawvideo -pix_fmt rgb24"
    data = tile.numpy().tobytes()
    encoder = "mpeg2video -q:v 8"
    for arguments in (
        f"{raw} -s 128x128 -i - -pix_fmt yuv420p -c:v {encoder} -f matroska",
        f"-i - -sws_flags accurate_rnd+full_chroma_int {raw}",
    ):
        command = ["ffmpeg", "-v", "error", *arguments.split(), "-"]
        data = subprocess.check_output(command, input=data)
    decoded = torch.frombuffer(bytearray(data), dtype=torch.uint8).view(tile.shape)
    wanted = _luma_error(filters.to_planes(decoded), _CLEAN[:1])
    ours = _worn(wear.key_frame(lambda _: encoder)).planes[:1]
    assert _luma_error(ours, _CLEAN[:1]) == pytest.approx(wanted, rel=0.03)


def test_an_encoder_that_ffmpeg_lacks_is_named() -> None:
    with pytest.raises(ValueError, match=r"ffmpeg: .*no-such-codec"):
        _worn(wear.key_frame(lambda _: "no-such-codec"))


def test_blur_matches_pillow() -> None:
    wanted = planes(picture(0).filter(ImageFilter.GaussianBlur(1.5)))
    got = filters.blur(_TRUTH[:1], torch.tensor([1.5]))
    assert (got - wanted)[..., 6:-6, 6:-6].abs().mean() < 0.5


def test_steps_that_share_the_tiles_keep_their_order() -> None:
    keep, darken = wear.chain(), wear.bands(1000, 1000)
    many = torch.arange(1.0, 41).view(-1, 1, 1, 1)
    for step in (wear.one_of(keep, darken), wear.sometimes(0.5, darken)):
        got = step(Worn(many, many), Dice(0, CPU))
        assert ((got.planes == many) | (got.planes == 0)).all()
        assert 12 < (got.planes == 0).sum() < 28
        assert torch.equal(got.kept, many)


def test_a_strength_of_0_keeps_softness_and_grain_alone() -> None:
    start, halve = Worn(_TRUTH, _TRUTH), wear.halve(filters.bicubic)
    natural = wear.chain(wear.blur(2, 2), halve, wear.grain(8, 8))
    before = natural(start, Dice(0, CPU))
    after = wear.chain(natural, wear.halos(1, 1), wear.jpeg(30, 30))(
        start, Dice(0, CPU)
    )
    target = strength.target(_TRUTH, after.kept, torch.tensor([0, 0]))
    reduced = filters.halve(target, filters.bicubic)
    assert _luma_error(reduced, before.planes) < 2
    assert _luma_error(reduced, _CLEAN) > 6
    assert _luma_error(reduced, after.planes) > 6


def test_50_is_the_truth_and_100_is_cleaner_and_crisper_without_halos() -> None:
    ramp = torch.tensor([50.0] * 14 + [60, 90, 130, 160] + [170] * 14)
    edge = ramp.expand(2, 3, 32, 32)
    true, crisp = strength.target(edge, 0 * edge, torch.tensor([50, 100]))
    assert torch.equal(true, edge[0])
    assert crisp.diff().max() > 1.1 * ramp.diff().max()
    assert (crisp.min(), crisp.max()) == (50, 170)
    grainy = 100 + Dice(0, CPU).normal(1, 3, 32, 32)
    assert strength.target(grainy, grainy, torch.tensor([100])).std() < 0.8


@pytest.mark.parametrize(
    "menu",
    [menus.UPSCALING, menus.SPECIALISTS["compressed"], menus.RESTORING],
    ids=["up", "compressed", "restore"],
)
def test_every_kind_on_a_menu_makes_an_input(menu: menus.Menu) -> None:
    truth, dice = _TRUTH[:1], Dice(0, CPU)
    tiles = filters.to_tiles(truth)
    weights = torch.ones(1)
    corpus = Corpus(tiles, weights, weights, tiles, tiles, tiles[:, ::2, ::2], tiles)
    for kind in (*menu.singles, *menu.moving, *menu.still):
        worn = kind.step(Worn(*kind.start(corpus, 1, dice)), dice)
        assert worn.planes.shape == (1, 3, 128, 128)
        assert worn.kept.shape == (1, 3, 256, 256)
        assert _luma_error(filters.halve(worn.kept, filters.box), worn.planes) < 30
