"""Random kernels that know their own answer, and shrink themselves when a driver gets it wrong."""

import math
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Any

from clcheck import (
    Case,
    ChildWorker,
    Config,
    Family,
    Options,
    Rig,
    Run,
    c_version,
    compiler,
    hookimpl,
)

from .groups import report_groups
from .themes import FEATURES, THEMES, VERSION

CHILD = "fuzz.child"

_RULE = "A random kernel without undefined behaviour gives the result that its interpreter gives."
_SMOKE = ("memory.2", "structs.2", "vectors.2")
# Each build has its own limit, so this only has to outlast a reduction on a loaded machine.
_TIMEOUT = 3600.0


def clcheck_options(options: Options) -> None:
    options.add(
        "--fuzz-seconds",
        type=_amount,
        default=0.0,
        metavar="N",
        affects_results=False,
        help="after the fixed programs, try new ones for this long; --seed chooses them",
    )
    options.add(
        "--fuzz-without",
        type=_names,
        action="append",
        default=[],
        metavar="NAME,...",
        help=f"leave built-in functions or features out of the programs: {', '.join(FEATURES)}",
    )
    options.add(
        "--fuzz-reduce",
        type=_amount,
        default=100.0,
        metavar="BUILDS",
        affects_results=False,
        help="the most builds for the reduction of one failure (default: 100)",
    )
    options.add(
        "--fuzz-timeout",
        type=partial(_amount, least=1),
        default=20.0,
        metavar="SECONDS",
        help="the CPU time in which a program has to build and run (default: 20)",
    )


def clcheck_families(config: Config) -> Iterator[Family]:
    without = sorted({name for names in config.option.fuzz_without for name in names.split(",")})
    version = f"{VERSION} without {','.join(without)}" if without else str(VERSION)
    family = Family(
        "fuzz",
        [compiler(), c_version("1.2")],
        _SMOKE,
        version,
        section="C#the-opencl-c-programming-language",
    )

    @family.cases
    def programs() -> Iterator[Case]:
        for name, theme in THEMES.items():
            needs = [need for feature in theme.features[:1] for need in FEATURES[feature].needs]
            for number in range(theme.quick):
                run = partial(_check, without, name)
                yield Case(f"{name}.{number}", run, _RULE, needs, timeout=_TIMEOUT)
        run = partial(_check, without, None)
        yield Case("hunt", run, _RULE, timeout=_TIMEOUT, for_seconds=config.option.fuzz_seconds)

    yield family


def clcheck_provide(name: str) -> AbstractContextManager[Any] | None:
    return closing(ChildWorker()) if name == CHILD else None


@hookimpl(trylast=True)
def clcheck_run_finished(run: Run) -> None:
    """After the other reporters, so that the groups are the last thing on the screen."""
    report_groups(run)


def _check(without: list[str], theme: str | None, rig: Rig) -> None:
    from .check import check, sample_for  # the generator is slow to import

    check(rig, rig.resource(CHILD), sample_for(rig, theme, without))


def _amount(text: str, least: float = 0) -> float:
    try:
        amount = float(text)
    except ValueError:
        amount = math.nan
    if not least <= amount < math.inf:
        raise ArgumentTypeError(f"must be a number from {least} on, not {text}")
    return amount


def _names(text: str) -> str:
    from .language.operators import BUILT_INS

    for name in text.split(","):
        if name not in FEATURES and name not in BUILT_INS:
            known = ", ".join([*FEATURES, *BUILT_INS])
            raise ArgumentTypeError(f"{name!r} is no feature or built-in; there are {known}")
    return text
