"""Faults in clEnqueueNativeKernel."""

import ctypes

import numpy as np

from clcheck import CL, memory_at
from faults import fault

_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_PARAMETERS = "queue function args size count buffers locations waits wait event"
_alive = []


def _alter(api, change):
    """Enqueue with what `change(arguments by name)` returns in the place of some arguments."""

    @api.wraps("clEnqueueNativeKernel")
    def enqueue(inner, *arguments):
        call = dict(zip(_PARAMETERS.split(), arguments, strict=True))
        return inner(*(call | (change(call) or {})).values())


def _instead(call, body):
    """Run `body(the caller's function, the copy of the block)` as the native kernel."""
    if call["function"]:
        _alive.append(_FUNCTION(lambda copy: body(_FUNCTION(call["function"]), copy)))
        return {"function": _alive[-1]}
    return None


@fault("native_kernel.args.copied_at_enqueue")
def block_not_copied(api):
    """A block without buffers is passed by reference."""
    _alter(
        api,
        lambda call: None if call["count"] else _instead(call, lambda run, _: run(call["args"])),
    )


@fault("native_kernel.args.sizes")
def block_cut_to_whole_words(api):
    """The last bytes of a block that is no multiple of 4 are lost."""

    def cut(call):
        if call["args"] and call["size"] % 4 and not call["count"]:
            block = memory_at(call["args"], np.uint8, call["size"]).copy()
            block[call["size"] // 4 * 4 :] = 0
            return {"args": block}
        return None

    _alter(api, cut)


@fault("native_kernel.args.callers_block_untouched")
def callers_block_patched(api):
    """Handles are cleared in the caller's block."""

    @api.wraps("clEnqueueNativeKernel")
    def enqueue(inner, *arguments):
        code = inner(*arguments)
        if code == CL.SUCCESS:
            for location in memory_at(arguments[6], np.uintp, arguments[4]).tolist():
                memory_at(location, np.uintp)[0] = 0
        return code


@fault("native_kernel.args.none")
def block_demanded(api):
    """NULL args is refused even with size 0."""
    _alter(api, lambda call: None if call["args"] else {"size": 8})


@fault("native_kernel.runs_once")
def runs_twice(api):
    """The function is run twice."""
    _alter(api, lambda call: _instead(call, lambda run, copy: run(copy) or run(copy)))


@fault("native_kernel.mem_list.locations_reversed", driver="intel")
def locations_sorted(api):
    """Buffers are matched with the locations in address order."""

    def sort(call):
        if call["count"] and call["locations"]:
            return {"locations": np.sort(memory_at(call["locations"], np.uintp, call["count"]))}
        return None

    _alter(api, sort)


@fault("native_kernel.copy.plain")
def last_byte_not_written_back(api):
    """The last byte of the last of two large buffers keeps its old value."""

    def lose(call):
        if call["count"] != 2 or not call["buffers"]:
            return None
        size = ctypes.c_size_t()
        api.clGetMemObjectInfo(
            memory_at(call["buffers"], np.uintp, 2)[1], CL.MEM_SIZE, 8, size, None
        )

        def run_and_restore(run, copy):
            target = memory_at(int(memory_at(copy, np.uintp, 2)[1]), np.uint8, size.value)
            old = target[-1]
            run(copy)
            target[-1] = old

        return _instead(call, run_and_restore) if size.value > 65536 else None

    _alter(api, lose)


@fault("native_kernel.wait_list.of_2")
def only_first_event_awaited(api):
    """Only the first event of the wait list is waited for."""
    _alter(api, lambda call: {"waits": min(call["waits"], 1)})


@fault("native_kernel.wait_list.failed_event", driver="intel")
def failed_event_counts_as_complete(api):
    """A command runs although the user event that it waits for was set to an error."""
    api.wraps("clSetUserEventStatus")(lambda inner, event, status: inner(event, CL.COMPLETE))


@fault("native_kernel.order.events_across_queues")
def nd_range_ignores_wait_list(api):
    """An ND-range does not wait for a native kernel of another queue."""
    api.wraps("clEnqueueNDRangeKernel")(lambda inner, *a: inner(*a[:6], 0, None, a[8]))


@fault("native_kernel.event.status")
def event_completes_early(api):
    """The event is that of a marker before the function."""

    @api.wraps("clEnqueueNativeKernel")
    def enqueue(inner, queue, *arguments):
        if arguments[-1]:
            api.clEnqueueMarkerWithWaitList(queue, *arguments[-3:])
        return inner(queue, *arguments[:-1], None)


@fault("native_kernel.event.info")
def event_typed_as_task(api):
    """The event's command type is CL_COMMAND_TASK."""

    @api.wraps("clGetEventInfo")
    def info(inner, event, name, size, value, returned):
        code = inner(event, name, size, value, returned)
        if name == CL.EVENT_COMMAND_TYPE and value and code == CL.SUCCESS:
            kind = memory_at(value, np.uint32)
            kind[kind == CL.COMMAND_NATIVE_KERNEL] = CL.COMMAND_TASK
        return code


@fault("native_kernel.errors.locations_without_count")
def stray_locations_accepted(api):
    """args_mem_loc is not looked at when there are no buffers."""
    _alter(api, lambda call: None if call["count"] else {"locations": None})


@fault("native_kernel.errors.no_capability")
def capability_denied_but_runs(api):
    """The device denies the capability, yet runs native kernels."""

    @api.wraps("clGetDeviceInfo")
    def info(inner, device, name, size, value, returned):
        code = inner(device, name, size, value, returned)
        if name == CL.DEVICE_EXECUTION_CAPABILITIES and value and code == CL.SUCCESS:
            memory_at(value, np.uint64)[0] = CL.EXEC_KERNEL
        return code


def pass_null_entries(api, to_wrong_slots=False):
    """No real driver takes NULL in mem_list. This one does, by leaving such entries out."""

    def drop_nulls(call):
        if not (call["count"] and call["buffers"] and call["locations"]):
            return None
        buffers, slots = (
            memory_at(call[name], np.uintp, call["count"]) for name in ("buffers", "locations")
        )
        real = buffers != 0
        if not real.any():
            return {"count": 0, "buffers": None, "locations": None}
        slots = slots[: real.sum()] if to_wrong_slots else slots[real]
        return {"count": real.sum(), "buffers": buffers[real], "locations": slots}

    _alter(api, drop_nulls)


@fault("native_kernel.mem_list.null_between")
def null_entry_shifts_the_rest(api):
    """Buffers after a NULL entry move up into its slot."""
    pass_null_entries(api, to_wrong_slots=True)
