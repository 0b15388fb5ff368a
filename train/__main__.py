"""Train models one after the other."""

import argparse
import fcntl
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch

from train import checkpoint, export
from train.data import Pool, corpus, menus
from train.data.pool import Teacher
from train.recipe import MAIN, parse
from train.run import Run
from train.shape import Shape
from train.trainer import network_for, upscale_twice


def _arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m train", description=__doc__)
    add = parser.add_argument
    add("models", nargs="+", metavar="NAME[,SETTING=VALUE...]")
    add("--data", nargs="+", type=Path, required=True, help="folders of pictures")
    add("--out", type=Path, default=Path("runs"), help="folder to resume and write")
    add("--teacher", type=Path, help="a model file that has a say in clean targets")
    add("--device", default="cuda", choices=("cuda", "cpu"))
    add("--plain", action="store_true", help="do without the fused kernels")
    add("--synthetic", type=int, default=8192, help="synthetic tiles to draw")
    add("--pairs", type=int, default=65536, help="pairs in a pool, 245 kB each")
    add("--reports", type=int, default=5, help="validations and saves a model")
    add("--seed", type=int, default=int(time.time()), help="by default, the time")
    add("--lock", type=Path, help="a file to lock while training, to share a GPU")
    args = parser.parse_args(argv)
    if args.reports < 1:
        parser.error("--reports must be at least 1")
    args.plain |= args.device == "cpu"
    return args


def _teacher(path: Path, device: str, *, plain: bool) -> Teacher:
    stored, weights, _ = export.read_model(path)
    shape = Shape(stored.token, stored.outline, device, stored.strength)
    return partial(upscale_twice, network_for(shape, plain=plain), weights.to(device))


@contextmanager
def _turn(lock: Path | None) -> Iterator[None]:
    """Wait until no other run holds the lock: the schedules follow the clock."""
    if lock is None:
        yield
        return
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _menus(texts: list[str], folder: Path) -> Iterator[menus.Menu]:
    """Check each run's settings, and yield the kinds of pairs that it trains on."""
    shapes: dict[str, Shape] = {}
    sets: dict[str, set[str]] = {}  # Those that each model will have by then.
    for text in texts:
        name = parse(text).name
        if name not in shapes:
            start = checkpoint.resume(folder, text, seed=0)
            shapes[name], sets[name] = start.recipe.shape(), set(start.sets)
        recipe = parse(text, shapes[name])
        sets[name].add(recipe.specialist)
        if recipe.menu is menus.UPSCALING:
            yield menus.beside(frozenset(sets[name] - {MAIN}))
        else:
            yield recipe.menu


def main(argv: list[str]) -> None:
    """Check every run's settings, make the pairs for all of them, and then train."""
    args = _arguments(argv)
    began = time.monotonic()

    def announce(done: str) -> None:
        print(f"{time.monotonic() - began:.1f} s: {done}", flush=True)

    wanted = list(_menus(args.models, args.out))
    args.out.mkdir(parents=True, exist_ok=True)
    tiles = corpus.load(args.data, args.synthetic, args.seed, args.device)
    announce(f"{tiles}; seed {args.seed}")

    teacher = args.teacher and _teacher(args.teacher, args.device, plain=args.plain)
    torch.manual_seed(args.seed)
    pools: dict[int, Pool] = {}  # Runs with the same menu share one.
    for menu in wanted:
        if id(menu) not in pools:
            pools[id(menu)] = Pool(tiles, menu, args.seed, args.pairs, teacher)
            announce(f"pool {len(pools)}")
    with _turn(args.lock):
        for text, menu in zip(args.models, wanted, strict=True):
            # An earlier run may have written the files that this one goes on from.
            start = checkpoint.resume(args.out, text, args.seed)
            run = Run(start, pools[id(menu)], args.device, plain=args.plain)
            run.train(args.reports, args.out)
    announce("done")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"train: {error}")
