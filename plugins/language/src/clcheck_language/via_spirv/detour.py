"""Wraps the entry points, so that a program from source stands for one that is made of SPIR-V."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from clcheck import CL, Api, Calls, CLError, Device, Entry, Skip, memory_at

from .front_end import language_of, translate

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_size_t)
_UNIFORM = " -cl-uniform-work-group-size"


@attrs.define
class _Program:
    """A program from source. The driver never builds it, but its twin."""

    references: int = 1
    twin: int = 0


class Detour:
    """The caller keeps the handle that clCreateProgramWithSource gave; its twin does the work."""

    def __init__(self, api: Api, device: Device) -> None:
        self._api, self._beneath, self._device = api, api.copy(), device
        self._programs: dict[int, _Program] = {}
        self._callbacks: list[object] = []  # a driver may call back late, so none is freed

    def install(self) -> None:
        """Wrap every entry point that takes or gives a program."""
        wraps = self._api.wraps
        wraps("clCreateProgramWithSource")(self._create)
        wraps("clRetainProgram")(self._retain)
        wraps("clReleaseProgram")(self._release)
        wraps("clBuildProgram")(self._build)
        wraps("clCompileProgram")(self._compile)
        wraps("clLinkProgram")(self._link)
        wraps("clCreateKernel", "clCreateKernelsInProgram")(self._forward)
        wraps("clGetProgramInfo")(self._program_info)
        wraps("clGetProgramBuildInfo")(self._build_info)
        wraps("clGetKernelInfo")(self._kernel_info)
        wraps("clGetKernelArgInfo")(lambda *_: _needs_source("clGetKernelArgInfo"))

    # Lifetimes

    def _create(self, inner: Entry, *arguments: int) -> Any:
        made = inner(*arguments)
        if made.handle:
            self._programs[made.handle] = _Program()
        return made

    def _retain(self, inner: Entry, handle: int) -> Any:
        if program := self._programs.get(handle):
            program.references += 1
        return inner(handle)

    def _release(self, inner: Entry, handle: int) -> Any:
        if program := self._programs.get(handle):
            program.references -= 1
            if not program.references:
                del self._programs[handle]
                if program.twin:
                    inner(program.twin)
        return inner(handle)

    # Building

    def _build(
        self, inner: Entry, handle: int, count: int, devices: int, options: int, *notify: int
    ) -> Any:
        if handle not in self._programs:
            return inner(handle, count, devices, options, *notify)
        return self._through_twin(inner, handle, (count, devices), options, None, notify)

    def _compile(
        self, inner: Entry, handle: int, count: int, devices: int, options: int, *rest: int
    ) -> Any:
        header_count, headers, names, *notify = rest
        # A driver ignores the headers of a twin, so it must see a mistake in them on the source.
        is_mistaken = len({bool(header_count), bool(headers), bool(names)}) > 1
        if handle not in self._programs or is_mistaken:
            return inner(handle, count, devices, options, *rest)
        pairs = zip(_handles(names, header_count), _handles(headers, header_count), strict=True)
        # Of several headers with one name, the first counts.
        texts = {_text(name): self._source(header) for name, header in reversed(list(pairs))}
        return self._through_twin(inner, handle, (count, devices), options, texts, notify)

    def _through_twin(
        self,
        inner: Entry,
        handle: int,
        devices: tuple[int, int],
        options: int,
        headers: Mapping[str, bytes] | None,
        notify: Sequence[int],
    ) -> Any:
        """Build a new twin; or compile it, if there is a mapping of headers."""
        program, text, device = self._programs[handle], _text(options), self._device
        module = translate(self._source(handle), text, device, headers or {}, headers is None)
        # SPIR-V has uneven work-groups unless this is given, and OpenCL C 1.x has none.
        if language_of(text, device) < (2, 0) <= device.version:
            text += _UNIFORM
        arguments = [*devices, os.fsencode(text), *([] if headers is None else [0, None, None])]
        if program.twin:
            # Only the driver knows whether kernels are attached, which forbids another build.
            if inner(program.twin, *arguments, None, None) == CL.INVALID_OPERATION:
                return CL.INVALID_OPERATION
            self._beneath.clReleaseProgram(program.twin)
            program.twin = 0
        program.twin = self._from_module(handle, module)
        callback, data = notify
        return inner(program.twin, *arguments, callback and self._calling(callback, handle), data)

    def _from_module(self, handle: int, module: bytes) -> int:
        context = Calls(self._beneath).info("clGetProgramInfo", handle, CL.PROGRAM_CONTEXT).number
        name = f"clCreateProgramWithIL{'KHR' * (self._device.version < (2, 1))}"
        made = getattr(self._api, name)(context, module, len(module))
        if made.code or not made.handle:
            raise CLError(name, made.code)
        return int(made.handle)

    def _calling(self, callback: int, handle: int) -> object:
        """A callback that passes on the caller's own handle, not the twin's."""
        self._callbacks.append(_Callback(lambda _, data: _Callback(callback)(handle, data)))
        return self._callbacks[-1]

    def _source(self, handle: int) -> bytes:
        """As the driver has it, after whatever other plugins did to it."""
        answer = Calls(self._beneath).info("clGetProgramInfo", handle, CL.PROGRAM_SOURCE)
        return answer.partition(b"\0")[0]

    def _link(self, inner: Entry, *arguments: int) -> Any:
        *head, count, inputs, callback, data = arguments
        twins = [self._twin(each) for each in _handles(inputs, count)]
        return inner(*head, count, twins or inputs, callback, data)

    # Queries

    def _twin(self, handle: int) -> int:
        program = self._programs.get(handle)
        return (program and program.twin) or handle

    def _forward(self, inner: Entry, handle: int, *rest: int) -> Any:
        return inner(self._twin(handle), *rest)

    def _program_info(self, inner: Entry, handle: int, name: int, *rest: int) -> Any:
        is_own = name in (CL.PROGRAM_SOURCE, CL.PROGRAM_IL, CL.PROGRAM_REFERENCE_COUNT)
        return inner(handle if is_own else self._twin(handle), name, *rest)

    def _build_info(self, inner: Entry, handle: int, device: int, name: int, *rest: int) -> Any:
        if name == CL.PROGRAM_BUILD_OPTIONS and self._twin(handle) != handle:
            _needs_source("CL_PROGRAM_BUILD_OPTIONS")
        return inner(self._twin(handle), device, name, *rest)

    def _kernel_info(
        self, inner: Entry, kernel: int, name: int, room: int, value: int, size: int
    ) -> Any:
        if name == CL.KERNEL_ATTRIBUTES:
            _needs_source("CL_KERNEL_ATTRIBUTES")
        code = inner(kernel, name, room, value, size)
        if name == CL.KERNEL_PROGRAM and value and code == CL.SUCCESS:
            owners = {each.twin: handle for handle, each in list(self._programs.items())}
            answer = memory_at(value, np.uintp)
            answer[0] = owners.get(int(answer[0]), answer[0])
        return code


def _needs_source(what: str) -> None:
    raise Skip(f"--via-spirv: {what} needs a program that the driver built from source")


def _handles(address: int, count: int) -> list[int]:
    return list(memory_at(address, np.uintp, count).tolist()) if address else []


def _text(address: int) -> str:
    return os.fsdecode(ctypes.string_at(address)) if address else ""
