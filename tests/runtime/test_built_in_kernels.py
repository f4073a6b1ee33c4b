"""No driver here gives a built-in kernel without a build, so these are simulated."""

import ctypes

import numpy as np
import pytest

from clcheck import CL
from clcheck.testing import alter_answer, replace_answer

pytestmark = pytest.mark.slow
CASES = ["runtime.built_in_kernels.each", "runtime.built_in_kernels.several"]


def has_built_in_kernels(api):
    replace_answer(api, "Device", CL.DEVICE_BUILT_IN_KERNELS, "blur;scale")

    @api.wraps("clCreateProgramWithBuiltInKernels")
    def create(inner, context, count, devices, names):
        names = ctypes.string_at(names).decode().split(";")
        source = "".join(f"kernel void {name}(global int *p) {{}}" for name in names)
        made = api.clCreateProgramWithSource(context, 1, [source], None)
        api.clBuildProgram(made.handle, 0, None, None, None, None)
        return made


def tells_only_the_first_name(api):
    def cut(_, text):
        text[text == ord(";")] = 0

    alter_answer(api, "Program", CL.PROGRAM_KERNEL_NAMES, np.uint8, cut)


def test_a_program_that_tells_too_few_names_fails(clcheck):
    how = {"simulate": has_built_in_kernels, "fault": tells_only_the_first_name}
    run = clcheck.run(*CASES, "-j", 1, **how)
    assert [run.statuses[id] for id in CASES] == ["pass", "fail"], run.text
    assert "the names that it was made of" in run.results[CASES[1]].message
