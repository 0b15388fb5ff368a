"""Hold the fused kernels to the plain network on the GPU, and time the step.

python -m train.check [NAME[,SETTING=VALUE...] ...] takes the presets by default.
"""

import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile

from train.data import Batch
from train.fused import Fused
from train.loss import Loss
from train.plain import Plain
from train.recipe import PRESETS, Recipe, parse
from train.shape import SOURCES, Shape
from train.trainer import Trainer
from train.vectors import lively

_TOLERANCE = 0.02
_STEPS = 20


def noise(count: int, crop: int, device: str) -> Batch:
    """Return pictures of noise, every second one faint."""
    high = torch.randint(256, (count, 2 * crop, 2 * crop, 3), device=device).byte()
    high[1::2] = high[1::2] // 16 + 100
    source = torch.arange(1, count + 1, device=device) % SOURCES
    strength = torch.arange(1, count + 1, device=device) * 37 % 101
    return Batch(high[:, ::2, ::2].contiguous(), high, source, strength)


def mismatches(shape: Shape, batch: Batch, *, rms: bool) -> dict[str, float]:
    """Return the relative errors of sums, loss and gradients that are too large."""
    weights, plain, fused = shape.quantise(lively(shape)), Plain(shape), Fused(shape)
    # Each term is strong enough that a fault in it would show. But these weights
    # lose to interpolation by so much that caution is always at its full weight.
    terms = {"power": 0.3, "chroma": 0.6, "drift": 8.0, "steady": 2.0, "caution": 3.0}
    loss = Loss(torch.tensor(rms, device=shape.device), **terms, twins=1, guard=300.0)
    error, gradient = plain.gradient(weights, batch, loss)
    fused_error, fused_gradient = fused.gradient(weights, batch, loss)
    pairs = {"error": (error, fused_error)}
    wanted, got = shape.split(gradient), shape.split(fused_gradient)
    for stage, name, _, _ in shape.entries:
        pairs[f"{stage.name}.{name}"] = wanted[stage][name], got[stage][name]
    errors = {key: float((a - b).norm() / a.norm()) for key, (a, b) in pairs.items()}
    wrong = {key: error for key, error in errors.items() if not error < _TOLERANCE}
    unequal = plain.sums(weights, batch) != fused.sums(weights, batch)
    if unequal.any():
        wrong["share of unequal sums"] = float(unequal.float().mean())
    return wrong


def _time(recipe: Recipe) -> None:
    shape = Shape(recipe.token, recipe.outline, "cuda")
    batch = noise(recipe.batch, recipe.crop, "cuda")
    trainer = Trainer(Fused(shape), shape.initial(0), lambda: batch, recipe)
    controls = recipe.controls(0, _STEPS)
    before, began = trainer.run(_STEPS, controls), time.monotonic()
    after, seconds = trainer.run(_STEPS, controls), time.monotonic() - began
    speed = _STEPS * recipe.batch * recipe.crop**2 / seconds / 1e6
    print(
        f"{recipe.name}: {seconds / _STEPS * 1e3:.2f} ms a step without sampling, "
        f"{speed:.0f} Mpx/s; error {before:.3f}, then {after:.3f}"
    )
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        trainer.run(1, controls)
    events = sorted(profiler.key_averages(), key=lambda e: -e.device_time_total)
    for event in events[:12]:
        print(f"{event.device_time_total:8.0f} us {event.count:4}x {event.key[:70]}")


def main(models: list[str]) -> None:
    """Exit with 1 if a gradient is wrong."""
    recipes, wrong = [parse(text) for text in models or PRESETS], False
    for token, outline in ((1, "bvB^"), (2, "bb")):
        # Enough windows that every program loops.
        batch = noise(24, 64 * token, "cuda")
        errors = mismatches(Shape(token, outline, "cuda", 50), batch, rms=token == 2)
        print(f"token {token}:", errors or "sums, loss and gradients agree", flush=True)
        wrong |= bool(errors)
    for recipe in recipes:
        _time(recipe)
    sys.exit(wrong)


if __name__ == "__main__":
    main(sys.argv[1:])
