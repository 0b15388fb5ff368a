"""Convert a model file of format 1 to format 2, which is quicker on most GPUs."""

import argparse
import sys
from pathlib import Path

from train import checkpoint, export


def main(argv: list[str]) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser("python -m train.convert", description=__doc__)
    parser.add_argument("old", type=Path, help="the model file to read")
    parser.add_argument("new", type=Path, help="the model file to write")
    args = parser.parse_args(argv)
    checkpoint.write_whole(args.new, export.model_file(*export.read_model(args.old)))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"convert: {error}")
