import gc
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import twofold


@pytest.fixture(scope="module")
def fast():
    with twofold.Upscaler(model="fast", device="cpu") as upscaler:
        yield upscaler


@pytest.mark.parametrize(
    ("channels", "dtype"),
    [(c, np.uint8) for c in (1, 2, 3, 4)] + [(c, np.uint16) for c in (1, 3, 4)],
)
def test_gives_the_bytes_of_the_command(fast, picture, by_command, channels, dtype):
    array = picture(channels, dtype)
    before = array.copy()
    wanted = by_command(array, "--model", "fast")
    assert_array_equal(fast.upscale(array), wanted, strict=True)
    assert_array_equal(array, before)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "fast", "source": "compressed", "edge": "wrap"},
        {"model": "fast", "alpha": "separate"},
        {"model": Path(os.environ["REPOSITORY"], "rr/weights/fast.safetensors")},
    ],
)
def test_options_mean_what_the_flags_mean(picture, by_command, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    large = twofold.Upscaler(**options).upscale(picture(4))
    assert_array_equal(large, by_command(picture(4), *flags))


def test_strength(picture):
    testdata = Path(os.environ["REPOSITORY"], "internal/network/reference/testdata")
    model = testdata / "format2/strength.safetensors"  # whose default is 50

    def result(strength):
        upscaler = twofold.Upscaler(model, device="cpu", strength=strength)
        return upscaler.upscale(picture(3)).tobytes()

    assert result(None) == result(50)
    assert len({result(0), result(50), result(100)}) == 3


def test_a_vulkan_device_gives_the_same_bytes(fast, picture):
    first, *_, last = twofold.devices()
    assert (first.id, last.id) == ("0", "cpu")
    with twofold.Upscaler("fast", device=0, tile=16) as upscaler:
        assert_array_equal(upscaler.upscale(picture(3)), fast.upscale(picture(3)))
        assert upscaler.device.name == first.name
        assert upscaler.device.kernel != fast.device.kernel


VIEWS = {
    "crop": lambda a: a[3:20, 5:30],
    "upside down": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "every other": lambda a: a[::2, ::2],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "planar": lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "three of four": lambda a: a[..., :3],
    "one channel": lambda a: a[..., 1],
    "one row": lambda a: a[4][np.newaxis],
    "one pixel": lambda a: a[:1, :1],
    "repeated row": lambda a: np.broadcast_to(a[0], a.shape),
    "big-endian": lambda a: a.astype(">u2"),
}


@pytest.mark.parametrize("name", VIEWS)
def test_any_view_equals_its_copy(fast, picture, name):
    view = VIEWS[name](picture(4, np.uint16))
    large = fast.upscale(view)
    assert large.shape == (2 * view.shape[0], 2 * view.shape[1], *view.shape[2:])
    assert_array_equal(large, fast.upscale(np.array(view, np.uint16, order="C")))


@pytest.mark.parametrize("swap", [[2, 1, 0], [2, 1, 0, 3]])
def test_bgr(fast, picture, swap):
    rgb = picture(len(swap))
    large = fast.upscale(rgb[..., swap], order="bgr")
    assert_array_equal(large[..., swap], fast.upscale(rgb))


@pytest.mark.parametrize("part", [np.s_[2:48, 3:77], np.s_[45::-1, :148:2]])
def test_out_is_filled_and_nothing_else(fast, picture, part):
    sheet = np.full((50, 150, 3), 7, np.uint8)
    wanted = sheet.copy()
    wanted[part] = fast.upscale(picture(3))
    out = sheet[part]
    assert fast.upscale(picture(3), out=out) is out
    assert_array_equal(sheet, wanted)


@pytest.mark.parametrize(
    ("array", "arguments", "words"),
    [
        (np.zeros((4, 4, 3), np.float32), {}, "float32"),
        (np.zeros((4, 4, 3), np.int16), {}, "int16"),
        (np.zeros((3, 16, 16), np.uint8), {}, r"\(3, 16, 16\)"),
        (np.zeros((2, 4, 4, 3), np.uint8), {}, "shape"),
        (np.zeros((0, 4, 3), np.uint8), {}, "one pixel"),
        (np.zeros((4, 4), np.uint8), {"order": "gbr"}, "gbr"),
        (np.zeros((4, 4), np.uint8), {"out": np.zeros((8, 9), np.uint8)}, "must be"),
        (np.zeros((4, 4), np.uint8), {"out": np.zeros((8, 8), np.uint16)}, "must be"),
        (
            np.zeros((4, 4), np.uint8),
            {"out": np.broadcast_to(np.uint8(0), (8, 8))},
            "read-only",
        ),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), {}, "limit"),
    ],
)
def test_bad_pictures_are_named(fast, array, arguments, words):
    with pytest.raises(twofold.InputError, match=words):
        fast.upscale(array, **arguments)


def test_a_list_is_not_a_picture(fast):
    with pytest.raises(TypeError, match="NumPy array"):
        fast.upscale([[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"model": "nowhere"}, twofold.InputError, "nowhere"),
        ({"model": __file__}, twofold.InputError, "test_upscaler.py"),
        ({"model": "fast\0er"}, twofold.InputError, "null"),
        ({"model": 3}, TypeError, "model"),
        ({"source": "film"}, twofold.InputError, "film"),
        ({"strength": 101}, twofold.InputError, "101"),
        ({"strength": 0.5}, TypeError, "float"),
        ({"tile": -1}, twofold.InputError, "negative"),
        ({"device": 99}, twofold.DeviceError, "99"),
    ],
)
def test_bad_options_are_named(options, error, words):
    with pytest.raises(error, match=words):
        twofold.Upscaler(**options)


def test_closing(picture):
    with twofold.Upscaler("fast", device="cpu") as upscaler:
        pass
    upscaler.close()
    with pytest.raises(twofold.InputError, match="closed"):
        upscaler.upscale(picture(3))


def test_an_upscaler_is_freed_when_it_is_collected():
    upscaler = twofold.Upscaler("fast", device="cpu")
    finalizer = upscaler._handle.close
    del upscaler
    gc.collect()
    assert not finalizer.alive


def test_an_upscaler_cannot_be_sent_to_another_process(fast):
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(fast)


def test_threads_share_an_upscaler(fast, picture):
    arrays = [picture(3, width=20 + i) for i in range(12)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fast.upscale, arrays))
    for array, result in zip(arrays, results, strict=True):
        assert_array_equal(result, fast.upscale(array))


def test_other_threads_run_during_a_call(fast, picture):
    array = picture(3, height=200, width=200)
    go = threading.Event()
    ran = []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the GIL changes hands only when it is let go
    try:
        go.set()
        for _ in range(100):
            if not ran:
                fast.upscale(array)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


FORKING = """
import multiprocessing
import numpy, twofold

def work():
    upscaler = twofold.Upscaler("fast", device="cpu")
    return upscaler.upscale(numpy.zeros((4, 4), "u1")).shape

def in_a_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(work)

print(in_a_fork())
work()
try:
    in_a_fork()
except twofold.ForkError as error:
    print("spawn" in str(error))
"""


def test_forks_work_until_the_parent_has_used_the_package(run):
    assert run(sys.executable, "-c", FORKING) == b"(8, 8)\nTrue\n"


def test_a_fallback_is_logged(run):
    script = (
        "import logging, sys, twofold\n"
        "logging.basicConfig(stream=sys.stdout)\n"
        "twofold.Upscaler('fast')"
    )
    log = run("env", "VK_DRIVER_FILES=/nonexistent", sys.executable, "-c", script)
    assert log.startswith(b"WARNING:twofold:")
    assert b"CPU" in log


def test_the_package_says_that_it_is_typed():
    assert (resources.files("twofold") / "py.typed").is_file()
