"""A function on the device: building its kernel, and running it on blocks of arguments."""

from collections.abc import Iterator, Sequence

import numpy as np

from clcheck import CL, CLError, Failure, Handle, Rig

from . import source
from .device import build_options, requirements
from .function import Function
from .scalars import Array, Arrays, Scalar, pick
from .sizes import BLOCK, GROUP, RUN, STEP

_FILL = 0xA5  # What a result that was never written looks like.


class Kernel:
    def __init__(self, rig: Rig, function: Function, scalar: Scalar, widths: Sequence[int]) -> None:
        self._rig, self._widths = rig, widths
        self._parameters, self._results = function.parameters(scalar), function.results(scalar)
        program = _build(rig, function, scalar, widths)
        self._handle = rig.cl.kernel(program, f"apply_{scalar.name}")
        query = (self._handle, rig.device_id, CL.KERNEL_WORK_GROUP_SIZE)
        of_kernel = rig.call.info("clGetKernelWorkGroupInfo", *query).number
        of_device = int(rig.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[0])
        self._group = GROUP if min(of_kernel, of_device) >= GROUP else 1
        # For each element, every buffer has room for one argument, or for a result at each width.
        sizes = [parameter.scalar.dtype.itemsize for parameter in self._parameters]
        sizes += [result.dtype.itemsize * len(widths) for result in self._results]
        room = min(
            rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] // max(sizes),
            rig.device.limits[CL.DEVICE_GLOBAL_MEM_SIZE] // 2 // sum(sizes),
        )
        self._longest = min(max(room // STEP, 1) * STEP, BLOCK)
        self._capacity = 0
        self._buffers: list[Handle] = []
        self._planes: list[Array] = []

    def parts(self, args: Arrays) -> Iterator[Arrays]:
        """A block, in pieces that the device has room for."""
        for start in range(0, len(args[0]), self._longest):
            yield pick(args, slice(start, start + self._longest))

    def __call__(self, args: Arrays) -> dict[int, Arrays]:
        """The results at each width. They are overwritten by the next call."""
        cl, count = self._rig.cl, len(args[0])
        if count > self._capacity:
            self._allocate(min(2 * count, self._longest))
        for buffer, arg in zip(self._buffers, args, strict=False):
            cl.write(buffer, arg)
        planes = [plane[: count * len(self._widths)] for plane in self._planes]
        with self._rig.call.scope():
            cl.launch(self._handle, count // RUN, [self._group])
            for buffer, plane in zip(self._buffers[len(args) :], planes, strict=True):
                self._rig.call.clEnqueueReadBuffer(
                    cl.queue, buffer, CL.TRUE, 0, plane.nbytes, plane, 0, None, None
                )
        return {
            width: tuple(plane[i * count : (i + 1) * count] for plane in planes)
            for i, width in enumerate(self._widths)
        }

    def _allocate(self, capacity: int) -> None:
        for buffer in self._buffers:
            self._rig.call.release(buffer)
        inputs = [np.zeros(capacity, parameter.scalar.dtype) for parameter in self._parameters]
        self._planes = [np.empty(capacity * len(self._widths), r.dtype) for r in self._results]
        for plane in self._planes:
            plane.view(np.uint8).fill(_FILL)
        self._capacity = capacity
        self._buffers = [self._rig.cl.buffer(array) for array in (*inputs, *self._planes)]
        self._rig.cl.set_arguments(self._handle, *self._buffers, np.uint32(RUN))


def read_macros(rig: Rig, function: Function) -> dict[str, int]:
    names = [name for name in function.given if name != "T"]
    if not names:
        return {}
    indices, defines = np.arange(len(names), dtype=np.int32), {"MACROS": ", ".join(names)}
    values = rig.cl.run_kernel(source.file("macros.cl"), indices, defines=defines)
    return dict(zip(names, values.tolist(), strict=True))


def _build(rig: Rig, function: Function, scalar: Scalar, widths: Sequence[int]) -> Handle:
    """One program serves all of a function's types, as starting the compiler is much of the cost.

    If it is refused, smaller ones find out which type and widths are to blame.
    """

    def attempt(scalars: Sequence[Scalar], widths: Sequence[int]) -> Handle | CLError:
        try:
            options = build_options(function, rig.device)
            return rig.cl.build(source.program(function, scalars, widths), options)
        except CLError as refusal:
            return refusal

    def supported(other: Scalar) -> bool:
        return not any(need.missing(rig.device) for need in requirements(function, other))

    for scalars in (list(filter(supported, function.types)), [scalar]):
        program = attempt(scalars, widths)
        if isinstance(program, Handle):
            return program
    refused = [width for width in widths if isinstance(attempt([scalar], [width]), CLError)]
    where = ", ".join(map(str, refused or widths))
    symptoms = [f"width {width} does not build" for width in refused or widths]
    raise Failure(f"{function.name} does not build at width {where}: {program}", symptoms=symptoms)
