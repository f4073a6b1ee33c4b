"""The cases: one for each function and type, and the slices of the sweeps that were asked for."""

import itertools
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from clcheck import Case, Harm, Rig, Skip, expect, is_recorded
from clcheck.kit.types import FLOAT, WIDTHS, Type

from . import inputs
from .arrays import Arrays
from .catalogue import FUNCTIONS, REAL_FUNCTIONS
from .device import requirements, rules
from .function import ROUNDED, UNLIMITED, Function
from .judge import IntegerJudge, Judge, RealJudge, screening_type
from .kernel import build, read_macros
from .narrowing import show_one_call
from .sizes import SLICES
from .tally import Tally

# Half of the samples go round the binades, and a double has 4196, counting both signs.
REAL_SAMPLES = {"quick": 18432, "full": 2**22}
SLOW_SAMPLES = {"quick": 9216, "full": 2**18}  # Where there is no fast reference.
INTEGER_SAMPLES = {"quick": 1536, "full": 2**18}
LONG_TIMEOUT = 3600.0


def cases(option: Namespace) -> Iterator[Case]:
    long_run = option.level == "full" or option.math_samples
    for function in FUNCTIONS:
        for scalar in function.types:
            yield Case(
                f"{function.name}.{scalar.name}",
                partial(sample, function, scalar),
                _rule(function, scalar),
                requirements(function, scalar),
                timeout=LONG_TIMEOUT if long_run else None,
                group=function.name,
                cell=(
                    "Math" if scalar.is_float else "Integer functions",
                    function.name,
                    scalar.name,
                ),
                section="" if scalar.is_float else "C#integer-functions",
            )
    for name, index in itertools.product(dict.fromkeys(option.math_sweep), range(SLICES)):
        function = REAL_FUNCTIONS[name]
        yield Case(
            f"sweep.{name}.{index:02}",
            partial(sweep, function, index),
            _rule(function, FLOAT),
            requirements(function, FLOAT),
            timeout=LONG_TIMEOUT,
        )


def sample(function: Function, scalar: Type, rig: Rig) -> None:
    if not scalar.is_float:
        counts = INTEGER_SAMPLES
    else:
        counts = REAL_SAMPLES if screening_type(function, scalar) else SLOW_SAMPLES
    count = rig.config.option.math_samples or counts[rig.config.option.level]
    blocks = inputs.blocks(function, scalar, rig.rng, count)
    if rig.full:
        blocks = itertools.chain(blocks, inputs.every_value(function, scalar, rig.rng))
    check(rig, function, scalar, blocks)


def sweep(function: Function, index: int, rig: Rig) -> None:
    check(rig, function, FLOAT, inputs.float_slice(index))


def check(rig: Rig, function: Function, scalar: Type, blocks: Iterable[Arrays]) -> None:
    widths = [w for w in function.widths if w in (rig.config.option.math_width or WIDTHS)]
    if not widths:
        raise Skip(f"{function.name} has none of the widths that --math-width names")
    kernel, macros = build(rig, function, scalar, widths), read_macros(rig, function)

    def judge(width: int) -> Judge:
        if not scalar.is_float:
            return IntegerJudge(function, scalar)
        return RealJudge(function, scalar, rules(function, scalar, width, rig.device), macros)

    tally = Tally(function, {width: judge(width) for width in widths})
    with np.errstate(all="ignore"):
        for args in itertools.chain.from_iterable(map(kernel.parts, blocks)):
            tally.add(args, kernel.run(args))
    _measure(rig, tally)
    failure = tally.failure()
    if failure and is_recorded():
        with np.errstate(all="ignore"):
            show_one_call(rig, scalar, tally, kernel)
    if failure and rig.device.version < function.limit_since:
        version = "{}.{}".format(*function.limit_since)
        rig.warn(f"{failure}\nBefore OpenCL {version}, {function.name} may have any error.")
    else:
        harm = Harm.WRONG if tally.fails_at_ordinary_values else Harm.SPECIAL
        expect(not failure, failure, symptoms=tally.symptoms(), harm=harm)


def _measure(rig: Rig, tally: Tally) -> None:
    width, score = tally.closest()
    if score.findings and score.worst < UNLIMITED:
        rig.measure(
            "worst error",
            score.worst,
            limit=score.limit if score.limit < UNLIMITED else None,
            unit=tally.function.error_unit,
            at=f"{tally.call(score.findings[0].args, width)}, width {width}",
        )
    rig.measure("samples", score.samples)


def _rule(function: Function, scalar: Type) -> str:
    if not scalar.is_float:
        return f"{function.name} gives exactly the specified result, at every vector width."
    accuracy = "is within the specification's limit"
    if function.error_unit == "ulp" and not function.geometric:
        limit = function.limit(scalar, 1, embedded=False)
        named = {0: "is exact", ROUNDED: "is correctly rounded", UNLIMITED: "may have any error"}
        accuracy = named.get(limit, f"is within {limit:g} ulp (in the full profile)")
    return f"{function.name} {accuracy} and gives the prescribed edge cases, at every vector width."
