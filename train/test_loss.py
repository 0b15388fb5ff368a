"""Each term of the loss answers to its own fault, and to no other."""

import pytest
import torch
from torch import Tensor

from train.data import Batch
from train.loss import SOFTNESS, Loss
from train.plain import Plain
from train.shape import Shape

_BARE = Loss(torch.tensor(True), power=1, chroma=0.25)
_GREY = Batch(
    torch.full((2, 8, 8, 3), 100).byte(),
    torch.full((2, 16, 16, 3), 100).byte(),
    torch.zeros(2, dtype=torch.long),
    torch.zeros(2, dtype=torch.long),
)
# Grey columns of +1 and -1, so that a move by one pixel turns the sign.
_STRIPES = torch.tensor([1.0, -1.0]).repeat(8)[:, None].expand(16, 16, 3)


def _total(loss: Loss, errors: Tensor) -> float:
    return float(loss.of(100 + errors, _GREY)[0])


def test_only_an_error_that_does_not_follow_the_content_is_flicker() -> None:
    steady = _BARE._replace(steady=1, moving=1)
    following = 8 * torch.stack([_STRIPES, -_STRIPES])
    standing = 8 * torch.stack([_STRIPES, _STRIPES])
    assert _total(steady, following) == _total(_BARE, following)
    extra = _total(steady, standing) - _total(_BARE, standing)
    assert extra == pytest.approx(8 / 2, rel=0.01)


def test_only_an_error_that_differs_between_still_twins_is_shimmer() -> None:
    calm = _BARE._replace(calm=16, still=1)
    shared = 8 * _STRIPES.expand(2, -1, -1, -1)
    assert _total(calm, shared) == pytest.approx(_total(_BARE, shared))
    apart = shared + torch.tensor([2.0, -2.0]).view(2, 1, 1, 1)
    # They are 4 apart, less the softness, and their errors are 8.25 against 8.
    extra = _total(calm, apart) - _total(_BARE, apart)
    assert extra == pytest.approx(3.95 * 8.25 / 8, rel=0.01)


@pytest.mark.parametrize(
    ("paint", "level", "factor"),
    [((255, 220, 0), 10, 4), ((255, 220, 0), 100, 1), ((200, 200, 200), 10, 1)],
)
def test_only_a_tint_on_ink_among_strong_colours_counts_more(
    paint: tuple[int, int, int], level: int, factor: int
) -> None:
    low = torch.tensor(paint).byte().repeat(2, 8, 8, 1)
    low[:, 4, 4] = level
    high = low.repeat_interleave(2, 1).repeat_interleave(2, 2)
    out = high.float()
    out[:, 8, 8] += 40 * torch.tensor([-1, 0.185 / 0.587, 1])  # This has no luma.
    batch = _GREY._replace(low=low, high=high)
    inked, bare = (_BARE._replace(ink=ink).of(out, batch)[1] ** 2 for ink in (3, 0))
    floor = SOFTNESS**2
    assert float((inked - floor) / (bare - floor)) == pytest.approx(factor**2, rel=0.01)


def test_a_crisp_line_out_of_place_beats_a_blurred_one_at_full_strength() -> None:
    def line(*levels: int) -> Tensor:
        picture = torch.full((2, 16, 16, 3), 100.0)
        picture[:, :, 6 : 6 + len(levels)] -= torch.tensor(levels)[:, None]
        return picture

    def bluntness(out: Tensor, strength: int) -> float:
        batch = _GREY._replace(
            high=line(0, 60).byte(), strength=torch.full((2,), strength)
        )
        crisp, bare = (_BARE._replace(crisp=c).of(out, batch) for c in (1, 0))
        return float((crisp[0] - bare[0]) * crisp[1])

    moved, blurred = line(0, 0, 60), line(20, 20, 20)
    assert 0 < bluntness(moved, 100) < bluntness(blurred, 100)
    assert bluntness(blurred, 75) == pytest.approx(bluntness(blurred, 100) / 2)
    assert bluntness(blurred, 50) == 0


def test_only_an_error_that_moves_a_mean_is_drift() -> None:
    loss, stripes = _BARE._replace(drift=3), 8 * _STRIPES.expand(2, -1, -1, -1)
    assert _total(loss, stripes) == _total(_BARE, stripes)
    bluer = stripes + torch.tensor([0, 0, 0.5])
    extra = _total(loss, bluer) - _total(_BARE, bluer)
    assert extra == pytest.approx(0.5**2 / (2 * 8), rel=0.01)


def test_a_large_error_does_not_excuse_drift() -> None:
    def extra(size: int) -> float:
        bluer = size * _STRIPES.expand(2, -1, -1, -1) + torch.tensor([0, 0, 0.5])
        loss = _BARE._replace(power=0)
        return _total(loss._replace(drift=3), bluer) - _total(loss, bluer)

    assert extra(64) == pytest.approx(extra(16), rel=0.02)


def test_chroma_weighs_the_colour_differences_alone() -> None:
    grey = 8 * _STRIPES.expand(2, -1, -1, -1)
    orange = grey * torch.tensor([1, -0.185 / 0.587, -1])  # This has no luma.
    loud = _BARE._replace(chroma=1)
    assert _total(loud, grey) == _total(_BARE, grey)
    assert _total(loud, orange) == pytest.approx(2 * _total(_BARE, orange), rel=0.01)


@pytest.mark.parametrize(("added", "factor"), [(8, 1), (1, 1), (-2, 4), (-16, 4)])
def test_caution_counts_only_where_interpolation_would_do_better(
    added: int, factor: int
) -> None:
    """The truth has stripes of 16 that the input has lost; the output guesses."""
    batch = _GREY._replace(high=(_GREY.high + 16 * _STRIPES).byte())
    out = 100 + added * _STRIPES.expand(2, -1, -1, -1)
    bare, wary = (_BARE._replace(caution=c).of(out, batch)[0] for c in (0, 3))
    assert float(wary / bare) == pytest.approx(factor)


@pytest.mark.parametrize(("power", "ratio"), [(1, 1), (0, 4)])
def test_at_a_power_of_0_a_decibel_counts_alike_in_every_crop(
    power: float, ratio: float
) -> None:
    out = (100 + torch.stack([16 * _STRIPES, 64 * _STRIPES])).requires_grad_()
    total, error = _BARE._replace(power=power).of(out, _GREY)
    easy, hard = torch.autograd.grad(total, out)[0].flatten(1).norm(dim=1)
    assert float(easy / hard) == pytest.approx(ratio, rel=0.01)
    assert float(error.detach()) == pytest.approx(40, rel=0.01)


@pytest.mark.parametrize(("bias", "sign"), [(-6, -1), (3, 1)])
def test_a_convolution_is_pulled_back_from_where_it_would_die(
    bias: float, sign: int
) -> None:
    """A flat picture gives no gradient of its own, since its correction is clamped."""
    shape = Shape(1, "b")
    weights, block = torch.zeros(shape.count), shape.stages[1]
    shape.split(weights)[block]["conv.bias"].fill_(bias)

    def slopes(guard: float) -> Tensor:
        _, gradient = Plain(shape).gradient(weights, _GREY, _BARE._replace(guard=guard))
        return shape.split(gradient)[block]["conv.bias"]

    assert (slopes(0) == 0).all()
    assert (slopes(1).sign() == sign).all()
