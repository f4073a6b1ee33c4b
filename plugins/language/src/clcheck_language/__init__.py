"""OpenCL C itself: each result is held exactly against one that the host computes."""

from argparse import ArgumentTypeError
from collections.abc import Iterator

from clcheck import Family, Options

# Each family under `language`, and the package whose `FAMILIES` has it.
_PACKAGES = {
    "atomics": "atomics",
    "barriers": "barriers",
    "compiler": "compiler",
    "conversions": "conversions",
    "images": "images",
    "memory": "memory",
    "operators": "operators",
    "printf": "printf",
    "sub_groups": "collectives",
    "work_groups": "collectives",
    "work_items": "work_items",
}


def clcheck_families() -> Iterator[Family]:
    """One for each area."""
    for name, package in _PACKAGES.items():
        yield Family.imported(f"language.{name}", f"{__name__}.{package}")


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
