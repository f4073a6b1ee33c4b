"""Devices that have the least of something that the specification allows."""

import ctypes
import re

import numpy as np

from clcheck import CL, Answer, Calls, Made, memory_at
from faults.tools import _source as source_of
from faults.tools import ask, words
from simulated import device

_MB = 1 << 20
_GL_TEXTURE_3D = 0x806F
_NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])
_DEVICE_QUERIES_SINCE_2_0 = range(CL.DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0x1080)


def report(api, kind, query, answer):
    """Have `clGet{kind}Info` give this text or numpy value, or `answer(the driver's bytes)`."""
    beneath = Calls(api.copy())

    @api.wraps(f"clGet{kind}Info")
    def info(inner, handle, name, room, value, returned):
        if name != query:
            return inner(handle, name, room, value, returned)
        if code := inner(handle, name, 0, None, ctypes.c_size_t()):
            return code
        new = answer(beneath.info(f"clGet{kind}Info", handle, name)) if callable(answer) else answer
        data = f"{new}\0".encode() if isinstance(new, str) else new.tobytes()
        if value and room < len(data):
            return CL.INVALID_VALUE
        if value:
            ctypes.memmove(value, data, len(data))
        if returned:
            memory_at(returned, np.uintp)[0] = len(data)
        return CL.SUCCESS


def change_extensions(api, add=(), remove=()):
    """Edit every list of extensions, the platform's too."""

    def names(answer):
        return " ".join(n for n in dict.fromkeys([*answer.text.split(), *add]) if n not in remove)

    def versions(answer):
        entries = answer.array(_NAME_VERSION).tolist()
        listed = dict.fromkeys(add, 1 << 22) | {Answer(n).text: version for version, n in entries}
        kept = [(version, name) for name, version in listed.items() if name not in remove]
        return np.array(kept, _NAME_VERSION)

    for kind in ("Platform", "Device"):
        report(api, kind, getattr(CL, f"{kind.upper()}_EXTENSIONS"), names)
        report(api, kind, getattr(CL, f"{kind.upper()}_EXTENSIONS_WITH_VERSION"), versions)


def predefine(api, macro, value):
    """Give the compiler's macro this value, or none, in each source that mentions it."""
    prelude = f"#undef {macro}\n" + ("" if value is None else f"#define {macro} {value}\n")

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        if macro.encode() in (source := source_of(count, strings, lengths)):
            return inner(context, 1, [f"{prelude}#line 1\n".encode() + source], None)
        return inner(context, count, strings, lengths)


def be_embedded(api):
    """The embedded profile, with the options that the driver has anyway."""
    report(api, "Platform", CL.PLATFORM_PROFILE, "EMBEDDED_PROFILE")
    report(api, "Device", CL.DEVICE_PROFILE, "EMBEDDED_PROFILE")
    change_extensions(api, add=["cles_khr_int64", "cles_khr_2d_image_array_writes"])
    predefine(api, "__EMBEDDED_PROFILE__", 1)


def be_1_2(api):
    """OpenCL 1.2: later device queries, and later versions of OpenCL C, are refused."""
    report(api, "Platform", CL.PLATFORM_VERSION, "OpenCL 1.2 simulated")
    report(api, "Device", CL.DEVICE_VERSION, "OpenCL 1.2 simulated")
    report(api, "Device", CL.DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 simulated")
    predefine(api, "__OPENCL_VERSION__", 120)

    @api.wraps("clGetDeviceInfo")
    def info(inner, device, name, *rest):
        return CL.INVALID_VALUE if name in _DEVICE_QUERIES_SINCE_2_0 else inner(device, name, *rest)

    @api.wraps("clBuildProgram")
    def build(inner, program, count, devices, options, *rest):
        if options and re.search(rb"-cl-std=CL[2-9]", ctypes.string_at(options)):
            return CL.INVALID_BUILD_OPTIONS
        return inner(program, count, devices, options, *rest)


def _source(api, program):
    """Empty for a program from a binary, and for what is no program."""
    if api.clGetProgramInfo(program, CL.PROGRAM_SOURCE, 0, None, ctypes.c_size_t()):
        return b""
    return Calls(api).info("clGetProgramInfo", program, CL.PROGRAM_SOURCE).rstrip(b"\0")


@device
def no_compiler(api):
    """An embedded device that takes only binaries."""
    be_embedded(api)
    report(api, "Device", CL.DEVICE_COMPILER_AVAILABLE, np.uint32(CL.FALSE))
    report(api, "Device", CL.DEVICE_LINKER_AVAILABLE, np.uint32(CL.FALSE))

    @api.wraps("clBuildProgram", "clCompileProgram")
    def build(inner, program, *rest):
        return CL.COMPILER_NOT_AVAILABLE if _source(api, program) else inner(program, *rest)

    api.wraps("clLinkProgram")(lambda *_: Made(0, CL.LINKER_NOT_AVAILABLE))


@device
def small_allocations(api):
    """An embedded device on which no memory object is larger than 1 MB."""
    be_embedded(api)
    report(api, "Device", CL.DEVICE_MAX_MEM_ALLOC_SIZE, np.uint64(_MB))
    report(
        api, "Device", CL.DEVICE_GLOBAL_MEM_SIZE, np.uint64(4 * _MB)
    )  # the most that goes with it
    report(api, "Device", CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE, np.uint64(_MB // 16))
    report(api, "Device", CL.DEVICE_IMAGE_MAX_BUFFER_SIZE, np.uintp(_MB // 16))

    @api.wraps("clCreateBuffer", "clCreateBufferWithProperties")
    def buffer(inner, *arguments):
        return Made(0, CL.INVALID_BUFFER_SIZE) if arguments[-2] > _MB else inner(*arguments)

    @api.wraps("clCreateImage", "clCreateImageWithProperties")
    def image(inner, *arguments):
        made = inner(*arguments)
        if made.code == CL.SUCCESS and ask(api, "MemObject", made.handle, CL.MEM_SIZE) > _MB:
            api.clReleaseMemObject(made.handle)
            return Made(0, CL.MEM_OBJECT_ALLOCATION_FAILURE)
        return made


@device
def small_work_items(api):
    """A work-group has at most 8 work-items along each dimension."""
    most = 8
    report(api, "Device", CL.DEVICE_MAX_WORK_ITEM_SIZES, np.full(3, most, np.uintp))

    def required(queue, kernel):
        sizes = np.zeros(3, np.uintp)
        on = ask(api, "CommandQueue", queue, CL.QUEUE_DEVICE)
        query = CL.KERNEL_COMPILE_WORK_GROUP_SIZE
        api.clGetKernelWorkGroupInfo(kernel, on, query, sizes.nbytes, sizes, None)
        return sizes.tolist()

    @api.wraps("clEnqueueNDRangeKernel")
    def enqueue(inner, queue, kernel, dimensions, offset, size, local, *events):
        if queue and kernel and size and 1 <= dimensions <= 3:
            group = words(local, dimensions) or required(queue, kernel)
            if max(group) > most:
                return CL.INVALID_WORK_ITEM_SIZE
            if not local and not any(group):  # the driver's own choice could be too large
                first = words(size, 1)[0]
                local = [max(n for n in range(1, most + 1) if first % n == 0), 1, 1]
        return inner(queue, kernel, dimensions, offset, size, local, *events)


# Only the preprocessor knows which types a source uses, so a copy is compiled after these lines.
_WITHOUT_OPTIONAL_IMAGES = b"""
#define image3d_t this_device_has_no_3d_images
#define IS_ARRAY(image) __builtin_types_compatible_p(__typeof__(image), write_only image2d_array_t)
""" + b"".join(
    b"#undef write_image%b\n"
    b"#define write_image%b(image, ...) (void)sizeof(char[IS_ARRAY(image) ? -1 : 1])\n" % (to, to)
    for to in (b"f", b"h", b"i", b"ui")
)


@device
def embedded_1_2(api):
    """An embedded device of OpenCL 1.2, without 3D images or writes to 2D image arrays."""
    be_embedded(api)
    be_1_2(api)
    change_extensions(api, remove=["cl_khr_3d_image_writes", "cles_khr_2d_image_array_writes"])
    predefine(api, "cl_khr_3d_image_writes", None)
    for axis in ("WIDTH", "HEIGHT", "DEPTH"):
        report(api, "Device", getattr(CL, f"DEVICE_IMAGE3D_MAX_{axis}"), np.uintp(0))

    @api.wraps("clCreateImage")
    def image(inner, context, flags, format, description, host):
        if description and memory_at(description, np.uint32)[0] == CL.MEM_OBJECT_IMAGE3D:
            return Made(0, CL.INVALID_OPERATION)
        return inner(context, flags, format, description, host)

    @api.wraps("clCreateFromGLTexture")
    def texture(inner, context, flags, target, *rest):
        if target == _GL_TEXTURE_3D:
            return Made(0, CL.INVALID_OPERATION)
        return inner(context, flags, target, *rest)

    @api.wraps("clBuildProgram")
    def build(inner, program, count, devices, options, *rest):
        source = _source(api, program)
        if re.search(rb"image3d|image2d_array", source + ctypes.string_at(options or b"")):
            context = ask(api, "Program", program, CL.PROGRAM_CONTEXT)
            text = _WITHOUT_OPTIONAL_IMAGES + source
            trial = api.clCreateProgramWithSource(context, 1, [text], None).handle
            code = api.clCompileProgram(trial, count, devices, options, 0, None, None, None, None)
            api.clReleaseProgram(trial)
            if code:
                return CL.BUILD_PROGRAM_FAILURE
        return inner(program, count, devices, options, *rest)
