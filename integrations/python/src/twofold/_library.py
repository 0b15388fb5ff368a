"""libtwofold, through ctypes, which lets go of the GIL during each call.

The names and numbers here are those of integrations/c/host/twofold.h.
"""

import ctypes
import enum
import functools
import logging
import os
import sys
import weakref
from collections.abc import Callable, Sequence
from ctypes import (
    POINTER,
    c_char_p,
    c_float,
    c_int32,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_uint64,
    c_void_p,
)
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from twofold._errors import DeviceError, Error, ForkError, InputError


class Status(enum.IntEnum):
    OK = 0
    ARGUMENT = 1
    MODEL = 2
    FRAME = 3
    TOO_LARGE = 4
    UNAVAILABLE = 5
    OUT_OF_MEMORY = 6
    DEVICE = 7
    DESTROYED = 8
    FORKED = 9
    INTERNAL = 10


class Format(enum.IntEnum):
    GREY = 1
    GREY_ALPHA = 2
    RGB = 3
    BGR = 4
    RGBA = 5
    BGRA = 6
    PLANAR_RGB = 9
    PLANAR_RGBA = 10
    YUV444 = 11
    YUV422 = 12
    YUV420 = 13


class Matrix(enum.IntEnum):
    BT601 = 1
    BT709 = 2
    BT2020 = 3


class Siting(enum.IntEnum):
    LEFT = 0
    CENTER = 1
    TOP_LEFT = 2


NotifyCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("model", c_char_p),
        ("model_data", c_void_p),
        ("model_data_size", c_size_t),
        ("source", c_char_p),
        ("edge", c_char_p),
        ("alpha", c_char_p),
        ("strength", POINTER(c_int64)),
        ("device", c_char_p),
        ("kernel", c_char_p),
        ("tile", c_int64),
        ("max_pixels", c_int64),
        ("notify", NotifyCallback),
        ("notify_context", c_void_p),
    )


class Frame(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("format", c_int32),
        ("depth", c_int32),
        ("width", c_int32),
        ("height", c_int32),
        ("planes", c_void_p * 4),
        ("strides", c_ssize_t * 4),
        ("matrix", c_int32),
        ("range", c_int32),
        ("siting", c_int32),
        ("reserved", c_int32),
    )


class Rendered(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("colour", POINTER(Frame)),
        ("motion", c_void_p),
        ("depth", c_void_p),
        ("jitter", c_float * 2),
        ("reset", c_int32),
        ("debug", c_int32),
    )


@dataclass(frozen=True)
class Plane:
    """Memory that its owner must keep alive during the call."""

    address: int
    stride: int


def new_frame(
    layout: Format, depth: int, width: int, height: int, planes: Sequence[Plane]
) -> Frame:
    frame = Frame(
        size=ctypes.sizeof(Frame),
        format=layout,
        depth=depth,
        width=width,
        height=height,
    )
    # ctypes cuts a number down to its field without a word.
    if (frame.width, frame.height) != (width, height):
        raise InputError(f"a picture of {width}x{height} pixels is too large")
    for i, plane in enumerate(planes):
        frame.planes[i] = plane.address
        frame.strides[i] = plane.stride
    return frame


class _Device(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("id", c_char_p),
        ("name", c_char_p),
        ("kind", c_char_p),
        ("driver", c_char_p),
        ("memory", c_int64),
        ("kernel", c_char_p),
    )


DeviceCallback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(_Device))


@dataclass(frozen=True)
class Device:
    """A Vulkan device or the CPU."""

    id: str
    """What the option `device` takes: a number, or "cpu"."""
    name: str
    kind: str
    """One of "discrete", "integrated", "virtual", "software", "other" or "cpu"."""
    driver: str
    memory: int
    """In bytes; 0 for the CPU."""
    kernel: str
    """The one that an upscaler uses; "" in the result of `devices`."""


@functools.cache
def _load() -> ctypes.CDLL:
    """Loads the library. Until then, the process may still fork workers that use it."""
    name = "libtwofold.dll" if sys.platform == "win32" else "libtwofold.so"
    library = ctypes.CDLL(str(Path(__file__).with_name(name)))
    library.twofold_error_message.restype = c_char_p
    library.twofold_create.argtypes = (POINTER(Options), POINTER(c_void_p))
    library.twofold_create_sequence.argtypes = library.twofold_create.argtypes
    library.twofold_upscale_rendered.argtypes = (
        c_void_p,
        POINTER(Rendered),
        POINTER(Frame),
    )
    library.twofold_jitter.argtypes = (c_uint64, POINTER(c_float))
    library.twofold_destroy.argtypes = (c_void_p,)
    library.twofold_upscale.argtypes = (c_void_p, POINTER(Frame), POINTER(Frame))
    library.twofold_list_devices.argtypes = (DeviceCallback, c_void_p)
    library.twofold_current_device.argtypes = (c_void_p, DeviceCallback, c_void_p)
    return library


def _check(status: int) -> None:
    if status == Status.OK:
        return
    message = _load().twofold_error_message().decode()
    match status:
        case Status.FORKED:
            raise ForkError(
                "twofold was used before this process was forked: start workers with "
                'the "spawn" method of multiprocessing, or use twofold only in them'
            )
        case Status.UNAVAILABLE | Status.OUT_OF_MEMORY | Status.DEVICE:
            raise DeviceError(message)
        case Status.INTERNAL:
            raise Error(message)
        case _:
            raise InputError(message)


def _collect_devices(call: Callable[..., int], *arguments: c_void_p) -> list[Device]:
    found = []

    def keep(_context: int | None, pointer: "ctypes._Pointer[_Device]") -> None:
        given = pointer.contents
        device = Device(
            id=given.id.decode(),
            name=given.name.decode(errors="replace"),
            kind=given.kind.decode(),
            driver=given.driver.decode(errors="replace"),
            memory=given.memory,
            kernel=given.kernel.decode(),
        )
        found.append(device)

    _check(call(*arguments, DeviceCallback(keep), None))
    return found


def devices() -> list[Device]:
    """Lists the Vulkan devices, and then the CPU."""
    return _collect_devices(_load().twofold_list_devices)


def jitter(frame: int) -> tuple[float, float]:
    """Returns the jitter that the temporal models know best for a frame, from 0 on."""
    both = (c_float * 2)()
    _check(_load().twofold_jitter(frame, both))
    return both[0], both[1]


def _log_notice(_context: int | None, message: bytes) -> None:
    logging.getLogger("twofold").warning("%s", message.decode(errors="replace"))


# The library keeps this pointer, so it must live as long as any upscaler.
_NOTIFY = NotifyCallback(_log_notice)


def _c_string(name: str, value: str | os.PathLike[str]) -> bytes:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a str, and not {type(value).__name__}")
    text = os.fsencode(value)
    if b"\0" in text:
        raise InputError(f"{name} has a null character in it")
    return text


class Handle:
    """A twofold_upscaler. It is destroyed by `close`, or else when it is collected."""

    def __init__(
        self,
        *,
        temporal: bool = False,
        strength: int | None = None,
        tile: int = 0,
        max_pixels: int = 0,
        **words: str | os.PathLike[str],
    ) -> None:
        options = Options(
            size=ctypes.sizeof(Options),
            strength=None if strength is None else ctypes.pointer(c_int64(strength)),
            tile=tile,
            max_pixels=max_pixels,
            notify=_NOTIFY,
            **{name: _c_string(name, value) for name, value in words.items()},
        )
        self._pointer = c_void_p()
        create = _load().twofold_create_sequence if temporal else _load().twofold_create
        _check(create(options, ctypes.byref(self._pointer)))
        self.close = weakref.finalize(self, _load().twofold_destroy, self._pointer)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an upscaler cannot be copied: make one in each process")

    def upscale(self, source: Frame, result: Frame) -> None:
        _check(_load().twofold_upscale(self._pointer, source, result))

    def upscale_rendered(self, source: Rendered, result: Frame) -> None:
        _check(_load().twofold_upscale_rendered(self._pointer, source, result))

    def device(self) -> Device:
        return _collect_devices(_load().twofold_current_device, self._pointer)[0]
