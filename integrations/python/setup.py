"""Builds libtwofold from the repository around this folder, into the package.

TWOFOLD_VERSION names the release. GOOS, GOARCH and CC choose another platform, whose
wheel tag must then be given in TWOFOLD_WHEEL_PLATFORM.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.errors import SetupError

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
VERSION = os.environ.get("TWOFOLD_VERSION", "0.0.0")
PLATFORM = os.environ.get("TWOFOLD_WHEEL_PLATFORM", sysconfig.get_platform())


def build_library(package: Path) -> None:
    if shutil.which("go") is None:
        raise SetupError(
            "building twofold needs Go and a C compiler; a release's wheel does not"
        )
    # An earlier build, perhaps for another platform, must not end up in this wheel.
    for stale in package.glob("libtwofold.*"):
        stale.unlink()
    name = "libtwofold.dll" if PLATFORM.startswith("win") else "libtwofold.so"
    library = package.resolve() / name
    command = [
        "go",
        "build",
        "-trimpath",
        "-buildmode=c-shared",
        f"-ldflags=-s -w -X main.version={VERSION}",
        f"-o={library}",
        "./integrations/c/host",
    ]
    environment = {**os.environ, "CGO_ENABLED": "1"}
    subprocess.run(command, cwd=REPOSITORY, env=environment, check=True)
    library.with_suffix(".h").unlink()  # Go's own header, which nothing uses


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        root = HERE / "src" if self.editable_mode else Path(self.build_lib)
        build_library(root / "twofold")
        if not self.editable_mode:
            # A release names a file that has the licences of the linked modules too.
            licence = os.environ.get("TWOFOLD_LICENCES", REPOSITORY / "LICENSE")
            shutil.copyfile(licence, root / "twofold" / "LICENSE")


setup(
    version=VERSION,
    cmdclass={"build_py": BuildWithLibrary},
    # The library is loaded with ctypes, so one wheel serves every Python on a platform.
    options={"bdist_wheel": {"plat_name": PLATFORM}},
)
