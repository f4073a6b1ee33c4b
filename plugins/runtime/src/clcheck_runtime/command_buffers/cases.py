"""Recording and replaying."""

import ctypes

import numpy as np

from clcheck import (
    CL,
    Handle,
    Harm,
    Local,
    Rig,
    Skip,
    compiler,
    expect_code,
    expect_equal,
    extension,
    images,
)
from clcheck.kit.errors import Fixtures, warn_only
from clcheck.kit.races import Callbacks, expect_held, expect_soon, open_later
from clcheck_runtime.command_buffers import errors
from clcheck_runtime.command_buffers.recording import (
    COMMAND_BUFFERS,
    RECORDS_OUT_OF_ORDER,
    CommandBuffer,
    capable_of,
    required_bits,
    revision,
)
from clcheck_runtime.common import (
    ANY_ORDER,
    area,
    base_alignment,
    expect_answers,
    expect_holds,
    kernel,
    launch,
    step_kernel,
    stepped,
)
from clcheck_runtime.graphs.commands import OF_IMAGES, RECORDABLE
from clcheck_runtime.graphs.graph import Recipe, generate
from clcheck_runtime.graphs.players import REPLAYS, as_command_buffer
from clcheck_runtime.shared_memory.kinds import COARSE, HAS_SVM, Block
from clcheck_runtime.tables import add_table, check_event

family = area(
    "command_buffers",
    COMMAND_BUFFERS,
    compiler(),
    smoke=["command.copy", "state.*"],
    section="API#_command_buffers",
)
FAMILIES = [family]
add_table(family, errors.TABLE)

_ITEMS = 64
_PENDING = 2  # the state of an enqueued command buffer, before 0.9.8
_SIMULTANEOUS = capable_of("SIMULTANEOUS_USE")
_MULTI_DEVICE = extension("cl_khr_command_buffer_multi_device")


class _Steps:
    """A buffer of random values, and a command buffer in which to step them."""

    def __init__(self, rig: Rig, *queues: Handle, bits: int = 0, flags: int = 0) -> None:
        self._cl, self._values = rig.cl, rig.random("uint", _ITEMS)
        self.buffer = rig.cl.buffer(self._values)
        self.commands = CommandBuffer(rig, *queues, bits=bits, flags=flags)

    def kernel(self, digit: int) -> Handle:
        return step_kernel(self._cl, self.buffer, digit)

    def record(self, digit: int, *after: int, queue: int | None = None) -> int:
        return self.commands.launch(self.kernel(digit), _ITEMS, *after, queue=queue)

    def finalized(self, digit: int) -> CommandBuffer:
        self.record(digit)
        return self.commands.finalize()

    def expect(self, *digits: int) -> None:
        expect_holds(self._cl, self.buffer, stepped(self._values, *digits))


@family.case(
    "command.{name}",
    name=[name for name in RECORDABLE if name != "barrier"],
    needs=lambda name: [images()] * (name in OF_IMAGES),
)
def does_as_enqueued(rig: Rig, name: str) -> None:
    """A command does what it does when enqueued, with its arguments as they were recorded."""
    for seed in rig.rng.integers(2**32, size=64 if rig.full else 6).tolist():
        graph = generate(Recipe([name], [False], base_alignment(rig.device), length=1), seed)
        with rig.subcase("alone", str(graph.steps[0].command)):
            got = as_command_buffer(rig, graph)
            for number, expected in graph.expected(REPLAYS).items():
                expect_equal(got[number], expected, "the memory")


@family.case("command.svm", needs=[revision(">=0.9.4"), HAS_SVM])
def works_on_svm(rig: Rig) -> None:
    """SVM is filled, copied and given to a kernel, with the pattern as it was recorded."""
    (first, second), pattern = rig.random("uint", (2, 256)), rig.random("uint", 2)
    one, other = Block(rig.cl, COARSE, first), Block(rig.cl, COARSE, second)
    commands, first[10:50] = CommandBuffer(rig), np.tile(pattern, 20)
    point = commands.record("SVMMemFill", one.pointer + 40, pattern, 8, 160)
    pattern[:] = 0
    point = commands.record("SVMMemcpy", other.pointer + 4, one.pointer + 20, 200, after=[point])
    commands.launch(step_kernel(rig.cl, other.pointer + 4, 1), 50, point)
    commands.finalize().run()
    second[1:51] = stepped(first[5:55], 1)
    one.expect(first, "the filled allocation")
    other.expect(second, "the other allocation")


@family.case("captured.value")
def captures_a_value(rig: Rig) -> None:
    """Each recording of one kernel keeps the value that an argument then had."""
    steps, after = _Steps(rig), list[int]()
    step = steps.kernel(0)
    for digit in (1, 2, 3):
        rig.cl.set_arguments(step, steps.buffer, np.uint32(digit))
        after = [steps.commands.launch(step, _ITEMS, *after)]
    rig.cl.set_arguments(step, steps.buffer, np.uint32(4))
    steps.commands.finalize().run()
    steps.expect(1, 2, 3)


@family.case("captured.buffer")
def captures_a_buffer(rig: Rig) -> None:
    """A recorded kernel keeps its buffer, and the kernel its own later one."""
    recorded, direct = _Steps(rig), _Steps(rig)
    step = recorded.kernel(1)
    recorded.commands.launch(step, _ITEMS)
    recorded.commands.finalize()
    rig.cl.set_arguments(step, direct.buffer)
    recorded.commands.run()
    launch(rig.cl, step, _ITEMS)
    recorded.expect(1)
    direct.expect(1)


@family.case("captured.range")
def captures_a_range(rig: Rig) -> None:
    """A recorded kernel keeps its offset, its sizes and its local memory."""
    expected, commands = np.zeros((32, 4), np.uint32), CommandBuffer(rig)
    out = rig.cl.buffer(expected)
    group = min(4, rig.device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE])
    report = kernel(rig.cl, "report", out, np.uint32(7), Local(4 * group))
    offset, size, local = (np.array([each], np.uintp) for each in (5, 12, group))
    commands.record("NDRangeKernel", report, 1, offset, size, local)
    expected[5:17] = (7, 5, 12, group)
    offset[0], size[0], local[0] = 0, 1, 1
    commands.finalize().run()
    expect_holds(rig.cl, out, expected)


@family.case("captured.not_contents")
def reads_memory_when_it_runs(rig: Rig) -> None:
    """Recording runs nothing, and each run sees the memory as it then is."""
    steps = _Steps(rig)
    commands = steps.finalized(1)
    rig.cl.finish(commands.queue)
    steps.expect()
    for values in rig.random("uint", (3, _ITEMS)):
        rig.cl.write(steps.buffer, values)
        rig.cl.finish()
        commands.run()
        expect_holds(rig.cl, steps.buffer, stepped(values, 1))


@family.case(
    "order.{order}.{by}",
    order=["in_order", "out_of_order"],
    by=["queue", "sync_points", "barriers", "barriers_with_lists"],
    where=lambda order, by: order == "in_order" or by != "queue",
    needs=lambda order, by: [RECORDS_OUT_OF_ORDER] * (order == "out_of_order"),
)
def keeps_order(rig: Rig, order: str, by: str) -> None:
    """An in-order queue, sync points and barriers each order commands; each point is unique."""
    steps, points = _Steps(rig, bits=ANY_ORDER * (order == "out_of_order")), list[int]()
    for digit in range(12):
        if by.startswith("barriers"):
            after = points[-1:] if by == "barriers_with_lists" else []
            steps.commands.record("BarrierWithWaitList", after=after)
        points.append(steps.record(digit, *(points[-1:] if by == "sync_points" else [])))
    expect_equal(len(set(points)), len(points), "different sync points")
    steps.commands.finalize().run()
    steps.expect(*range(12))


@family.case("replay.among_commands")
def takes_its_turn(rig: Rig) -> None:
    """In an in-order queue it runs after the commands before it, and before those after it."""
    steps, gate = _Steps(rig), rig.cl.user_event()
    commands = steps.finalized(2)
    with open_later(rig, gate, 0.02):
        launch(rig.cl, steps.kernel(1), _ITEMS, gate, queue=commands.queue)
        commands.enqueue()
        launch(rig.cl, steps.kernel(3), _ITEMS, queue=commands.queue)
        rig.cl.finish(commands.queue)
    steps.expect(1, 2, 3)


@family.case("replay.another_queue")
def runs_on_another_queue(rig: Rig) -> None:
    """It runs on a queue that is given in place of its own, and later on its own again."""
    steps, gate = _Steps(rig), rig.cl.user_event()
    commands, other = steps.finalized(2), rig.cl.new_queue(required_bits(rig.device))
    launch(rig.cl, steps.kernel(1), _ITEMS, gate, queue=other)
    expect_held(rig, gate, commands.enqueue(queue=other))
    commands.run()
    steps.expect(1, 2, 2)


@family.case("replay.empty")
def may_be_empty(rig: Rig) -> None:
    """One without commands can be enqueued, and waits for its list."""
    gate = rig.cl.user_event()
    expect_held(rig, gate, CommandBuffer(rig).finalize().enqueue(gate))


@family.case("replay.while_pending", needs=[revision(">=0.9.8")])
def is_enqueued_again(rig: Rig, flags: int = 0) -> None:
    """It can be enqueued again before it has run, if the runs are ordered."""
    steps, gate = _Steps(rig, flags=flags), rig.cl.user_event()
    commands = steps.finalized(1)
    expect_held(rig, gate, [commands.enqueue(gate) for _ in range(3)][-1])
    steps.expect(1, 1, 1)


@family.case("simultaneous.one_queue", needs=[_SIMULTANEOUS])
def is_pending_thrice(rig: Rig) -> None:
    """With the flag for simultaneous use, it can be enqueued again before it has run."""
    is_enqueued_again(rig, CL.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR)


@family.case("simultaneous.several_queues", needs=[_SIMULTANEOUS, HAS_SVM])
def runs_beside_itself(rig: Rig) -> None:
    """With that flag, it runs on several queues at once, and each run has its own event."""
    commands = CommandBuffer(rig, flags=CL.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR)
    total = np.zeros(1, np.uint32)
    shared = Block(rig.cl, COARSE, total)  # a buffer may not be written from two queues at once
    commands.launch(kernel(rig.cl, "count", shared.pointer), _ITEMS)
    commands.finalize()
    gate, queues = (
        rig.cl.user_event(),
        [rig.cl.new_queue(required_bits(rig.device)) for _ in range(4)],
    )
    with open_later(rig, gate, 0.02):
        events = [commands.enqueue(gate, queue=queue) for queue in queues]
        rig.cl.wait(*events)
    expect_equal(len(set(events)), len(events), "different events")
    with warn_only(rig, "atomic_inc need not be atomic from kernel to kernel"):
        shared.expect(total + len(queues) * _ITEMS, "the count")


@family.case(
    "state.recording_then_executable", harm=Harm.QUERY, section="API#_command_buffer_lifecycle"
)
def has_a_state(rig: Rig) -> None:
    """It is recording until it is finalized, and then executable, also after a run."""
    steps = _Steps(rig)
    expect_equal(steps.commands.state, CL.COMMAND_BUFFER_STATE_RECORDING_KHR, "the first state")
    commands, executable = steps.finalized(1), CL.COMMAND_BUFFER_STATE_EXECUTABLE_KHR
    expect_equal(commands.state, executable, "the state once finalized")
    commands.run()
    rig.cl.finish(commands.queue)
    expect_equal(commands.state, executable, "the state after a run")


@family.case("state.enqueued", harm=Harm.QUERY, section="API#_command_buffer_lifecycle")
def has_a_state_meanwhile(rig: Rig) -> None:
    """An enqueued one is executable. Before 0.9.8 it is pending, and cannot be enqueued again."""
    commands, gate = _Steps(rig).finalized(1), rig.cl.user_event()
    is_older = not revision("<0.9.8").missing(rig.device)
    commands.enqueue(gate)
    expected = _PENDING if is_older else CL.COMMAND_BUFFER_STATE_EXECUTABLE_KHR
    expect_equal(commands.state, expected, "the state")
    if is_older:
        code = rig.raw.clEnqueueCommandBufferKHR(0, None, commands.handle, 0, None, None)
        expect_code(code, CL.INVALID_OPERATION, what="a second clEnqueueCommandBufferKHR")


@family.case("info", harm=Harm.QUERY, section="API#clGetCommandBufferInfoKHR")
def describes_itself(rig: Rig) -> None:
    """It tells its queues, its context and its properties, and counts its references."""
    queue, given = rig.cl.new_queue(required_bits(rig.device)), [CL.COMMAND_BUFFER_FLAGS_KHR, 0, 0]
    handle = rig.call.clCreateCommandBufferKHR(1, [queue], given)
    answers = {
        "COMMAND_BUFFER_NUM_QUEUES_KHR": np.uint32(1),
        "COMMAND_BUFFER_QUEUES_KHR": np.uintp(queue),
        "COMMAND_BUFFER_PROPERTIES_ARRAY_KHR": np.array(given, np.uint64),
    }
    if not revision(">=0.9.2").missing(rig.device):
        answers["COMMAND_BUFFER_CONTEXT_KHR"] = np.uintp(rig.cl.handle)
    expect_answers(rig, "clGetCommandBufferInfoKHR", [handle], answers)
    rig.call.clRetainCommandBufferKHR(handle)
    rig.call.own(handle, handle.kind)
    count = rig.call.info(
        "clGetCommandBufferInfoKHR", handle, CL.COMMAND_BUFFER_REFERENCE_COUNT_KHR
    )
    with warn_only(rig, "a count is stale at once"):
        expect_equal(count.number, 2, "the count after a retain")


@family.case("events.clEnqueueCommandBufferKHR", section="API#clEnqueueCommandBufferKHR")
def has_an_event(rig: Rig) -> None:
    """It waits for its list; its event describes it, and has ordered time stamps."""

    def enqueue(fixtures: Fixtures, queue: Handle, *wait: int) -> Handle:
        commands = CommandBuffer(rig, queue)
        commands.record("FillBuffer", fixtures.buffer, fixtures.host, 4, 0, 64)
        return commands.finalize().enqueue(*wait)

    check_event(rig, enqueue, CL.COMMAND_COMMAND_BUFFER_KHR, required_bits(rig.device))


@family.case("released.while_it_runs")
def outlives_its_handle(rig: Rig) -> None:
    """One that is released after it was enqueued still runs."""
    steps = _Steps(rig)
    for digit in range(40):
        steps.record(digit)
    event = steps.commands.finalize().enqueue()
    rig.call.release(steps.commands.handle)
    rig.cl.wait(event)
    steps.expect(*range(40))


@family.case("released.its_buffer")
def holds_its_buffers(rig: Rig) -> None:
    """A recorded buffer lasts as long as the command buffer, and no longer."""
    values, commands = rig.random("uint", _ITEMS), CommandBuffer(rig)
    source, target = rig.cl.buffer(values), rig.cl.output(values)
    destroyed = Callbacks(rig, ctypes.c_size_t, ctypes.c_size_t)
    rig.call.clSetMemObjectDestructorCallback(source, destroyed.function, None)
    commands.record("CopyBuffer", source, target, 0, 0, values.nbytes)
    commands.finalize()
    rig.call.release(source)
    if destroyed.calls:
        rig.warn("the buffer was destroyed, though a command buffer should retain it")
        return
    with rig.call.scope():
        commands.run()
    expect_holds(rig.cl, target, values)
    for handle in (commands.handle, commands.queue):
        rig.call.release(handle)
    expect_soon(lambda: destroyed.calls, "the buffer's destructor callback", 5)


@family.case("several_queues", needs=[_MULTI_DEVICE, capable_of("MULTIPLE_QUEUE")])
def spans_queues(rig: Rig) -> None:
    """Sync points order commands that were recorded to different queues."""
    queues = [rig.cl.new_queue(required_bits(rig.device)) for _ in range(2)]
    steps, after = _Steps(rig, *queues), list[int]()
    for digit in range(8):
        after = [steps.record(digit, *after, queue=queues[digit % 2])]
    steps.commands.finalize().run()
    steps.expect(*range(8))


@family.case("remap", needs=[_MULTI_DEVICE], section="API#clRemapCommandBufferKHR")
def is_remapped(rig: Rig) -> None:
    """A remapped copy has the new queue and the same commands, and outlives the original."""
    query = ("clGetPlatformInfo", rig.platform_id, CL.PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR)
    if not rig.call.info(*query).number & CL.COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR:
        raise Skip("needs CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR")
    steps, queue = _Steps(rig), rig.cl.new_queue(required_bits(rig.device))
    steps.record(2, steps.record(1))
    commands = steps.commands.finalize()
    copy = rig.call.clRemapCommandBufferKHR(commands.handle, CL.FALSE, 1, [queue], 0, None, None)
    rig.call.release(commands.handle)
    commands.handle = copy
    answers = {"COMMAND_BUFFER_QUEUES_KHR": np.uintp(queue)}
    expect_answers(rig, "clGetCommandBufferInfoKHR", [copy], answers)
    commands.run()
    steps.expect(1, 2)
