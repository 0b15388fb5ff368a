"""The kinds of pairs that each family of models trains on, and their shares."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from train.data import cartoons, wear
from train.data.augment import augment
from train.data.batch import Source
from train.data.codecs import h264, mpeg, vp9
from train.data.corpus import Corpus
from train.data.dice import Dice
from train.data.filters import bicubic, blur, box, lanczos, point, to_planes, triangle
from train.data.wear import Step, chain, halve, jpeg, one_of, sometimes

# Returns so many planes that the steps start from, and their truths.
type Start = Callable[[Corpus, int, Dice], tuple[Tensor, Tensor]]

# A blur of so few pixels may be a picture's own, and is not for a network to remove.
_OWN_SOFTNESS = (0.4, 0.95)


class Hints(NamedTuple):
    """How often a kind of pair is given each Source."""

    auto: float = 0
    photo: float = 0
    render: float = 0
    compressed: float = 0


def _truths(synthetic: float, *, worn: bool = False, soft: float = 0) -> Start:
    """Start from new versions of tiles, of which these parts are synthetic and soft."""

    def start(corpus: Corpus, count: int, dice: Dice) -> tuple[Tensor, Tensor]:
        weights = corpus.worn_weights if worn else corpus.weights
        tiles = corpus.real[dice.weighted(weights, count)]
        if len(corpus.synthetic):
            drawn = dice.pick(corpus.synthetic, count)
            tiles = torch.where(dice.chance(synthetic, count, 1, 1, 1), drawn, tiles)
        planes = augment(to_planes(tiles), dice)
        if soft:
            blurred = blur(planes, dice.uniform(*_OWN_SOFTNESS, count))
            planes = blurred.where(dice.chance(soft, count, 1, 1, 1), planes)
        return planes, planes

    return start


def _sprites(_: Corpus, count: int, dice: Dice) -> tuple[Tensor, Tensor]:
    return cartoons.sprites(count, dice)


def _jagged(corpus: Corpus, count: int, dice: Dice) -> tuple[Tensor, Tensor]:
    if not len(corpus.jagged):
        return cartoons.sprites(count, dice)
    chosen = dice.below(len(corpus.jagged), count)
    return to_planes(corpus.jagged[chosen]), to_planes(corpus.antialiased[chosen])


class Kind(NamedTuple):
    """One way to make pairs. A teacher, if there is one, has a say in taught ones."""

    share: float
    hints: Hints
    step: Step
    start: Start = _truths(0.12)
    taught: bool = False


class Menu(NamedTuple):
    """The kinds of single pairs, of moving twins and of still twins.

    Twins are two pairs of one truth. In moving ones, the second's truth starts a pixel
    further down and to the right. In still ones, the second's input is stirred.
    """

    singles: tuple[Kind, ...]
    moving: tuple[Kind, ...]
    still: tuple[Kind, ...]
    validation: dict[str, tuple[Source, Step]]
    has_strength: bool = False

    def twins(self, pairs: int) -> tuple[int, int]:
        """Return how many moving and still twins there are among so many pairs."""
        return pairs // 8 if self.moving else 0, pairs // 16 if self.still else 0


_AUTO = Hints(auto=1)
_PHOTO = Hints(auto=3, photo=97)
_RENDER = Hints(auto=6, render=94)
_COMPRESSED = Hints(compressed=1)
_ANY = Hints(auto=3, photo=1, render=2, compressed=2)

_BICUBIC = halve(bicubic)
_HALVE = one_of(*4 * [_BICUBIC], halve(box), halve(lanczos), halve(triangle))
_NOTHING = chain()


def _any_jpeg(least: int, most: int) -> Step:
    """Decoders enlarge chroma in two ways, and a few files keep it whole."""
    smooth, blocky = jpeg(least, most), jpeg(least, most, "nearest")
    whole = jpeg(least, most, subsample=False)
    return one_of(smooth, smooth, smooth, blocky, blocky, whole)


def _after(
    first: Step, hints: Hints, start: Start, *ends: tuple[float, Step]
) -> tuple[Kind, ...]:
    """Return kinds that begin alike; each end is a share and a last step."""
    return tuple(Kind(share, hints, chain(first, last), start) for share, last in ends)


_X264 = wear.key_frame(lambda _: "libx264 -qp 34")
_JPEG75 = (Source.COMPRESSED, chain(_BICUBIC, jpeg(75, 75)))
_VALIDATION = {
    "bicubic": (Source.PHOTO, _BICUBIC),
    "x264": (Source.COMPRESSED, chain(_BICUBIC, _X264)),
}

# Encoders spend many bits on what stands still. Finer frames than these look like clean
# pictures, which a network would then blunt too.
_STANDING = ((2, wear.key_frame(h264(19, 29))), (1, wear.moving_frame(h264(19, 29))))

_PHOTO_KINDS = (
    Kind(36, _PHOTO, _BICUBIC, taught=True),
    Kind(2, _PHOTO, halve(lanczos), taught=True),
    Kind(1, _PHOTO, halve(triangle), taught=True),
    Kind(1, _PHOTO, wear.halve_light(bicubic), taught=True),
)
_RENDER_KINDS = (
    Kind(33, _RENDER, halve(box), taught=True),
    Kind(2, _RENDER, wear.halve_light(box), taught=True),
    Kind(1.5, _RENDER, halve(point), taught=True),
    Kind(2.5, Hints(auto=1, render=3), _NOTHING, _jagged),
)

UPSCALING = Menu(
    singles=(
        *_PHOTO_KINDS,
        *_RENDER_KINDS,
        # Only drawings alias enough to teach auto how point samples look.
        Kind(1, _AUTO, halve(point), _truths(0.7)),
        Kind(2.5, _ANY, _NOTHING, _sprites),
        # A specialist does these better, but it may not be told, or not exist.
        *_after(
            _HALVE,
            Hints(auto=8, compressed=2),
            _truths(0.12),
            (9, _any_jpeg(50, 95)),
            (1, wear.moving_frame(h264(24, 36))),
        ),
    ),
    moving=(
        Kind(48, _AUTO, _BICUBIC),
        Kind(2, _AUTO, halve(lanczos)),
        Kind(2, _AUTO, halve(triangle)),
        Kind(1, _AUTO, wear.halve_light(bicubic)),
        Kind(42, _AUTO, halve(box)),
        Kind(3, _AUTO, wear.halve_light(box)),
        Kind(2, _AUTO, halve(point)),
    ),
    still=_after(_HALVE, _AUTO, _truths(0.12), *_STANDING),
    validation=_VALIDATION | {"box": (Source.RENDER, halve(box)), "jpeg75": _JPEG75},
)

_FOR_CODECS = _truths(0.22, worn=True)
_COMPRESSED_ONLY = Menu(
    singles=(
        *_after(
            _HALVE,
            _COMPRESSED,
            _FOR_CODECS,
            (12, _any_jpeg(30, 75)),
            (9, _any_jpeg(70, 90)),
            (13, _any_jpeg(88, 98)),
            (25, wear.key_frame(h264(26, 36))),
            (4, wear.key_frame(h264(12, 22))),
            (15, wear.moving_frame(h264(20, 38))),
            (3, wear.key_frame(mpeg("mpeg2video", 3, 12))),
            (3, wear.moving_frame(mpeg("mpeg2video", 3, 12))),
            (4, wear.moving_frame(vp9(16, 42))),
            (3, wear.webp(40, 90)),
            (8, _NOTHING),
        ),
        *_after(_NOTHING, _COMPRESSED, _sprites, (2, _NOTHING), (1, _any_jpeg(70, 97))),
    ),
    moving=(),
    still=_after(_HALVE, _COMPRESSED, _FOR_CODECS, *_STANDING),
    validation=_VALIDATION
    | {"bicubic": (Source.COMPRESSED, _BICUBIC), "jpeg75": _JPEG75},
)


def _only(source: Source, kinds: tuple[Kind, ...], validation: str) -> Menu:
    hints = Hints(**{source.name.lower(): 1})
    singles = (*kinds, Kind(1, hints, _NOTHING, _sprites))
    return Menu(
        singles=tuple(kind._replace(hints=hints) for kind in singles),
        moving=(),
        still=(),
        validation={validation: UPSCALING.validation[validation]},
    )


# The menus of the weights that a model may hold for one source alone.
SPECIALISTS = {
    "photo": _only(Source.PHOTO, _PHOTO_KINDS, "bicubic"),
    "render": _only(Source.RENDER, _RENDER_KINDS, "box"),
    "compressed": _COMPRESSED_ONLY,
}


@cache
def beside(specialists: frozenset[str]) -> Menu:
    """Return UPSCALING with auto in place of each hint that a specialist takes."""

    def retold(kind: Kind) -> Kind:
        shares = kind.hints._asdict()
        taken = sum(shares.pop(source) for source in specialists)
        shares["auto"] += taken
        return kind._replace(hints=Hints(**shares))

    return UPSCALING._replace(
        singles=tuple(map(retold, UPSCALING.singles)),
        validation={
            name: (Source.AUTO if source.name.lower() in specialists else source, step)
            for name, (source, step) in UPSCALING.validation.items()
        },
    )


# Whoever says photo or render vouches for the picture, and is seldom wrong.
_WORN = Hints(auto=30, photo=0.7, render=0.3, compressed=69)
_DRAWN_OFTEN = _truths(0.24, worn=True, soft=0.16)
_OLD_JPEG = sometimes(0.6, jpeg(40, 95))
_ENLARGED = one_of(
    wear.enlarged_from(64, "bicubic", _OLD_JPEG),
    wear.enlarged_from(80, "bicubic", _OLD_JPEG),
    wear.enlarged_from(96, "bicubic", _OLD_JPEG),
    wear.enlarged_from(64, "bilinear", _OLD_JPEG),
    wear.enlarged_from(96, "bilinear", _OLD_JPEG),
)
_MANY_FAULTS = chain(
    sometimes(0.55, wear.blur(0.9, 2.6)),
    _HALVE,
    sometimes(0.4, wear.halos(0.3, 1.5)),
    sometimes(0.45, wear.grain(1, 10)),
    sometimes(0.12, wear.bands(3, 9)),
    sometimes(0.35, wear.off_grid(jpeg(30, 90))),
)

RESTORING = Menu(
    singles=(
        *_after(
            _HALVE,
            _WORN,
            _DRAWN_OFTEN,
            (14, _any_jpeg(18, 80)),
            (9, wear.key_frame(h264(26, 37))),
            (4, wear.moving_frame(h264(25, 40))),
            (5, wear.key_frame(mpeg("mpeg2video", 4, 15))),
            (2, wear.moving_frame(mpeg("mpeg2video", 4, 15))),
            (1, wear.moving_frame(mpeg("mpeg4", 4, 13))),
            (3, wear.moving_frame(vp9(20, 48))),
            (3, wear.webp(15, 85)),
        ),
        *_after(
            chain(wear.blur(1.0, 2.2), _HALVE, sometimes(0.15, wear.grain(0, 3))),
            _WORN,
            _DRAWN_OFTEN,
            (17, _any_jpeg(70, 95)),
            (3, wear.moving_frame(h264(20, 33))),
            (2, _NOTHING),
        ),
        *_after(
            chain(_HALVE, wear.grain(2, 15)),
            _WORN,
            _DRAWN_OFTEN,
            (9, _any_jpeg(72, 98)),
            (1.5, wear.key_frame(h264(20, 30))),
            (2, _NOTHING),
        ),
        *_after(
            _MANY_FAULTS,
            _WORN,
            _DRAWN_OFTEN,
            (5.5, _any_jpeg(30, 95)),
            (2.5, wear.moving_frame(h264(22, 36))),
            (1.5, wear.moving_frame(mpeg("mpeg2video", 3, 12))),
            (1, wear.webp(40, 90)),
            (1.5, _NOTHING),
        ),
        *_after(
            chain(_HALVE, _ENLARGED),
            _WORN,
            _DRAWN_OFTEN,
            (2, _any_jpeg(60, 95)),
            (1.5, wear.moving_frame(h264(20, 33))),
            (1.5, _NOTHING),
        ),
        Kind(11, Hints(auto=3, photo=7, compressed=1), _BICUBIC, _truths(0.2)),
        Kind(3.5, Hints(auto=3, render=6, compressed=1), halve(box), _DRAWN_OFTEN),
        Kind(1, Hints(auto=1, render=2), _NOTHING, _jagged),
        Kind(1.5, _ANY, _NOTHING, _sprites),
    ),
    moving=(),
    still=_after(
        chain(sometimes(0.25, wear.blur(1.0, 2.0)), _HALVE),
        _COMPRESSED,
        _DRAWN_OFTEN,
        (2, wear.key_frame(h264(22, 38))),
        (1, wear.key_frame(mpeg("mpeg2video", 4, 12))),
    ),
    validation=_VALIDATION
    | {
        "jpeg40": (Source.COMPRESSED, chain(_BICUBIC, jpeg(40, 40))),
        "mpeg2": (
            Source.COMPRESSED,
            chain(_BICUBIC, wear.key_frame(mpeg("mpeg2video", 8, 8))),
        ),
        "noisy": (Source.COMPRESSED, chain(_BICUBIC, wear.grain(8, 8), jpeg(90, 90))),
        "soft": (Source.COMPRESSED, chain(wear.blur(1.5, 1.5), _BICUBIC, jpeg(85, 85))),
    },
    has_strength=True,
)
