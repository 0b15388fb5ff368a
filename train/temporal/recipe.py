"""What temporal model to train."""

import math
import re
from dataclasses import dataclass

from train import recipe
from train.temporal.model import SequenceShape


@dataclass(frozen=True)
class Recipe:
    """One model's settings. docs/temporal-training.md explains each."""

    name: str
    outline: str = "bvbbbb^b"
    seconds: float = 60.0
    batch: int = 32
    frames: int = 10
    rate: float = 0.005
    decay: float = 0.035
    chroma: float = 0.2
    steady: float = 0.08
    lasting: float = 1.0
    settle: float = 0.1
    start: float = 0.0

    def controls(self, progress: float, steps: int) -> recipe.Controls:
        """The rate and the settling follow the single-frame trainer's schedule."""
        usual = recipe.Recipe(self.name, rate=self.rate, settle=self.settle)
        return usual.controls(progress, steps)


PRESETS = {
    "temporal": Recipe("temporal"),
    "temporal-fast": Recipe("temporal-fast", outline="b", rate=0.006, decay=0.025),
}


def parse(text: str) -> Recipe:
    """Read NAME[,SETTING=VALUE...], starting from its preset."""
    name = text.partition(",")[0]
    r = recipe.with_settings(PRESETS.get(name, Recipe(name)), text)
    SequenceShape(r.outline)
    rules = {
        "a name is letters, digits, _ and -": re.fullmatch(r"[\w-]+", r.name),
        "seconds, batch, frames and rate must be positive": all(
            0 < value < math.inf for value in (r.seconds, r.batch, r.frames, r.rate)
        ),
        "lasting must be from 0 to 4": 0 <= r.lasting <= 4,
        "decay, chroma, steady, settle and start must be from 0 to 1": all(
            0 <= value <= 1
            for value in (r.decay, r.chroma, r.steady, r.settle, r.start)
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueError(f"{r.name}: {rule}")
    return r
