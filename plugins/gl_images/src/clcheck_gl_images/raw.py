"""GL's enumerants and pixel functions, by name."""

import ctypes
import importlib
from typing import Any

from clcheck import GL, Array


def enum(name: str) -> int:
    """A GL enumerant, by its name less `GL_`."""
    return int(getattr(GL, f"GL_{name}"))


def plain(function: str) -> Any:
    """A pixel function without PyOpenGL's conversions, which do not know every pixel type."""
    version = "1_2" if function.endswith("3D") else "1_1"
    return getattr(importlib.import_module(f"OpenGL.raw.GL.VERSION.GL_{version}"), function)


def pointer(array: Array) -> ctypes.c_void_p:
    """What such a function takes for an array."""
    return ctypes.c_void_p(array.ctypes.data)
