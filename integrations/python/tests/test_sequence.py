import base64
import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import twofold

FIXTURES = Path(os.environ["FIXTURES"])
MODEL = FIXTURES / "history.model"


@pytest.fixture(scope="module")
def frames():
    """The arguments of each frame, and what package rr made of them."""

    def rgb(text, height):
        pixels = np.frombuffer(base64.b64decode(text), np.uint8)
        return pixels.reshape(height, -1, 4)[..., :3]

    def unpack(frame):
        size = (frame["Height"], frame["Width"])
        arguments = {
            "colour": rgb(frame["Colour"], size[0]),
            "motion": np.reshape(frame["Motion"], (*size, 2)),
            "depth": np.reshape(frame["Depth"], size),
            "jitter": frame["Jitter"],
            "reset": frame["Reset"],
            "debug": frame["Debug"],
        }
        return arguments, rgb(frame["Large"], 2 * size[0])

    return [unpack(f) for f in json.loads((FIXTURES / "sequence.json").read_text())]


@pytest.fixture
def sequence():
    with twofold.Sequence(model=MODEL, device="cpu") as sequence:
        yield sequence


def test_gives_the_bytes_of_package_rr(sequence, frames):
    for number, (arguments, wanted) in enumerate(frames):
        assert_array_equal(np.float32(arguments["jitter"]), twofold.jitter(number))
        assert_array_equal(sequence.upscale(**arguments), wanted, strict=True)


def test_arrays_may_lie_in_any_order(sequence, frames):
    for arguments, wanted in frames[:2]:
        large = sequence.upscale(
            np.asfortranarray(arguments["colour"][..., ::-1]),
            np.asfortranarray(arguments["motion"], ">f4"),
            np.asfortranarray(arguments["depth"]),
            np.array(arguments["jitter"]),
            order="bgr",
        )
        assert_array_equal(large[..., ::-1], wanted)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("colour", np.zeros((13, 21, 4), np.uint8), "alpha"),
        ("colour", np.zeros((13, 21, 3), np.float32), "float32"),
        ("motion", np.zeros((2, 13, 21)), r"must be \(13, 21, 2\)"),
        ("motion", None, "motion"),
        ("depth", np.zeros((21, 13)), r"must be \(13, 21\)"),
        ("jitter", (0.1, 0.2, 0.3), "jitter"),
        ("jitter", (0.7, 0), "jitter"),
        ("jitter", (0, np.nan), "jitter"),
    ],
)
def test_a_refused_frame_leaves_no_mark(sequence, frames, name, value, words):
    sequence.upscale(**frames[0][0])
    arguments, wanted = frames[1]
    with pytest.raises(twofold.InputError, match=words):
        sequence.upscale(**arguments | {name: value})
    assert_array_equal(sequence.upscale(**arguments), wanted)


@pytest.mark.parametrize("wild", [np.nan, np.inf, -1e300])
def test_wild_motion_makes_every_pixel_start_afresh(sequence, frames, wild):
    arguments = frames[1][0]
    arguments = arguments | {"motion": np.full_like(arguments["motion"], wild)}
    results = []
    for earlier, _ in (frames[0], frames[3]):
        sequence.upscale(**earlier | {"reset": True})
        results.append(sequence.upscale(**arguments))
    assert_array_equal(*results)


def test_each_kind_of_model_needs_its_own_class():
    with pytest.raises(twofold.InputError, match="temporal"):
        twofold.Upscaler(MODEL)
    with pytest.raises(twofold.InputError, match="temporal"):
        twofold.Sequence("fast")
