"""Finds entry points in the ICD loader that pyopencl loaded."""

import ctypes
import os
import re
from collections.abc import Callable
from functools import cached_property

from clcheck.outcomes import Failure


class Loader:
    """Loads nothing until the first look-up, so that a case can start GL before CL."""

    def __init__(self, icd: str | None, platform: Callable[[], int]) -> None:
        self._icd = icd
        self._platform = platform

    @cached_property
    def _library(self) -> ctypes.CDLL:
        from pyopencl import _cl

        if self._icd:
            os.environ["OCL_ICD_VENDORS"] = self._icd
            # Both would add more drivers: the first is how the bundled loader finds the PoCL wheel.
            os.environ.pop("PYOPENCL_HOME", None)
            os.environ.pop("OCL_ICD_FILENAMES", None)
        # A look-up in the extension module also searches the libraries that it is linked to.
        library = ctypes.CDLL(_cl.__file__)
        if self._icd:
            # NVIDIA's GL finds its CL through the system's loader, which must see the driver too.
            # Ours would list it twice, so it reads the environment first.
            library.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint32()))
            os.environ["OCL_ICD_FILENAMES"] = self._icd
        return library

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
