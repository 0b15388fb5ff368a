"""Compiles the C++ in kernels/ for a device, and calls it on tensors."""

import ctypes
import os
import shutil
import subprocess
import zlib
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

_SOURCES = Path(__file__).with_name("kernels")
_CUDA_HOME = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))


def launch(kernel: str, size: tuple[int, ...], *arrays: Tensor) -> None:
    """Run a kernel for each of (frames, height, width) input pixels.

    kernel is FILE.STRUCT, and the arrays are the struct's fields in order.
    """
    device = arrays[0].device
    if not all(array.is_contiguous() and array.device == device for array in arrays):
        raise ValueError(f"{kernel}: the arrays must be contiguous, on one device")
    source, struct = kernel.split(".")
    function = getattr(library(source, device.type), f"launch{struct}")
    function.restype = ctypes.c_char_p
    pointers = (ctypes.c_void_p * len(arrays))(*(a.data_ptr() for a in arrays))
    stream = torch.cuda.current_stream().cuda_stream if device.type == "cuda" else 0
    sizes = (ctypes.c_int * 3)(*size)
    if error := function(pointers, len(arrays), sizes, ctypes.c_void_p(stream)):
        raise RuntimeError(f"{kernel}: {error.decode()}")


@cache
def library(source: str, device: str) -> ctypes.CDLL:
    """Return kernels/SOURCE.cpp as a library. It is kept until a source changes."""
    command = [*_compiler(device), "-std=c++17", "-O2", "-shared"]
    texts = [path.read_bytes() for path in sorted(_SOURCES.glob("*.*"))]
    key = zlib.crc32(b"".join([*texts, *map(os.fsencode, command)]))
    built = _SOURCES / "__pycache__" / f"{source}-{key:08x}.so"
    if not built.exists():
        built.parent.mkdir(exist_ok=True)
        partial = built.with_suffix(f".{os.getpid()}")
        files = [str(_SOURCES / f"{source}.cpp"), "-o", str(partial)]
        subprocess.run([*command, *files], check=True)
        partial.replace(built)
    return ctypes.CDLL(str(built))


def _compiler(device: str) -> list[str]:
    if device == "cpu":
        return ["g++", "-fPIC", "-Wall", "-Werror"]
    major, minor = torch.cuda.get_device_capability()
    nvcc = shutil.which("nvcc") or str(_CUDA_HOME / "bin" / "nvcc")
    # Fast maths speeds up the ray tracer. The stages round no float that it affects.
    options = ["--use_fast_math", "-Xcompiler=-fPIC", f"-arch=sm_{major}{minor}"]
    return [nvcc, "-x=cu", *options]
