"""One model's training step, replayed as a CUDA graph where there is a GPU."""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor

from train import pixels
from train.data import Batch
from train.loss import Loss
from train.optimiser import Optimiser
from train.plain import Plain
from train.recipe import Controls, Recipe
from train.shape import Shape

_UPSCALED_AT_ONCE = 32


class Network(Protocol):
    """The plain or the fused way to run quantised weights."""

    shape: Shape

    def sums(self, weights: Tensor, batch: Batch) -> Tensor:
        """Return the head's sums."""

    def gradient(
        self, weights: Tensor, batch: Batch, loss: Loss
    ) -> tuple[Tensor, Tensor]:
        """Return the crops' mean rms error, and the loss's gradient by the weights."""


def network_for(shape: Shape, *, plain: bool) -> Network:
    """Return a network. Only the fused one needs Triton to be installed."""
    if plain:
        return Plain(shape)
    from train.fused import Fused

    return Fused(shape)


class Trainer:
    """Trains weights in place on the batches that sample returns."""

    def __init__(
        self,
        network: Network,
        weights: Tensor,
        sample: Callable[[], Batch],
        recipe: Recipe,
    ) -> None:
        self._network = network
        self._sample = sample
        self._recipe = recipe
        self._optimiser = Optimiser(network.shape, weights, recipe.decay)
        # A graph reads its controls from the device. These leave the weights alone.
        self._controls = torch.tensor([0, 0, torch.inf], device=weights.device)
        self._error = torch.zeros((), device=weights.device)
        self._replay = captured(self._step) if weights.is_cuda else self._step

    def run(self, steps: int, controls: Controls) -> float:
        """Take steps, and return the mean rms error of their crops."""
        self._controls.copy_(torch.tensor(controls))
        self._error.zero_()
        for _ in range(steps):
            self._replay()
        return float(self._error) / steps

    def _step(self) -> None:
        rate, rms, settle_above = self._controls
        weights = self._network.shape.quantise(self._optimiser.weights)
        loss = self._loss(rms > 0)
        error, gradient = self._network.gradient(weights, self._sample(), loss)
        self._optimiser.step(gradient, rate, settle_above)
        self._error += error

    def _loss(self, rms: Tensor) -> Loss:
        recipe = self._recipe
        moving, still = recipe.menu.twins(recipe.batch)
        return Loss(
            rms,
            power=recipe.power,
            chroma=recipe.chroma,
            drift=recipe.drift,
            steady=recipe.steady,
            calm=recipe.calm,
            ink=recipe.ink,
            crisp=recipe.crisp,
            caution=recipe.caution,
            moving=moving,
            still=still,
        )


def upscale(network: Network, weights: Tensor, pairs: Batch) -> Tensor:
    """Return the stored tiles that the weights make once they are quantised."""
    weights = network.shape.quantise(weights)
    outputs = []
    for part in zip(*(t.split(_UPSCALED_AT_ONCE) for t in pairs), strict=True):
        batch = Batch(*part)
        sums = network.sums(weights, batch)
        outputs.append(pixels.output(sums, batch.low, network.shape.token).byte())
    return torch.cat(outputs)


def upscale_twice(network: Network, weights: Tensor, pairs: Batch) -> Tensor:
    """Return the mean of two views' results, which is better than either."""

    def turned(tiles: Tensor) -> Tensor:
        return tiles.flip(1, 2).transpose(1, 2).contiguous()  # It undoes itself.

    other_view = pairs._replace(low=turned(pairs.low))
    second = turned(upscale(network, weights, other_view))
    return (upscale(network, weights, pairs).float() + second) / 2


def score(network: Network, weights: Tensor, pairs: Batch) -> float:
    """Return the PSNR that the weights reach once they are quantised."""
    return pixels.psnr(upscale(network, weights, pairs), pairs.high)


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """Run step once, so that it compiles and allocates, and then record it."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay
