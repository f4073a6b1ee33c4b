"""A process's calls as C statements, each with what it makes, uses and acts on."""

from collections import defaultdict
from collections.abc import Iterator

import attrs
import numpy as np

from clcheck.cl.allocations import ALLOCATORS
from clcheck.cl.api import Made
from clcheck.cl.constants import CL, learn_names
from clcheck.cl.parameters import SIZES
from clcheck.cl.recording import Block
from clcheck.cl.signatures import Signature, signatures_of
from clcheck.repro.arguments import WORD, Arguments
from clcheck.repro.log import Call, Process
from clcheck.repro.variables import Data, NotExportable, Source, Variable, variables_in

_BASES = {"cl_command_queue": "queue", "cl_device_id": "devices", "cl_platform_id": "platforms"}
_KINDS_OF_MEMORY = {"Image": "image", "SubBuffer": "sub_buffer", "Pipe": "pipe", "": "buffer"}
# These leave the objects as they are.
_ONLY_LOOK = ("clGet", "clRetain", "clRelease", "clEnqueueRead", "clSVMFree", "clMemFree")


@attrs.define(eq=False)
class Statement:
    """One call. `obstacle` says why it cannot be written, if so."""

    call: Call
    signature: Signature | None = None
    arguments: list[str] = attrs.Factory(list)
    before: str = ""  # what the host has to do first
    after: str = ""  # and afterwards
    result: Variable | None = None
    given_out: dict[int, tuple[Variable, int]] = attrs.Factory(dict)  # arrays, by argument
    acts_on: set[Variable] = attrs.Factory(set)
    reaches: set[Variable] = attrs.Factory(set)  # memory, also through a kernel's arguments
    obstacle: str = ""
    thread: int = attrs.Factory(lambda self: self.call.asked.thread, takes_self=True)

    @property
    def makes(self) -> set[Variable]:
        """The variables that it sets."""
        return {*(each for each, _ in self.given_out.values()), *filter(None, [self.result])}

    @property
    def uses(self) -> set[Variable]:
        """The other variables that it names."""
        return set(variables_in(self.before + self.after + " ".join(self.arguments))) - self.makes


class Translator:
    """`statements` has one for each call up to `end`, and `arguments` knows the names there."""

    def __init__(self, process: Process, end: Call, is_a_mistake: bool = False) -> None:
        if process.began.registry:
            learn_names(process.began.registry)
        self.arguments = Arguments(process.began)
        self._bound: dict[Variable, dict[object, set[Variable]]] = defaultdict(dict)
        self._mapped: dict[int, bytes] = {}
        self.statements = [self._statement(c) for c in process.calls[: process.calls.index(end)]]
        self.arguments.asks_for_limits = is_a_mistake
        self.statements.append(self._statement(end))

    def _statement(self, call: Call) -> Statement:
        registry, statement = self.arguments.registry, Statement(call)
        if call.function not in registry.functions:
            statement.obstacle = f"{call.function} was declared without a prototype"
            return statement
        statement.signature = signature = signatures_of(registry, [call.function])[call.function]
        typed = zip(call.asked.arguments, signature.types, signature.names, strict=True)
        for index, (value, type, name) in enumerate(typed):
            try:
                statement.arguments.append(self._argument(statement, index, value, type, name))
            except NotExportable as problem:
                statement.arguments.append(f"/* {name} */ {value:#x}")
                statement.obstacle = f"in {call.function}, {problem}"
        if call.function == "clSetKernelArg" and call.asked.arguments[2] == WORD.itemsize:
            _size_by_type(statement.arguments)
        if call.function == "clCreateProgramWithSource":
            _drop_whole_lengths(statement.arguments)
        if "GL" in call.function:
            statement.obstacle = "it needs OpenGL"
        try:
            if "Unmap" in call.function:
                statement.before = "".join(map(self._host_write, call.asked.blocks))
            self._mapped |= {block.address: block.data for block in call.written}
            statement.after = "".join(map(self._host_write, call.stored))
        except NotExportable as problem:
            statement.obstacle = f"around {call.function}, {problem}"
        statement.acts_on = self._acted_on(statement) | set(variables_in(statement.after))
        statement.result = self._result(statement, signature)
        return statement

    def _argument(self, statement: Statement, index: int, value: int, type: str, name: str) -> str:
        arguments, call = self.arguments, statement.call
        element = arguments.registry.pointee(type) or "void"
        if not (value and arguments.is_handle(element)) or type.startswith("const"):
            return arguments.expression(value, type, name, _blocks_for(statement, name, value))
        handles = [word for block in call.written for word in _words(block, value)]
        array = Variable(_base(element), arguments.portable(element))
        count = len(handles) if name != "event" else 1
        statement.given_out[index] = (array, max(count, 1))
        for place, handle in enumerate(handles[:count] * (call.code == CL.SUCCESS)):
            if handle and arguments.handles.get(handle) not in ("device", "platform"):
                arguments.handles[handle] = f"{array}[{place}]" if count > 1 else str(array)
        return str(array) if count > 1 else f"&{array}"

    def _host_write(self, block: Block) -> str:
        """What the host stored in a mapping, or in memory that needs none."""
        place = self.arguments.place_of(block.address, of_the_host=False)
        if not place or self._mapped.get(block.address) == block.data:
            return ""
        if listed := self.arguments.with_addresses(block.data):
            return f"memcpy({place}, {listed}, {len(block.data)});\n"
        data = Data("stored", "cl_uchar", values=np.frombuffer(block.data, np.uint8))
        return f"memcpy({place}, {data}, sizeof {data});\n"

    def _result(self, statement: Statement, signature: Signature) -> Variable | None:
        call, arguments = statement.call, self.arguments
        if not (signature.makes or call.function in ALLOCATORS):
            return None
        value = call.answer.handle if isinstance(call.answer, Made) else call.answer
        memory = [each for each in statement.uses if each.is_memory]
        if arguments.is_handle(signature.result):
            kinds = (name for word, name in _KINDS_OF_MEMORY.items() if word in call.function)
            base = next(kinds) if signature.result == "cl_mem" else _base(signature.result)
            parent = memory[0] if memory and signature.result == "cl_mem" else None
            made = Variable(base, arguments.portable(signature.result), parent)
            arguments.handles |= {value: str(made)} if value else {}
            return made
        made = Variable("mapped" if memory else "memory", "char *", memory[0] if memory else None)
        size = dict(zip(signature.names, call.asked.arguments, strict=True)).get("size", 1)
        arguments.regions += [(range(value, value + size), made)] if value else []
        return made

    def _acted_on(self, statement: Statement) -> set[Variable]:
        """A command acts on memory, also through a kernel's arguments; a call, on its first."""
        function, uses = statement.call.function, statement.uses
        memory = {each for each in uses if each.is_memory}
        memory.update(m for each in uses for bound in self._bound[each].values() for m in bound)
        statement.reaches = memory if function.startswith("clEnqueue") else set()
        first = set(variables_in("".join(statement.arguments[:1])))
        if function.startswith("clSetKernelArg"):
            for kernel in first:
                self._bound[kernel][statement.call.asked.arguments[1]] = uses - first
        elif function.startswith("clCommand"):
            for commands in first:
                self._bound[commands][statement] = memory
        if function.startswith(_ONLY_LOOK):
            return set()
        if function.startswith("clEnqueue"):
            others = {each for each in uses if each.type == "void *"}  # objects of extensions
            return {each for each in memory if each.is_memory} | others or first
        is_a_maker = statement.signature and statement.signature.makes
        return set() if is_a_maker else first


def _size_by_type(arguments: list[str]) -> None:
    """A handle has another size on a 32-bit host."""
    if arguments[3] == "NULL" or arguments[3].startswith("&"):
        arguments[2] = f"sizeof({arguments[3].replace('NULL', '&cl_mem')[1:]})"


def _drop_whole_lengths(arguments: list[str]) -> None:
    """Lengths that tell no more than the terminators do."""
    sources = (each for each in variables_in(arguments[2]) if isinstance(each, Source))
    if arguments[3] == f"(size_t[]){{{', '.join(str(len(each.text)) for each in sources)}}}":
        arguments[3] = "NULL"


def _blocks_for(statement: Statement, name: str, address: int) -> list[Block]:
    """Without what lies beyond the size that the call itself gives for an argument."""
    assert statement.signature
    given = dict(zip(statement.signature.names, statement.call.asked.arguments, strict=True))
    size = given.get(SIZES.get(name, ""))
    return [
        block._replace(data=block.data[: address - block.address + size])
        if size and block.has(address)
        else block
        for block in statement.call.asked.blocks
    ]


def _words(block: Block, address: int) -> Iterator[int]:
    data = block.data[address - block.address :] if block.has(address) else b""
    yield from map(int, np.frombuffer(data, WORD, len(data) // WORD.itemsize))


def _base(type: str) -> str:
    return _BASES.get(type) or type.removeprefix("cl_").removesuffix("_khr")
