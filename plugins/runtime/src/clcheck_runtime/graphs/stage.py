"""A graph's objects on the device, and its commands' arguments as the driver takes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from clcheck import CL, Array, Context, Handle, ImageDesc, ImageFormat
from clcheck_runtime.common import aligned, kernel, sub_buffer
from clcheck_runtime.graphs.commands import (
    IMAGE_HEIGHT,
    IMAGE_WIDTH,
    Command,
    Host,
    Kernel,
    Memory,
    Part,
)
from clcheck_runtime.graphs.graph import Graph


class Stage:
    """`handles` has the memory objects, and `outputs` what each step gives the host."""

    def __init__(self, cl: Context, graph: Graph) -> None:
        self._cl, self._graph = cl, graph
        self.outputs: dict[int, Array] = {}
        self.handles: dict[Memory, Handle] = {}
        self._lent: list[object] = []  # arguments, of which few are said to be free after a call
        # By queue, and so by thread: setting a kernel's arguments is not thread-safe.
        self.kernels: dict[tuple[int, str], Handle] = {}
        roots = {root.root: root for root in graph.contents}
        for step in graph.steps:
            for memory in step.command.memories:
                if (root := roots[memory.root]) not in self.handles:
                    self.handles[root] = self._root(root)
                if memory not in self.handles:
                    parent = self.handles[root]
                    self.handles[memory] = sub_buffer(cl, parent, memory.start, memory.size)
            for each in step.command.arguments:
                if isinstance(each, Kernel) and (step.queue, each.name) not in self.kernels:
                    self.kernels[step.queue, each.name] = kernel(cl, each.name)

    def _root(self, root: Memory) -> Handle:
        cl, flags = self._cl, self._graph.flags_of(root)
        data = aligned(self._graph.contents[root], 4096)
        made: Handle
        if root.kind == "image":
            shape = ImageDesc(type=CL.MEM_OBJECT_IMAGE2D, width=IMAGE_WIDTH, height=IMAGE_HEIGHT)
            format = ImageFormat(CL.RGBA, CL.UNSIGNED_INT8)
            made = cl.call.clCreateImage(cl.handle, flags, format, shape, data)
        else:
            made = cl.call.clCreateBuffer(cl.handle, flags, data.nbytes, data)
        return made

    def host(self, number: int) -> Array:
        """The host's end of a step's read, write or map."""
        source = self._graph.steps[number].command.source
        if isinstance(source, Part):
            return self.outputs.setdefault(number, np.full(source.size, 0xA5, np.uint8))
        return np.array(source)

    @contextmanager
    def arguments(self, number: int) -> Iterator[list[Any]]:
        """Those of a step. Afterwards the host does at once what it then may."""
        step = self._graph.steps[number]
        function, given = step.command.function, step.command.arguments
        values = [
            self.host(number) if isinstance(each, Host) else self._resolved(each, step.queue)
            for each in given
        ]
        self._lent.append(values)
        yield values
        if function == "FillBuffer":
            values[1][...] = 0
        elif function.startswith("Write") and given[1]:
            values[-1][...] = 0
        elif function.startswith("Read") and given[1]:
            self.outputs[number] = self.outputs[number].copy()

    def _resolved(self, argument: object, queue: int) -> Any:
        if isinstance(argument, Memory):
            return self.handles[argument]
        if isinstance(argument, Kernel):
            made = self.kernels[queue, argument.name]
            given = (
                self.handles[each] if isinstance(each, Memory) else np.uint32(each)
                for each in argument.arguments
            )
            self._cl.set_arguments(made, *given)
            return made
        if isinstance(argument, list):
            return np.array([self._resolved(each, queue) for each in argument], np.uintp)
        return argument.copy() if isinstance(argument, np.ndarray) else argument

    def used_by(self, command: Command, queue: int) -> list[Handle]:
        """The objects that a command names."""
        names = [each.name for each in command.arguments if isinstance(each, Kernel)]
        kernels = [self.kernels[queue, name] for name in names]
        return [*kernels, *(self.handles[memory] for memory in command.memories)]
