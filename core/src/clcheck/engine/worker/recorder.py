"""Writes each call and each program of a case into the logbook. Every passing case pays for it."""

import ctypes
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from clcheck.cl.api import Api, Entry
from clcheck.cl.decoding import copy_memory
from clcheck.cl.parameters import is_output
from clcheck.engine.worker.logbook import MOST_SOURCE_BYTES, Logbook

_MOST_REMEMBERED = 64  # programs; more than the kit's cache holds
_LONGEST_OPTIONS = 2048
_BUILDS = ("clBuildProgram", "clCompileProgram")
_OPTIONS = 3  # among their arguments
# A case that takes a program from a cache makes one of these.
_USES = frozenset({*_BUILDS, "clRetainProgram", "clCreateKernel", "clCreateKernelsInProgram"})


class Recorder:
    """Sees calls as the case makes them, outside every wrapper."""

    def __init__(self, api: Api, logbook: Logbook) -> None:
        self._api, self._logbook = api, logbook
        self._calls, self._answers = logbook.calls, logbook.answers
        self._has_outputs: dict[str, bool] = {}
        self._programs: dict[int, tuple[bytes, bytes]] = {}  # source and options, by handle
        self._last_used: tuple[bytes, bytes] | None = None
        api._watch = self._record

    def begin(self) -> None:
        """A case begins."""
        self._calls.clear()
        self._logbook.programs.clear()
        self._last_used = None

    def _record(self, name: str, call: Entry, arguments: list[Any], alive: list[object]) -> Any:
        number, is_unwinding = self._calls.next_number(), sys.exception() is not None
        memory = copy_memory(alive) if alive else {}
        if not self._calls.write(number, (name, arguments, memory, is_unwinding)):
            self._calls.write(number, (name, arguments, {}, is_unwinding))
        if name in _USES:
            self._use(name, arguments, alive)
        answer = call(*arguments)
        plain = answer if type(answer) is int else _plain(answer)
        memory = copy_memory(alive) if memory and self._writes(name) else {}
        if not self._answers.write(number, (plain, memory)):
            self._answers.write(number, (plain, {}))
        if type(plain) is tuple and self._api.signatures[name].makes == "Program":
            self._programs.pop(plain[0], None)  # an earlier one had this address
            if name == "clCreateProgramWithSource" and plain[0]:
                self._remember(plain[0], (_source(arguments, alive), b""))
        return answer

    def _writes(self, name: str) -> bool:
        if name not in self._has_outputs:
            signature = self._api.signatures[name]
            self._has_outputs[name] = any(map(is_output, signature.names, signature.types))
        return self._has_outputs[name]

    def _use(self, name: str, arguments: Sequence[int], alive: list[object]) -> None:
        if not (program := self._programs.pop(arguments[0], None)):
            return
        if name in _BUILDS:
            options = _contents(arguments[_OPTIONS], alive).partition(b"\0")[0]
            program = (program[0], options[:_LONGEST_OPTIONS])
        self._remember(arguments[0], program)
        if program[0] and program != self._last_used:
            self._last_used, ring = program, self._logbook.programs
            ring.write(ring.next_number(), program)

    def _remember(self, handle: int, program: tuple[bytes, bytes]) -> None:
        self._programs[handle] = program
        for oldest in list(self._programs)[:-_MOST_REMEMBERED]:
            self._programs.pop(oldest, None)


def _plain(answer: Any) -> Any:
    """A wrapper may answer with any kind of number."""
    with suppress(TypeError, ValueError):
        if isinstance(answer, tuple):
            handle, code = answer
            return int(handle or 0), int(code)
        return answer if type(answer) is float else int(answer)
    return None


def _source(arguments: Sequence[int], alive: list[object]) -> bytes:
    _, count, strings, lengths = arguments
    sizes, parts = dict(enumerate(_words(lengths, alive))), []
    for index, address in enumerate(_words(strings, alive)[:count]):
        text, size = _contents(address, alive), sizes.get(index)
        parts.append(text[:size] if size else text.partition(b"\0")[0])
    source, note = b"".join(parts), b"\n// clcheck has left the rest out.\n"
    return source if len(source) <= MOST_SOURCE_BYTES else source[:MOST_SOURCE_BYTES] + note


def _words(address: int, alive: list[object]) -> list[int]:
    data = _contents(address, alive)
    count = len(data) // ctypes.sizeof(ctypes.c_size_t)
    return list((ctypes.c_size_t * count).from_buffer_copy(data))


def _contents(address: int, alive: list[object]) -> bytes:
    for each in alive:
        if isinstance(each, ctypes.Array) and ctypes.addressof(each) == address:
            return bytes(each)
        if isinstance(each, np.ndarray) and each.ctypes.data == address:
            return each.tobytes()
    return b""
