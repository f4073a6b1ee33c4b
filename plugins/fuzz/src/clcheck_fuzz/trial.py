"""Builds and runs a program in a child worker, and says how the driver got it wrong."""

import re
import uuid
from collections.abc import Generator, Sequence

import attrs

from clcheck import (
    CL,
    Array,
    ChildDied,
    ChildWorker,
    CLError,
    Failure,
    Harm,
    Rig,
    Skip,
    Status,
    expect_equal,
)
from clcheck.kit.kernels import GroupLimits

from .language.source import KERNEL
from .sample import Launch, Sample

WRONG_VALUES, TIMEOUT = "wrong values", "TIMEOUT"

_OUR_STACKS = re.compile(r"Fatal Python error|exit\(\) was called")
_NOISE = re.compile(r"warning|note:|OCLGRIND FATAL|^\W*$", re.IGNORECASE)
_TELLING = re.compile(r"assert|error|panicked|unreachable|unsupported", re.IGNORECASE)
_FOLDERS = re.compile(r"[\w./+-]*/")
_NUMBERS = re.compile(r"0x[0-9a-f]+|\d+")
_TEMPORARY_FILE = re.compile(r"\S*\.cl\b")
_LONGEST_CAUSE = 160
_START_SECONDS = 60.0
_CALLS_FOR_A_CHILD = 300  # drivers leak, and a hunt must not grow


@attrs.frozen
class Refusal:
    """A `CLError` as an answer. Raised, it would cost the child its context, and a slow build."""

    message: str
    symptoms: Sequence[str]
    harm: Harm | None = None


@attrs.frozen
class Fault:
    """How a program went wrong. Two faults are equal if they may well be one bug."""

    symptom: str  # as a baseline has it
    cause: str  # the step at which the driver died, and its own words
    failure: Failure = attrs.field(eq=False)

    @property
    def is_explained(self) -> bool:
        """Whether the driver has said what went wrong, as an assertion does."""
        return ": " in self.cause


def attempt(rig: Rig, child: ChildWorker, sample: Sample, seconds: float) -> Fault | None:
    """None if the driver gets it right. Raises `Skip` if its work-group is too large."""
    try:
        got = _call(rig, child, sample, seconds)
    except ChildDied as death:
        said = _words_in(child.output) if death.status is Status.CRASH else ""
        return Fault(death.symptoms[0], death.step + said, death)
    except Failure as refusal:
        log = str(refusal).partition("\n")[2]
        return Fault(refusal.symptoms[0], _words_in(f"{log}\n{child.output}"), refusal)
    try:
        for name, expected in sample.expected.items():
            expect_equal(got[name], expected, name)
    except Failure as mismatch:
        return Fault(WRONG_VALUES, "", Failure(str(mismatch), symptoms=[WRONG_VALUES]))
    return None


def _call(rig: Rig, child: ChildWorker, sample: Sample, seconds: float) -> dict[str, Array]:
    if child.calls >= _CALLS_FOR_A_CHILD:
        child.close()
    if not child.calls:
        # A driver's first build is slow, unless it is in a cache. It is not the program's time.
        empty = Launch(f"kernel void {KERNEL}() {{ int v{uuid.uuid4().hex}; }}", "", (1,), (1,), {})
        child.call(rig, _build_and_run, empty, [], seconds=_START_SECONDS)
    got = child.call(rig, _build_and_run, sample.launch, list(sample.expected), seconds=seconds)
    if isinstance(got, Refusal):
        raise Failure(got.message, symptoms=got.symptoms, harm=got.harm)
    return got  # type: ignore[no-any-return]


def _build_and_run(
    rig: Rig, launch: Launch, outputs: list[str]
) -> Generator[str, None, dict[str, Array] | Refusal]:
    cl = rig.cl
    queue = cl.new_queue()  # a failed launch may spoil it
    try:
        yield "while building"
        program = cl.build(launch.source, launch.options, cache=False)
        yield "at the launch"  # where some drivers do most of their compiling
        buffers = {name: cl.buffer(contents) for name, contents in launch.buffers.items()}
        kernel = cl.kernel(program, KERNEL, *buffers.values())
        if not GroupLimits.of(cl, kernel).allow(launch.local_size):
            raise Skip("the work-group is too large for this kernel")
        event = cl.launch(kernel, launch.global_size, launch.local_size, queue=queue)
        code = rig.raw.clWaitForEvents(1, [event])
        if code not in (CL.SUCCESS, CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            raise CLError("clWaitForEvents", code)
        if status := cl.status(event):  # PoCL's wait tells of it only sometimes
            return Refusal(f"the launch ended with the status {status}", ["the launch failed"])
    except CLError as error:
        if error.concerns_the_device:
            raise
        return Refusal(str(error), error.symptoms, error.harm)
    return {name: cl.read(buffers[name], launch.buffers[name], queue=queue) for name in outputs}


def _words_in(output: str) -> str:
    """The line that tells most, without what varies from one program to the next."""
    lines = [each for each in _OUR_STACKS.split(output)[0].splitlines() if not _NOISE.search(each)]
    if not lines:
        return ""
    line = next(filter(_TELLING.search, lines), lines[0])
    line = _NUMBERS.sub("#", _FOLDERS.sub("", _TEMPORARY_FILE.sub("", line)))
    return ": " + " ".join(line.split())[-_LONGEST_CAUSE:]
