"""Buffers that show a kernel writing too much, or too little."""

from collections.abc import Callable

import numpy as np

from clcheck.cl.constants import CL
from clcheck.kit.compare import Mismatch, bits_of, expect_same_bits, unlike
from clcheck.kit.context import Context
from clcheck.kit.types import Array
from clcheck.outcomes import Failure, Skip

GUARD_BYTES = 1024
"""What a `GuardedBuffer` takes beyond its contents."""
_GUARD = np.full(GUARD_BYTES, 0xA5, np.uint8)
_SCRAMBLE = 0x1593_A5C6_1593_1593

Compare = Callable[[Array, Array, str], object]


class GuardedBuffer:
    """A buffer whose contents are followed by a known pattern. `handle` is its cl_mem.

    A short overrun is so found, and it cannot damage the heap of a CPU's driver and crash some
    later, innocent case. Raises `Skip` if the device allows no buffer of that size.

        output = GuardedBuffer.output(rig.cl, expected)
        rig.cl.launch(rig.cl.kernel(program, "test", output.handle), len(expected))
        output.expect(expected)

    :param cl: the context.
    :param contents: what it holds at first. Reads give arrays of this type and shape.
    """

    def __init__(self, cl: Context, contents: Array) -> None:
        size = contents.nbytes + GUARD_BYTES
        most = cl.call.info("clGetDeviceInfo", cl.device_id, CL.DEVICE_MAX_MEM_ALLOC_SIZE).number
        if size > most:
            raise Skip(f"needs a CL_DEVICE_MAX_MEM_ALLOC_SIZE of at least {size}")
        self._cl = cl
        self._host = np.concatenate([np.ravel(contents).view(np.uint8), _GUARD])
        self._contents = self._host[:-GUARD_BYTES].view(contents.dtype).reshape(contents.shape)
        self.handle = cl.buffer(self._host)

    @classmethod
    def output(cls, cl: Context, expected: Array) -> "GuardedBuffer":
        """A buffer in which every element is far from the expected one until it is written.

        :param cl: the context.
        :param expected: what the kernel should write.
        """
        return cls(cl, blank_for(expected))

    def write(self, contents: Array) -> None:
        """Replace the contents, and renew the guard.

        :param contents: an array that can be broadcast to the buffer's shape.
        """
        self._contents[...], self._host[-GUARD_BYTES:] = contents, _GUARD
        self._cl.write(self.handle, self._host)

    def read(self, what: str = "the output", *, warn: Callable[[str], None] | None = None) -> Array:
        """The contents, in an array that the next read or write reuses. An overrun fails the case.

        :param what: names the buffer in the message.
        :param warn: such as `rig.warn`, to get that message in place of a failure.
        """
        cl, host = self._cl, self._host
        cl.call.clEnqueueReadBuffer(
            cl.queue, self.handle, CL.TRUE, 0, host.nbytes, host, 0, None, None
        )
        damaged = np.flatnonzero(host[-GUARD_BYTES:] != _GUARD)
        if damaged.size:
            message = f"{what} was written past its end"
            if not warn:
                raise Failure(f"{message}\nbytes {damaged[0]} to {damaged[-1]} after it changed")
            warn(message)
        return self._contents

    def expect(
        self, expected: Array, what: str = "the output", compare: Compare = expect_same_bits
    ) -> None:
        """Check that an `output` was written whole, not beyond its end, and as expected.

        :param expected: what `output` was given.
        :param what: begins a failure's message.
        :param compare: such as `expect_equal`; it is given what came, `expected` and `what`.
        """
        expect_written(self.read(what), expected, what, compare)


def blank_for(expected: Array) -> Array:
    """Values far from the expected ones, which even a faulty kernel is unlikely to compute.

    `unlike` alone gives NaN and the least integer, and those are what faulty kernels give too.
    """
    blank = unlike(expected)
    bits = bits_of(blank)
    kept = np.finfo(blank.dtype).nexp + 2 if blank.dtype.kind == "f" else 1  # so a NaN stays one
    bits ^= bits.dtype.type(_SCRAMBLE % 2 ** (8 * blank.itemsize - kept))
    return blank


def expect_written(got: Array, expected: Array, what: str, compare: Compare) -> None:
    """Compare, and say how many of the wrong elements are still `blank_for` the expected ones."""
    try:
        compare(got, expected, what)
    except Mismatch as mismatch:
        if blanks := np.count_nonzero(bits_of(got) == bits_of(blank_for(expected))):
            hint = f"{blanks} still as the output was filled: never written, it seems"
            mismatch.args = (f"{mismatch}\n{hint}",)
        raise
