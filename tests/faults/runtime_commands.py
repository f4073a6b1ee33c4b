"""Faults in the order of commands, in command buffers and in what kernels enqueue."""

import numpy as np

from clcheck import CL, memory_at
from clcheck.testing.calls import ask, words
from faults import fault
from faults.tools import alter_arguments, filter_wait_list, miscompile


@fault("runtime.graphs.queues.in_order.buffers")
def other_queues_not_awaited(api):
    """A copy does not wait for the events of other queues."""

    def own(queue, events):
        return [e for e in events if ask(api, "Event", e, CL.EVENT_COMMAND_QUEUE) in (0, queue)]

    filter_wait_list(api, "clEnqueueCopyBuffer", own)


@fault("runtime.graphs.queues.in_order.maps")
def mapping_to_write_is_stale(api):
    """CL_MAP_WRITE does not bring the latest bytes."""

    @api.wraps("clEnqueueMapBuffer")
    def map(inner, queue, buffer, blocking, flags, offset, size, *events):
        made = inner(queue, buffer, CL.TRUE, flags, offset, size, *events)
        if flags == CL.MAP_WRITE:
            memory_at(made.handle, np.uint8, size)[:] = 0
        return made


@fault("runtime.graphs.threads.in_order.buffers")
def long_pattern_cut_short(api):
    """A fill repeats only the first 8 bytes of its pattern."""
    alter_arguments(
        api, "clEnqueueFillBuffer", lambda call: {"pattern_size": min(call["pattern_size"], 8)}
    )


@fault("runtime.failure.after_enqueue", needs_worker=True)
def failure_taken_for_success(api):
    """A user event that is set to an error completes."""
    alter_arguments(api, "clSetUserEventStatus", lambda _: {"execution_status": CL.COMPLETE})


@fault("runtime.command_buffers.captured.range", driver="intel")
def offset_not_recorded(api):
    """A recorded kernel loses its global offset."""
    alter_arguments(api, "clCommandNDRangeKernelKHR", lambda _: {"global_work_offset": 0})


@fault("runtime.graphs.command_buffer.in_order.buffers", driver="intel")
def recorded_copy_has_one_offset(api):
    """A recorded copy takes the smaller of its two offsets for both."""

    def change(call):
        return dict.fromkeys(
            ("src_offset", "dst_offset"), min(call["src_offset"], call["dst_offset"])
        )

    alter_arguments(api, "clCommandCopyBufferKHR", change)


@fault("runtime.command_buffers.replay.another_queue", driver="intel")
def given_queue_ignored(api):
    """A command buffer always runs on the queue that it was recorded for."""
    alter_arguments(api, "clEnqueueCommandBufferKHR", lambda _: {"num_queues": 0, "queues": 0})


@fault("runtime.mutable_dispatch.update.several", driver="intel")
def only_first_update_applied(api):
    """clUpdateMutableCommandsKHR stops after its first config."""
    alter_arguments(api, "clUpdateMutableCommandsKHR", lambda _: {"num_configs": 1})


@fault("runtime.mutable_dispatch.update.local_memory", driver="intel", needs_worker=True)
def local_size_not_updated(api):
    """An update of several arguments sets only the first."""

    @api.wraps("clUpdateMutableCommandsKHR")
    def update(inner, commands, count, types, configs):
        for config in words(configs, count):
            memory_at(config, np.uint32, 3)[2] = 1  # num_args, which follows the command
        return inner(commands, count, types, configs)


@fault("runtime.device_enqueue.children.captured", driver="intel")
def block_sees_later_value(api):
    """A block captures a variable by reference."""
    miscompile(api, "ushort third = 3;", "ushort third = 9;")


@fault("runtime.pipes.in_order.uchar", driver="intel", needs_worker=True)
def pipe_too_small(api):
    """A pipe's capacity is rounded down to a power of two."""
    alter_arguments(
        api,
        "clCreatePipe",
        lambda call: {"pipe_max_packets": 1 << call["pipe_max_packets"].bit_length() - 1},
    )


@fault("runtime.deprecated.clEnqueueBarrier.out_of_order")
def old_barrier_does_nothing(api):
    """clEnqueueBarrier assumes an in-order queue."""
    api.wraps("clEnqueueBarrier")(lambda inner, queue: CL.SUCCESS)
