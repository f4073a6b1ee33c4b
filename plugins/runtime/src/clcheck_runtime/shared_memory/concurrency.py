"""Fine-grained SVM while a kernel runs."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clcheck import CL, Handle, Rig, Skip, compiler, expect_equal, memory_at, predicate
from clcheck.kit.races import open_later
from clcheck.kit.types import newest_c_std
from clcheck_runtime.common import Argument, launch, source, stepped
from clcheck_runtime.shared_memory.kinds import ATOMICS, FINE, SYSTEM, Block, Kind, pointer_kernel
from clcheck_runtime.shared_memory.kinds import SVM_FAMILY as family

_SECTION = "API#_memory_consistency_for_svm_allocations"
_ALL_DEVICES = predicate(
    "atomics with the scope of all devices",
    lambda d: d.c_version == (2, 0) or "__opencl_c_atomic_scope_all_devices" in d.c_features,
)
_TURNS = [1 << power for power in (12, 15, 18, 21)]
_RELAXED = 0  # the C compiler's __ATOMIC_RELAXED
_NEVER_MET = "the host never acted while the kernel ran, so the case shows nothing"


@family.case(
    "neighbours.{kind}",
    kind=[FINE, ATOMICS, SYSTEM],
    needs=lambda kind: [kind.need, compiler()],
    section=_SECTION,
)
def shares_with_neighbours(rig: Rig, kind: Kind) -> None:
    """The host may write the words between those of a kernel that is under way."""
    values = rig.random("uint", 4096)
    block, gate = Block(rig.cl, kind, values), rig.cl.user_event()
    kernel = pointer_kernel(rig.cl, newest_c_std(rig.device), "step_every_other", block.pointer)
    odd, rounds = memory_at(block.pointer, np.uint32, values.size)[1::2], 0
    with open_later(rig, gate, 0.002), ThreadPoolExecutor(1) as thread:
        event = launch(rig.cl, kernel, values.size // 2, gate)
        waiting = thread.submit(rig.cl.wait, event)
        while not rounds or not waiting.done():
            odd += 1
            rounds += 1
    waiting.result()
    values[::2], values[1::2] = stepped(values[::2], 1), values[1::2] + np.uint32(rounds)
    block.expect(values)


def _host_atomic(name: str) -> Callable[..., int]:
    try:
        function = ctypes.CDLL("libatomic.so.1")[f"__atomic_{name}_4"]
    except OSError:
        raise Skip("needs libatomic.so.1 on the host") from None
    function.argtypes = [ctypes.c_void_p, ctypes.c_uint32, ctypes.c_int]
    function.restype = ctypes.c_uint32
    return function


def _beside(rig: Rig, act: Callable[[], object], name: str, *arguments: Argument) -> None:
    """Act again and again until a kernel has ended. A driver may run that in the calling thread."""
    program = rig.cl.build(source("svm_atomics.cl"), newest_c_std(rig.device))
    kernel: Handle = rig.cl.kernel(program, name, *arguments)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(lambda: rig.cl.wait(launch(rig.cl, kernel, 1)))
        while not running.done():
            act()
    running.result()


_NEEDS = [ATOMICS.need, _ALL_DEVICES, compiler()]


@family.case("host_atomics.contention", needs=_NEEDS, section=_SECTION)
def loses_no_increment(rig: Rig) -> None:
    """The atomic increments of the host and of a kernel all count."""
    add = _host_atomic("fetch_add")
    for turns in _TURNS:
        block, seen = Block(rig.cl, ATOMICS, np.zeros(1, np.uint32)), list[int]()

        def increment(cell: int = block.pointer, seen: list[int] = seen) -> None:
            seen.append(add(cell, 1, _RELAXED) - len(seen))  # the kernel's share so far

        increment()  # so that the host has a share even if it gets no core while the kernel runs
        _beside(rig, increment, "add", block.pointer, np.uint32(turns))
        block.expect(np.array([turns + len(seen)], np.uint32), "the total")
        if sum(0 < share < turns for share in seen) > 100:
            return
    rig.warn(_NEVER_MET)


@family.case("host_atomics.conversation", needs=_NEEDS, section=_SECTION)
def hears_the_host(rig: Rig) -> None:
    """The host sees a running kernel's atomic store, and the kernel the host's answer."""
    add, exchange = _host_atomic("fetch_add"), _host_atomic("exchange")
    for turns in (1 << 20, 1 << 24, 1 << 27):
        cells = Block(rig.cl, ATOMICS, np.zeros(2, np.uint32))
        heard = rig.cl.buffer(np.zeros(1, np.uint32), CL.MEM_WRITE_ONLY)

        def answer(first: int = cells.pointer) -> None:
            if add(first, 0, _RELAXED):
                exchange(first + 4, 42, _RELAXED)

        _beside(rig, answer, "listen", cells.pointer, heard, np.uint32(turns))
        if got := int(rig.cl.read(heard, np.zeros(1, np.uint32))[0]):
            expect_equal(got, 42, "what the kernel heard")
            cells.expect(np.array([1, 42], np.uint32))
            return
    rig.warn("the kernel never heard the host; no forward progress is promised")
