"""cl_ext_buffer_device_address: a buffer with an address that kernels can use."""

import numpy as np

from clcheck import CL, Array, Context, Handle, Pointer, Rig, compiler, expect_equal, extension
from clcheck.kit.errors import CallTable, Fixtures, WarnOnly, fixture
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import (
    any_kernel,
    area,
    base_alignment,
    expect_holds,
    has,
    launch,
    step_kernel,
    stepped,
    sub_buffer,
)
from clcheck_runtime.shared_memory.kinds import pointer_kernel
from clcheck_runtime.tables import add_table

# Older revisions pass a pointer to the address.
family = area(
    "device_addresses",
    extension("cl_ext_buffer_device_address", "1.0.2"),
    compiler(),
    section="API#cl_ext_buffer_device_address",
)
FAMILIES = [family]
_WIDE = has("64-bit addresses", CL.DEVICE_ADDRESS_BITS, 64)


def _buffer(cl: Context, data: Array) -> Handle:
    properties = [CL.MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL.TRUE, 0]
    flags = CL.MEM_READ_WRITE | CL.MEM_COPY_HOST_PTR
    made: Handle = cl.call.clCreateBufferWithProperties(
        cl.handle, properties, flags, data.nbytes, data
    )
    return made


def _address(cl: Context, buffer: int) -> Pointer:
    answer = cl.call.info("clGetMemObjectInfo", buffer, CL.MEM_DEVICE_ADDRESS_EXT)
    expect_equal(len(answer), 8, "the size of CL_MEM_DEVICE_ADDRESS_EXT")
    return Pointer(answer.number, "clSetKernelArgDevicePointerEXT")


def _declare(cl: Context, kernel: int, *addresses: int) -> None:
    listed = np.array(addresses, np.uint64)
    cl.call.clSetKernelExecInfo(kernel, CL.KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, listed.nbytes, listed)


@family.case("argument")
def serves_as_an_argument(rig: Rig) -> None:
    """An address in a buffer is an argument, and it stays the same."""
    cl, values = rig.cl, rig.random("uint", 256)
    buffer = _buffer(cl, values)
    address = _address(cl, buffer)
    for start in (0, 33):
        launch(cl, step_kernel(cl, address + 4 * start, 1), 64)
        values[start : start + 64] = stepped(values[start : start + 64], 1)
        expect_holds(cl, buffer, values)
        cl.write(buffer, values := ~values)
    expect_equal(_address(cl, buffer), address, "the address after use")


@family.case("same_address", needs=[_WIDE])
def is_what_a_kernel_sees(rig: Rig) -> None:
    """A kernel sees a buffer at its address, and a sub-buffer at that plus its origin."""
    cl, origin = rig.cl, base_alignment(rig.device)
    buffer = _buffer(cl, np.zeros(2 * origin, np.uint8))
    for argument, offset in ((buffer, 0), (sub_buffer(cl, buffer, origin, origin), origin)):
        with rig.subcase("the sub-buffer" if offset else "the buffer"):
            expected = np.array([_address(cl, buffer) + offset], np.uint64)
            out, options = cl.output(expected), newest_c_std(rig.device)
            launch(cl, pointer_kernel(cl, options, "address_of", out, argument), 1)
            expect_holds(cl, out, expected, "the address")


@family.case("indirect", needs=[_WIDE])
def reaches_other_buffers(rig: Rig) -> None:
    """A kernel follows addresses into the buffers of its exec info."""
    cl, nodes = rig.cl, np.zeros((5, 2), np.uint64)
    buffers = [_buffer(cl, node) for node in nodes]
    addresses = [_address(cl, buffer) for buffer in buffers[1:]]
    nodes[:-1, 0], nodes[:, 1] = addresses, rig.random("ushort", 5)
    for buffer, node in zip(buffers, nodes, strict=True):
        cl.write(buffer, node)
    kernel = pointer_kernel(cl, newest_c_std(rig.device), "walk", buffers[0])
    _declare(cl, kernel, *addresses)
    launch(cl, kernel, 1)
    nodes[:, 1] = np.cumsum(nodes[:, 1])
    for buffer, node in zip(buffers, nodes, strict=True):
        expect_holds(cl, buffer, node)


@fixture
def _any_address(fixtures: Fixtures) -> Pointer:
    return _address(fixtures.cl, _buffer(fixtures.cl, np.zeros(64, np.uint8)))


_table = CallTable()
_call = _table.call(
    "clSetKernelArgDevicePointerEXT", kernel=any_kernel, index=0, value=_any_address
)
_call.refuses("index_too_large", CL.INVALID_ARG_INDEX, index=2)
_call.refuses(
    "no_pointer_there", CL.INVALID_ARG_INDEX, WarnOnly("3.1 added the rule", before="3.1"), index=1
)

_call = _table.call(
    "clGetMemObjectInfo",
    buffer=Fixtures.buffer,
    name=CL.MEM_SIZE,
    size=64,
    value=Fixtures.host,
    size_ret=None,
)
_call.drop("valid", "null_buffer")
_call.refuses("address_of_plain_buffer", CL.INVALID_OPERATION, name=CL.MEM_DEVICE_ADDRESS_EXT)
add_table(family, _table)
