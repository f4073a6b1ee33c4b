"""Finds entry points in the ICD loader that pyopencl loaded."""

import ctypes
import os
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from clcheck.outcomes import Failure


class Loader:
    """Loads nothing until the first look-up, so that a case can start GL before CL."""

    def __init__(self, icd: str | None, platform: Callable[[], int]) -> None:
        self._platform = platform
        if icd:
            _hide_other_drivers(icd)

    @cached_property
    def _library(self) -> ctypes.CDLL:
        from pyopencl import _cl

        # A look-up in the extension module also searches the libraries that it is linked to.
        return ctypes.CDLL(_cl.__file__)

    def address(self, name: str) -> int:
        """Where the function is. A name that ends in a vendor tag is asked of the platform."""
        if re.search(r"[A-Z]{2}$(?<!WithIL)", name):
            look_up = self._library.clGetExtensionFunctionAddressForPlatform
            look_up.argtypes = [ctypes.c_void_p, ctypes.c_char_p]
            look_up.restype = ctypes.c_void_p
            address = look_up(self._platform(), name.encode())
        else:
            address = ctypes.cast(getattr(self._library, name), ctypes.c_void_p).value
        if not address:
            raise Failure(f"expected the platform to have the entry point {name}, got NULL")
        return int(address)


def _hide_other_drivers(icd: str) -> None:
    """For every loader in this process and its children: NVIDIA's GL, for one, has its own."""
    import pyopencl  # noqa: F401 (first, since it sets PYOPENCL_HOME; it loads no driver)

    os.environ["OCL_ICD_VENDORS"] = icd  # ocl-icd takes a library; Khronos's loader finds no folder
    os.environ["OCL_ICD_FILENAMES"] = icd  # and takes this
    # pyopencl's loader adds the drivers of wheels from there, and before 2026.1.5 needs it set.
    os.environ["PYOPENCL_HOME"] = "/nonexistent"


def layers() -> tuple[str, ...]:
    """The libraries that the ICD loader is told to put in front of every driver."""
    folder = Path(os.environ.get("OPENCL_LAYER_PATH") or "/etc/OpenCL/layers")
    files = sorted(path for path in folder.glob("*.lay") if os.access(path, os.R_OK))
    installed = [path.read_text(errors="replace").strip() for path in files if path.is_file()]
    return tuple(filter(None, [*installed, *os.environ.get("OPENCL_LAYERS", "").split(":")]))
