"""An acquire copies lavapipe's memory into the memory object, and a release copies it back."""

from functools import partial

from clcheck import CL, Array, Entry
from clcheck_soft_sharing.answers import handles_at, require
from clcheck_soft_sharing.vulkan.emulation import Emulation


def install(emulation: Emulation) -> None:
    """Serve both commands. Their copies take their place in the queue, and neither blocks."""
    in_flight: dict[int, Array] = {}  # by its event, a copy keeps its mapping from going

    def transfer(
        verb: str, type: int, _: Entry, queue: int, count: int, objects: int, *events: int
    ) -> int:
        context, device = emulation.place_of(queue)
        require(bool(count) == bool(objects), CL.INVALID_VALUE)
        handles = handles_at(objects, count)
        require(all(each in emulation.imports for each in handles), CL.INVALID_MEM_OBJECT)
        records = [emulation.imports[each] for each in handles]
        require(all(device in each.devices for each in records), CL.INVALID_COMMAND_QUEUE)
        require(all(each.context == context for each in records), CL.INVALID_CONTEXT)
        wait = emulation.wait_list(context, *events[:2])
        for event in [each for each in in_flight if emulation.status(each) <= CL.COMPLETE]:
            del in_flight[event]
            emulation.call.clReleaseEvent(event)
        for handle, record in zip(handles, records, strict=True):
            copy = (queue, handle, CL.FALSE, *record.part, record.mapped.ctypes.data)
            wait = [emulation.enqueue(f"clEnqueue{verb}{record.kind}", *copy, wait=wait)]
            in_flight[wait[0]] = record.mapped
        return emulation.conclude(queue, wait, type, events[2])

    for name, verb in (("Acquire", "Write"), ("Release", "Read")):
        type = getattr(CL, f"COMMAND_{name.upper()}_EXTERNAL_MEM_OBJECTS_KHR")
        emulation.serves(f"clEnqueue{name}ExternalMemObjectsKHR")(partial(transfer, verb, type))
