"""Built-in plugin: under `clcheck repro`, each process notes its calls down in a file."""

import ctypes
import os
import pickle
import threading
import time
import traceback
from collections.abc import Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from clcheck.cl import api, calls, recording
from clcheck.cl.api import Entry, Made
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.parameters import is_output
from clcheck.cl.recording import Answered, Began, Block, Called, Demand, Failed, Note, Stored
from clcheck.config import Config
from clcheck.engine.worker.shared_memory import SharedMemory
from clcheck.hookspecs import hookimpl
from clcheck.kit.bench import BaseBench
from clcheck.kit.findings import ChildDied, Findings
from clcheck.kit.rig import BaseRig
from clcheck.outcomes import Failure

FOLDER = "clcheck_recording"  # the option that names where the files go
_WAITS = ("clFinish", "clWaitForEvents")
_MOST_BYTES = 1 << 30  # of a file
_notaries: list["_Notary"] = []


def clcheck_run_started(config: Config) -> None:
    """What has been noted so far is the health check and the trials, and no part of the case."""
    if folder := getattr(config.option, FOLDER, None):
        for path in folder.glob("*.notes"):
            path.unlink()


def clcheck_worker_started(bench: BaseBench) -> None:
    if folder := getattr(bench.config.option, FOLDER, None):
        _notaries.append(_Notary(bench, folder))


@hookimpl(wrapper=True)
def clcheck_run_case(rig: BaseRig) -> Generator[None, object, object]:
    for notary in _notaries:
        notary.follow(rig)
    return (yield)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.lent: list[object] = []
        self.is_in_a_call = False


class _Notary:
    """Each note is written at once, since the next call may crash."""

    def __init__(self, bench: BaseBench, folder: Path) -> None:
        self._api, self._thread, self._findings = bench.raw, _Thread(), Findings()
        self._file = os.open(
            folder / f"{os.getpid()}.notes", os.O_WRONLY | os.O_CREAT | os.O_APPEND
        )
        self._room = _MOST_BYTES
        self._starts: dict[str, int] = {}  # of each sub-case
        self._mapped: dict[int, int] = {}  # the size of each mapping
        self._shared = SharedMemory()
        declared = None if self._api.registry is KHRONOS else attrs.evolve(self._api.registry)
        self._note(Began(bench.platform_id, bench.device_id, bench.device, declared))
        self._api._listeners.append(lambda lent: self._thread.lent.extend(lent))
        self._api.wraps_all(self._call)
        recording.listeners.append(self._demanded)

    def follow(self, rig: BaseRig) -> None:
        self._findings, rig._findings.on_failure = rig._findings, partial(self._failed, rig)

    def _demanded(self, demand: Demand) -> None:
        """A sub-case may judge what was called before it."""
        self._starts.setdefault(self._findings.subcase, time.monotonic_ns())
        self._note(demand)

    def _failed(self, rig: BaseRig, failure: Failure) -> None:
        subcase = self._findings.subcase
        message = f"{subcase}: {failure}" if subcase else str(failure)
        self._note(Failed(message, self._starts.get(subcase, 0), isinstance(failure, ChildDied)))
        self._room, rig._choice.has_ended = 0, True

    def _note(self, note: Note) -> None:
        if self._room > 0:
            self._room -= os.write(self._file, pickle.dumps((time.monotonic_ns(), note)))

    def _call(self, name: str, inner: Entry, *arguments: Any) -> Any:
        thread, subcase = self._thread, self._findings.subcase
        lent, thread.lent = thread.lent, []
        if thread.is_in_a_call or self._room <= 0:  # as when a callback or an emulation calls
            return inner(*arguments)
        self._starts.setdefault(subcase, time.monotonic_ns())
        given = dict(zip(self._api.signatures[name].names, arguments, strict=False))
        for block in self._shared.stores():
            self._note(Stored(block))
        self._shared.forget(name, arguments)
        blocks = [*_blocks(lent), *self._unmapping(name, given)]
        self._note(
            Called(threading.get_ident(), name, arguments, blocks, subcase, _is_from_calls())
        )
        thread.is_in_a_call = True
        try:
            answer = inner(*arguments)
        finally:
            thread.is_in_a_call, thread.lent = False, []
        written = self._outputs(name, arguments, lent) + self._mapping(name, given, answer)
        written += self._shared.after(
            name, given, answer.handle if isinstance(answer, Made) else answer
        )
        self._note(Answered(threading.get_ident(), answer, written))
        return answer

    def _outputs(self, name: str, arguments: Sequence[int], lent: list[object]) -> list[Block]:
        if name in _WAITS:
            return _blocks(list(self._api._borrowed.values()))
        signature = self._api.signatures[name]
        typed = zip(signature.names, signature.types, arguments, strict=False)
        pointers = [value for parameter, type, value in typed if is_output(parameter, type)]
        return [block for block in _blocks(lent) if any(map(block.has, pointers))]

    def _mapping(self, name: str, given: dict[str, int], answer: Any) -> list[Block]:
        handle, code = answer if isinstance(answer, Made) else (given.get("svm_ptr", 0), answer)
        if name not in ("clEnqueueMapBuffer", "clEnqueueSVMMap") or code or not handle:
            return []
        self._mapped[handle] = size = given["size"]
        return [Block(handle, ctypes.string_at(handle, size))] if given["blocking_map"] else []

    def _unmapping(self, name: str, given: dict[str, int]) -> list[Block]:
        address = given.get("mapped_ptr") or given.get("svm_ptr", 0)
        if "Unmap" not in name or address not in self._mapped:
            return []
        return [Block(address, ctypes.string_at(address, self._mapped.pop(address)))]


def _is_from_calls() -> bool:
    """Whether the table of entry points was called by `Calls`, and not by the case itself."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    callers = (name for name in modules if not name.startswith((api.__name__, __package__)))
    return bool(next(callers) == calls.__name__)


def _blocks(objects: Iterable[Any]) -> list[Block]:
    found = []
    for each in objects:
        if isinstance(each, np.ndarray):
            dtype = each.dtype.str if each.dtype.kind in "iuf" else "u1"
            found.append(Block(each.ctypes.data, each.tobytes(), dtype))
        elif isinstance(each, ctypes._SimpleCData | ctypes.Array | ctypes.Structure):
            element: Any = each._type_ if isinstance(each, ctypes.Array) else type(each)
            struct = element.__name__ if issubclass(element, ctypes.Structure) else ""
            found.append(Block(ctypes.addressof(each), bytes(each), struct=struct))
            found += _blocks(getattr(each, "_alive", ()))
    return found
