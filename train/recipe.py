"""What to train, and how the settings change along the way."""

import math
import re
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, NamedTuple

from train.data import menus
from train.data.pictures import LOW
from train.shape import WINDOW, Shape

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_DECAY_FROM = 0.2
_WARM_UP_STEPS = 200
_NO_STRENGTH = -1

MAIN = ""  # In place of a specialist's source, this stands for the main weights.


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
    strength: int = _NO_STRENGTH
    specialist: str = MAIN
    parent: str = ""
    revive: float = 0.0
    seconds: float = 60.0
    batch: int = 64
    crop: int = 96
    rate: float = 0.0035
    decay: float = 0.022
    rms: float = 0.0
    power: float = 0.0
    chroma: float = 0.3
    drift: float = 70.0
    steady: float = 0.35
    calm: float = 128.0
    ink: float = 4.0
    crisp: float = 0.0
    caution: float = 4.0
    settle: float = 0.1
    start: float = math.nan
    until: float = 1.0

    @property
    def title(self) -> str:
        """What the reports call the weights that are trained."""
        return f"{self.name}/{self.specialist}" if self.specialist else self.name

    @property
    def menu(self) -> menus.Menu:
        """The kinds of pairs to train on."""
        if self.specialist:
            return menus.SPECIALISTS[self.specialist]
        return menus.UPSCALING if self.strength == _NO_STRENGTH else menus.RESTORING

    def shape(self, device: str = "cpu") -> Shape:
        """Return the network's shape."""
        strength = None if self.strength == _NO_STRENGTH else self.strength
        return Shape(self.token, self.outline, device, strength)

    def controls(self, progress: float, steps: int) -> Controls:
        """Progress runs from 0 to 1 over all runs; steps are those of this run."""
        rate = self.rate * min(1, (1 - progress) / (1 - _DECAY_FROM))
        rate *= min(1, (steps + 10) / _WARM_UP_STEPS)
        # While weights settle, the least settled one falls from 1 to 2^-7.
        left = (1 - progress) / self.settle if self.settle else math.inf
        settle_above = 2 ** (7 * left - 7) if left < 1 else math.inf
        return Controls(rate, progress >= self.rms, settle_above)


_FAST = Recipe(
    "fast",
    token=2,
    outline="bbbb",
    batch=96,
    rate=0.005,
    decay=0.015,
    chroma=0.15,
    drift=28.0,
    steady=0.18,
    calm=48.0,
)
_BEST = Recipe(
    "best",
    outline=f"{6 * 'B'}v{16 * 'B'}^{8 * 'B'}",
    batch=32,
    rate=0.003,
    decay=0.05,
    chroma=0.4,
    drift=110.0,
    steady=0.25,
)
# A worn input's own mean is off, and interpolation is hardly ever the better guess.
_RESTORE_FAST = Recipe(
    "restore-fast", strength=50, batch=48, drift=5.0, calm=10.0, crisp=2.0, caution=0.0
)
_RESTORE = replace(
    _RESTORE_FAST,
    name="restore",
    outline=_BEST.outline,
    batch=32,
    rate=0.003,
    decay=0.04,
)
PRESETS = {
    r.name: r for r in (_FAST, Recipe("default"), _BEST, _RESTORE_FAST, _RESTORE)
}


def parse(text: str, stored: Shape | None = None) -> Recipe:
    """Read NAME[,SETTING=VALUE...], starting from its preset and a stored shape."""
    name = text.partition(",")[0]
    recipe = PRESETS.get(name, Recipe(name))
    if stored:
        recipe = replace(recipe, token=stored.token, outline=stored.outline)
        if stored.strength is not None:
            recipe = replace(recipe, strength=stored.strength)
    recipe = with_settings(recipe, text)
    grid = WINDOW * recipe.token * 2 ** recipe.shape().levels
    if ",crop=" not in text:
        recipe = replace(recipe, crop=max(grid, recipe.crop // grid * grid))
    _check(recipe, grid)
    return recipe


def with_settings[T: DataclassInstance](recipe: T, text: str) -> T:
    """Return a dataclass with the settings that follow the name in text."""
    known = [field.name for field in fields(recipe)]
    for setting in text.split(",")[1:]:
        key, _, value = setting.partition("=")
        if key not in known:
            raise ValueError(f"{text}: {key!r} is none of {', '.join(known)}")
        kind = type(getattr(recipe, key))
        try:
            recipe = replace(recipe, **{key: kind(value)})
        except ValueError:
            raise ValueError(f"{text}: {key} must be of type {kind.__name__}") from None
    return recipe


def _check(r: Recipe, grid: int) -> None:
    def require(holds: object, rule: str) -> None:
        if not holds:
            raise ValueError(f"{r.name}: {rule}")

    require(re.fullmatch(r"[\w-]+", r.name), "a name is letters, digits, _ and -")
    require(
        r.crop in range(grid, LOW + 1, grid),
        f"crop must be a multiple of {grid} up to {LOW}",
    )
    if r.specialist:
        sources = ", ".join(menus.SPECIALISTS)
        is_known = r.specialist in menus.SPECIALISTS
        require(is_known, f"specialist must be one of {sources}")
        require(r.strength == _NO_STRENGTH, "a strength leaves no room for specialists")
    for key in ("seconds", "batch", "rate"):
        require(0 < getattr(r, key) < math.inf, f"{key} must be positive")
    for key in ("revive", "decay", "rms", "power", "settle"):
        require(0 <= getattr(r, key) <= 1, f"{key} must be from 0 to 1")
    for key in ("chroma", "drift", "steady", "calm", "ink", "crisp", "caution"):
        require(0 <= getattr(r, key) < math.inf, f"{key} must be 0 or more")
    require(
        0 < r.until <= 1 and (math.isnan(r.start) or 0 <= r.start < r.until),
        "start and until must rise, from 0 to 1",
    )
