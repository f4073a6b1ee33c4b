"""Builds programs from exactly the source and options given, with no cache on disk of ours."""

from collections.abc import Mapping

import numpy as np

from clcheck.cl.calls import Calls, CLError, Handle
from clcheck.cl.constants import CL
from clcheck.kit.checks import expect_code
from clcheck.outcomes import Failure

_MOST_CACHED = 24  # a program may hold megabytes, and no family goes round more than these


class Programs:
    """The program half of a `Context`."""

    def __init__(self, handle: Handle, device_id: int, call: Calls, owner: Calls) -> None:
        self.handle = handle
        self.device_id = device_id
        self.call = call
        self._cache: dict[tuple[bytes, str], Handle] = {}
        owner.defer(self._shrink_cache, 0)

    def build(
        self,
        source: str | bytes,
        options: str = "",
        *,
        defines: Mapping[str, object] | None = None,
        cache: bool = True,
    ) -> Handle:
        """Build valid source; a refusal fails the case, with the log.

        The program is kept for later cases on this worker, unless `cache` is false.

        :param source: OpenCL C.
        :param options: the build options.
        :param defines: macros to put before the source.
        :param cache: whether to keep it.
        """
        macros = "".join(f"#define {name} {value}\n" for name, value in (defines or {}).items())
        text = macros.encode() + (source.encode() if isinstance(source, str) else source)
        if not cache:
            return self._built(self._from_source(text), options)
        program = self._cache.pop((text, options), None)
        if program is None:
            self._shrink_cache(_MOST_CACHED - 1)
            program = self._built(self._from_source(text), options)
            self.call.clRetainProgram(program)
        self._cache[text, options] = program
        # The case gets a reference of its own, so the cache may drop the program at any time.
        self.call.clRetainProgram(program)
        return self.call.own(program, "Program")

    def build_binary(self, binary: bytes, options: str = "") -> Handle:
        """Build a program from what `binary` gave.

        :param binary: for this device.
        :param options: the build options.
        """
        program = self.call.clCreateProgramWithBinary(
            self.handle, 1, [self.device_id], [len(binary)], [binary], None
        )
        return self._built(program, options)

    def expect_build_failure(self, source: str | bytes, options: str = "") -> str:
        """Check that building gives CL_BUILD_PROGRAM_FAILURE and no other code; return the log.

        :param source: invalid OpenCL C.
        :param options: the build options.
        """
        program = self._from_source(source.encode() if isinstance(source, str) else source)
        code = self._try_build(program, options)
        expect_code(code, CL.BUILD_PROGRAM_FAILURE, what="clBuildProgram of invalid source")
        return self.build_log(program)

    def build_log(self, program: int) -> str:
        """What the compiler said.

        :param program: the program.
        """
        query = ("clGetProgramBuildInfo", program, self.device_id, CL.PROGRAM_BUILD_LOG)
        return self.call.info(*query).text.strip()

    def binary(self, program: int) -> bytes:
        """The program's binary for this device.

        :param program: the program.
        """
        devices = self.call.info("clGetProgramInfo", program, CL.PROGRAM_DEVICES).array()
        sizes = self.call.info("clGetProgramInfo", program, CL.PROGRAM_BINARY_SIZES).array()
        binaries = [np.zeros(size, np.uint8) for size in sizes]
        self.call.clGetProgramInfo(program, CL.PROGRAM_BINARIES, sizes.nbytes, binaries, None)
        if self.device_id not in devices:
            raise Failure("CL_PROGRAM_DEVICES: expected the device that the program was built for")
        return binaries[list(devices).index(self.device_id)].tobytes()

    def _from_source(self, text: bytes) -> Handle:
        return self.call.clCreateProgramWithSource(self.handle, 1, [text], [len(text)])

    def _try_build(self, program: Handle, options: str) -> int:
        return self.call.raw.clBuildProgram(program, 1, [self.device_id], options, None, None)

    def _built(self, program: Handle, options: str) -> Handle:
        if code := self._try_build(program, options):
            raise CLError("clBuildProgram", code, self.build_log(program))
        return program

    def _shrink_cache(self, size: int) -> None:
        while len(self._cache) > size:
            self.call.clReleaseProgram(self._cache.pop(next(iter(self._cache))))
