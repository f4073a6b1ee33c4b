"""OpenCL C itself: each result is held exactly against one that the host computes."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules

from clcheck import Family, Options


def clcheck_families() -> Iterator[Family]:
    """Each package beside this file is an area, and lists its own `FAMILIES`."""
    for area in iter_modules(__path__, f"{__name__}."):
        yield from getattr(import_module(area.name), "FAMILIES", ())


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def clcheck_options(options: Options) -> None:
    """The areas' flags."""
    options.add(
        "--conversion-samples",
        type=_count,
        metavar="N",
        help="seeded samples for each convert_ from 32 or 64 bits, in place of the level's number",
    )
