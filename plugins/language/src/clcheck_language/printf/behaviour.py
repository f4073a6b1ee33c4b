"""Many work-items, when the output arrives, and programs that were linked or reloaded."""

import math
from collections import Counter
from collections.abc import Sequence

import attrs
import numpy as np

from clcheck import CL, Family, Handle, Requirement, Rig, Skip, expect, predicate
from clcheck.kit.kernels import launch_or_skip
from clcheck_language.printf import capture

_ROOM_FOR_A_LINE = 256  # generous, since a driver's buffer may hold a record for each call
_LINKER = predicate("a linker", lambda device: device.limits[CL.DEVICE_LINKER_AVAILABLE])
_LINKED_TEXT = "5 first one;other two 6;"


@attrs.frozen
class Launch:
    """A launch of a kernel of items.cl."""

    size: Sequence[int] = (1,)
    local: Sequence[int] = (1,)
    every: int = 1
    lines: int = 1
    kernel: str = "items"

    def expected(self, tag: int) -> list[str]:
        """Its lines, in one of the orders that are allowed."""
        ids, lines = range(0, math.prod(self.size), self.every), range(self.lines)
        return [f"{tag}:{id}:{line}:{3 * id},{-line}\n" for id in ids for line in lines]

    def enqueue(self, rig: Rig, tag: int) -> tuple[Handle, Handle]:
        """The event, and the buffer in which each work-item counts its calls that gave -1."""
        failures = rig.cl.output(np.zeros(math.prod(self.size), np.int32))
        numbers = map(np.int32, (tag, self.every, self.lines))
        program = rig.cl.build(capture.source("items.cl"))
        kernel = rig.cl.kernel(program, self.kernel, *numbers, failures)
        return launch_or_skip(rig.cl, kernel, self.size, self.local), failures


_LAUNCHES = {
    "one_group": Launch([8], [8]),
    "many_groups": Launch([512], [8], lines=2),
    "two_dimensions": Launch([16, 3], [8, 1]),
    "divergent": Launch([64], [8], every=3, lines=3),
    "around_a_barrier": Launch([16], [8], lines=2, kernel="around_a_barrier"),
}


def _needs_of(origin: str) -> list[Requirement]:
    return [_LINKER] if origin == "linked" else []


def _lines_that_fit(rig: Rig) -> int:
    return rig.device.limits[CL.DEVICE_PRINTF_BUFFER_SIZE] // _ROOM_FOR_A_LINE


def _expect_lines(rig: Rig, got: str, lines: list[str]) -> None:
    """Work-items may mix their output in any way, so only the characters are certain."""
    if not got:
        capture.require_stdout(rig)
    ours = Counter(got.splitlines(keepends=True))
    missing, repeated = Counter(lines) - ours, [line for line in lines if ours[line] > 1]
    is_mixed = Counter(got) == Counter("".join(lines))
    message = f"of {len(lines)} lines, {len(missing)} are missing and {len(repeated)} repeated"
    examples = f"such as {[*missing, *repeated][:3]}; the output begins {got[:100]!r}"
    expect(is_mixed or not (missing or repeated), f"{message}\n{examples}", symptoms=["lines"])


def add_cases(family: Family) -> None:
    """Add them to the family."""

    @family.case("items.{shape}", shape=_LAUNCHES, group="items")
    def prints_from_each_item(rig: Rig, shape: str) -> None:
        """Each call of each work-item prints once, in any order."""
        launch = _LAUNCHES[shape]
        if len(lines := launch.expected(7)) > _lines_that_fit(rig):
            raise Skip(f"needs a printf buffer with room for {len(lines)} lines")
        _expect_lines(rig, capture.printed(rig, lambda: launch.enqueue(rig, 7)), lines)

    @family.case("flush.event", group="items", section="C#printf-output-synchronization")
    def flushes_with_the_event(rig: Rig) -> None:
        """The output has been flushed when the kernel's event is complete."""
        got = capture.output_of(lambda: rig.cl.wait(Launch().enqueue(rig, 1)[0]))
        _expect_lines(rig, got, Launch().expected(1))

    @family.case("flush.in_order", group="items", section="C#printf-output-synchronization")
    def flushes_each_launch(rig: Rig) -> None:
        """Launches in one queue print in their order, each only its own output."""
        tags, launch = range(4), Launch(lines=2)
        got = capture.printed(rig, lambda: [launch.enqueue(rig, tag) for tag in tags])
        lines = [line for tag in tags for line in launch.expected(tag)]
        ours = [line for line in got.splitlines(keepends=True) if line in lines]
        expect(ours == lines, f"expected {lines}, got {got[:300]!r}", symptoms=["lines"])

    @family.case("buffer.reused", group="items", level="full")
    def empties_the_buffer(rig: Rig) -> None:
        """The buffer's size limits one launch, and not all of them together."""
        launch = Launch(lines=max(min(_lines_that_fit(rig), 1 << 14), 1))
        for tag in range(20):
            got = capture.printed(rig, lambda: launch.enqueue(rig, tag))  # noqa: B023
            _expect_lines(rig, got, launch.expected(tag))

    @family.case("buffer.overflow", group="items", level="full")
    def survives_an_overflow(rig: Rig) -> None:
        """Output that does not fit may be lost, but the kernel ends and the next one prints."""
        size = rig.device.limits[CL.DEVICE_PRINTF_BUFFER_SIZE]
        if size > 16 << 20:
            raise Skip("needs a printf buffer of at most 16 MiB, to fill it in good time")
        launch, buffers = Launch(lines=size // 16 + 100), list[Handle]()
        capture.printed(rig, lambda: buffers.extend(launch.enqueue(rig, 1)))
        failures = int(rig.cl.read(buffers[1], np.zeros(1, np.int32))[0])
        expect(0 <= failures <= launch.lines, "the kernel did not reach its end")
        got = capture.printed(rig, lambda: Launch().enqueue(rig, 2))
        _expect_lines(rig, got, Launch().expected(2))

    @family.case(
        "program.{origin}", origin=["linked", "from_binary"], needs=_needs_of, level="full"
    )
    def keeps_its_formats(rig: Rig, origin: str) -> None:
        """Formats and strings survive linking, and the way through a binary."""
        text, cl = capture.source("linked.cl"), rig.cl
        if origin == "linked":
            objects = [_compiled(rig, text, options) for options in ("", "-D OTHER")]
            program = rig.call.clLinkProgram(cl.handle, 0, None, "", 2, objects, None, None)
        else:
            program = cl.build_binary(cl.binary(cl.build(f"{text}#define OTHER\n{text}")))
        got = capture.printed_between_marks(rig, cl.kernel(program, "print", np.int32(5)))
        message = f"expected {_LINKED_TEXT!r}, got {got[:300]!r}"
        if got != _LINKED_TEXT:
            capture.witness_between_marks(got, _LINKED_TEXT)
        expect(got == _LINKED_TEXT, message, symptoms=["wrong text"])


def _compiled(rig: Rig, text: str, options: str) -> Handle:
    program: Handle = rig.call.clCreateProgramWithSource(rig.cl.handle, 1, [text], None)
    rig.call.clCompileProgram(program, 0, None, options, 0, None, None, None, None)
    return program
