"""One case: run a program, and if the driver gets it wrong, confirm, reduce and attach it."""

import sys
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial

from clcheck import ChildWorker, Rig, Skip

from .generator import Target, generate, hunted
from .groups import GROUP, PROGRAM, REDUCED
from .reducer import reduce
from .sample import Sample
from .shape import shape_of
from .trial import TIMEOUT, Fault, attempt

_SLOW_COMPILE = "a slow compile"
_SLOW = 0.25  # of --fuzz-timeout; a program does so little that this can only be the compiler
_WHILE_REDUCING = 0.125  # of the same, after which a smaller program is taken to hang too
_BUILDS_FOR_A_HANG = 3  # what one counts as in the budget

_explained: dict[Fault, str] = {}  # the case in which this worker has reduced each


def sample_for(rig: Rig, theme: str | None, without: Sequence[str]) -> Sample:
    """The program that the case's id stands for. In a hunt, that depends on the seed too."""
    target, name = Target.of(rig.device, without), rig.id.rpartition(".")[2]
    if theme is None:
        return hunted(rig.config.option.seed, int(name), target)
    if lacking := target.lacks(theme):
        raise Skip(f"--fuzz-without leaves out {' and '.join(lacking)}")
    return generate(theme, name, target)


def check(rig: Rig, child: ChildWorker, sample: Sample) -> None:
    """Only what goes wrong in a fresh process too is held against the program."""
    seconds = rig.config.option.fuzz_timeout
    fault = attempt(rig, child, sample, seconds * (_SLOW if rig.is_known(TIMEOUT) else 1))
    sys.stderr.write(child.output)
    if fault is None and child.cpu_seconds <= seconds * _SLOW:
        return
    rig.attach(PROGRAM, sample.as_piglit(rig.id).encode())
    if fault is None:
        rig.warn(f"{_SLOW_COMPILE}: the right result took {child.cpu_seconds:.1f} s of CPU time")
        rig.note(GROUP + _SLOW_COMPILE)
    elif rig.is_known(fault.symptom):
        raise fault.failure
    elif fault.symptom == TIMEOUT:
        _diagnose_hang(rig, child, sample, fault)
    elif again := _afresh(rig, child, sample):
        try:
            _diagnose(rig, child, sample, again)
        except RuntimeError as error:
            _note_broken_child(rig, error)
            rig.note(GROUP + _title(again, [sample]))
        raise again.failure
    else:
        _warn_of_unrepeated(rig, fault)


def _afresh(rig: Rig, child: ChildWorker, sample: Sample) -> Fault | None:
    child.close()
    return attempt(rig, child, sample, rig.config.option.fuzz_timeout)


def _diagnose(rig: Rig, child: ChildWorker, sample: Sample, fault: Fault) -> None:
    if fault in _explained and rig.id.startswith("fuzz.hunt."):
        rig.note(f"not reduced, since {_explained[fault]} was\n{GROUP}{_title(fault, [sample])}")
        return
    seconds = rig.config.option.fuzz_timeout * _SLOW
    steps, builds = _reduce(rig, fault, sample, lambda each: attempt(rig, child, each, seconds))
    afresh = partial(_afresh, rig, child)
    if steps[1:] and afresh(steps[-1]) != fault:
        # An earlier program had damaged the process. Go on from the last that fails on its own.
        last = bisect(steps, False, 1, len(steps) - 1, key=lambda each: afresh(each) != fault) - 1
        more, builds = _reduce(rig, fault, steps[last], afresh, builds)
        steps = steps[:last] + more
    if fault.is_explained and len(steps) > 1:
        _explained[fault] = rig.id
    _report(rig, steps, builds, _title(fault, steps))


def _diagnose_hang(rig: Rig, child: ChildWorker, sample: Sample, fault: Fault) -> None:
    """A compile that is only slow gets quicker as its program shrinks. A hang does not."""
    seconds = rig.config.option.fuzz_timeout * _WHILE_REDUCING
    try:
        steps, builds = _reduce(rig, fault, sample, lambda each: attempt(rig, child, each, seconds))
        last = _afresh(rig, child, steps[-1])
    except RuntimeError as error:
        _note_broken_child(rig, error)
        steps, builds, last = [sample], 0, _afresh(rig, child, sample)
    if last is None and child.cpu_seconds > seconds / 2:
        took = f"{steps[-1].lines} of its {sample.lines} lines take {child.cpu_seconds:.1f} s"
        rig.warn(f"{_SLOW_COMPILE}, and no hang: {fault.failure}, but {took}")
        _report(rig, steps, builds, _SLOW_COMPILE)
    elif last == fault:
        _report(rig, steps, builds, _title(fault, steps))
        raise fault.failure
    elif again := _afresh(rig, child, sample):
        _report(rig, [sample], builds, _title(again, [sample]))
        raise again.failure
    else:
        _warn_of_unrepeated(rig, fault)


def _note_broken_child(rig: Rig, error: RuntimeError) -> None:
    """A driver that writes astray can break the child. That must not cost the failure."""
    rig.note(f"not reduced: {str(error).splitlines()[0]}")


def _warn_of_unrepeated(rig: Rig, fault: Fault) -> None:
    rig.warn(f"it passes in a fresh process, but did not at first: {fault.failure}")
    rig.note(f"{GROUP}{fault.symptom}, but not again in a fresh process")


def _reduce(
    rig: Rig, fault: Fault, sample: Sample, run: Callable[[Sample], Fault | None], builds: int = 0
) -> tuple[list[Sample], int]:
    """The ever smaller programs that showed the fault, and the builds that it took."""

    def shows_fault(candidate: Sample) -> bool:
        nonlocal builds
        try:
            found = run(candidate)
        except Skip:
            found = None
        builds += _BUILDS_FOR_A_HANG if found and found.symptom == TIMEOUT else 1
        return found == fault

    steps = reduce(sample, shows_fault, lambda: builds >= rig.config.option.fuzz_reduce)
    return steps, builds


def _title(fault: Fault, steps: Sequence[Sample]) -> str:
    """What the failures of one group have in common."""
    title = f"{fault.symptom} {fault.cause}".replace(" :", ":").strip()
    if fault.is_explained:
        return title
    return f"{title}, with {shape_of(steps[-1].program)}" if steps[1:] else f"{title}, not reduced"


def _report(rig: Rig, steps: Sequence[Sample], builds: int, title: str) -> None:
    first, last = steps[0], steps[-1]
    if last is not first:
        rig.attach(REDUCED, last.as_piglit(f"{rig.id}, {title.partition(':')[0]}").encode())
        rig.measure("lines", last.lines)
        rig.measure("builds", builds)
        size = "x".join(map(str, last.launch.local_size))
        rig.note(f"reduced from {first.lines} lines in {builds} builds, as {REDUCED}:")
        rig.note(f"{last.launch.source}with {last.launch.options}, in work-groups of {size}")
    rig.note(GROUP + title)
