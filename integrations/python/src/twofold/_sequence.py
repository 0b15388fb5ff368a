"""The upscaler for a renderer's frames."""

import ctypes
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twofold import _arrays
from twofold._arrays import Sample
from twofold._errors import InputError
from twofold._library import Frame, Handle, Rendered
from twofold._upscaler import OnDevice

# Four times the most pixels that the library takes in a frame.
_MAX_PIXELS = 1 << 24


class Sequence(OnDevice):
    """A temporal model, which adds up the detail that one camera's frames sample.

    Args:
        model: "temporal", "temporal-fast", or the path of a model file.
        device: As for `Upscaler`.
        kernel: As for `Upscaler`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "temporal",
        device: str | int = "auto",
        *,
        kernel: str = "auto",
    ) -> None:
        self._handle = Handle(
            temporal=True, model=model, device=str(device), kernel=kernel
        )

    def upscale(
        self,
        colour: NDArray[Sample],
        motion: ArrayLike,
        depth: ArrayLike,
        jitter: ArrayLike,
        *,
        reset: bool = False,
        debug: bool = False,
        order: _arrays.Order = "rgb",
        out: NDArray[Sample] | None = None,
    ) -> NDArray[Sample]:
        """Returns the next frame at twice its height and width.

        x runs to the right and y down, and lengths are in input pixels. After an error,
        the sequence is as it was.

        Args:
            colour: uint8 or uint16 of (height, width, 3), as a screen shows it. Each
                pixel is one sample, which was taken at its centre plus the jitter.
            motion: (height, width, 2), with x first: where each pixel's surface was in
                the last frame minus where it is now, without the jitter of either.
            depth: (height, width): the distance from the camera, in any unit.
            jitter: x and y, from -0.5 to 0.5. `twofold.jitter` gives good ones.
            reset: Forget the frames before, as after a cut. A new size does that too.
            debug: Return a picture that shows where a sign of the jitter or the motion
                seems wrong.
            order: "bgr" for the arrays of OpenCV.
            out: An array to fill and return, in place of a new one.
        """

        def run(source: Frame, result: Frame) -> None:
            height, width = colour.shape[:2]
            motions = _floats("motion", motion, (height, width, 2))
            depths = _floats("depth", depth, (height, width))
            rendered = Rendered(
                size=ctypes.sizeof(Rendered),
                colour=ctypes.pointer(source),
                motion=motions.ctypes.data,
                depth=depths.ctypes.data,
                jitter=tuple(_floats("jitter", jitter, (2,))),
                reset=bool(reset),
                debug=bool(debug),
            )
            self._handle.upscale_rendered(rendered, result)

        return _arrays.upscale(colour, order, out, _MAX_PIXELS, run)


def _floats(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "fiu":
        raise InputError(
            f"{name} is {array.shape} of {array.dtype}, and must be {shape} of numbers"
        )
    # What is too large for a float32 becomes infinite, which the models allow for.
    with np.errstate(over="ignore", invalid="ignore"):
        return np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])
