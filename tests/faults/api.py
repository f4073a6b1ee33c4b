"""Faults in the core API."""

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.tools import alter_answer, alter_arguments, miscompile


@fault("probes.api.info.CL_MEM_SIZE.short")
def room_not_checked(api):
    """A memory object's answer is written whatever room the caller has."""
    alter_arguments(
        api,
        "clGetMemObjectInfo",
        lambda call: {"param_value_size": max(call["param_value_size"], 8)},
    )


@fault("probes.api.info.CL_DEVICE_MEM_BASE_ADDR_ALIGN.value")
def alignment_in_bytes(api):
    """The base address alignment is given in bytes, not bits."""

    @api.wraps("clGetDeviceInfo")
    def query(inner, device, name, room, value, size):
        code = inner(device, name, room, value, size)
        if name == CL.DEVICE_MEM_BASE_ADDR_ALIGN and value and not code:
            memory_at(value, np.uint32)[0] //= 8
        return code


@fault("probes.api.platform.devices.gpu")
def device_type_ignored(api):
    """Every device is listed, whatever type is asked for."""
    api.wraps("clGetDeviceIDs")(lambda inner, on, _, *rest: inner(on, CL.DEVICE_TYPE_ALL, *rest))


@fault("probes.api.references.destructor.buffer")
def last_reference_leaked(api):
    """Setting a destructor callback takes a reference that is never given back."""
    api.wraps("clSetMemObjectDestructorCallback")(
        lambda inner, memory, *rest: inner(memory, *rest) or api.clRetainMemObject(memory)
    )


@fault("probes.api.programs.failure.syntax")
def failed_build_has_another_code(api):
    """A syntax error gives CL_INVALID_PROGRAM."""
    api.wraps("clBuildProgram")(lambda inner, *arguments: inner(*arguments) and CL.INVALID_PROGRAM)


@fault("probes.api.buffers.fill.device")
def fill_rounded_up(api):
    """A fill with a pattern of two bytes ends on a whole word."""

    @api.wraps("clEnqueueFillBuffer")
    def fill(inner, queue, buffer, pattern, width, offset, size, *events):
        return inner(queue, buffer, pattern, width, offset, size + 2 * (width == 2), *events)


@fault("probes.api.images.read.2d.padded")
def image_row_pitch_ignored(api):
    """Reading an image packs the rows tightly."""
    alter_arguments(api, "clEnqueueReadImage", lambda _: {"row_pitch": 0})


@fault("probes.api.formats.write.2d.rgba_unorm_int8")
def colours_truncated(api):
    """write_imagef rounds toward zero."""
    miscompile(api, b"as_float4(colours[texel])", b"trunc(as_float4(colours[texel]) * 255) / 255")


def _misread(api, expression):
    """read_imagef gives the expression, in which `%b` is the right colour."""
    right = b"read_imagef(image, AT)"
    miscompile(api, b"as_uint4(%b)" % right, b"as_uint4(%b)" % (expression % right))


@fault("probes.api.formats.read.2d.rgba_unorm_int8")
def top_code_below_one(api):
    """The highest code of a normalized channel reads as 0.99999994."""
    _misread(api, b"min(%b, 0.99999994f)")


@fault("probes.api.formats.read.2d.rgba_snorm_int16")
def lowest_codes_above_minus_one(api):
    """The two lowest codes of a signed normalized channel read as -0.99999994."""
    _misread(api, b"max(%b, -0.99999994f)")


@fault("probes.api.formats.read.2d.rgba_float")
def read_loses_negative_zero(api):
    """read_imagef gives +0 for -0."""
    _misread(api, b"%b + 0.0f")


@fault("probes.api.formats.write.2d.rgba_float")
def write_loses_negative_zero(api):
    """write_imagef stores +0 for -0."""
    miscompile(api, b"as_float4(colours[texel])", b"as_float4(colours[texel]) + 0.0f")


@fault("probes.api.formats.read.2d.rgba_float")
def infinite_texel_saturates(api):
    """read_imagef gives the largest float for infinity."""
    _misread(api, b"min(%b, MAXFLOAT)")


@fault("probes.api.info.CL_DEVICE_MAX_WRITE_IMAGE_ARGS.value")
def too_few_write_images(api):
    """A kernel can write 7 images, fewer than any version allows."""
    query = CL.DEVICE_MAX_WRITE_IMAGE_ARGS
    alter_answer(api, "Device", query, np.uint32, lambda _, answer: answer.fill(7))


@fault("probes.api.events.failed_user_event.terminates", needs_worker=True)
def failed_event_counts_as_complete(api):
    """A command runs although the user event that it waits for was set to an error."""
    api.wraps("clSetUserEventStatus")(lambda inner, event, status: inner(event, CL.COMPLETE))


@fault("probes.api.samplers.normalized.mirrored_repeat.nearest")
def mirror_repeats(api):
    """Mirrored addressing repeats without mirroring."""

    @api.wraps("clCreateSampler")
    def create(inner, context, normalized, addressing, filter):
        return inner(context, normalized, min(addressing, CL.ADDRESS_REPEAT), filter)


@fault("probes.api.arguments.value.int", driver="intel")
def three_wide_vector_packed(api):
    """A fifth argument of 16 bytes, such as an int3, loses its upper half."""

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        if (index, size) == (4, 16):
            value = memory_at(value, np.int32, 4) * np.array([1, 1, 0, 0], np.int32)
        return inner(kernel, index, size, value)


@fault("probes.api.events.waits.clEnqueueCopyBuffer")
def copy_awaits_one_event(api):
    """A copy waits for the first event of its list alone."""
    alter_arguments(
        api,
        "clEnqueueCopyBuffer",
        lambda call: {"num_events_in_wait_list": min(call["num_events_in_wait_list"], 1)},
    )


@fault("probes.api.events.profiling.nanoseconds")
def times_in_microseconds(api):
    """Profiling counts microseconds."""

    @api.wraps("clGetEventProfilingInfo")
    def query(inner, event, name, room, value, size):
        code = inner(event, name, room, value, size)
        if value and code == CL.SUCCESS:
            memory_at(value, np.uint64)[0] //= 1000
        return code


@fault("probes.api.errors.clEnqueueCopyBuffer.overlap")
def overlap_off_by_one(api):
    """Ranges that share only their last byte are not seen to overlap."""

    @api.wraps("clEnqueueCopyBuffer")
    def copy(inner, queue, source, target, start, end, size, *events):
        shares_one = source == target and abs(start - end) == size - 1
        return inner(queue, source, target, start, end, size - shares_one, *events)
