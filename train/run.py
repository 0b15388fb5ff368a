"""One model's run: its schedule by the clock, its reports and its saves."""

import time
from functools import partial
from pathlib import Path

from train import checkpoint, pixels, surgery
from train.data import Pool
from train.data.dice import Dice
from train.data.pool import stirred
from train.trainer import Trainer, network_for, score, upscale

_REFRESH_SECONDS = 240
_REFRESH_FRACTION = 0.25
_GPU_STEPS_AT_ONCE = 10  # Between two looks at the clock.


class Run:
    """Making one compiles the step, so that train spends its seconds on steps alone."""

    def __init__(
        self, start: checkpoint.Start, pool: Pool, device: str, *, plain: bool
    ) -> None:
        recipe = self._recipe = start.recipe
        self._sets = start.sets
        weights, self._start = start.sets[recipe.specialist]
        self._pool = pool
        self._validation = pool.validation()
        self._shape = recipe.shape(device)
        self._network = network_for(self._shape, plain=plain)
        self._weights = weights.to(device)
        sample = partial(pool.sample, recipe.batch, recipe.crop)
        if recipe.revive:
            surgery.revive_colours(self._shape, self._weights, sample(), recipe.revive)
        self._trainer = Trainer(self._network, self._weights, sample, recipe)
        print(f"{recipe.title} at the start  {self._scores()}", flush=True)

    def train(self, reports: int, folder: Path) -> None:
        """Train for the recipe's seconds. Each report scores and saves the model."""
        recipe = self._recipe
        at_once = _GPU_STEPS_AT_ONCE if self._weights.is_cuda else 1
        began = time.monotonic()
        steps = refreshes = 0

        def elapsed() -> float:
            return min(time.monotonic() - began, recipe.seconds)

        def progress() -> float:
            left = 1 - elapsed() / recipe.seconds
            return recipe.until - (recipe.until - self._start) * left

        for report in range(1, reports + 1):
            errors: list[float] = []
            while not errors or elapsed() / recipe.seconds < report / reports:
                controls = recipe.controls(progress(), steps)
                errors.append(self._trainer.run(at_once, controls))
                steps += at_once
                if elapsed() // _REFRESH_SECONDS > refreshes:
                    self._pool.refresh(_REFRESH_FRACTION)
                    refreshes += 1
            own = {recipe.specialist: checkpoint.Trained(self._weights, progress())}
            checkpoint.save(folder / recipe.name, self._shape, self._sets | own)
            print(
                f"{recipe.title} {progress():4.0%}  {steps} steps, "
                f"{steps / elapsed():.0f} a second  "
                f"error {sum(errors) / len(errors):.3f}  {self._scores()}",
                flush=True,
            )

    def _scores(self) -> str:
        """Describe the PSNR on each validation set, and any shimmer on video."""
        decibels = "  ".join(
            f"{name} {score(self._network, self._weights, pairs):.3f}"
            for name, pairs in self._validation.items()
        )
        frames = self._validation.get("x264")
        if frames is None:
            return f"dB: {decibels}"
        next_frames = stirred(frames, Dice(0, frames.low.device))
        first, second = (
            pixels.luma(upscale(self._network, self._weights, pairs))
            for pairs in (frames, next_frames)
        )
        return f"dB: {decibels}  shimmer {float((first - second).abs().mean()):.3f}"
