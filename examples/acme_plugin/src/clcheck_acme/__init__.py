"""A vendor's plugin: a family with tests of extensions, a flag and a reporter."""

import ctypes
import json
from collections import Counter

import numpy as np

from clcheck import (
    CL,
    Config,
    Family,
    Options,
    Rig,
    Run,
    compiler,
    expect_equal,
    extension,
    predicate,
    write_atomically,
)

SOURCE = """
kernel void test(global T *out, global const T *in)
{
    out[get_global_id(0)] = FUNCTION(in[get_global_id(0)]);
}
"""
POPCOUNT = {"T": "uint", "FUNCTION": "popcount"}

HAS_DEVICE_USM = predicate(
    "USM on the device", lambda device: device.limits[CL.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL]
)

family = Family("acme", needs=[compiler()])


@family.case("popcount.{kind}", kind=["uchar", "ushort", "uint"])
def counts_bits(rig: Rig, kind: str) -> None:
    """popcount gives the number of bits that are set."""
    values = rig.random(kind, rig.config.option.acme_samples)
    got = rig.cl.run_kernel(SOURCE, values, defines={"T": kind, "FUNCTION": "popcount"})
    expect_equal(got, [value.bit_count() for value in values.tolist()])


@family.case("bit_reverse", needs=[extension("cl_khr_extended_bit_ops")])
def reverses_bits(rig: Rig) -> None:
    """bit_reverse mirrors its argument's bits."""
    values = rig.random("uint", rig.config.option.acme_samples)
    got = rig.cl.run_kernel(SOURCE, values, defines={"T": "uint", "FUNCTION": "bit_reverse"})
    expect_equal(got, [int(f"{value:032b}"[::-1], 2) for value in values.tolist()])


@family.case("command_buffer", needs=[extension("cl_khr_command_buffer")])
def replays_commands(rig: Rig) -> None:
    """Each run of a command buffer copies, and then fills, as its sync points say."""
    cl, call = rig.cl, rig.call
    queue = cl.new_queue(rig.device.limits[CL.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR])
    zeros = np.zeros(rig.config.option.acme_samples, np.uint32)
    sevens = zeros + 7
    source, target = cl.buffer(zeros), cl.buffer(zeros)

    commands = call.clCreateCommandBufferKHR(1, [queue], None)
    copied, size = ctypes.c_uint32(), zeros.nbytes
    call.clCommandCopyBufferKHR(
        commands, None, None, source, target, 0, 0, size, 0, None, copied, None
    )
    call.clCommandFillBufferKHR(
        commands, None, None, source, sevens, 4, 0, size, 1, [copied.value], None, None
    )
    call.clFinalizeCommandBufferKHR(commands)

    for run in ("first run", "second run"):
        with rig.subcase(run):
            values = rig.random("uint", len(zeros))
            cl.write(source, values)
            cl.wait(call.enqueue("clEnqueueCommandBufferKHR", 0, None, commands))
            expect_equal(cl.read(target, values), values, "the copy")
            expect_equal(cl.read(source, sevens), sevens, "the fill")


@family.case("usm", needs=[extension("cl_intel_unified_shared_memory"), HAS_DEVICE_USM])
def uses_device_memory(rig: Rig) -> None:
    """A kernel reads and writes through pointers into one allocation of device memory."""
    cl, call = rig.cl, rig.call
    values = rig.random("uint", rig.config.option.acme_samples)
    got, size = values.copy(), values.nbytes

    memory = call.clDeviceMemAllocINTEL(cl.handle, rig.device_id, None, 2 * size, 0)
    call.enqueue("clEnqueueMemcpyINTEL", cl.queue, CL.FALSE, memory, values, size)
    kernel = cl.kernel(cl.build(SOURCE, defines=POPCOUNT), "test", memory + size, memory)
    cl.launch(kernel, len(values))
    call.enqueue("clEnqueueMemcpyINTEL", cl.queue, CL.TRUE, got, memory + size, size)
    expect_equal(got, [value.bit_count() for value in values.tolist()])


@family.case("pyopencl")
def uses_pyopencl(rig: Rig) -> None:
    """popcount works on pyopencl's arrays."""
    import pyopencl  # here, so that listing the cases does not wait for it
    import pyopencl.array

    queue = rig.cl.as_pyopencl()
    values = rig.random("uint", rig.config.option.acme_samples)
    given = pyopencl.array.to_device(queue, values)
    got = given.copy()

    # pyopencl.Program(...).build() works too, but adds options of its own.
    program = rig.cl.build(SOURCE, defines=POPCOUNT)
    kernel = pyopencl.Kernel(pyopencl.Program.from_int_ptr(program), "test")
    kernel(queue, values.shape, None, got.data, given.data)  # type: ignore[arg-type]
    expect_equal(got.get(), [value.bit_count() for value in values.tolist()])


def clcheck_families() -> list[Family]:
    return [family]


def clcheck_options(options: Options) -> None:
    options.add("--acme-samples", type=int, default=4096, metavar="N", help="inputs for each case")


def clcheck_run_finished(config: Config, run: Run) -> None:
    """Leave a count of our own results for a dashboard."""
    ours = Counter(result.status for result in run.results() if result.id.startswith("acme."))
    with write_atomically(run.folder / "acme.json") as file:
        json.dump({"samples": config.option.acme_samples, **ours}, file)
