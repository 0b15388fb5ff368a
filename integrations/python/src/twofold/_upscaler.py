"""The upscaler for single pictures."""

import os
from typing import Literal, TypeVar

from numpy.typing import NDArray

from twofold import _arrays
from twofold._arrays import Sample
from twofold._library import Device, Handle

Source = Literal["auto", "photo", "render", "compressed"]
Edge = Literal["mirror", "wrap"]
Alpha = Literal["opacity", "separate"]


class OnDevice:
    """What an `Upscaler` and a `Sequence` share."""

    _handle: Handle

    @property
    def device(self) -> Device:
        """The device and the kernel in use, which a fallback changes."""
        return self._handle.device()

    def close(self) -> None:
        """Frees the device now, and not only when this is collected."""
        self._handle.close()

    def __enter__(self: "_Self") -> "_Self":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


_Self = TypeVar("_Self", bound=OnDevice)


class Upscaler(OnDevice):
    """A model, ready to run on a device.

    Making one opens the device and checks its kernel, so keep it for many pictures.
    Several threads may use it at once, and their work overlaps on the device.

    Args:
        model: A built-in model, or the path of a model file.
        source: How the pictures were made. The right hint gives a sharper result.
        device: "auto", "cpu", the id of one of `devices()`, a part of its name, a list
            of ids such as "0,1", or "all".
        strength: How much a model that restores cleans, from 0 to 100. With None, it
            is the model's own default. Other models ignore it.
        edge: What lies beyond a picture's edges. "wrap" keeps a texture tileable.
        alpha: "separate" if the fourth channel has nothing to do with the colours.
        kernel: "auto", or the name of a kernel.
        tile: The side of the pieces that a picture is cut into. With 0, they are as
            large as is useful.
        max_pixels: The most pixels in a result.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        source: Source = "auto",
        device: str | int = "auto",
        *,
        strength: int | None = None,
        edge: Edge = "mirror",
        alpha: Alpha = "opacity",
        kernel: str = "auto",
        tile: int = 0,
        max_pixels: int = 1_000_000_000,
    ) -> None:
        self._max_pixels = max_pixels
        self._handle = Handle(
            model=model,
            source=source,
            device=str(device),
            strength=strength,
            edge=edge,
            alpha=alpha,
            kernel=kernel,
            tile=tile,
            max_pixels=max_pixels,
        )

    def upscale(
        self,
        array: NDArray[Sample],
        *,
        order: _arrays.Order = "rgb",
        out: NDArray[Sample] | None = None,
    ) -> NDArray[Sample]:
        """Returns a picture at twice its height and width.

        Args:
            array: uint8 or uint16, with the shape (height, width) or (height, width,
                channels). The channels are grey, grey and alpha, RGB, or RGB and alpha.
                Alpha is straight, not premultiplied.
            order: "bgr" for the arrays of OpenCV.
            out: An array to fill and return, in place of a new one.
        """
        return _arrays.upscale(
            array, order, out, self._max_pixels, self._handle.upscale
        )
