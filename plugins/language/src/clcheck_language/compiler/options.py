"""The options for optimization, arithmetic, warnings and linking, and what they do."""

from collections.abc import Iterator
from functools import partial
from typing import Literal
from uuid import uuid4

import numpy as np

from clcheck import (
    CL,
    Case,
    Device,
    Handle,
    Harm,
    Requirement,
    Rig,
    Skip,
    device_version,
    expect,
    expect_code,
    predicate,
)
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip
from clcheck.kit.types import DOUBLE, FLOAT, newest_c_std, pragmas

from .common import family, source
from .macros import value_of
from .probes import Probe, evaluate, expect_probes, judge, program_text

# With the version from which they bind. Older texts spell the second "-cl-no-signed-zeroes" here.
_LINK_OPTIONS = {
    "-cl-denorms-are-zero": (1, 2),
    "-cl-no-signed-zeros": (3, 0),
    "-cl-unsafe-math-optimizations": (1, 2),
    "-cl-finite-math-only": (1, 2),
    "-cl-fast-relaxed-math": (1, 2),
    "-cl-no-subgroup-ifp": (2, 1),
}
_LINKER = predicate("a linker", lambda device: device.limits[CL.DEVICE_LINKER_AVAILABLE])


# For each option: the version that brought it, the liberties that it gives, and its case's level.
_OPTIMIZATIONS: dict[str, tuple[str, str, Literal["quick", "full"]]] = {
    "-cl-opt-disable": ("1.0", "", "quick"),
    "-cl-mad-enable": ("1.0", "", "full"),
    "-cl-denorms-are-zero": ("1.0", "subnormals", "full"),
    "-cl-no-signed-zeros": ("1.0", "zeros", "full"),
    "-cl-finite-math-only": ("1.0", "infinities", "quick"),
    "-cl-unsafe-math-optimizations": ("1.0", "subnormals zeros infinities order", "full"),
    "-cl-fast-relaxed-math": ("1.0", "subnormals zeros infinities order macro", "quick"),
    "-g": ("2.0", "", "quick"),
    "-cl-no-subgroup-ifp": ("2.1", "", "quick"),
}


def _unaffected(device: Device, liberties: str) -> list[Probe]:
    """Results that an option with these liberties must leave as they are."""
    setup = "float zero = one - 1, large = 0x1p30f * one, huge = as_float(0x7f800000 * one);"
    edges = {
        "subnormals": ("as_int(as_float(one) + as_float(2 * one))", 3),
        "zeros": ("as_int(-zero + 0.0f) == 0 && as_int(-(zero + 1) * 0.0f) != 0", 1),
        "infinities": ("isinf(huge) + 2 * isnan(huge - huge) + 4 * (huge * 0 != huge * 0)", 7),
        "order": ("(one + large) - large", 0),
    }
    config = FLOAT.fp_config(device)
    lacks = {"subnormals": not config & CL.FP_DENORM, "infinities": not config & CL.FP_INF_NAN}
    return [
        Probe("calls and loops", "digits(one, in_local)", 54321, outside=source("digits.cl")),
        Probe("built-ins", "fmax(2.0f * one, 1.0f) + dot((float4)one, (float4)2) + 0.5f", 10),
        value_of("__FAST_RELAXED_MATH__", 1 if "macro" in liberties else None),
        *(
            Probe(name, expression, value, setup)
            for name, (expression, value) in edges.items()
            if name not in liberties and not lacks.get(name)
        ),
    ]


def takes_no_other_liberty(option: str, liberties: str, rig: Rig) -> None:
    """A program that is built with the option runs, and what the option does not relax holds."""
    expect_probes(rig, _unaffected(rig.device, liberties), option)


@family.cases
def _optimizations() -> Iterator[Case]:
    for option, (since, liberties, level) in _OPTIMIZATIONS.items():
        yield Case(
            f"options.{option.removeprefix('-cl').lstrip('-').replace('-', '_')}",
            partial(takes_no_other_liberty, option, liberties),
            takes_no_other_liberty.__doc__ or "",
            [device_version(since)],
            level,
        )


@family.case(
    "options.single_precision_constant",
    needs=DOUBLE.needs,
    level="full",
    section="API#math-intrinsics-options",
)
def narrows_constants(rig: Rig) -> None:
    """With -cl-single-precision-constant, a literal without a suffix is a float."""
    outside, setup = pragmas([DOUBLE]), "float unit = one;"
    probes = [
        Probe("size", "sizeof 0.1", 4, outside=outside),
        Probe("arithmetic", "(unit + 0x1p-30) - unit == 0", 1, setup, outside),
        Probe("widened", "wide * 0.1 == wide * 0.1f", 1, "double wide = one;", outside),
    ]
    expect_probes(rig, probes, "-cl-single-precision-constant")


def _fp_config(what: str, bits: int, wanted: int) -> Requirement:
    return predicate(what, lambda device: FLOAT.fp_config(device) & bits == wanted)


_EXACT, _EXACT_OPTION = (
    CL.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    "-cl-fp32-correctly-rounded-divide-sqrt",
)
_NEAREST = _EXACT | CL.FP_ROUND_TO_NEAREST


@family.case(
    "options.correctly_rounded.results",
    needs=[_fp_config("CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, to nearest", _NEAREST, _NEAREST)],
    section="API#math-intrinsics-options",
)
def rounds_correctly(rig: Rig) -> None:
    """With the option, x / y, 1 / x and sqrt of floats are correctly rounded."""
    count = 1 << (16 if rig.full else 11)
    x, y = np.exp2(rig.rng.uniform(-40, 40, (2, count))).astype(np.float32)
    expected = {"x / y": x / y, "1 / x": 1 / x, "x / 3": x / np.float32(3), "sqrt(x)": np.sqrt(x)}
    outputs = [GuardedBuffer.output(rig.cl, each) for each in expected.values()]
    program = rig.cl.build(source("divide.cl"), _EXACT_OPTION, cache=False)
    buffers = [rig.cl.buffer(x), rig.cl.buffer(y), *(output.handle for output in outputs)]
    rig.cl.launch(rig.cl.kernel(program, "test", *buffers), count)
    for (name, values), output in zip(expected.items(), outputs, strict=True):
        with rig.subcase(name):
            output.expect(values)


@family.case(
    "options.correctly_rounded.refused",
    needs=[_fp_config("a device without CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", _EXACT, 0)],
    harm=Harm.INVALID,
    section="API#math-intrinsics-options",
)
def refuses_to_round_correctly(rig: Rig) -> None:
    """A device that cannot round division correctly does not build with the option."""
    code = _try_build(rig, source("divide.cl"), _EXACT_OPTION)[0]
    expect_code(code, CL.BUILD_PROGRAM_FAILURE, CL.INVALID_BUILD_OPTIONS, what="clBuildProgram")


def _try_build(rig: Rig, text: str, options: str) -> tuple[int, Handle]:
    program = rig.call.clCreateProgramWithSource(rig.cl.handle, 1, [text], None)
    return rig.raw.clBuildProgram(program, 1, [rig.device_id], options, None, None), program


@family.case(
    "options.uniform_work_group_size",
    needs=[device_version("2.0")],
    level="full",
    section="API#optimization-options",
)
def demands_uniform_groups(rig: Rig) -> None:
    """With -cl-uniform-work-group-size, even groups run and uneven ones are refused."""
    options = f"{newest_c_std(rig.device)} -cl-uniform-work-group-size"
    expected = np.arange(6, dtype=np.int32) % 2
    output = GuardedBuffer.output(rig.cl, expected)
    kernel = rig.cl.kernel(rig.cl.build(source("local_ids.cl"), options), "test", output.handle)
    launch_or_skip(rig.cl, kernel, 6, [2])
    output.expect(expected)
    code = rig.raw.clEnqueueNDRangeKernel(rig.cl.queue, kernel, 1, None, [5], [2], 0, None, None)
    expect_code(code, CL.INVALID_WORK_GROUP_SIZE, what="a launch of uneven groups")


@family.case(
    "options.warnings.{name}",
    name=["inhibited", "as_errors"],
    group="warnings",
    level="full",
    harm=Harm.QUERY,
    section="API#_options_to_request_or_suppress_warnings",
)
def handles_warnings(rig: Rig, name: str) -> None:
    """-w silences a warning that the compiler gives otherwise, and -Werror fails for it."""
    # A program that comes from a driver's cache may have no log, so each text is new.
    text = f"// {uuid4()}\n{source('warnings.cl')}"
    if "warning" not in rig.cl.build_log(rig.cl.build(text, cache=False)).lower():
        raise Skip("needs a compiler that warns of a constant that overflows, or of a pragma")
    if name == "as_errors":
        rig.cl.expect_build_failure(text, "-Werror")
    else:
        log = rig.cl.build_log(rig.cl.build(text, "-w", cache=False))
        expect("warning" not in log.lower(), f"expected no warning in the log with -w\n{log}")


def _link(rig: Rig, options: str, program: Handle) -> Handle:
    return rig.call.clLinkProgram(rig.cl.handle, 0, None, options, 1, [program], None, None)


def _compiled(rig: Rig, probes: list[Probe]) -> Handle:
    program = rig.call.clCreateProgramWithSource(rig.cl.handle, 1, [program_text(probes)], None)
    rig.call.clCompileProgram(program, 0, None, "", 0, None, None, None, None)
    return program


@family.case("options.link.program", needs=[_LINKER], section="API#program-linking-options")
def links_with_options(rig: Rig) -> None:
    """clLinkProgram takes each of the options for programs."""
    probes = _unaffected(rig.device, "subnormals zeros infinities order")
    compiled, programs = _compiled(rig, probes), []
    for option, since in _LINK_OPTIONS.items():
        if since <= rig.device.version:
            made = rig.raw.clLinkProgram(rig.cl.handle, 0, None, option, 1, [compiled], None, None)
            if made.code == CL.SUCCESS and made.handle:
                programs.append(rig.call.own(made.handle, "Program"))
            with rig.subcase(option):
                expect_code(made, CL.SUCCESS, what="clLinkProgram")
    for program in programs if rig.full else programs[-1:]:
        judge(probes, evaluate(rig, program, len(probes)))


@family.case("options.link.library", needs=[_LINKER], level="full", section="API#linker-options")
def links_a_library_with_options(rig: Rig) -> None:
    """A library that was made with -enable-link-options links, with such an option."""
    probes = _unaffected(rig.device, "subnormals")
    library = _link(rig, "-create-library -enable-link-options", _compiled(rig, probes))
    judge(probes, evaluate(rig, _link(rig, "-cl-denorms-are-zero", library), len(probes)))
