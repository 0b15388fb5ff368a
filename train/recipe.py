"""What to train, and how the settings change along the way."""

import math
import re
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from train.data.inputs import TO_A_TWIN
from train.shape import WINDOW, Shape

_DECAY_FROM = 0.2
_WARM_UP_STEPS = 200
_MAX_CROP = 128


class Controls(NamedTuple):
    """What changes from step to step."""

    rate: float
    rms: bool  # Whether the loss is the root mean square, and not Charbonnier's.
    settle_above: float


@dataclass(frozen=True)
class Recipe:
    """One model's settings. docs/training.md explains each."""

    name: str
    token: int = 1
    outline: str = "bbvbbbbbb^bb"
    seconds: float = 60.0
    batch: int = 56
    crop: int = 96
    rate: float = 0.0035
    decay: float = 0.022
    rms: float = 0.0
    power: float = 0.0
    chroma: float = 0.3
    drift: float = 60.0
    steady: float = 0.35
    caution: float = 4.0
    settle: float = 0.15
    start: float = math.nan
    until: float = 1.0

    @property
    def twins(self) -> int:
        """The pairs of twins in a batch."""
        return self.batch // TO_A_TWIN

    def controls(self, progress: float, steps: int) -> Controls:
        """Progress runs from 0 to 1 over all runs; steps are those of this run."""
        rate = self.rate * min(1, (1 - progress) / (1 - _DECAY_FROM))
        rate *= min(1, (steps + 10) / _WARM_UP_STEPS)
        left = (1 - progress) / self.settle if self.settle else math.inf
        above = 2 ** (7 * left - 7) if left < 1 else math.inf
        return Controls(rate, progress >= self.rms, above)


PRESETS = {
    "fast": Recipe(
        "fast",
        token=2,
        outline="bbbb",
        batch=96,
        rate=0.005,
        decay=0.015,
        chroma=0.15,
        drift=24.0,
        steady=0.18,
    ),
    "default": Recipe("default"),
    "best": Recipe(
        "best",
        outline=f"{6 * 'B'}v{16 * 'B'}^{8 * 'B'}",
        batch=32,
        rate=0.003,
        decay=0.05,
        chroma=0.4,
        drift=100.0,
        steady=0.25,
    ),
}


def parse(text: str, stored: Shape | None = None) -> Recipe:
    """Read NAME[,SETTING=VALUE...], starting from its preset and a stored shape."""
    name, *settings = text.split(",")
    recipe = PRESETS.get(name, Recipe(name))
    if stored:
        recipe = replace(recipe, token=stored.token, outline=stored.outline)
    known = [field.name for field in fields(Recipe)]
    for setting in settings:
        key, _, value = setting.partition("=")
        if key not in known:
            raise ValueError(f"{text}: {key!r} is none of {', '.join(known)}")
        kind = type(getattr(recipe, key))
        try:
            recipe = replace(recipe, **{key: kind(value)})
        except ValueError:
            raise ValueError(f"{text}: {key} must be of type {kind.__name__}") from None
    grid = WINDOW * recipe.token << Shape(recipe.token, recipe.outline).levels
    if not any(setting.startswith("crop=") for setting in settings):
        recipe = replace(recipe, crop=max(grid, recipe.crop // grid * grid))
    _check(recipe, grid)
    return recipe


def _check(r: Recipe, grid: int) -> None:
    rules = {
        "a name is letters, digits, _ and -": re.fullmatch(r"[\w-]+", r.name),
        f"crop must be a multiple of {grid} up to {_MAX_CROP}": r.crop
        in range(grid, _MAX_CROP + 1, grid),
        "seconds, batch and rate must be positive": all(
            0 < value < math.inf for value in (r.seconds, r.batch, r.rate)
        ),
        "decay, rms, power and settle must be from 0 to 1": all(
            0 <= value <= 1 for value in (r.decay, r.rms, r.power, r.settle)
        ),
        "chroma, drift, steady and caution must be 0 or more": all(
            0 <= value < math.inf for value in (r.chroma, r.drift, r.steady, r.caution)
        ),
        "start and until must rise, from 0 to 1": 0 < r.until <= 1
        and (math.isnan(r.start) or 0 <= r.start < r.until),
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueError(f"{r.name}: {rule}")
