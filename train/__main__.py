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
from train.data import Pool, corpus
from train.data.pool import Teacher
from train.run import Run
from train.shape import Shape
from train.trainer import network_for, upscale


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
    stored, weights = export.read_model(path)
    shape = Shape(stored.token, stored.outline, device, stored.strength)
    return partial(upscale, network_for(shape, plain=plain), weights.to(device))


@contextmanager
def _turn(lock: Path | None) -> Iterator[None]:
    """Wait until no other run holds the lock: the schedules follow the clock."""
    if lock is None:
        yield
        return
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def main(argv: list[str]) -> None:
    """Check every model's settings, prepare all the runs, and then train."""
    args = _arguments(argv)
    began = time.monotonic()

    def announce(done: str) -> None:
        print(f"{time.monotonic() - began:.1f} s: {done}", flush=True)

    starts = [checkpoint.resume(args.out, text, args.seed) for text in args.models]
    if len({start.recipe.name for start in starts}) < len(starts):
        raise ValueError("two models have the same name")
    args.out.mkdir(parents=True, exist_ok=True)
    tiles = corpus.load(args.data, args.synthetic, args.seed, args.device)
    announce(f"{tiles}; seed {args.seed}")

    teacher = args.teacher and _teacher(args.teacher, args.device, plain=args.plain)
    torch.manual_seed(args.seed)
    pools: dict[bool, Pool] = {}  # Models with the same menu share one.
    runs = []
    for start in starts:
        menu = start.recipe.menu
        if menu.has_strength not in pools:
            pools[menu.has_strength] = Pool(tiles, menu, args.seed, args.pairs, teacher)
            announce(f"a pool for {start.recipe.name}")
        runs.append(Run(start, pools[menu.has_strength], args.device, plain=args.plain))
    announce("ready")
    with _turn(args.lock):
        for run in runs:
            run.train(args.reports, args.out)
    announce("done")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"train: {error}")
