"""probes.math: the accuracy of the built-in functions and the arithmetic operators."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from functools import partial

from clcheck import Config, Family, Options

from .cases import cases
from .catalogue import SWEEPABLE
from .function import WIDTHS
from .inputs import SLICES


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def clcheck_options(options: Options) -> None:
    options.add(
        "--math-sweep",
        action="append",
        default=[],
        choices=SWEEPABLE,
        metavar="FUNCTION",
        help=f"add {SLICES} cases, probes.math.sweep.FUNCTION.*, that try every float (repeatable)",
    )
    options.add(
        "--math-width",
        action="append",
        default=[],
        type=int,
        choices=WIDTHS,
        metavar="N",
        help="run probes.math at this vector width only (repeatable)",
    )
    options.add(
        "--math-samples",
        type=_count,
        metavar="N",
        help="seeded samples for each case of probes.math, in place of the level's number",
    )


def clcheck_families(config: Config) -> Iterator[Family]:
    family = Family("probes.math")
    family.cases(partial(cases, config.option))
    yield family
