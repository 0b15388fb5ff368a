"""The exact arithmetic against independent definitions, and Go's test vectors."""

from collections.abc import Callable
from pathlib import Path

import pytest
import torch
from torch import Tensor

from train import exact, pixels, vectors
from train.data import Batch
from train.plain import Plain
from train.shape import Shape

_TESTDATA = Path(__file__).parent.parent / "internal" / "network" / "reference" / "testdata"


def _normal(*size: int) -> Tensor:
    return torch.randn(size, generator=torch.Generator().manual_seed(sum(size)))


def test_every_half_rounds_as_torch_rounds_to_e4m3() -> None:
    halves = torch.arange(-(1 << 15), 1 << 15).short().view(torch.half).float()
    halves = halves[~halves.isnan()]
    wanted = (halves.clamp(-4, 4) / 4).to(torch.float8_e4m3fn).float() * 4
    assert torch.equal(exact.q8(halves), wanted)


def test_quantised_weights_stay_put_and_fit_half_precision() -> None:
    shape = Shape(2, "bvB^")
    weights = shape.quantise(_normal(shape.count) ** 3)
    assert torch.equal(shape.quantise(weights), weights)
    assert torch.equal(exact.f16(weights), weights)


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
        assert (got - wanted).norm() < 0.07 * wanted.norm()


@pytest.mark.parametrize("token", [1, 2])
def test_any_weights_keep_flat_colours_and_greys(token: int) -> None:
    shape = Shape(token, "b")
    flat = torch.tensor([3, 200, 77]).expand(1, 5, 7, 3)
    grey = (_normal(1, 5, 7, 1) * 50 + 128).long().clamp(0, 255).expand_as(flat)
    low = torch.cat([flat, grey])
    batch = Batch(low, low, torch.tensor([0, 1]))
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
    assert not stale, "run python -m train.vectors internal/network/reference/testdata"
