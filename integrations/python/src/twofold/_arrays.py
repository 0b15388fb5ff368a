"""NumPy arrays as the frames that libtwofold takes."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from twofold._errors import InputError
from twofold._library import Format, Frame, Plane, new_frame

Order = Literal["rgb", "bgr"]
Sample = TypeVar("Sample", np.uint8, np.uint16)

# For each order, the formats with 1, 2, 3 and 4 channels.
_FORMATS = {
    "rgb": (Format.GREY, Format.GREY_ALPHA, Format.RGB, Format.RGBA),
    "bgr": (Format.GREY, Format.GREY_ALPHA, Format.BGR, Format.BGRA),
}


def check_picture(name: str, array: NDArray[Any]) -> None:
    # Converting would hide mistakes: a palette image of Pillow's gives its indices.
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} must be a NumPy array, not {type(array).__name__}")
    if array.dtype.type not in (np.uint8, np.uint16):
        raise InputError(f"{name} must hold uint8 or uint16, and not {array.dtype}")
    if array.ndim not in (2, 3) or not 1 <= _channels(array) <= 4 or array.size == 0:
        raise InputError(
            f"{name} has the shape {array.shape}; it must be (height, width) or "
            "(height, width, channels), with 1 to 4 channels and at least one pixel"
        )


def _channels(array: NDArray[Any]) -> int:
    return array.shape[2] if array.ndim == 3 else 1


def has_plain_rows(array: NDArray[Any]) -> bool:
    """Tells whether the library can read or write the array where it lies."""
    first_row = array[0]
    rows_are_apart = len(array) == 1 or abs(array.strides[0]) >= first_row.nbytes
    return array.dtype.isnative and first_row.flags.c_contiguous and rows_are_apart


def with_plain_rows(array: NDArray[Any]) -> NDArray[Any]:
    if has_plain_rows(array):
        return array
    return np.ascontiguousarray(array, dtype=array.dtype.type)


def frame_of(array: NDArray[Any], order: Order) -> Frame:
    """Describes an array with plain rows."""
    if order not in _FORMATS:
        raise InputError(f'order must be "rgb" or "bgr", and not {order!r}')
    height, width = array.shape[:2]
    # NumPy may give an axis of length 1 any stride.
    stride = array.strides[0] if height > 1 else 0
    layout = _FORMATS[order][_channels(array) - 1]
    plane = Plane(array.ctypes.data, stride)
    return new_frame(layout, 8 * array.itemsize, width, height, [plane])


def upscale(
    array: NDArray[Sample],
    order: Order,
    out: NDArray[Sample] | None,
    max_pixels: int,
    run: Callable[[Frame, Frame], None],
) -> NDArray[Sample]:
    """Has `run` fill an array of twice the height and width, and returns that."""
    check_picture("the picture", array)
    shape = (2 * array.shape[0], 2 * array.shape[1], *array.shape[2:])
    # The library would refuse it too, but only after the arrays below are made.
    if 0 < max_pixels < shape[0] * shape[1]:
        raise InputError(
            f"a result of {shape[1]}x{shape[0]} is more than the limit of "
            f"{max_pixels} pixels"
        )
    if out is None:
        out = np.empty(shape, array.dtype.type)
    check_picture("out", out)
    if out.shape != shape or out.itemsize != array.itemsize:
        raise InputError(
            f"out is {out.shape} of {out.dtype.name}, "
            f"and must be {shape} of {array.dtype.name}"
        )
    if not out.flags.writeable:
        raise InputError("out is read-only")

    source = with_plain_rows(array)
    result = with_plain_rows(out)
    run(frame_of(source, order), frame_of(result, order))
    if result is not out:
        out[...] = result
    return out
