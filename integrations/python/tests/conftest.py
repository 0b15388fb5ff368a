"""The tests use the installed package. python_test.go installs it and runs them.

They compare with the `upscale` command, and read files with ffmpeg. The variable
FIXTURES names the folder of the files that python_test.go has made for them.
"""

import subprocess

import numpy as np
import pytest


@pytest.fixture
def run(tmp_path):
    """Runs a program in the test's folder, and returns its standard output."""

    def run(*command, stdin=None):
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    return run


@pytest.fixture
def picture():
    """Makes a picture with gradients, edges and noise, and some clear pixels."""

    def picture(channels, dtype=np.uint8, height=23, width=37):
        y, x, c = np.indices((height, width, channels))
        noise = np.random.default_rng(1).random(y.shape)
        shades = (x * (c + 1) + 2 * y) % 19 / 19 * 0.8 + noise * 0.2
        if channels in (2, 4):
            shades[:, :8, -1] = 0
            shades[:, -8:, -1] = 1
        return (shades * np.iinfo(dtype).max).astype(dtype)

    return picture


@pytest.fixture
def by_command(run):
    """Returns what the command makes of an array of (height, width, channels)."""

    def by_command(array, *flags):
        height, width, channels = array.shape
        names = ["gray", "ya8", "rgb24", "rgba"]
        if array.dtype == np.uint16:
            names = ["gray16le", "ya16le", "rgb48le", "rgba64le"]
        raw = ["-f", "rawvideo", "-pix_fmt", names[channels - 1]]
        ffmpeg = ["ffmpeg", "-v", "error", "-y"]
        size = ["-s", f"{width}x{height}"]
        run(*ffmpeg, *raw, *size, "-i", "-", "in.png", stdin=array.tobytes())
        png = run("upscale", "--device", "cpu", *flags, "in.png", "-")
        samples = run(*ffmpeg, "-i", "-", *raw, "-", stdin=png)
        return np.frombuffer(samples, array.dtype).reshape(2 * height, -1, channels)

    return by_command
