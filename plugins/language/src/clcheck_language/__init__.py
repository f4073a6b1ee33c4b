"""OpenCL C itself: each result is held exactly against one that the host computes."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from clcheck import Family


def clcheck_families() -> Iterator[Family]:
    """Each package beside this file is an area, and lists its own `FAMILIES`."""
    for area in iter_modules(__path__, f"{__name__}."):
        yield from getattr(import_module(area.name), "FAMILIES", ())
