"""Hold the fused kernels to the plain network, and time each preset's step.

The head's sums must be equal. The gradients pass through half precision in the
kernels, so each tensor's may differ by a little.
"""

import argparse
import sys
import time

import torch
from torch.profiler import ProfilerActivity, profile

from train.data import Batch
from train.fused import Fused
from train.loss import Loss
from train.plain import Plain
from train.recipe import PRESETS, Recipe, parse
from train.shape import MAX_STRENGTH, SOURCES, Shape
from train.trainer import Trainer
from train.vectors import lively

_GRADIENT_TOLERANCE = 0.02
_ERROR_TOLERANCE = 1e-4  # The crops' errors are summed in single precision.
_STEPS = 20


def noise(count: int, crop: int, device: str) -> Batch:
    """Return pictures of noise, every second one faint."""
    high = torch.randint(256, (count, 2 * crop, 2 * crop, 3), device=device).byte()
    high[1::2] = high[1::2] // 16 + 100
    high[::2, ::3, ::3] //= 8  # Ink.
    number = torch.arange(1, count + 1, device=device)
    strength = number * 37 % (MAX_STRENGTH + 1)
    return Batch(high[:, ::2, ::2].contiguous(), high, number % SOURCES, strength)


def mismatches(shape: Shape, batch: Batch, *, rms: bool) -> dict[str, float]:
    """Return what differs too much between the two networks, and by what part."""
    weights = shape.quantise(lively(shape))
    plain, fused = Plain(shape), Fused(shape)
    wrong = {}
    unequal = plain.sums(weights, batch) != fused.sums(weights, batch)
    if unequal.any():
        wrong["unequal sums"] = float(unequal.float().mean())

    def compare(
        name: str, wanted: torch.Tensor, got: torch.Tensor, most: float
    ) -> None:
        part = float((got - wanted).norm() / wanted.norm())
        if not part < most:
            wrong[name] = part

    # Each term is strong enough that a fault in it would show.
    loss = Loss(
        torch.tensor(rms, device=shape.device),
        power=0.3,
        chroma=0.6,
        drift=8.0,
        steady=2.0,
        calm=10.0,
        ink=3.0,
        crisp=2.0,
        caution=3.0,
        moving=1,
        still=1,
        guard=300.0,
    )
    error, gradient = plain.gradient(weights, batch, loss)
    fused_error, fused_gradient = fused.gradient(weights, batch, loss)
    compare("error", error, fused_error, _ERROR_TOLERANCE)
    wanted, got = shape.split(gradient), shape.split(fused_gradient)
    for stage, name, _, _ in shape.entries:
        pair = wanted[stage][name], got[stage][name]
        compare(f"{stage.name}.{name}", *pair, _GRADIENT_TOLERANCE)

    # Lively weights lose to interpolation by so much that caution is always at its
    # full weight. With a faint head they are about as good, and so on its ramp.
    for tensor in shape.split(weights)[shape.stages[-1]].values():
        tensor /= 16
    weights, loss = shape.quantise(weights), loss._replace(guard=0)
    gradients = (net.gradient(weights, batch, loss)[1] for net in (plain, fused))
    compare("caution's ramp", next(gradients), next(gradients), _GRADIENT_TOLERANCE)
    return wrong


def _time(recipe: Recipe) -> None:
    shape = recipe.shape("cuda")
    batch = noise(recipe.batch, recipe.crop, "cuda")
    trainer = Trainer(Fused(shape), shape.initial(0), lambda: batch, recipe)
    controls = recipe.controls(0, _STEPS)
    trainer.run(_STEPS, controls)
    began = time.monotonic()
    trainer.run(_STEPS, controls)
    seconds = (time.monotonic() - began) / _STEPS
    speed = recipe.batch * recipe.crop**2 / seconds / 1e6
    print(f"{recipe.name}: {seconds * 1e3:.2f} ms a step, {speed:.0f} Mpx/s")
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        trainer.run(1, controls)
    events = sorted(profiler.key_averages(), key=lambda e: -e.device_time_total)
    for event in events[:12]:
        print(f"{event.device_time_total:8.0f} us {event.count:4}x {event.key[:70]}")


def main(argv: list[str]) -> None:
    """Exit with 1 if a kernel is wrong."""
    parser = argparse.ArgumentParser("python -m train.check", description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", metavar="NAME[,SETTING=VALUE...]", default=list(PRESETS))
    add("--untimed", action="store_true", help="only compare")
    add("--device", default="cuda", help="cpu needs TRITON_INTERPRET=1, and is untimed")
    args = parser.parse_args(argv)
    recipes = [parse(text) for text in args.models]
    on_gpu = args.device == "cuda"
    torch.manual_seed(0)
    failed = False
    for token, outline in ((1, "bvB^"), (2, "bb")):
        # Enough windows that every program loops.
        count, tokens = (24, 64) if on_gpu else (5, 16)
        batch = noise(count, tokens * token, args.device)
        shape = Shape(token, outline, args.device, strength=50)
        wrong = mismatches(shape, batch, rms=token == 2)
        print(f"token {token}:", wrong or "equal sums; gradients agree", flush=True)
        failed |= bool(wrong)
    if on_gpu and not args.untimed:
        for recipe in recipes:
            _time(recipe)
    sys.exit(failed)


if __name__ == "__main__":
    main(sys.argv[1:])
