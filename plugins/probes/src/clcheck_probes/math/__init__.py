"""probes.math: the accuracy of the built-in functions and the arithmetic operators."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from functools import partial

from clcheck import Case, Config, Family, Options
from clcheck.kit.types import WIDTHS

from .sizes import SLICES

# A build for each is the cost. These are what drivers most often get wrong, one or two of a sort.
_SMOKE = [
    "divide", "fma", "sin", "cospi", "exp", "pow", "tgamma", "ldexp", "fract", "normalize",
    "mad_sat",
]  # fmt: skip

# The tables are imported late, so that runs of other families do not pay for them.


def _cases(config: Config) -> Iterator[Case]:
    from .cases import cases

    return cases(config.option)


def _sweepable(name: str) -> str:
    from .catalogue import SWEEPABLE

    if name not in SWEEPABLE:
        raise ArgumentTypeError(f"invalid choice: {name!r} (choose from {', '.join(SWEEPABLE)})")
    return name


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def clcheck_options(options: Options) -> None:
    options.add(
        "--math-sweep",
        action="append",
        default=[],
        type=_sweepable,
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
    family = Family("probes.math", smoke=_SMOKE, section="C#relative-error-as-ulps")
    family.cases(partial(_cases, config))
    yield family
