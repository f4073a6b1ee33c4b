"""What is made and released many times leaves nothing behind."""

from itertools import starmap

import numpy as np

from clcheck import CL, Rig, expect, expect_equal, predicate
from clcheck_runtime.common import NO_EVENTS, area
from clcheck_runtime.gauges import OF_THE_PROCESS, Gauge, still_growing
from clcheck_runtime.objects import KINDS, Kind, Shop, program_for

family = area("leaks", smoke=["buffer", "image_of_buffer"], section="API#_glossary")
FAMILIES = [family]
_MEMORY_LEAKS = "memory leaks"
# The cycles in each batch. Only a driver whose figures grow goes through them all.
_BATCHES = (64, 128, 256, 512, 1024, 2048, 4096)
_ENOUGH_IF_KNOWN = 5  # of those batches; the other two are three quarters of the cycles
_FEW = (2, 2, 4, 4)  # first, for what is slow to make


def _count(rig: Rig, function: str, handle: int, query: int) -> Gauge:
    return Gauge(lambda: rig.call.info(function, handle, query).number, 0.25)


def _reference_counts(rig: Rig, shop: Shop) -> dict[str, Gauge]:
    counted = {
        "context": ("clGetContextInfo", shop.cl.handle, CL.CONTEXT_REFERENCE_COUNT),
        "queue": ("clGetCommandQueueInfo", shop.cl.queue, CL.QUEUE_REFERENCE_COUNT),
        "buffer": ("clGetMemObjectInfo", shop.buffer, CL.MEM_REFERENCE_COUNT),
        "target": ("clGetMemObjectInfo", shop.target, CL.MEM_REFERENCE_COUNT),
        "program": ("clGetProgramInfo", shop.program, CL.PROGRAM_REFERENCE_COUNT),
        "kernel": ("clGetKernelInfo", shop.kernel, CL.KERNEL_REFERENCE_COUNT),
    }
    return {
        f"references to the {name}": _count(rig, *query)
        for name, query in counted.items()
        if query[1]
    }


def _growth(name: str, slope: float) -> str:
    return f"the {name} keep growing, by {slope:.3g} each time"


@family.case("{kind}", kind=KINDS, needs=lambda kind: kind.needs, timeout=900)
def stops_growing(rig: Rig, kind: Kind) -> None:
    """Reference counts, memory, threads and descriptors stop growing."""
    shop = Shop(rig, rig.call, program_for(rig))

    def cycle() -> None:
        with rig.call.scope():
            kind.use(shop)
        shop.cl.finish()
        rig.raw.forget_borrowed()

    cycle()
    gauges = _reference_counts(rig, shop) | OF_THE_PROCESS
    if kind.cost != "quick":
        suspects = still_growing(gauges, cycle, _FEW)
        for name in (name for name in suspects if gauges[name].is_memory):
            rig.warn(f"{_growth(name, suspects[name])}; a cache might hold all {sum(_FEW)}")
        gauges = {name: gauges[name] for name in suspects if not gauges[name].is_memory}
    is_known = rig.is_known(_MEMORY_LEAKS) and not rig.full
    batches = _BATCHES[:_ENOUGH_IF_KNOWN] if is_known else _BATCHES
    leaks = still_growing(gauges, cycle, batches) if gauges else {}
    symptoms = {_MEMORY_LEAKS if gauges[name].is_memory else f"{name} leak" for name in leaks}
    expect(not leaks, "\n".join(starmap(_growth, leaks.items())), symptoms=sorted(symptoms))


@family.case(
    "device_memory",
    needs=[predicate("memory of its own", lambda d: not d.limits[CL.DEVICE_HOST_UNIFIED_MEMORY])],
    level="full",
    alone=True,
    timeout=300,
)
def has_its_memory_back(rig: Rig) -> None:
    """Buffers that are released one by one may add up to twice the device's memory."""
    cl, limits = rig.cl, rig.device.limits
    size = min(limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE], limits[CL.DEVICE_GLOBAL_MEM_SIZE] // 32) & ~3
    for number in np.arange(-(-2 * limits[CL.DEVICE_GLOBAL_MEM_SIZE] // size), dtype=np.uint32):
        with rig.call.scope():
            buffer, pattern = rig.call.clCreateBuffer(cl.handle, 0, size, None), np.array([number])
            rig.call.clEnqueueFillBuffer(cl.queue, buffer, pattern, 4, 0, size, *NO_EVENTS)
            expect_equal(cl.read(buffer, pattern, offset=size - 4), pattern, "the last word")
