"""Faults in the core API, written from the specification alone."""

import ctypes

from clcheck import CL
from faults import fault
from faults.tools import alter_arguments, ask, format_of, words


@fault("probes.api.buffers.read_rect.device")
def read_rect_ignores_host_slice(api):
    """clEnqueueReadBufferRect takes the z of the host origin as 0."""

    @api.wraps("clEnqueueReadBufferRect")
    def read(inner, queue, buffer, blocking, origin, host_origin, *rest):
        flat = host_origin and [*words(host_origin, 2), 0]
        return inner(queue, buffer, blocking, origin, flat, *rest)


@fault("probes.api.buffers.fill.alloc_and_copy")
def widest_fill_pattern_halved(api):
    """A fill pattern of 128 bytes, the widest, repeats its first 64."""

    @api.wraps("clEnqueueFillBuffer")
    def fill(inner, queue, buffer, pattern, size, *rest):
        if pattern and size == 128:
            pattern = ctypes.string_at(pattern, 64) * 2
        return inner(queue, buffer, pattern, size, *rest)


@fault("probes.api.errors.clEnqueueCopyBuffer.overlap")
def overlap_of_one_byte_accepted(api):
    """A copy within a buffer whose ranges share just one byte gives no CL_MEM_COPY_OVERLAP."""

    @api.wraps("clEnqueueCopyBuffer")
    def copy(inner, queue, source, sink, start, to, size, *events):
        code = inner(queue, source, sink, start, to, size, *events)
        if code == CL.MEM_COPY_OVERLAP and source == sink and abs(start - to) == size - 1 > 0:
            return inner(queue, source, sink, start, to, size - 1, *events)
        return code


@fault("probes.api.info.CL_MEM_HOST_PTR.value")
def sub_buffer_host_pointer_lacks_origin(api):
    """CL_MEM_HOST_PTR of a sub-buffer is its parent's, without the origin added."""

    @api.wraps("clGetMemObjectInfo")
    def info(inner, memory, name, *out):
        if name == CL.MEM_HOST_PTR and ask(api, "MemObject", memory, CL.MEM_OFFSET):
            memory = ask(api, "MemObject", memory, CL.MEM_ASSOCIATED_MEMOBJECT)
        return inner(memory, name, *out)


@fault("probes.api.images.write.2d_array.padded")
def array_write_ignores_slice_pitch(api):
    """clEnqueueWriteImage takes the layers of a 2D array as packed, whatever the slice pitch."""

    @api.wraps("clEnqueueWriteImage")
    def write(inner, queue, image, blocking, origin, region, row_pitch, slice_pitch, *rest):
        if region and ask(api, "MemObject", image, CL.MEM_TYPE) == CL.MEM_OBJECT_IMAGE2D_ARRAY:
            width, height = words(region, 2)
            row = row_pitch or width * ask(api, "Image", image, CL.IMAGE_ELEMENT_SIZE)
            slice_pitch = min(slice_pitch, row * height)
        return inner(queue, image, blocking, origin, region, row_pitch, slice_pitch, *rest)


@fault("probes.api.formats.fill.1d.a")
def alpha_image_filled_with_red(api):
    """clEnqueueFillImage fills a CL_A image with the colour's first component, not its fourth."""

    @api.wraps("clEnqueueFillImage")
    def fill(inner, queue, image, colour, *rest):
        if colour and format_of(api, image)[0] == CL.A:
            colour = ctypes.string_at(colour, 4) * 4
        return inner(queue, image, colour, *rest)


@fault("probes.api.samplers.normalized.mirrored_repeat.linear")
def mirrored_repeat_is_repeat(api):
    """A CL_ADDRESS_MIRRORED_REPEAT sampler argument does not mirror, though its queries say so."""
    twins, mirrored = {}, CL.ADDRESS_MIRRORED_REPEAT

    @api.wraps("clCreateSampler", "clCreateSamplerWithProperties")
    def create(inner, context, *rest):
        made = inner(context, *rest)
        if ask(api, "Sampler", made.handle, CL.SAMPLER_ADDRESSING_MODE) == mirrored:
            filter = ask(api, "Sampler", made.handle, CL.SAMPLER_FILTER_MODE)
            twins[made.handle] = api.clCreateSampler(context, CL.TRUE, CL.ADDRESS_REPEAT, filter)[0]
        return made

    @api.wraps("clReleaseSampler")
    def release(inner, sampler):
        if sampler in twins and ask(api, "Sampler", sampler, CL.SAMPLER_REFERENCE_COUNT) == 1:
            inner(twins.pop(sampler))
        return inner(sampler)

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        twin = value and size == 8 and twins.get(*words(value, 1))
        return inner(kernel, index, size, [twin] if twin else value)


@fault("probes.api.ranges.3d.any_local_size.offset")
def third_global_offset_ignored(api):
    """The global offset of the third dimension is taken as 0."""

    def flatten(call):
        if call["global_work_offset"] and call["work_dim"] == 3:
            return {"global_work_offset": [*words(call["global_work_offset"], 2), 0]}
        return None

    alter_arguments(api, "clEnqueueNDRangeKernel", flatten)


@fault("probes.api.programs.rebuild")
def rebuild_keeps_old_options(api):
    """A second clBuildProgram of a program that was built uses the first one's options."""
    built_with = {}

    @api.wraps("clCreateProgramWithSource", "clCreateProgramWithBinary", "clLinkProgram")
    def create(inner, *arguments):
        made = inner(*arguments)
        built_with.pop(made.handle, None)
        return made

    @api.wraps("clBuildProgram")
    def build(inner, program, count, devices, options, *callback):
        options = built_with.get(program, options and ctypes.string_at(options))
        code = inner(program, count, devices, options, *callback)
        if code == CL.SUCCESS:
            built_with[program] = options
        return code


@fault("probes.api.programs.source.mixed")
def source_length_0_is_empty(api):
    """Among several source strings, one of length 0 is empty; it should run to its terminator."""

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        pieces, sizes = words(strings, count), words(lengths, count)
        if pieces and all(pieces) and any(sizes):
            strings = [piece if size else b"" for piece, size in zip(pieces, sizes, strict=True)]
        return inner(context, count, strings, lengths)


@fault("probes.api.events.profiling.clEnqueueCopyBuffer")
def copy_ends_before_it_starts(api):
    """The profiling times START and END of a buffer copy are swapped."""
    times = (CL.PROFILING_COMMAND_START, CL.PROFILING_COMMAND_END)
    swapped = dict(zip(times, reversed(times), strict=True))

    @api.wraps("clGetEventProfilingInfo")
    def info(inner, event, name, *out):
        if ask(api, "Event", event, CL.EVENT_COMMAND_TYPE) == CL.COMMAND_COPY_BUFFER:
            name = swapped.get(name, name)
        return inner(event, name, *out)


@fault("probes.api.info.CL_KERNEL_FUNCTION_NAME.short")
def kernel_name_unterminated(api):
    """CL_KERNEL_FUNCTION_NAME fills a buffer that has no room for the terminator, and succeeds."""

    @api.wraps("clGetKernelInfo")
    def info(inner, kernel, name, size, value, returned):
        code = inner(kernel, name, size, value, returned)
        if code == CL.INVALID_VALUE and value and name == CL.KERNEL_FUNCTION_NAME:
            text = ctypes.create_string_buffer(size + 1)
            code = inner(kernel, name, size + 1, text, returned)
            ctypes.memmove(value, text, 0 if code else size)
        return code
