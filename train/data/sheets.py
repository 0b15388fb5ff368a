"""Flat drawings for synthetic tiles: facades, stripes, text, line art, leaves.

A sheet has hard edges and no colours. Each pixel is 16 * material + shade, and
scenes.py paints and views it anew for every tile, several times smaller.
"""

import math
import string
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from random import Random

import matplotlib
import numpy as np
from PIL import Image, ImageFont
from PIL.ImageDraw import ImageDraw

from train.data.pictures import TILE, Pixels, find_files

SHEET = 1024
PAPER, INK = 0, 1  # The two materials that are most often given opposite tones.

_LETTERS = "eeeetttaaaooiinnsshhrrddll" + string.ascii_lowercase
_SIGNS = string.ascii_uppercase + string.digits * 2 + ".,:;()/-+=%#"
_FONTS = (
    "DejaVuS*[sfodel].ttf",
    "STIXGeneral*.ttf",
    "cm[rb]10.ttf",
    "cm[st][sti]10.ttf",
)


def find_fonts(folders: Sequence[Path]) -> list[Path]:
    """List matplotlib's text fonts and any fonts in the folders."""
    home = Path(matplotlib.get_data_path(), "fonts", "ttf")
    stock = sorted(path for pattern in _FONTS for path in home.glob(pattern))
    return stock + find_files(folders, (".ttf", ".otf"))


def _size(rng: Random, low: float, high: float) -> int:
    """Return a length that is as likely in one octave as in any other."""
    return round(low * math.pow(high / low, rng.random()))


def _label(rng: Random, material: int | None = None) -> int:
    return 16 * (rng.randrange(16) if material is None else material) + rng.randrange(
        16
    )


def _font(rng: Random, fonts: Sequence[Path], size: int) -> ImageFont.FreeTypeFont:
    path = rng.choice(fonts)
    try:
        return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise ValueError(f"{path}: cannot read the font: {error}") from error


def _words(rng: Random, length: int) -> str:
    text = ""
    while len(text) < length:
        signs = _SIGNS if rng.random() < 0.25 else _LETTERS
        word = "".join(rng.choices(signs, k=rng.randint(1, 9)))
        text += (word.title() if rng.random() < 0.2 else word) + " "
    return text


def _panels(rng: Random, most: int) -> list[tuple[int, int, int, int]]:
    """Split the sheet into at most so many rectangles: left, top, width, height."""
    panels = [(0, 0, SHEET, SHEET)]
    for _ in range(rng.randrange(most)):
        x, y, w, h = panels.pop(0)
        cut = rng.uniform(0.3, 0.7)
        if rng.random() < w / (w + h):
            panels += [
                (x, y, int(w * cut), h),
                (x + int(w * cut), y, w - int(w * cut), h),
            ]
        else:
            panels += [
                (x, y, w, int(h * cut)),
                (x, y + int(h * cut), w, h - int(h * cut)),
            ]
    return panels


def _bay(rng: Random) -> Pixels:
    """Draw the unit that a facade repeats: a window, its frame, bars and ledges."""
    width = _size(rng, 22, 200)
    height = min(max(round(width * 2 ** rng.uniform(-1.3, 1.3)), 18), 240)
    image = Image.new("L", (width, height), _label(rng, rng.choice((PAPER, 2, 3))))
    draw = ImageDraw(image)
    x, y = (int(side * max(rng.uniform(-0.1, 0.3), 0)) for side in image.size)
    bar, frame = _size(rng, 2, 3 + width / 12), _label(rng, rng.choice((PAPER, 4, 5)))
    radius = min(width - 2 * x, height - 2 * y) // 2 - 1 if rng.random() < 0.12 else 0
    draw.rounded_rectangle((x, y, width - x, height - y), radius, 16 * INK, frame, bar)
    across, down = (rng.randint(1, 1 + side // 36) for side in image.size)
    for at in np.linspace(x, width - x, across + 1)[1:-1]:
        draw.line((at, y, at, height - y), frame, bar)
    for at in np.linspace(y, height - y, down + 1)[1:-1]:
        draw.line((x, at, width - x, at), frame, bar)
    for _ in range(rng.randrange(4)):
        u, v = rng.randrange(width), rng.randrange(height)
        ledge, pillar, brace = (
            (0, v, width, v),
            (u, 0, u, height),
            (0, 0, width, height),
        )
        (line,) = rng.choices((ledge, pillar, brace), (6, 3, 1))
        draw.line(line, _label(rng), _size(rng, 2, 3 + height / 6))
    return np.array(image)


def _bays(rng: Random, width: int, height: int) -> Pixels:
    """Repeat a bay, in courses that may be staggered, with panes that differ."""
    bay = _bay(rng)
    y, x = np.ogrid[:height, :width]
    row = y // bay.shape[0]
    x = x + row % 2 * (bay.shape[1] // 2) * (rng.random() < 0.15)
    column = x // bay.shape[1]
    shades = np.random.default_rng(rng.getrandbits(32)).integers(
        rng.choice((1, 4, 16)), size=(row.max() + 1, column.max() + 1), dtype=np.uint8
    )
    wall: Pixels = bay[y % bay.shape[0], x % bay.shape[1]]
    wall += (wall == 16 * INK) * shades[row, column]
    return wall


def _stripes(rng: Random, width: int, height: int) -> Pixels:
    """Repeat a few bands as slats, rings or rays, and sometimes cross them."""
    y, x = np.ogrid[:height, :width]
    u = (x - rng.uniform(-1, 2) * width).astype(np.float32)
    v = (y - rng.uniform(-1, 2) * height).astype(np.float32)
    shapes: list[Callable[[], np.ndarray]] = [
        lambda: u,
        lambda: v,
        lambda: u + rng.choice((-1, 1)) * v,
        lambda: np.hypot(u, v),
        lambda: np.arctan2(u, v) * math.hypot(u.mean(), v.mean()),
    ]
    panel = np.full((height, width), _label(rng, PAPER), np.uint8)
    for shape in rng.choices(shapes, (4, 4, 1, 1, 1), k=rng.choice((1, 1, 2))):
        period = _size(rng, 16, 130)
        bands = np.zeros(period, np.uint8)
        for material in (INK, None, None)[: rng.randint(1, 3)]:
            start = rng.randrange(period // 2)
            bands[start : start + _size(rng, 2, period / 2)] = _label(rng, material)
        layer = bands[np.floor(shape()).astype(np.int32) % period]
        panel = np.where(layer > 0, layer, panel)
    return panel


def _facades(rng: Random, image: Image.Image, _: Sequence[Path]) -> None:
    for x, y, width, height in _panels(rng, 5):
        pattern = _bays if rng.random() < 0.62 else _stripes
        image.paste(Image.fromarray(pattern(rng, width, height)), (x, y))
    _strokes(rng, ImageDraw(image), rng.choice((0, 0, 2, 8)))


def _text(rng: Random, image: Image.Image, fonts: Sequence[Path]) -> None:
    draw, top = ImageDraw(image), 0
    draw.fontmode = "1"  # Labels cannot be blended.
    while top < SHEET:
        size = _size(rng, 36, 170)
        font, pitch = _font(rng, fonts, size), round(size * rng.uniform(1, 1.4))
        ink = _label(rng, INK if rng.random() < 0.7 else None)
        for _ in range(rng.randint(1, 4)):
            draw.text((0, top), _words(rng, 2 * SHEET // size), ink, font)
            top += pitch


def _strokes(rng: Random, draw: ImageDraw, count: int) -> None:
    """Draw straight and curved lines, some of them repeated as hatching."""
    t = np.linspace(0, 1, 48)
    for _ in range(count):
        heading = rng.uniform(0, math.tau) + rng.choice((0, 1, 4)) * (
            rng.gauss(0, 1) * t + rng.gauss(0, 1) * t * t
        )
        path = np.exp(1j * heading).cumsum() * _size(rng, 2, 24)
        path += complex(rng.uniform(0, SHEET), rng.uniform(0, SHEET)) - path.mean()
        width, ink = _size(rng, 2, 14), _label(rng, rng.choice((INK, INK, None)))
        step = 1j * np.exp(1j * heading.mean()) * (width + _size(rng, 6, 30))
        for copy in range(rng.choice((1, 1, 1, 8))):
            draw.line((path + copy * step).view(np.float64).tolist(), ink, width)


def _shapes(rng: Random, draw: ImageDraw, radii: list[float], outline: int) -> None:
    """Drop discs, boxes and polygons on top of one another."""
    ink = 16 * INK if outline else None
    kinds = rng.choice(((0,), (3, 4, 5), (0, 1, 3, 4, 6)))
    for r, sides in zip(radii, rng.choices(kinds, k=len(radii)), strict=True):
        x, y, tall = rng.uniform(0, SHEET), rng.uniform(0, SHEET), rng.uniform(0.3, 1)
        bounds = (x - r, y - r * tall, x + r, y + r * tall)
        if sides < 3:
            shape = draw.rectangle if sides else draw.ellipse
            shape(bounds, _label(rng), ink, outline)
            continue
        angles = sorted(rng.uniform(0, math.tau) for _ in range(sides))
        corners = [(x + r * math.cos(a), y + r * math.sin(a)) for a in angles]
        draw.polygon(corners, _label(rng))
        if outline:
            draw.line(corners + corners[:2], ink, outline, "curve")


def _line_art(rng: Random, image: Image.Image, _: Sequence[Path]) -> None:
    draw = ImageDraw(image)
    radii = [rng.uniform(30, 300) for _ in range(rng.randrange(50))]
    _shapes(rng, draw, radii, _size(rng, 3, 10))
    _strokes(rng, draw, _size(rng, 15, 90))


def _leaves(rng: Random, image: Image.Image, _: Sequence[Path]) -> None:
    """Dead leaves: sizes follow a power law, as objects in photographs do."""
    least = _size(rng, 14, 50)
    radii = [least * rng.paretovariate(1.6) for _ in range(36000 // least)]
    _shapes(rng, ImageDraw(image), [min(r, SHEET / 3) for r in radii], 0)


_DRAWINGS = (_facades, _text, _facades, _leaves, _facades, _line_art, _facades)


def draw_sheet(fonts: Sequence[Path], seed: int) -> Pixels:
    """Return one sheet, as [1, SHEET, SHEET]."""
    labels = Image.new("L", (SHEET, SHEET), 16 * PAPER)
    _DRAWINGS[seed % len(_DRAWINGS)](Random(seed), labels, fonts)
    return np.array(labels)[None]


def draw_screen(fonts: Sequence[Path], seed: int) -> Pixels:
    """Return a finished tile [1, TILE, TILE, 3] of an interface or a page.

    Unlike a sheet's, its text is hinted and its rules lie on the pixel grid.
    """
    rng = Random(seed)
    image = Image.new("RGB", (TILE, TILE))
    for x, y, width, height in (np.array(_panels(rng, 4)) * TILE / SHEET).tolist():
        dark = rng.random() < 0.4
        panel = Image.new(
            "RGB", (math.ceil(width), math.ceil(height)), _tone(rng, dark)
        )
        draw, size = ImageDraw(panel), _size(rng, 10, 36)
        font, ink = _font(rng, fonts, size), _tone(rng, not dark)
        pitch = round(size * rng.uniform(1.15, 1.8))
        for top in range(2, panel.height, pitch):
            colour = ink if rng.random() < 0.7 else _tone(rng, not dark)
            words = _words(rng, rng.randint(3, 4 + 2 * panel.width // size))
            draw.text((rng.randrange(12), top), words, colour, font)
        if rng.random() < 0.4:
            rule, weight = _tone(rng, not dark), rng.randint(1, 2)
            for left, top in product(
                range(0, TILE, _size(rng, 40, TILE)), range(0, TILE, pitch)
            ):
                draw.rectangle((left, top, TILE, TILE), None, rule, weight)
        image.paste(panel, (int(x), int(y)))
    return np.array(image)[None]


def _tone(rng: Random, dark: bool) -> tuple[int, ...]:
    """Return a dark or a light colour: pure, grey or tinted."""
    grey, tint = rng.choice((0, rng.randrange(70))), rng.choice((0, 0, 30, 150))
    levels = [grey + rng.randint(0, tint) for _ in range(3)]
    return tuple(level if dark else 255 - level for level in levels)
