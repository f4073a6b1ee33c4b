"""Builds a file's program, with the options that piglit would use."""

import re
from contextlib import AbstractContextManager

from clcheck import CL, CLError, Handle, Harm, Rig, Skip, expect, expect_code
from clcheck.kit.types import c_std

from .parser import Config, ProgramFile

# Which of these is right depends on whether the source, an option or the binary is at fault.
_REFUSALS = (CL.BUILD_PROGRAM_FAILURE, CL.INVALID_BUILD_OPTIONS, CL.INVALID_BINARY)


def build(program: ProgramFile, rig: Rig) -> Handle:
    make = rig.cl.build_binary if program.code.is_binary else rig.cl.build
    return make(program.code.content, _options(program.config, rig))


def pointing_at(rig: Rig, program: ProgramFile, line: int) -> AbstractContextManager[None]:
    """The label has only the file's name: baselines hold it, and must survive a move or an edit."""
    return rig.subcase(program.path.name, detail=f"{program.path}:{line}: the test that failed")


def check_build(program: ProgramFile, rig: Rig) -> None:
    """The test of a file that has no [test]."""
    config = program.config
    with pointing_at(rig, program, 1):
        if config.expect_build_fail:
            rig.set_harm(Harm.INVALID)
        try:
            built = build(program, rig)
        except CLError as error:
            if not config.expect_build_fail:
                raise
            expect_code(error.code, *_REFUSALS, what="the build that must fail")
            return
        expect(not config.expect_build_fail, "expected the build to fail, got CL_SUCCESS")
        if config.kernel_name:
            rig.cl.kernel(built, config.kernel_name)


def _options(config: Config, rig: Rig) -> str:
    standard = c_std(_language_version(config, rig))
    if "-cl-std" in config.build_options:
        return config.build_options
    return f"{config.build_options} {standard}".strip()


def _language_version(config: Config, rig: Rig) -> tuple[int, int]:
    """The device's own OpenCL C version, brought into the file's range."""
    text = rig.info(CL.DEVICE_OPENCL_C_VERSION).text
    found = re.search(r"(\d)\.(\d)", text)
    version = int(found[1] + found[2]) if found else 10  # As the file has them: 12 for 1.2.
    # A 3.0 device that lacks parts of 2.0 answers 1.2. It can build for 3.0, but not for 2.0.
    if version < config.clc_version_min < 30:
        raise Skip(f"needs OpenCL C {config.clc_version_min / 10}, and the device has {text}")
    capped = min(version, config.clc_version_max or version)
    return divmod(max(config.clc_version_min, capped), 10)
