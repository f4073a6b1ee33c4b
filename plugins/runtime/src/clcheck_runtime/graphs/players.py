"""Three ways to give a graph to a driver. Each returns what the steps gave the host."""

import ctypes
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from clcheck import Array, Handle, Rig, memory_at
from clcheck.kit.races import open_later
from clcheck_runtime.command_buffers.recording import CommandBuffer
from clcheck_runtime.common import ANY_ORDER
from clcheck_runtime.graphs.commands import Part
from clcheck_runtime.graphs.graph import Graph
from clcheck_runtime.graphs.stage import Stage

REPLAYS = 2
_GATE_SECONDS = 0.005  # in which the host enqueues a dozen more commands


class _Player:
    """Enqueues steps. Each queue's may come from a thread of its own."""

    def __init__(self, rig: Rig, graph: Graph) -> None:
        self._rig, self._call, self._graph, self._waits = rig, rig.call, graph, graph.waits
        self.stage = Stage(rig.cl, graph)
        self.queues = [rig.cl.new_queue(ANY_ORDER * bit) for bit in graph.recipe.queues]
        self.events = [Future[Handle]() for _ in graph.steps]
        self.opening = ExitStack()  # closing it waits until the gates so far are open
        self._gates = {n: rig.cl.user_event() for n, s in enumerate(graph.steps) if s.is_gated}
        self._unmaps: list[Handle] = []

    def enqueue(self, number: int) -> None:
        step = self._graph.steps[number]
        queue, wait = self.queues[step.queue], self._wait_list(number)
        if wait and step.waits_in_a_barrier:
            self._call.clEnqueueBarrierWithWaitList(queue, len(wait), wait, None)
            wait = []
        with self.stage.arguments(number) as arguments:
            if step.command.function.startswith("Map"):
                event = self._map(number, queue, arguments, wait)
            else:
                function = f"clEnqueue{step.command.function}"
                event = self._call.enqueue(function, queue, *arguments, wait=wait)
        self.events[number].set_result(event)

    def _wait_list(self, number: int) -> list[Handle]:
        steps, wait = self._graph.steps, [self.events[n].result() for n in self._waits[number]]
        # An event serves another queue only once its own has been flushed, or released.
        for other in {steps[n].queue for n in self._waits[number]} - {steps[number].queue}:
            if not self.queues[other].released:
                self._call.clFlush(self.queues[other])
        if gate := self._gates.get(number):
            self.opening.enter_context(open_later(self._rig, gate, _GATE_SECONDS))
            wait.append(gate)
        return wait

    def _map(self, number: int, queue: int, arguments: list[object], wait: list[Handle]) -> Handle:
        """Map, read or write, and unmap. The step's event is the unmap's."""
        command = self._graph.steps[number].command
        part, is_blocking = command.target or command.source, command.arguments[1]
        assert isinstance(part, Part)
        # A driver may refuse a mapping while an earlier one has yet to be undone.
        if earlier := list(self._unmaps):
            self._rig.cl.wait(*earlier)
        pitch, event = ctypes.c_size_t(), ctypes.c_void_p()
        pitches = [pitch, None] if command.function == "MapImage" else []
        map = getattr(self._call, f"clEnqueue{command.function}")
        address = map(queue, *arguments, *pitches, len(wait), wait or None, event)
        mapped = self._call.own(event.value or 0, "Event")
        if not is_blocking:
            self._rig.cl.wait(mapped)
        for y, row in enumerate(self.stage.host(number).reshape(part.rows, part.width)):
            view = memory_at(address + y * pitch.value, np.uint8, part.width)
            if command.target:
                command.write(view, row)
            else:
                row[...] = view
        unmap = self._call.enqueue("clEnqueueUnmapMemObject", queue, arguments[0], address)
        self._unmaps.append(unmap)
        return unmap

    def last_uses(self) -> dict[int, list[Handle]]:
        """By step, the objects that no later one names. A parent goes before its sub-buffers."""
        last = dict.fromkeys(self.stage.handles.values(), 0)
        for number, step in enumerate(self._graph.steps):
            used = [self.queues[step.queue], *self.stage.used_by(step.command, step.queue)]
            last |= dict.fromkeys(used, number)
        return {n: [each for each in last if last[each] == n] for n in last.values()}

    def release_after(self, number: int, objects: Sequence[Handle]) -> None:
        """Release the objects, and the events that no later step waits for."""
        if objects:
            self.opening.close()  # a release is undefined while a user event holds a command back
        events = (self.events[n].result() for n in self._waits[number] if self._is_spent(n, number))
        for each in (*objects, *(event for event in events if event not in self._unmaps)):
            self._call.release(each)

    def _is_spent(self, awaited: int, now: int) -> bool:
        return not any(awaited in waits for waits in self._waits[now + 1 :])

    def finish(self) -> dict[int, Array]:
        """A released event is complete once that of the step that waited for it is."""
        events = [each.result() for each in self.events]
        self._rig.cl.wait(*(event for event in events if not event.released))
        return self.stage.outputs


def from_one_thread(rig: Rig, graph: Graph) -> dict[int, Array]:
    """Enqueue the steps in their order."""
    player = _Player(rig, graph)
    last_uses = player.last_uses()
    with player.opening:
        for number in range(len(graph.steps)):
            player.enqueue(number)
            if graph.recipe.releases_early:
                player.release_after(number, last_uses.get(number, []))
    return player.finish()


def from_threads(rig: Rig, graph: Graph) -> dict[int, Array]:
    """Give each queue a thread, which waits only for the events that it needs to exist."""
    player = _Player(rig, graph)

    def serve(queue: int) -> None:
        numbers = [number for number, step in enumerate(graph.steps) if step.queue == queue]
        try:
            for number in numbers:
                player.enqueue(number)
        except Exception as error:
            for event in (player.events[n] for n in numbers if not player.events[n].done()):
                event.set_exception(error)

    with player.opening, ThreadPoolExecutor(len(player.queues)) as threads:
        threads.map(serve, range(len(player.queues)))
    return player.finish()


def as_command_buffer(rig: Rig, graph: Graph) -> dict[int, Array]:
    """Record all but the reads, run that `REPLAYS` times, and then read."""
    stage, points, reads = Stage(rig.cl, graph), dict[int, int](), []
    (is_out_of_order,) = graph.recipe.queues
    commands = CommandBuffer(rig, bits=ANY_ORDER * is_out_of_order)
    for number, (step, waits) in enumerate(zip(graph.steps, graph.waits, strict=True)):
        if step.command.function.startswith("Read"):
            reads.append(number)
            continue
        after = [points[earlier] for earlier in waits]
        if after and step.waits_in_a_barrier:
            commands.record("BarrierWithWaitList", after=after)
            after = []
        with stage.arguments(number) as arguments:
            points[number] = commands.record(step.command.function, *arguments, after=after)
    commands.finalize()
    for _ in range(REPLAYS):
        commands.run()
    for number in reads:
        with stage.arguments(number) as arguments:
            function = f"clEnqueue{graph.steps[number].command.function}"
            rig.cl.wait(rig.call.enqueue(function, rig.cl.queue, *arguments))
    return stage.outputs
