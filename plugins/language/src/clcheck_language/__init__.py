"""OpenCL C itself: each result is held exactly against one that the host computes."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from importlib import import_module

from clcheck import Case, Family, Options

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
    """Stand-ins, so that a package's tables are imported only when its cases are wanted."""
    for name, package in _PACKAGES.items():
        yield _stand_in(f"language.{name}", f"{__name__}.{package}")


def _stand_in(name: str, package: str) -> Family:
    family, prefix = Family(name), f"{name}."

    @family.cases
    def cases() -> Iterator[Case]:
        (real,) = (each for each in import_module(package).FAMILIES if each.name == name)
        family.smoke = real.smoke
        for case in real:
            id, group = case.id.removeprefix(prefix), case.group.removeprefix(prefix)
            yield case._replace(id=id, group=group)

    return family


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
