"""Rules that a real driver breaks, and rules that only a lying one does."""

import pytest

from drivers import DRIVERS
from harness import library

pytestmark = pytest.mark.slow

LYING = """
import numpy as np
from clcheck import CL, Made
from faults.tools import alter_answer

def clcheck_wrap_api(api):
    def answer(kind, query, type, change):
        alter_answer(api, kind, query, type, lambda _, answer: change(answer))

    gap = CL.DEVICE_ATOMIC_ORDER_RELAXED | CL.DEVICE_ATOMIC_ORDER_SEQ_CST
    answer("Device", CL.DEVICE_ATOMIC_MEMORY_CAPABILITIES, np.uint64, lambda a: a.fill(gap))
    answer("Device", CL.DEVICE_HALF_FP_CONFIG, np.uint8, lambda a: a.fill(0))

    def replace(old, new):
        return lambda a: np.copyto(a, np.frombuffer(a.tobytes().replace(old, new), np.uint8))

    answer("Device", CL.DEVICE_OPENCL_C_FEATURES, np.uint8, replace(b"_int64", b"_int46"))
    answer("Device", CL.DEVICE_EXTENSIONS, np.uint8, replace(b" cl_khr_icd", b"\\tcl_khr_icd"))

    asked = set()

    def lag(event, status):
        if event not in asked and status[0] == CL.COMPLETE:
            asked.add(event)
            status[0] = CL.RUNNING

    alter_answer(api, "Event", CL.EVENT_COMMAND_EXECUTION_STATUS, np.int32, lag)

    @api.wraps("clLinkProgram")
    def link(inner, *arguments):
        return inner(*arguments[:-1], arguments[-2] and 78)

    @api.wraps("clCreateKernel")
    def create(inner, *arguments):
        made = inner(*arguments)
        return Made(0, CL.INVALID_KERNEL_NAME) if made.code else made

    api.wraps("clSetKernelArg")(lambda inner, *arguments: inner(*arguments) and CL.SUCCESS)
"""


def statuses(clcheck, ids, driver):
    run = clcheck.run(*(f"probes.api.{id}" for id in ids), "-j", 1, driver=driver)
    return {id.removeprefix("probes.api."): status for id, status in run.statuses.items()}


def test_each_lie_fails_its_case(clcheck):
    ids = [
        *(f"info.features.{name}" for name in ("companions", "atomic_hierarchy", "half")),
        "info.features.extension_list",
        "events.completion.marker",
        "events.completion.wait_list",
        "events.completion.finish",
        "programs.link.failed.undefined",
        "programs.link.callback.success",
        "arguments.image.1d_array",
        "arguments.image.2d_depth",
        "errors.clSetKernelArg.null_value_for_sampler",
    ]
    assert statuses(clcheck.install("lying", LYING), ids, "intel") == dict.fromkeys(ids, "fail")


def test_what_rusticl_gets_wrong(clcheck):
    library("rusticl")
    if not DRIVERS["rusticl"].expectations:
        pytest.skip("these are the bugs of the rusticl that has a baseline")
    expected = {
        "images.storage.pitches.2d": "fail",
        "images.storage.pitches.3d": "pass",
        "images.storage.map.1d.tight": "fail",
        "images.storage.map.2d.padded": "pass",
        "ranges.required_size_unsaid.2d": "fail",
        "ranges.chosen_size.2d": "fail",
        "events.failed_user_event.command_callback": "fail",
        "programs.rebuild_after.kernel": "pass",
        "programs.rebuild_after.clone": "fail",
        "arguments.image.2d": "warn",
        "errors.clSetKernelArg.null_value_for_sampler": "warn",
    }
    assert statuses(clcheck, expected, "rusticl") == expected


def test_what_the_specification_leaves_open_is_a_warning(clcheck):
    source = """
    from ctypes import string_at
    from clcheck import CL

    def clcheck_wrap_api(api):
        released = []
        api.wraps("clReleaseKernel")(lambda inner, kernel: released.append(1) or inner(kernel))

        @api.wraps("clBuildProgram")
        def build(inner, *arguments):  # the kernel lingers for one call
            lingers = released and b"ANSWER=7" in string_at(arguments[3]) and not released.clear()
            return CL.INVALID_OPERATION if lingers else inner(*arguments)
    """
    ids = [
        "programs.rebuild_after.kernel",
        "programs.link.failed.undefined",
        "ranges.required_size_unsaid.1d",
        "errors.clCreateContext.user_sync_of_2",
        "info.features.atomic_macros",
        "info.features.extension_list",
    ]
    lingering = clcheck.install("lingering", source)
    assert statuses(lingering, ids, "embedded") == dict.fromkeys(ids, "warn")
