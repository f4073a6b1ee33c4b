"""A plugin that calls what it has not declared."""

import ctypes
import gc
import weakref

import numpy as np

from clcheck import (
    CL,
    Family,
    Pointer,
    device_version,
    expect,
    expect_code,
    expect_equal,
    extension,
    memory_at,
    predicate,
)

family = Family("reg")
SOURCE = "kernel void add(global int *p, int n) { p[get_global_id(0)] += n; }"
SVM = [predicate("SVM", lambda device: device.limits[CL.DEVICE_SVM_CAPABILITIES])]
USM = [extension("cl_intel_unified_shared_memory")]
COMMAND_BUFFER = "cl_khr_command_buffer"
MUTABLE_ARGUMENTS = [
    extension(f"{COMMAND_BUFFER}_mutable_dispatch", "0.9.2"),
    predicate(
        "mutable arguments",
        lambda device: (
            device.limits[CL.DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR]
            & CL.MUTABLE_DISPATCH_ARGUMENTS_KHR
        ),
    ),
]
FREES = ("clSVMFree", "clMemFreeINTEL")
log = []


def clcheck_families():
    return [family]


def clcheck_wrap_api(api):
    @api.wraps_all
    def note(name, inner, *arguments):
        log.append(name)
        return inner(*arguments)


def svm(rig, size=64):
    return rig.call.clSVMAlloc(rig.cl.handle, CL.MEM_READ_WRITE, size, 0)


def usm(rig, size=64):
    return rig.call.clSharedMemAllocINTEL(rig.cl.handle, rig.device_id, [0], size, 0)


MEMORY = {"svm": (svm, SVM, "clEnqueueSVMMemcpy"), "usm": (usm, USM, "clEnqueueMemcpyINTEL")}
EACH_MEMORY = {"kind": MEMORY, "needs": lambda kind: MEMORY[kind][1]}


@family.case("{kind}.kernel_argument", **EACH_MEMORY)
def kernel_argument(rig, kind):
    allocate, _, copy = MEMORY[kind]
    values, pointer = np.arange(16, dtype=np.int32), allocate(rig)
    rig.call.enqueue(copy, rig.cl.queue, CL.TRUE, pointer, values, 64)
    rig.cl.launch(rig.cl.kernel(rig.cl.build(SOURCE), "add", pointer + 32, np.int32(100)), 8)
    rig.call.enqueue(copy, rig.cl.queue, CL.TRUE, values, pointer, 64)
    expect_equal(values, [*range(8), *range(108, 116)])


@family.case("{kind}.freed_after_its_commands", **EACH_MEMORY)
def freed_after_its_commands(rig, kind):
    allocate, _, copy = MEMORY[kind]
    with rig.subcase("leaves a command waiting"):
        gate, source = rig.cl.user_event(), np.ones(64, np.uint8)
        rig.call.enqueue(copy, rig.cl.new_queue(), CL.FALSE, allocate(rig), source, 64, wait=[gate])
        lent = weakref.ref(source)
        del source
        gc.collect()
        expect(lent() is not None, "the source was not kept alive")
        log.clear()
    steps = [name for name in log if name in ("clSetUserEventStatus", "clFinish", *FREES)]
    expect(list(dict.fromkeys(steps))[:2] == ["clSetUserEventStatus", "clFinish"], steps)
    expect([name for name in steps if name in FREES] == steps[-1:], steps)


@family.case("{kind}.outlasts_an_open_event", **EACH_MEMORY)
def outlasts_an_open_event(rig, kind):
    allocate, _, copy = MEMORY[kind]
    with rig.call.scope():
        gate = rig.cl.user_event()
        with rig.subcase("waits for the case"):
            pointer = allocate(rig)
            rig.call.enqueue(copy, rig.cl.queue, CL.FALSE, pointer, bytes(64), 64, wait=[gate])
        expect(not pointer.released, "freed under a command")
    expect(pointer.released, "never freed")


@family.case("svm.freed_once.{how}", how=["release", "call", "raw", "enqueue"], needs=SVM)
def freed_once(rig, how):
    with rig.call.scope():
        pointer = svm(rig)
        if how == "release":
            rig.call.release(pointer)
        elif how == "enqueue":
            rig.call.enqueue("clEnqueueSVMFree", rig.cl.queue, 1, [pointer], None, None)
        else:
            expect(getattr(rig, how).clSVMFree(rig.cl.handle, int(pointer)) is None, "not void")
        log.clear()
    expect("clSVMFree" not in log, "freed twice")


@family.case("svm.refused", needs=SVM)
def refused(rig):
    expect_equal(rig.raw.clSVMAlloc(rig.cl.handle, CL.MEM_READ_WRITE, 0, 0), 0)


@family.case("svm.mapped", needs=SVM)
def mapped(rig):
    pointer, queue = svm(rig), rig.cl.queue
    rig.call.enqueue("clEnqueueSVMMemFill", queue, pointer, np.int32([5]), 4, 64)
    rig.cl.launch(
        rig.cl.kernel(rig.cl.build(SOURCE), "add", Pointer(int(pointer)), np.int32(1)), 16
    )
    rig.call.enqueue("clEnqueueSVMMap", queue, CL.TRUE, CL.MAP_READ, pointer, 64)
    expect_equal(memory_at(pointer, np.int32, 16), [6] * 16)
    rig.call.enqueue("clEnqueueSVMUnmap", queue, pointer)


@family.case("commands.sync_points", needs=[extension(COMMAND_BUFFER)])
def sync_points(rig):
    """Two cl_uints in a list, and a revision that may have no `properties`."""
    first, second, both = (rig.cl.buffer(np.int32([0, 0])) for _ in range(3))
    with rig.call.scope():
        commands = rig.call.clCreateCommandBufferKHR(1, [rig.cl.queue], None)
        points = [ctypes.c_uint32(), ctypes.c_uint32()]
        for buffer, value, point in zip((first, second), (1, 2), points, strict=True):
            fill = (buffer, np.int32([value]), 4, 0, 8)
            rig.call.clCommandFillBufferKHR(commands, None, None, *fill, 0, None, point, None)
        waits = (2, [point.value for point in points], None, None)
        rig.call.clCommandCopyBufferKHR(commands, None, None, first, both, 0, 0, 4, *waits)
        rig.call.clCommandCopyBufferKHR(commands, None, None, second, both, 0, 4, 4, *waits)
        rig.call.clFinalizeCommandBufferKHR(commands)
        rig.call.enqueue("clEnqueueCommandBufferKHR", 0, None, commands)
        log.clear()
    expect(log.index("clFinish") < log.index("clReleaseCommandBufferKHR"), log)
    expect_equal(rig.cl.read(both, np.int32([1, 2])), [1, 2])


@family.case("commands.properties", needs=[extension(COMMAND_BUFFER)])
def properties(rig):
    commands = rig.call.clCreateCommandBufferKHR(1, [rig.cl.queue], None)
    code = rig.raw.clCommandBarrierWithWaitListKHR(commands, None, [0], 0, None, None, None)
    expect(code in (CL.SUCCESS, CL.INVALID_VALUE), code)


@family.case("commands.mutable", needs=MUTABLE_ARGUMENTS)
def mutable(rig):
    """A struct that points to structs that point to values."""
    cl, call, command = rig.cl, rig.call, ctypes.c_void_p()
    buffer = cl.buffer(np.int32([0]))
    kernel = cl.kernel(cl.build(SOURCE), "add", buffer, np.int32(1))
    flags = [CL.COMMAND_BUFFER_FLAGS_KHR, CL.COMMAND_BUFFER_MUTABLE_KHR, 0]
    commands = call.clCreateCommandBufferKHR(1, [cl.queue], flags)
    fields = [CL.MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL.MUTABLE_DISPATCH_ARGUMENTS_KHR, 0]
    call.clCommandNDRangeKernelKHR(
        commands, None, fields, kernel, 1, None, [1], None, 0, None, None, command
    )
    call.clFinalizeCommandBufferKHR(commands)
    argument = {"arg_index": 1, "arg_size": 4, "arg_value": np.int32([40])}
    config = rig.raw.struct(
        "cl_mutable_dispatch_config_khr", command=command.value, num_args=1, arg_list=[argument]
    )
    kind = CL.STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
    call.clUpdateMutableCommandsKHR(commands, 1, [kind], [config])
    cl.wait(call.enqueue("clEnqueueCommandBufferKHR", 0, None, commands))
    expect_equal(cl.read(buffer, np.int32([40])), [40])


@family.case("plain.structs")
def structs(rig):
    buffer = rig.cl.buffer(np.arange(1024, dtype=np.int32))
    region = rig.raw.struct("cl_buffer_region", size=8)
    part = rig.call.clCreateSubBuffer(buffer, 0, CL.BUFFER_CREATE_TYPE_REGION, region)
    expect_equal(rig.call.info("clGetMemObjectInfo", part, CL.MEM_SIZE).number, 8)
    description = {"image_type": CL.MEM_OBJECT_IMAGE2D, "image_width": 5, "image_height": 3}
    image = rig.call.clCreateImage(rig.cl.handle, 0, [(CL.RGBA, CL.FLOAT)], description, None)
    expect_equal(rig.call.info("clGetImageInfo", image, CL.IMAGE_HEIGHT).number, 3)


@family.case("plain.look_up")
def look_up(rig):
    find = rig.call.clGetExtensionFunctionAddressForPlatform
    expect_equal(find(rig.platform_id, "clNothingACME"), 0)


@family.case("plain.survey")
def survey(rig):
    sizes = CL.DEVICE_MAX_WORK_ITEM_SIZES
    expect_equal(rig.device.info(sizes).array(), rig.info(sizes).array())
    expect_equal(rig.device.limits[CL.DEVICE_VENDOR_ID], rig.info(CL.DEVICE_VENDOR_ID).number)
    expect_equal(rig.device.limits[CL.DEVICE_WARP_SIZE_NV], 0)


@family.case("absent.version", needs=[device_version(most="1.2")])
def absent_version(rig):
    svm(rig)


@family.case("absent.extension")
def absent_extension(rig):
    rig.call.clSetPerfHintQCOM(rig.cl.handle, CL.PERF_HINT_HIGH_QCOM)


@family.case("absent.{name}", name=["newer", "untold"], needs=lambda name: [RANGES[name]])
def absent_revision(rig, name):
    expect(False, "it ran")


RANGES = {
    "newer": extension("cl_khr_byte_addressable_store", ">1.0.0,<9"),
    "untold": extension("cl_acme_assumed", "1.0"),
}


@family.case("refusal.named", needs=[extension(COMMAND_BUFFER)])
def named_refusal(rig):
    with rig.subcase("raw"):
        expect_code(rig.raw.clFinalizeCommandBufferKHR(None), CL.SUCCESS)
    rig.call.clFinalizeCommandBufferKHR(None)
