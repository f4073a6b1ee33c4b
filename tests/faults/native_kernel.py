"""Faults in clEnqueueNativeKernel."""

import numpy as np

from clcheck import CL, memory_at
from faults import fault
from faults.tools import (
    NATIVE_KERNEL,
    alter_answer,
    alter_arguments,
    ask,
    replace_native_function,
    words,
)


@fault("native_kernel.args.copied_at_enqueue")
def block_not_copied(api):
    """A block without buffers is passed by reference."""

    def choose(call):
        return not call["num_mem_objects"] and (lambda run, _: run(call["args"]))

    replace_native_function(api, choose)


@fault("native_kernel.args.sizes")
def block_cut_to_whole_words(api):
    """The last bytes of a block that is no multiple of 4 are lost."""

    def cut(call):
        if call["args"] and call["cb_args"] % 4 and not call["num_mem_objects"]:
            block = memory_at(call["args"], np.uint8, call["cb_args"]).copy()
            block[call["cb_args"] // 4 * 4 :] = 0
            return {"args": block}
        return None

    alter_arguments(api, NATIVE_KERNEL, cut)


@fault("native_kernel.args.callers_block_untouched")
def callers_block_patched(api):
    """Handles are cleared in the caller's block."""

    @api.wraps(NATIVE_KERNEL)
    def enqueue(inner, *arguments):
        code = inner(*arguments)
        if code == CL.SUCCESS:
            for location in words(arguments[6], arguments[4]):
                memory_at(location, np.uintp)[0] = 0
        return code


@fault("native_kernel.args.none")
def block_demanded(api):
    """NULL args is refused even with size 0."""
    alter_arguments(api, NATIVE_KERNEL, lambda call: None if call["args"] else {"cb_args": 8})


@fault("native_kernel.runs_once")
def runs_twice(api):
    """The function is run twice."""

    def twice(run, copy):
        run(copy)
        run(copy)

    replace_native_function(api, lambda _: twice)


@fault("native_kernel.mem_list.locations_reversed", driver="intel")
def locations_sorted(api):
    """Buffers are matched with the locations in address order."""

    def sort(call):
        if call["num_mem_objects"] and call["args_mem_loc"]:
            return {
                "args_mem_loc": np.sort(
                    memory_at(call["args_mem_loc"], np.uintp, call["num_mem_objects"])
                )
            }
        return None

    alter_arguments(api, NATIVE_KERNEL, sort)


@fault("native_kernel.copy.plain")
def last_byte_not_written_back(api):
    """The last byte of the last of two large buffers keeps its old value."""

    def lose(call):
        if call["num_mem_objects"] != 2 or not call["mem_list"]:
            return None
        size = ask(api, "MemObject", words(call["mem_list"], 2)[1], CL.MEM_SIZE)

        def run_and_restore(run, copy):
            target = memory_at(words(copy, 2)[1], np.uint8, size)
            old = target[-1]
            run(copy)
            target[-1] = old

        return run_and_restore if size > 65536 else None

    replace_native_function(api, lose)


@fault("native_kernel.wait_list.of_2")
def only_first_event_awaited(api):
    """Only the first event of the wait list is waited for."""
    alter_arguments(
        api,
        NATIVE_KERNEL,
        lambda call: {"num_events_in_wait_list": min(call["num_events_in_wait_list"], 1)},
    )


@fault("native_kernel.wait_list.failed_event", driver="intel", needs_worker=True)
def failed_event_counts_as_complete(api):
    """A command runs although the user event that it waits for was set to an error."""
    api.wraps("clSetUserEventStatus")(lambda inner, event, status: inner(event, CL.COMPLETE))


@fault("native_kernel.order.events_across_queues")
def nd_range_ignores_wait_list(api):
    """An ND-range does not wait for a native kernel of another queue."""
    alter_arguments(
        api,
        "clEnqueueNDRangeKernel",
        lambda _: {"num_events_in_wait_list": 0, "event_wait_list": None},
    )


@fault("native_kernel.event.status")
def event_completes_early(api):
    """The event is that of a marker before the function."""

    @api.wraps(NATIVE_KERNEL)
    def enqueue(inner, queue, *arguments):
        if arguments[-1]:
            api.clEnqueueMarkerWithWaitList(queue, *arguments[-3:])
        return inner(queue, *arguments[:-1], None)


@fault("native_kernel.event.info")
def event_typed_as_task(api):
    """The event's command type is CL_COMMAND_TASK."""

    def retype(_, kind):
        if kind[0] == CL.COMMAND_NATIVE_KERNEL:
            kind[0] = CL.COMMAND_TASK

    alter_answer(api, "Event", CL.EVENT_COMMAND_TYPE, np.uint32, retype)


@fault("native_kernel.errors.locations_without_count")
def stray_locations_accepted(api):
    """args_mem_loc is not looked at when there are no buffers."""
    alter_arguments(
        api, NATIVE_KERNEL, lambda call: None if call["num_mem_objects"] else {"args_mem_loc": None}
    )


@fault("native_kernel.errors.no_capability")
def capability_denied_but_runs(api):
    """The device denies the capability, yet runs native kernels."""

    def deny(_, capabilities):
        capabilities[0] = CL.EXEC_KERNEL

    alter_answer(api, "Device", CL.DEVICE_EXECUTION_CAPABILITIES, np.uint64, deny)


def pass_null_entries(api, to_wrong_slots=False):
    """No real driver takes NULL in mem_list. This one does, by leaving such entries out."""

    def drop_nulls(call):
        if not (call["num_mem_objects"] and call["mem_list"] and call["args_mem_loc"]):
            return None
        buffers, slots = (
            memory_at(call[name], np.uintp, call["num_mem_objects"])
            for name in ("mem_list", "args_mem_loc")
        )
        real = buffers != 0
        if not real.any():
            return {"num_mem_objects": 0, "mem_list": None, "args_mem_loc": None}
        slots = slots[: real.sum()] if to_wrong_slots else slots[real]
        return {"num_mem_objects": real.sum(), "mem_list": buffers[real], "args_mem_loc": slots}

    alter_arguments(api, NATIVE_KERNEL, drop_nulls)


@fault("native_kernel.mem_list.null_between")
def null_entry_shifts_the_rest(api):
    """Buffers after a NULL entry move up into its slot."""
    pass_null_entries(api, to_wrong_slots=True)
