"""Hold the GPU's kernels to the CPU's, and time a step: python -m train.temporal.check.

The histories must be the same bit for bit, and the gradients nearly so.
"""

import sys

import torch
from torch import Tensor
from torch.profiler import ProfilerActivity, profile

from train.data.dice import Dice
from train.temporal.clips import Clips
from train.temporal.loss import Loss, Run, learn
from train.temporal.model import SequenceShape
from train.temporal.motion import FRAMES
from train.temporal.network import network_for
from train.temporal.playlist import Playlist
from train.temporal.recipe import PRESETS
from train.temporal.stages import Frames, State, prepare
from train.temporal.trainer import Trainer

_TOLERANCE = 0.05
_CPU = torch.device("cpu")


def noise(dice: Dice, first: int, second: int, side: int) -> tuple[Frames, Tensor]:
    """Return [first, second] frames of noise, and truths."""
    size = (first, second, side, side)
    frames = Frames(
        colour=dice.below(256, *size, 3).byte(),
        motion=dice.uniform(-1, 1, first, second, 1, 1, 2) + dice.normal(*size, 2) / 20,
        depth=dice.uniform(1, 2, *size),
        jitter=dice.uniform(-0.5, 0.5, first, second, 2),
    )
    return frames, dice.below(256, first, second, 2 * side, 2 * side, 3).byte()


def _learnt(device: str, *, plain: bool) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the history after a short run, and each tensor's gradient."""
    frames, truths = noise(Dice(1, _CPU), 4, 2, 16)
    frames = Frames(*(part[1:].to(device) for part in frames))
    follows = (torch.arange(3, device=device) > 0)[:, None].repeat(1, 2)
    state = State.blank((2, 16, 16), follows.device)
    run = Run(prepare(frames, ~follows), truths.to(device), follows, state)
    shape = SequenceShape("bvb^", device)
    passes = network_for(shape, plain=plain)(shape.quantise(shape.initial(1)))
    _, state = learn(passes, run, Loss(chroma=0.5, steady=0.5))
    gradients = shape.split(passes.gradient().cpu())
    named = {
        f"{e.stage.name}.{e.name}": gradients[e.stage][e.name] for e in shape.entries
    }
    return state.history.cpu(), named


def mismatches(device: str) -> dict[str, float]:
    """Return what the fused kernels on a device get wrong, and by how much."""
    history, wanted = _learnt("cpu", plain=True)
    fused_history, got = _learnt(device, plain=False)
    errors = {
        name: float((a - got[name]).norm() / a.norm()) for name, a in wanted.items()
    }
    wrong = {name: error for name, error in errors.items() if not error < _TOLERANCE}
    if not history.equal(fused_history):
        wrong["history"] = float((history != fused_history).float().mean())
    return wrong


def _profile(name: str) -> None:
    recipe, dice = PRESETS[name], Dice(1, torch.device("cuda"))
    clips = Clips(*noise(dice, 8, FRAMES, 64), dice.below(3, 8))
    shape = SequenceShape(recipe.outline, "cuda")
    playlist = Playlist(clips, dice, recipe.batch, recipe.frames)
    network = network_for(shape, plain=False)
    trainer = Trainer(shape, network, shape.initial(1), playlist, recipe)
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        trainer.run(1, recipe.controls(0, 0))
    events = sorted(profiler.key_averages(), key=lambda e: -e.device_time_total)
    print(f"{name}: {sum(e.device_time_total for e in events):.0f} us a step")
    for event in events[:20]:
        print(f"{event.device_time_total:8.0f} us {event.count:4}x {event.key[:70]}")


if __name__ == "__main__":
    faults = mismatches("cuda")
    print(faults or "histories and gradients agree", flush=True)
    _profile("temporal")
    sys.exit(bool(faults))
