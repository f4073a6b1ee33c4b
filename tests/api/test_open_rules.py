"""What the specification leaves open, or added in a later version, fails no driver."""

import pytest

pytestmark = pytest.mark.slow

LENIENT = """
import numpy as np
from clcheck import CL, Made
from faults.tools import alter_answer

def clcheck_wrap_api(api):
    def answer(kind, query, value):
        alter_answer(api, kind, query, np.uint32, lambda _, answer: answer.fill(value))

    answer("Device", CL.DEVICE_MAX_WRITE_IMAGE_ARGS, 8)
    answer("MemObject", CL.MEM_MAP_COUNT, 0)
    answer("MemObject", CL.MEM_REFERENCE_COUNT, 5)
    answer("Kernel", CL.KERNEL_REFERENCE_COUNT, 5)

    @api.wraps("clCreateImage")
    def create(inner, *arguments):
        made = inner(*arguments)
        unknown = made.code == CL.INVALID_IMAGE_FORMAT_DESCRIPTOR
        return Made(0, CL.IMAGE_FORMAT_NOT_SUPPORTED) if unknown else made
"""


def assert_statuses(clcheck, expected, **more):
    expected = {f"probes.api.{id}": status for id, status in expected.items()}
    run = clcheck.run(*expected, "-j", 1, **more)
    assert run.statuses == expected, run.text
    return run


def test_counts_and_what_the_khronos_suite_accepts(clcheck):
    expected = {
        "info.CL_DEVICE_MAX_WRITE_IMAGE_ARGS.value": "warn",
        "info.CL_MEM_MAP_COUNT.value": "warn",
        "info.CL_KERNEL_REFERENCE_COUNT.value": "pass",
        "references.count.buffer": "warn",
        "references.argument_not_retained": "warn",
        "errors.clCreateImage.unknown_order": "pass",
        "errors.clCreateImage.unknown_channel_type": "pass",
        "errors.clCreateImage.null_format": "fail",
    }
    assert_statuses(clcheck.install("lenient", LENIENT), expected, driver="intel")


def test_a_device_of_1_2_is_spared_the_errors_of_later_versions(clcheck):
    later = (
        "clCreateBuffer.too_large",
        "clEnqueueReadBufferRect.null_region",
        "clEnqueueReadBufferRect.uneven_host_slice",
        "clEnqueueReadImage.null_region",
        "clEnqueueReadImage.slice_pitch_in_2d",
        "clEnqueueMapBuffer.overlapping_writes",
        "clEnqueueNDRangeKernel.empty_group",
    )
    expected = {f"errors.{id}": "skip" for id in later} | {
        "errors.clEnqueueCopyBufferRect.one_buffer_two_pitches": "warn",
        "errors.clEnqueueCopyBuffer.image_as_source": "warn",
        "errors.clSetKernelArg.buffer_as_image": "warn",
        "programs.failure.undefined_function": "warn",
        "programs.link.undefined_function": "warn",
    }
    assert_statuses(clcheck, expected, driver="oclgrind")


def test_a_device_of_3_1_owes_them(clcheck):
    expected = {
        "errors.clCreateBuffer.too_large": "pass",
        "errors.clEnqueueReadBufferRect.uneven_host_slice": "fail",
        "errors.clEnqueueCopyBufferRect.one_buffer_two_pitches": "fail",
        "errors.clEnqueueCopyBuffer.image_as_source": "warn",
        "events.failed_user_event.terminates": "warn",
    }
    assert_statuses(clcheck, expected, driver="intel")


def test_a_failed_user_event_may_call_back_as_complete(clcheck):
    assert_statuses(clcheck, {"events.failed_user_event.callback": "warn"}, driver="pocl7")


def test_garbage_stays_out_of_the_line_that_a_baseline_holds(clcheck):
    id = "info.CL_KERNEL_ATTRIBUTES.value"
    source = """
    import numpy as np
    from clcheck import CL
    from faults.tools import alter_answer

    def clcheck_wrap_api(api):
        alter_answer(api, "Kernel", CL.KERNEL_ATTRIBUTES, np.uint8, lambda _, a: a[:-1].fill(64))
    """
    run = assert_statuses(clcheck.install("garbling", source), {id: "fail"}, driver="intel")
    first, second, *_ = run.results[f"probes.api.{id}"].message.splitlines()
    assert ("@" in first, "@" in second) == (False, True)


def test_a_crash_on_an_object_of_the_wrong_type_is_a_warning(clcheck):
    source = """
    import os
    def clcheck_wrap_api(api): api.wraps("clEnqueueReadImage")(lambda *_: os.abort())
    """
    call = "errors.clEnqueueReadImage"
    expected = {f"{call}.buffer_as_image": "warn", f"{call}.valid": "crash"}
    assert_statuses(clcheck.install("aborting", source), expected)
