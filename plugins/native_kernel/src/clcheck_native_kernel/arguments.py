"""The argument block."""

import numpy as np

from clcheck import CL, Array, Family, Rig, expect, expect_equal, unlike
from clcheck_native_kernel.native import CAPABLE, block_at, enqueue

family = Family("native_kernel.args", needs=[CAPABLE], section="API#clEnqueueNativeKernel")

_SIZES = (1, 3, 8, 63, 1024, 4097, 65537)


def _seen_by_function(rig: Rig, block: Array, wait: list[int]) -> list[Array]:
    seen: list[Array] = []
    enqueue(
        rig, lambda at: seen.append(block_at(at, np.uint8, block.size).copy()), block, wait=wait
    )
    return seen


@family.case("sizes")
def whole_block_arrives(rig: Rig) -> None:
    """The function gets all cb_args bytes of the block."""
    for size in _SIZES:
        with rig.subcase(f"{size} bytes"):
            block = rig.random("uchar", size)
            seen = _seen_by_function(rig, block, [])
            rig.cl.finish()
            expect_equal(len(seen), 1, "calls of the function")
            expect_equal(seen[0], block, "the block")


@family.case("copied_at_enqueue")
def block_is_copied_at_enqueue(rig: Rig) -> None:
    """The block is copied by the time clEnqueueNativeKernel returns, so the caller may reuse it."""
    for size in _SIZES:
        with rig.subcase(f"{size} bytes"):
            gate, block = rig.cl.user_event(), rig.random("uchar", size)
            original = block.copy()
            seen = _seen_by_function(rig, block, [gate])
            block[:] = unlike(original)
            rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
            rig.cl.finish()
            expect_equal(len(seen), 1, "calls of the function")
            expect_equal(
                seen[0], original, "the block, overwritten by the caller after the enqueue"
            )


@family.case("callers_block_untouched")
def callers_block_is_untouched(rig: Rig) -> None:
    """Handles are replaced in the copy, and the function gets the copy: the original stays."""
    block = rig.random(np.uintp, 4)
    block[2] = rig.cl.buffer(np.zeros(4, np.uint32))
    original, calls = block.copy(), []

    def overwrite(address: int | None) -> None:
        calls.append(address)
        block_at(address, np.uintp, len(block)).fill(0)

    enqueue(rig, overwrite, block, slots=[2])
    expect_equal(block, original, "the caller's block after the enqueue")
    rig.cl.finish()
    expect_equal(len(calls), 1, "calls of the function")
    expect_equal(block, original, "the caller's block after the function ran")


@family.case("beside_handles")
def values_beside_handles_survive(rig: Rig) -> None:
    """Only the locations in args_mem_loc are replaced, even if another holds a buffer's handle."""
    block = rig.random(np.uintp, 5)
    block[1] = block[3] = rig.cl.buffer(np.zeros(4, np.uint32))
    seen: list[Array] = []
    enqueue(rig, lambda at: seen.append(block_at(at, np.uintp, 5).copy()), block.copy(), [1])
    rig.cl.finish()
    expect_equal(len(seen), 1, "calls of the function")
    expect_equal(np.delete(seen[0], 1), np.delete(block, 1), "the words that were not listed")
    expect(seen[0][1] != block[1], "expected a pointer at the listed location, got the handle")


@family.case("none")
def no_arguments(rig: Rig) -> None:
    """NULL args with cb_args 0 and no buffers is valid, and the function runs."""
    calls: list[int | None] = []
    enqueue(rig, calls.append)
    rig.cl.finish()
    expect_equal(len(calls), 1, "calls of the function")
