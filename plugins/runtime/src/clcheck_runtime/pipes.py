"""Pipes between kernels."""

import numpy as np

from clcheck import CL, Array, Handle, Harm, Rig, compiler, expect_equal
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck.kit.kernels import launch_or_skip
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import (
    UNKNOWN,
    Argument,
    area,
    expect_answers,
    expect_holds,
    has,
    launch,
    source,
)
from clcheck_runtime.sub_groups import SUB_GROUPS
from clcheck_runtime.tables import add_query, add_table

PIPES = has("pipes", CL.DEVICE_MAX_PIPE_ARGS)
family = area("pipes", PIPES, compiler(), smoke=["info"], section="C#pipe-functions")
FAMILIES = [family]
# Each type of packet, and its size.
_PACKETS = {
    "uchar": ("uchar", 1),
    "uint": ("uint", 4),
    "uint8": ("uint8", 32),
    "struct": ("struct { ushort words[7]; }", 14),
}
_RUN = 8  # the packets of one reservation


def _kernel(rig: Rig, packet: str, name: str, *arguments: Argument) -> Handle:
    defines = {"RESERVATIONS": 1} if packet == "uint" else {}
    defines |= {"SUB_GROUPS": 1} if name.endswith("sub_group") else {}
    text = f"typedef {_PACKETS[packet][0]} PACKET;\n{source('pipes.cl')}"
    program = rig.cl.build(text, newest_c_std(rig.device), defines=defines)
    return rig.cl.kernel(program, name, *arguments)


def _pipe(rig: Rig, size: int, packets: int) -> Handle:
    made: Handle = rig.call.clCreatePipe(rig.cl.handle, 0, size, packets, None)
    return made


def _in_turn(rig: Rig, packet: str, verb: str, pipe: Handle, packets: Array, refused: int) -> Array:
    """Write or read packets one by one, of which the last so many must be refused."""
    cl, count = rig.cl, len(packets)
    expected = (np.arange(count) >= count - refused).astype(np.int32)
    buffer, results = cl.buffer(packets), cl.output(expected)
    launch(cl, _kernel(rig, packet, f"{verb}_in_turn", pipe, buffer, results, np.uint32(count)), 1)
    expect_holds(cl, results, expected, f"which calls of {verb}_pipe failed")
    return cl.read(buffer, packets)


# A pipe that is too small for its packets overruns the heap, which would harm later cases.
@family.case("in_order.{packet}", packet=_PACKETS, fresh_process=True)
def is_first_in_first_out(rig: Rig, packet: str) -> None:
    """Packets keep their order from kernel to kernel, as they go round the pipe several times."""
    packets = rig.random("uchar", (50, _PACKETS[packet][1]))
    pipe, ahead = _pipe(rig, packets.shape[1], 13), 5
    _in_turn(rig, packet, "write", pipe, packets[:ahead], 0)
    for start in range(0, 42, 7):
        _in_turn(rig, packet, "write", pipe, packets[ahead + start :][:7], 0)
        expected = packets[start:][:7]
        expect_equal(_in_turn(rig, packet, "read", pipe, ~expected, 0), expected, "the packets")


@family.case("full_and_empty")
def has_a_capacity(rig: Rig) -> None:
    """A pipe counts its packets, and refuses a write when full and a read when empty."""
    packets, pipe = rig.random("uint", 20), _pipe(rig, 4, 16)

    def expect_count(count: int) -> None:
        expected = np.array([count, 16], np.uint32)
        launch(rig.cl, _kernel(rig, "uint", "measure", pipe, out := rig.cl.output(expected)), 1)
        expect_holds(rig.cl, out, expected, "the number of packets, and the capacity")

    expect_count(0)
    _in_turn(rig, "uint", "write", pipe, packets, 4)
    expect_count(16)
    expect_equal(_in_turn(rig, "uint", "read", pipe, ~packets, 4)[:16], packets[:16], "the packets")
    expect_count(0)


@family.case(
    "together.{who}",
    who=["plain", "work_item", "work_group", "sub_group"],
    needs=lambda who: [SUB_GROUPS] * (who == "sub_group"),
)
def serves_many_work_items(rig: Rig, who: str) -> None:
    """Every packet arrives once, and those of one reservation together and in order."""
    cl, packets = rig.cl, rig.rng.permutation(64 * _RUN).astype(np.uint32)
    pipe, got, run = _pipe(rig, 4, packets.size), cl.output(packets), 1 if who == "plain" else _RUN
    items, group = (packets.size, _RUN) if who == "work_group" else (packets.size // run, 1)
    for verb, buffer in (("write", cl.buffer(packets)), ("read", got)):
        launch_or_skip(cl, _kernel(rig, "uint", f"{verb}_{who}", pipe, buffer), items, [group])
    read, written = (sorted(x.reshape(-1, run).tolist()) for x in (cl.read(got, packets), packets))
    expect_equal(read, written, "the runs of packets, sorted")


@family.case("info", harm=Harm.QUERY, section="API#clGetPipeInfo")
def describes_itself(rig: Rig) -> None:
    """A pipe tells its sizes, and is a memory object."""
    pipe = _pipe(rig, 12, 100)
    answers: dict[str, object] = {
        "PIPE_PACKET_SIZE": np.uint32(12),
        "PIPE_MAX_PACKETS": np.uint32(100),
    }
    if rig.device.version >= (3, 0):
        answers["PIPE_PROPERTIES"] = np.zeros(0, np.uintp)
    expect_answers(rig, "clGetPipeInfo", [pipe], answers)
    of_memory = {"MEM_TYPE": np.uint32(CL.MEM_OBJECT_PIPE), "MEM_CONTEXT": np.uintp(rig.cl.handle)}
    expect_answers(rig, "clGetMemObjectInfo", [pipe], of_memory)


@fixture(null=CL.INVALID_MEM_OBJECT)
def _any_pipe(fixtures: Fixtures) -> Handle:
    made: Handle = fixtures.cl.call.clCreatePipe(fixtures.context, 0, 4, 16, None)
    return made


_table = CallTable()
_call = _table.call(
    "clCreatePipe", context=Fixtures.context, flags=0, size=4, packets=16, properties=None
)
_call.refuses("both_flags", CL.SUCCESS, flags=CL.MEM_READ_WRITE | CL.MEM_HOST_NO_ACCESS)
_call.refuses("flag_of_buffers", CL.INVALID_VALUE, flags=CL.MEM_ALLOC_HOST_PTR)
_call.refuses("unknown_property", CL.INVALID_VALUE, properties=[UNKNOWN, 1, 0])
_call.refuses("empty_packet", CL.INVALID_PIPE_SIZE, size=0)
_call.refuses("no_packets", CL.INVALID_PIPE_SIZE, packets=0)
_call.refuses(
    "packet_too_large",
    CL.INVALID_PIPE_SIZE,
    size=lambda rig: rig.device.limits[CL.DEVICE_PIPE_MAX_PACKET_SIZE] + 1,
)
add_query(_table, "clGetPipeInfo", CL.PIPE_PACKET_SIZE, pipe=_any_pipe)
add_table(family, _table)
