"""A temporal model's training step, replayed as a CUDA graph where there is a GPU."""

import torch
from torch import Tensor

from train.optimiser import Optimiser
from train.recipe import Controls
from train.temporal.loss import Loss, learn
from train.temporal.model import SequenceShape
from train.temporal.network import Network
from train.temporal.playlist import Playlist
from train.temporal.recipe import Recipe
from train.trainer import captured


class Trainer:
    """Trains weights in place on a playlist's runs."""

    def __init__(
        self,
        shape: SequenceShape,
        network: Network,
        weights: Tensor,
        playlist: Playlist,
        recipe: Recipe,
    ) -> None:
        self._shape = shape
        self._network = network
        self._playlist = playlist
        self._loss = Loss(recipe.chroma, recipe.steady, recipe.lasting)
        self._optimiser = Optimiser(shape, weights, recipe.decay)
        self._controls = torch.tensor([0, torch.inf], device=weights.device)
        self._total = torch.zeros((), device=weights.device)
        self._replay = captured(self._step) if weights.is_cuda else self._step

    def run(self, steps: int, controls: Controls) -> float:
        """Take steps, and return their mean loss."""
        self._controls.copy_(torch.tensor([controls.rate, controls.settle_above]))
        self._total.zero_()
        for _ in range(steps):
            self._replay()
        return float(self._total) / steps

    def _step(self) -> None:
        rate, settle_above = self._controls
        passes = self._network(self._shape.quantise(self._optimiser.weights))
        run = self._playlist.deal()
        loss, state = learn(passes, run, self._loss)
        self._playlist.carry(state)
        # The optimiser starts out expecting a gradient of a mean, not of a total.
        gradient = passes.gradient() / run.frames.samples[:, :, 0].numel()
        self._optimiser.step(gradient, rate, settle_above)
        self._total += loss
