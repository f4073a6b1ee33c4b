"""Programs: source, options, failing builds, binaries, and compiling and linking."""

import ctypes
import time
from typing import Any

import numpy as np

from clcheck import (
    CL,
    Handle,
    Harm,
    Rig,
    compiler,
    device_version,
    expect,
    expect_code,
    expect_equal,
)
from clcheck.kit.errors import warn_only
from clcheck.kit.races import Callbacks
from clcheck.kit.types import c_std
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures
from clcheck_probes.api.info.facts import name_versions

family = kit.area("programs", compiler(), section="API#clBuildProgram")

_LINKED = 7 * 7 + 1000  # what caller.cl, helper.cl and offset.h make together
# Options that must be accepted, each with a condition that the preprocessor then finds true.
_OPTIONS = {
    "opt_disable": ("-cl-opt-disable", "1"),
    "math": (
        "-cl-single-precision-constant -cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros",
        "!__FAST_RELAXED_MATH__",
    ),
    "unsafe_math": ("-cl-unsafe-math-optimizations -cl-finite-math-only", "1"),
    "fast_relaxed_math": ("-cl-fast-relaxed-math", "__FAST_RELAXED_MATH__"),
    "warnings": ("-w -Werror", "1"),
    "define_as_1": ("-D FLAG", "FLAG==1"),
    "extra_spaces": ("  -D  A=2   -D B=3 ", "A*B==6"),
}
_INVALID = {
    "syntax": "kernel void answer(global int *out) { *out = ; }",
    "error_directive": '#error "on purpose"\nkernel void answer(void) {}',
    "undefined_function": "int absent(void);\nkernel void answer(global int *o) { *o = absent(); }",
}
_NO_DIAGNOSIS = "C leaves that undefined, and asks for no diagnosis"
_UNLINKABLE = {"undefined": ["caller.cl"], "defined_twice": ["caller.cl", "helper.cl", "helper.cl"]}
_NULL_OR_NOT = "the text promises a program once linking can begin, but also NULL with this code"


def _expect_answer(rig: Rig, program: int, answer: int = 42) -> None:
    expected = np.array([answer], np.int32)
    output = rig.cl.output(expected)
    rig.cl.task(rig.cl.kernel(program, "answer", output))
    kit.expect_holds(rig.cl, output, expected, "the kernel's answer")


def _expect_build_info(rig: Rig, program: int, name: str, expected: int) -> None:
    query = (program, rig.device_id, getattr(CL, f"PROGRAM_{name}"))
    expect_equal(
        rig.call.info("clGetProgramBuildInfo", *query).signed, expected, f"CL_PROGRAM_{name}"
    )


def _build(rig: Rig, program: int, options: str | None = "", *notify: object) -> int:
    return int(rig.raw.clBuildProgram(program, 0, None, options, *(notify or (None, None))))


@family.case(
    "source.{lengths}",
    lengths=["terminated", "counted", "mixed"],
    section="API#clCreateProgramWithSource",
)
def joins_strings(rig: Rig, lengths: str) -> None:
    """The source is its strings joined, each ended by its length or, without one, by a NUL."""
    text = kit.source("answer.cl")
    parts = [text[:5], text[5:-9], text[-9:]]  # cut inside words
    sizes = {"terminated": [0, 0, 0], "counted": [*map(len, parts)], "mixed": [5, 0, 9]}[lengths]
    strings = [part + "#junk" * bool(size) for part, size in zip(parts, sizes, strict=True)]
    given = sizes if any(sizes) else None
    program = rig.call.clCreateProgramWithSource(rig.cl.handle, 3, strings, given)
    got = rig.call.info("clGetProgramInfo", program, CL.PROGRAM_SOURCE).text
    kit.expect_same(got, text, "CL_PROGRAM_SOURCE")
    expect_code(_build(rig, program, None), CL.SUCCESS, what="clBuildProgram")
    _expect_answer(rig, program)


@family.case("options.{name}", name=_OPTIONS, section="API#compiler-options")
def accepts_options(rig: Rig, name: str) -> None:
    """The standard options are accepted, and define what they should."""
    options, condition = _OPTIONS[name]
    program = rig.cl.build(
        kit.source("answer.cl"), options, defines={"REQUIRE": condition}, cache=False
    )
    _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_SUCCESS)


@family.case("options.include", section="API#preprocessor-options")
def searches_a_folder(rig: Rig) -> None:
    """-I adds a folder to search for headers, and -D defines a macro."""
    folder = f'"{kit.SOURCES}"' if " " in str(kit.SOURCES) else kit.SOURCES
    options = f"-I {folder} -D HEADER -D ANSWER=OFFSET+5"
    _expect_answer(rig, rig.cl.build(kit.source("answer.cl"), options, cache=False), 1005)


@family.case(
    "options.std.{version[0]}_{version[1]}",
    version=[(1, 1), (1, 2), (2, 0), (3, 0), (3, 1)],
    section="API#opencl-c-version",
)
def selects_the_language(rig: Rig, version: tuple[int, int]) -> None:
    """-cl-std selects each OpenCL C that the device lists, and fails for any other."""
    listed = version <= rig.device.c_version
    if rig.device.version >= (3, 0):
        listed = ("OpenCL C", version) in name_versions(rig.info(CL.DEVICE_OPENCL_C_ALL_VERSIONS))
    # OpenCL C 1.1 has no such macro.
    condition = f"__OPENCL_C_VERSION__=={version[0]}{version[1]}0" if version > (1, 1) else "1"
    text = f"#define REQUIRE {condition if listed else 1}\n{kit.source('answer.cl')}"
    code = _build(rig, kit.unbuilt(rig.cl, text), c_std(version))
    refusals = (CL.BUILD_PROGRAM_FAILURE, CL.INVALID_BUILD_OPTIONS)
    expect_code(code, *((CL.SUCCESS,) if listed else refusals), what="clBuildProgram")


@family.case("options.default_std", section="API#opencl-c-version")
def defaults_to_1_2(rig: Rig) -> None:
    """Without -cl-std, the language is the device's highest OpenCL C 1.x."""
    defines = {"ANSWER": "__OPENCL_C_VERSION__"}
    _expect_answer(rig, rig.cl.build(kit.source("answer.cl"), defines=defines, cache=False), 120)


@family.case("failure.{mistake}", mistake=_INVALID, harm=Harm.INVALID)
def fails_to_build(rig: Rig, mistake: str) -> None:
    """Invalid source gives CL_BUILD_PROGRAM_FAILURE and CL_BUILD_ERROR."""
    program = kit.unbuilt(rig.cl, _INVALID[mistake])
    code = _build(rig, program)
    if mistake == "undefined_function" and code == CL.SUCCESS:
        rig.warn(f"a program that calls an undefined function builds ({_NO_DIAGNOSIS})")
        return
    expect_code(code, CL.BUILD_PROGRAM_FAILURE, what="clBuildProgram")
    _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR)
    if not rig.cl.build_log(program):
        rig.warn("the log of a failed build is empty")


@family.case("rebuild")
def builds_again(rig: Rig) -> None:
    """Each build replaces the one before, whether that failed or not."""
    program = Fixtures(rig).unbuilt_program
    expect_code(_build(rig, program, "-D REQUIRE=0"), CL.BUILD_PROGRAM_FAILURE)
    for options in ("", "-D ANSWER=7"):
        expect_code(_build(rig, program, options), CL.SUCCESS, what=f"building with {options!r}")
        _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_SUCCESS)
    _expect_answer(rig, program, 7)


@family.case(
    "rebuild_after.{use}",
    use=["kernel", "all_kernels", "clone", "launch"],
    needs=lambda use: [device_version("2.1")] * (use == "clone"),
)
def builds_once_its_kernels_are_gone(rig: Rig, use: str) -> None:
    """A program can be built again once its kernels have been released and have ended."""
    program = rig.cl.build(kit.source("answer.cl"), cache=False)
    with rig.call.scope():
        if use == "launch":
            _expect_answer(rig, program)
        elif use == "all_kernels":
            rig.call.own(kit.listed(rig, "clCreateKernelsInProgram", program)[0], "Kernel")
        elif use == "clone":
            rig.call.clCloneKernel(rig.cl.kernel(program, "answer"))
        else:
            rig.cl.kernel(program, "answer")

    def build() -> int:
        return _build(rig, program, "-D ANSWER=7")

    code, deadline = build(), time.monotonic() + 1
    is_late = code == CL.INVALID_OPERATION
    while code == CL.INVALID_OPERATION and time.monotonic() < deadline:
        time.sleep(0.01)
        rig.cl.finish()
        code = build()
    expect_code(code, CL.SUCCESS, what="clBuildProgram")
    if is_late:
        rig.warn("a released kernel stayed attached for a moment (no time is given for its end)")
    _expect_answer(rig, program, 7)


@family.case("callback.{outcome}", outcome=["success", "error"])
def calls_back(rig: Rig, outcome: str) -> None:
    """The callback of a build gets the program and its data, whether or not the build succeeds."""
    program = Fixtures(rig).unbuilt_program
    seen = Callbacks(rig, ctypes.c_size_t, ctypes.c_size_t)
    fails = outcome == "error"
    code = _build(rig, program, "-D REQUIRE=0" * fails, seen.function, 77)
    expect_code(code, CL.SUCCESS, *[CL.BUILD_PROGRAM_FAILURE] * fails, what="clBuildProgram")
    calls = seen.wait(1, seconds=20)  # the whole build may still be to come
    kit.expect_same(calls, [(program, 77)], "the callback's arguments")
    _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR if fails else CL.BUILD_SUCCESS)


@family.case("after_unloading_the_compiler", section="API#clUnloadPlatformCompiler")
def reloads_the_compiler(rig: Rig) -> None:
    """A build works after clUnloadPlatformCompiler."""
    rig.call.clUnloadPlatformCompiler(rig.platform_id)
    _expect_answer(rig, rig.cl.build(kit.source("answer.cl"), cache=False))


@family.case("all_kernels", section="API#clCreateKernelsInProgram")
def makes_all_kernels(rig: Rig) -> None:
    """clCreateKernelsInProgram makes each kernel of the program once."""
    program = Fixtures(rig).program
    kernels = [
        rig.call.own(k, "Kernel") for k in kit.listed(rig, "clCreateKernelsInProgram", program)
    ]
    names = [rig.call.info("clGetKernelInfo", k, CL.KERNEL_FUNCTION_NAME).text for k in kernels]
    listed = rig.call.info("clGetProgramInfo", program, CL.PROGRAM_KERNEL_NAMES).text
    kit.expect_same(sorted(names), sorted(listed.split(";")), "the kernels' names")


def _reloaded(rig: Rig, program: int) -> Handle:
    binary, status = rig.cl.binary(program), np.ones(1, np.int32)
    expect(binary, "expected a binary, got 0 bytes")
    copy: Handle = rig.call.clCreateProgramWithBinary(
        rig.cl.handle, 1, [rig.device_id], [len(binary)], [binary], status
    )
    expect_equal(status, CL.SUCCESS, "binary_status")
    return copy


@family.case("binary.round_trip", section="API#clCreateProgramWithBinary")
def reloads_a_binary(rig: Rig) -> None:
    """A program made from a binary works, and so does one made from that program's binary."""
    program = rig.cl.build(kit.source("answer.cl"), cache=False)
    for _ in range(2):
        program = _reloaded(rig, program)
        expect_code(_build(rig, program), CL.SUCCESS, what="clBuildProgram")
        _expect_build_info(rig, program, "BINARY_TYPE", CL.PROGRAM_BINARY_TYPE_EXECUTABLE)
        _expect_answer(rig, program)


@family.case("binary.invalid", harm=Harm.INVALID, section="API#clCreateProgramWithBinary")
def refuses_other_bytes(rig: Rig) -> None:
    """Bytes that are no binary give CL_INVALID_BINARY, on creation or at the latest on building."""
    junk, status = b"This is no program binary. " * 8, np.ones(1, np.int32)
    arguments = (rig.cl.handle, 1, [rig.device_id], [len(junk)], [junk], status)
    made = rig.raw.clCreateProgramWithBinary(*arguments)
    if made.code == CL.SUCCESS:
        code = _build(rig, rig.call.own(made.handle, "Program"))
        expect_code(code, CL.INVALID_BINARY, CL.BUILD_PROGRAM_FAILURE, what="clBuildProgram")
    else:
        expect_code(made, CL.INVALID_BINARY, what="clCreateProgramWithBinary")
        expect_equal(status, CL.INVALID_BINARY, "binary_status")


def _compiled(rig: Rig, name: str) -> Handle:
    program, header = (kit.unbuilt(rig.cl, kit.source(each)) for each in (name, "offset.h"))
    headers = (1, [header], ["offset.h"]) if name == "caller.cl" else (0, None, None)
    rig.call.clCompileProgram(program, 0, None, "", *headers, None, None)
    return program


def _link(table: Any, rig: Rig, options: str, *programs: int) -> Any:
    return table.clLinkProgram(rig.cl.handle, 0, None, options, len(programs), programs, None, None)


@family.case(
    "link.{helper}",
    helper=["object", "library", "object_binary", "library_binary"],
    section="API#clLinkProgram",
)
def links(rig: Rig, helper: str) -> None:
    """An object with an embedded header links with an object or a library, or their binaries."""
    other, type = _compiled(rig, "helper.cl"), CL.PROGRAM_BINARY_TYPE_COMPILED_OBJECT
    if helper.startswith("library"):
        other, type = _link(rig.call, rig, "-create-library", other), CL.PROGRAM_BINARY_TYPE_LIBRARY
    if helper.endswith("binary"):
        other = _reloaded(rig, other)
    with rig.subcase("the input"):
        _expect_build_info(rig, other, "BINARY_TYPE", type)
    program = _link(rig.call, rig, "", _compiled(rig, "caller.cl"), other)
    _expect_build_info(rig, program, "BINARY_TYPE", CL.PROGRAM_BINARY_TYPE_EXECUTABLE)
    _expect_answer(rig, program, _LINKED)


@family.case("link.undefined_function", harm=Harm.INVALID, section="API#clLinkProgram")
def fails_to_link(rig: Rig) -> None:
    """A function that no input defines gives CL_LINK_PROGRAM_FAILURE; success is a warning."""
    made = _link(rig.raw, rig, "", _compiled(rig, "caller.cl"))
    expect_code(made, CL.LINK_PROGRAM_FAILURE, CL.SUCCESS, what="clLinkProgram")
    program = made.handle and rig.call.own(made.handle, "Program")
    if made.code == CL.SUCCESS:
        rig.warn(f"a program that calls an undefined function links ({_NO_DIAGNOSIS})")
    elif program:
        _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR)


@family.case(
    "link.failed.{mistake}", mistake=_UNLINKABLE, harm=Harm.INVALID, section="API#clLinkProgram"
)
def returns_the_failed_program(rig: Rig, mistake: str) -> None:
    """A link that fails gives a program that tells so. NULL, or no log, is a warning."""
    made = _link(rig.raw, rig, "", *(_compiled(rig, name) for name in _UNLINKABLE[mistake]))
    expect_code(made, CL.LINK_PROGRAM_FAILURE, CL.SUCCESS, what="clLinkProgram")
    program = made.handle and rig.call.own(made.handle, "Program")
    if made.code == CL.SUCCESS:
        rig.warn(f"the program links ({_NO_DIAGNOSIS})")
    elif not program:
        rig.warn(f"the program is NULL, so there is no log ({_NULL_OR_NOT})")
    else:
        _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR)
        expect_code(rig.raw.clCreateKernel(program, "answer"), CL.INVALID_PROGRAM_EXECUTABLE)
        if not rig.cl.build_log(program):
            rig.warn("the log of a failed link is empty")


@family.case("link.callback.{outcome}", outcome=["success", "error"], section="API#clLinkProgram")
def calls_back_after_linking(rig: Rig, outcome: str) -> None:
    """The callback of a link gets the new program and its data, whether or not it succeeds."""
    fails, seen = outcome == "error", Callbacks(rig, ctypes.c_size_t, ctypes.c_size_t)
    inputs = [_compiled(rig, name) for name in ["caller.cl"] + ["helper.cl"] * (not fails)]
    made = rig.raw.clLinkProgram(rig.cl.handle, 0, None, "", len(inputs), inputs, seen.function, 77)
    expect_code(made, CL.SUCCESS, *[CL.LINK_PROGRAM_FAILURE] * fails, what="clLinkProgram")
    if made.code != CL.SUCCESS and not made.handle:
        rig.warn(f"the program is NULL ({_NULL_OR_NOT})")
        return
    program = rig.call.own(made.handle, "Program")
    kit.expect_same(seen.wait(1, seconds=20), [(program, 77)], "the callback's arguments")
    if fails:
        with warn_only(rig, _NO_DIAGNOSIS):
            _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR)
    else:
        _expect_answer(rig, program, _LINKED)


@family.case("compile.header_in_folder", section="API#clCompileProgram")
def finds_a_header_by_its_path(rig: Rig) -> None:
    """An embedded header's name may have a folder in it."""
    program = kit.unbuilt(rig.cl, '#include "folder/offset.h"\nconstant int offset = OFFSET;')
    header = (1, [kit.unbuilt(rig.cl, kit.source("offset.h"))], ["folder/offset.h"])
    expect_code(rig.raw.clCompileProgram(program, 0, None, "", *header, None, None), CL.SUCCESS)


@family.case("compile.failure", harm=Harm.INVALID, section="API#clCompileProgram")
def fails_to_compile(rig: Rig) -> None:
    """Invalid source gives CL_COMPILE_PROGRAM_FAILURE and CL_BUILD_ERROR."""
    program = kit.unbuilt(rig.cl, _INVALID["syntax"])
    code = rig.raw.clCompileProgram(program, 0, None, "", 0, None, None, None, None)
    expect_code(code, CL.COMPILE_PROGRAM_FAILURE, what="clCompileProgram")
    _expect_build_info(rig, program, "BUILD_STATUS", CL.BUILD_ERROR)
