"""What a case is given."""

import ctypes
import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clcheck.cl.calls import Answer
from clcheck.harms import Harm
from clcheck.kit.bench import BaseBench, Sharable
from clcheck.kit.context import Context
from clcheck.kit.findings import Findings
from clcheck.kit.subcase_choice import SubcaseChoice
from clcheck.kit.types import Array, dtype_of
from clcheck.outcomes import Failure, Skip, detailed
from clcheck.results.fingerprints import fingerprint, unmatched
from clcheck.results.result import Measure, clip

_MOST_ATTACHED_BYTES = 64 << 20
_LONGEST_CAPTION = 1000
_thunks: list[object] = []  # a driver may call back late, so these are never freed


class BaseRig:
    """All of `Rig` that needs no second API. Nothing is set up until the case asks for it."""

    def __init__(self, bench: BaseBench, id: str, findings: Findings) -> None:
        self.id = id
        self.config = bench.config
        self.device = bench.device
        self.raw = bench.raw  # error codes are values
        self.call = bench.call  # error codes fail the case; objects are released for you
        self.full: bool = bench.config.option.level == "full"
        self._bench = bench
        self._findings = findings
        self._choice = SubcaseChoice(getattr(self.config.option, "clcheck_subcase", ""), findings)

    # The device

    @property
    def device_id(self) -> int:
        """The cl_device_id."""
        return self._bench.device_id

    @property
    def platform_id(self) -> int:
        """The cl_platform_id."""
        return self._bench.platform_id

    def info(self, name: int) -> Answer:
        """Ask the driver about the device.

        :param name: a CL.DEVICE_... query.
        """
        return self.call.info("clGetDeviceInfo", self.device_id, name)

    def resource(self, name: str) -> Any:
        """Something that a `clcheck_provide` hook sets up and the worker keeps between cases.

        :param name: as that hook is given it.
        """
        return self._bench.resource(name)

    @cached_property
    def cl(self) -> Context:
        """The worker's plain context."""
        return self._context("cl")

    def new_context(self, gl: Sharable | None = None, devices: Sequence[int] = ()) -> Context:
        """A context for this case alone.

        :param gl: a context of a second API to share with.
        :param devices: its cl_device_ids, with the queue on the first; by default, the device.
        """
        return self._bench.new_context(self.call, gl, devices)

    def callback(self, function: Callable[..., None], *parameters: Any) -> Any:
        """A C function that stays callable. What it raises is reported by the case.

        :param function: its body, which the driver may call on any thread.
        :param parameters: their ctypes types.
        """
        live = [(function, self._findings)]
        self.call.defer(live.clear)

        def guarded(*arguments: object) -> None:
            for body, findings in live:
                try:
                    body(*arguments)
                except Exception as error:  # ctypes would swallow it
                    findings.caught(error, "in a callback")

        _thunks.append(ctypes.CFUNCTYPE(None, *parameters)(guarded))
        return _thunks[-1]

    # Data

    @cached_property
    def rng(self) -> "np.random.Generator":
        """Random numbers that depend on the run's seed and the case's id alone."""
        digest = hashlib.sha256(f"{self.config.option.seed} {self.id}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def random(self, kind: DTypeLike, shape: int | Sequence[int]) -> Array:
        """Random bits: floats include NaN and subnormals.

        :param kind: an OpenCL C scalar, such as "uint" or "half", or a numpy type.
        :param shape: the array's.
        """
        dtype = dtype_of(kind)
        size = int(np.prod(shape)) * dtype.itemsize
        words = self.rng.bit_generator.random_raw(-(-size // 8))
        return np.asarray(words).view(np.uint8)[:size].view(dtype).reshape(shape)

    # Findings

    @contextmanager
    def subcase(self, label: str, detail: str = "") -> Iterator[None]:
        """A part that fails or skips without hiding the rest, and releases its own objects.

        :param label: begins a failure's message. Baselines hold it, so keep it the same for every
            seed and host.
        :param detail: a last line for that message, which may vary: a size, or a path.
        """
        with self._findings.inside(str(label)):
            try:
                with self.call.scope(), detailed(detail), self._choice.applied(self.raw):
                    yield
            except (Failure, Skip) as error:
                self._findings.caught(error)

    def is_known(self, symptom: str) -> bool:
        """Whether the run's baselines expect this of the case, which can then spare itself a
        costly diagnosis. It must fail all the same.

        :param symptom: as the result would have it, such as "wrong values" or "CRASH SIGSEGV".
        """
        return not unmatched(self._findings.expected, fingerprint([symptom]))

    def warn(self, message: str) -> None:
        """Note something allowed but suspicious. The case goes on, and cannot be a plain pass.

        :param message: what was seen, and why that is no failure.
        """
        self._findings.warnings.append(str(message))

    def undefined(self, why: str) -> None:
        """Say that the case now does something that a driver need not survive.

        From here on a failure, a crash or a hang is a warning. The case must ask for a
        `fresh_process`, which ends without a tear-down, so that no other case is harmed.

        :param why: the rule that leaves it undefined; the warning quotes it.
        """
        self._findings.enter_undefined(str(why))

    def end_undefined(self) -> None:
        """Make failures count again, when the driver turns out to be bound by a rule after all."""
        self._findings.enter_undefined("")

    def set_harm(self, harm: Harm | None) -> None:
        """Give a harm to all that goes wrong, even a crash, until the sub-case or the case ends.

        :param harm: such as `Harm.INVALID`, between a valid set-up and an invalid call. None
            takes it back.
        """
        self._findings.set_harm(harm)

    def note(self, message: str) -> None:
        """Add a line to the result's message, whatever its status.

        :param message: the line.
        """
        self._findings.notes.append(str(message))

    def measure(
        self, name: str, value: float, limit: float | None = None, unit: str = "", at: str = ""
    ) -> None:
        """Record a figure, such as a worst error. It checks nothing.

        :param name: what was measured.
        :param value: the figure.
        :param limit: the most that it may be; reports show how near it came.
        :param unit: such as "ulp".
        :param at: the input at which it came.
        """
        limit = None if limit is None else float(limit)  # numpy's numbers are no JSON
        name, unit, at = (clip(str(text), _LONGEST_CAPTION) for text in (name, unit, at))
        self._findings.measures.append(Measure(name, float(value), limit, unit, at))

    def attach(self, name: str, data: bytes) -> None:
        """Keep a file with the result. Reports show those named *.png as pictures.

        :param name: a plain file name.
        :param data: its contents. A case may attach 64 MiB in all.
        """
        if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
            raise ValueError(f"{name!r} is no plain file name")
        files = self._findings.files
        if sum(map(len, files.values())) + len(data) > _MOST_ATTACHED_BYTES:
            self.note(f"{name} was not kept: a case may attach {_MOST_ATTACHED_BYTES >> 20} MiB")
        else:
            files[name] = bytes(memoryview(data))

    def _context(self, name: str) -> Context:
        context: Context = self.resource(name)
        self.call.settles(context.queue)
        return context
