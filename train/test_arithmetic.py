"""The exact arithmetic against independent definitions, and Go's test vectors."""

from collections.abc import Callable
from pathlib import Path

import pytest
import torch
from torch import Tensor

from train import exact, export, pixels, vectors
from train.data import Batch
from train.plain import Plain
from train.shape import Shape

_TESTDATA = Path(__file__).parents[1] / "internal/network/reference/testdata/format2"
# The E4M3 values that are whole numbers up to 120.
_WHOLE = torch.tensor(
    [*range(17), *range(18, 33, 2), *range(36, 65, 4), *range(72, 121, 8)]
)


def _normal(*size: int) -> Tensor:
    return torch.randn(size, generator=torch.Generator().manual_seed(sum(size)))


def test_every_half_rounds_as_torch_rounds_to_e4m3() -> None:
    halves = torch.arange(-(1 << 15), 1 << 15).short().view(torch.half).float()
    halves = halves[~halves.isnan()]
    wanted = (halves.clamp(-4, 4) / 4).to(torch.float8_e4m3fn).float() * 4
    assert torch.equal(exact.q8_feature(halves), wanted)
    wanted = (halves.clamp(-3.75, 3.75) / 16).to(torch.float8_e4m3fn).float() * 16
    assert torch.equal(exact.q8(halves), wanted)
    assert torch.equal((32 * wanted).abs().unique(), _WHOLE)


def test_quantised_weights_stay_put_and_fit_half_precision() -> None:
    shape = Shape(2, "bvB^", strength=50)
    weights = shape.quantise(_normal(shape.count) ** 3)
    assert torch.equal(shape.quantise(weights), weights)
    assert torch.equal(exact.f16(weights), weights)


@pytest.mark.parametrize("gain", [0.01, 0.3, 5])
def test_a_file_holds_whole_steps_and_the_least_step_for_each_row(gain: float) -> None:
    shape = Shape(2, "bvB^")
    stored = dict(export.stored_tensors(shape, gain * _normal(shape.count) ** 3))
    prefixes = [name.removesuffix("step") for name in stored if name.endswith(".step")]
    assert len(prefixes) == 2 * 7 + 3
    for prefix in prefixes:
        counts, step = stored[f"{prefix}weight"].float().abs(), stored[f"{prefix}step"]
        assert torch.isin(counts, _WHOLE).all()
        assert torch.isin(step, 2.0 ** torch.arange(-10, -2)).all()
        assert ((counts.amax(1) > 60) | (step == 2**-10)).all()
        assert (counts.amax(1) * step <= 8).all()
        assert (stored.get(f"{prefix}bias", 0 * step) % (step / 32) == 0).all()


@pytest.mark.parametrize(
    ("ours", "smooth"),
    [
        (exact.act, lambda x: x * (x / 4 + 0.5).clamp(0, 1)),
        (exact.norm, lambda x: 0.5 * torch.rms_norm(x, [32])),
        (
            lambda x: exact.weighted_mean(x, torch.zeros(()), exact.q8(x[:32])),
            lambda x: (2**x / (2**x).sum(1, keepdim=True)) @ x[:32],
        ),
    ],
    ids=["act", "norm", "softmax"],
)
def test_values_and_gradients_follow_the_smooth_function(
    ours: Callable[[Tensor], Tensor], smooth: Callable[[Tensor], Tensor]
) -> None:
    x, direction = _normal(64, 32).requires_grad_(), _normal(64 * 32).view(64, 32)
    results = [f(x) for f in (ours, smooth)]
    gradients = [torch.autograd.grad(y, x, direction)[0] for y in results]
    for got, wanted in (results, gradients):
        assert (got - wanted).norm() < 0.08 * wanted.norm()


@pytest.mark.parametrize("token", [1, 2])
def test_any_weights_keep_flat_colours_and_greys(token: int) -> None:
    shape = Shape(token, "b", strength=50)
    flat = torch.tensor([3, 200, 77]).expand(1, 5, 7, 3)
    grey = (_normal(1, 5, 7, 1) * 50 + 128).long().clamp(0, 255).expand_as(flat)
    low = torch.cat([flat, grey])
    batch = Batch(low, low, torch.tensor([0, 1]), torch.tensor([0, 100]))
    sums = Plain(shape).sums(shape.quantise(vectors.lively(shape)), batch)
    out = pixels.output(sums, low, token)
    assert (out[0] == flat[0, 0, 0]).all()
    assert (out[1] == out[1, ..., :1]).all()


def test_the_vectors_that_go_matches_are_current() -> None:
    stale = [
        name
        for name, content in vectors.files().items()
        if (_TESTDATA / name).read_bytes() != content
    ]
    assert not stale, f"run python -m train.vectors {_TESTDATA}"
