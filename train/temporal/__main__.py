"""Train temporal models one after the other on one pool of clips."""

import argparse
import sys
import time
from pathlib import Path

import torch
from torch import Tensor

from train.checkpoint import write_whole
from train.data.dice import Dice
from train.data.pictures import find_pictures
from train.shape import WINDOW
from train.temporal.clips import Clips, draw_clips, mixed_paces, read_textures
from train.temporal.model import SequenceShape, model_file, read_model
from train.temporal.network import network_for
from train.temporal.playlist import Playlist
from train.temporal.recipe import Recipe, parse
from train.temporal.trainer import Trainer
from train.temporal.validation import Validation


def _arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m train.temporal", description=__doc__
    )
    add = parser.add_argument
    add("models", nargs="+", metavar="NAME[,SETTING=VALUE...]")
    add("--data", nargs="+", type=Path, required=True, help="folders of pictures")
    add("--out", type=Path, default=Path("runs"), help="folder to write to")
    add("--device", default="cuda", choices=("cuda", "cpu"))
    add("--clips", type=int, default=4096, help="clips to train on")
    add("--held-out", type=int, default=16, help="clips of each pace to score on")
    add("--side", type=int, default=64, help="a clip's side in input pixels")
    add("--samples", type=int, default=16, help="samples in a pixel of a truth")
    add(
        "--loops", type=int, default=15, help="more loops of the still clips at the end"
    )
    add("--reports", type=int, default=4, help="validations and saves a model")
    add("--seed", type=int, default=int(time.time()), help="by default, the time")
    args = parser.parse_args(argv)
    for flag in ("clips", "held_out", "side", "samples", "reports"):
        if getattr(args, flag) < 1:
            parser.error(f"--{flag.replace('_', '-')} must be at least 1")
    return args


def _first_weights(recipe: Recipe, args: argparse.Namespace) -> Tensor:
    """Return fresh weights, or the stored ones for a recipe that starts late."""
    path = args.out / f"{recipe.name}.safetensors"
    shape = SequenceShape(recipe.outline)
    if args.side % (grid := WINDOW << shape.levels):
        raise ValueError(f"{recipe.name}: --side must be a multiple of {grid}")
    if not recipe.start:
        if path.exists():
            raise ValueError(f"{path}: it exists; set start= to train on, or remove it")
        return shape.initial(args.seed)
    stored, weights = read_model(path)
    if stored.outline != recipe.outline:
        raise ValueError(f"{path}: it holds outline={stored.outline}")
    return weights


def _train(
    recipe: Recipe,
    weights: Tensor,
    clips: Clips,
    validation: Validation,
    args: argparse.Namespace,
) -> None:
    shape = SequenceShape(recipe.outline, args.device)
    network = network_for(shape, plain=args.device == "cpu")
    weights = weights.to(args.device)
    dice = Dice(args.seed + 1, weights.device)
    playlist = Playlist(clips, dice, recipe.batch, recipe.frames)
    trainer = Trainer(shape, network, weights, playlist, recipe)
    burst = 1 if args.device == "cpu" else 10
    spent, steps = 0.0, 0
    for report in range(1, args.reports + 1):
        losses: list[float] = []
        while not losses or spent / recipe.seconds < report / args.reports:
            done = min(1, spent / recipe.seconds)
            controls = recipe.controls(recipe.start + (1 - recipe.start) * done, steps)
            began = time.monotonic()
            losses.append(trainer.run(burst, controls))
            spent += time.monotonic() - began
            steps += burst
        write_whole(args.out / f"{recipe.name}.safetensors", model_file(shape, weights))
        with torch.no_grad():
            passes = network(shape.quantise(weights))
        speed = steps * recipe.batch * recipe.frames * args.side**2 / spent / 1e6
        print(
            f"{recipe.name} {spent:.0f} s  {steps} steps  {steps / spent:.3g}/s  "
            f"{speed:.3g} Mpx/s  loss {sum(losses) / len(losses):.3f}  "
            f"dB (flicker): {validation.by_pace(passes)}",
            flush=True,
        )
    print(f"{recipe.name}: {validation.after_cut(passes)}", flush=True)
    if args.loops > 0:
        print(
            f"{recipe.name}: {validation.after_loops(passes, args.loops)}", flush=True
        )


def main(argv: list[str]) -> None:
    """Check every model's settings, draw the clips, and then train."""
    args, began = _arguments(argv), time.monotonic()
    recipes = [parse(text) for text in args.models]
    if len({recipe.name for recipe in recipes}) < len(recipes):
        raise ValueError("two models have the same name")
    runs = [(recipe, _first_weights(recipe, args)) for recipe in recipes]
    args.out.mkdir(parents=True, exist_ok=True)

    dice = Dice(args.seed, torch.device(args.device))
    training, held_out = find_pictures(args.data)
    if not held_out:
        raise ValueError("at least two pictures are needed, so that one is held out")
    textures = read_textures(held_out, dice.device)
    validation = Validation(textures, args.held_out, args.side, 2 * args.samples)
    textures = read_textures(training, dice.device)
    paces = mixed_paces(dice, args.clips)
    clips = draw_clips(textures, dice, paces, args.side, args.samples, odd=True)
    print(
        f"{args.clips} clips from {len(textures)} tiles, the last of mean level "
        f"{clips.truth[-1].float().mean():.0f}; seed {args.seed}; "
        f"{time.monotonic() - began:.1f} s",
        flush=True,
    )
    torch.manual_seed(args.seed)
    for recipe, weights in runs:
        _train(recipe, weights, clips, validation, args)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"train: {error}")
