"""A real-time neural 2x upscaler, on a Vulkan GPU or on the CPU.

    large = twofold.Upscaler().upscale(array)
    large = twofold.Sequence().upscale(colour, motion, depth, jitter)
    clip = twofold.vapoursynth.upscale(clip)

One model and one input give the same bytes on every device.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from twofold._errors import DeviceError, Error, ForkError, InputError
from twofold._library import Device, devices, jitter
from twofold._sequence import Sequence
from twofold._upscaler import Upscaler

__all__ = [
    "Device",
    "DeviceError",
    "Error",
    "ForkError",
    "InputError",
    "Sequence",
    "Upscaler",
    "devices",
    "jitter",
]

if TYPE_CHECKING:
    from twofold import vapoursynth as vapoursynth
else:

    def __getattr__(name: str) -> ModuleType:
        """Imports the filter when it is first used, since it needs VapourSynth."""
        if name == "vapoursynth":
            return importlib.import_module("twofold.vapoursynth")
        raise AttributeError(f"module 'twofold' has no attribute {name!r}")
