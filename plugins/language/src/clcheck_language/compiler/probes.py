"""Expressions with known integer values, evaluated many to a kernel by one work-item."""

from collections.abc import Iterable, Sequence
from string import Template

import attrs
import numpy as np

from clcheck import Array, CLError, Handle, Harm, Local, Rig, Skip, expect, witness
from clcheck.kit.kernels import GuardedBuffer, blame_a_part

from .common import source

_SLOT_BYTES = 16
_LOCAL_SLOTS = 48  # the embedded profile promises 1 KB
_UNWRITTEN = 0x5EED_F00D
_MOST_SHOWN = 8
_LONGEST_SHOWN = 200
_OF_SPECIAL_VALUES = {"zeros", "infinities"}  # labels

_refused: set[tuple[str, str]] = set()


@attrs.frozen
class Probe:
    """An expression of OpenCL C. kernels/probes.cl shows what is in scope.

    :param label: a failure's symptom. Several probes may have the same.
    :param expression: its value is converted to int.
    :param expected: the value, or the range of those allowed.
    :param setup: statements that come before it. `OWN_global` and `OWN_local` point to 16 bytes.
    :param outside: source for the program's scope. Probes that have the same get it once.
    :param shown: what a failure calls it, if not its set-up and expression.
    """

    label: str
    expression: str
    expected: int | range
    setup: str = ""
    outside: str = ""
    shown: str = ""

    @property
    def allowed(self) -> range:
        """The right values."""
        wanted = self.expected
        return wanted if isinstance(wanted, range) else range(wanted, wanted + 1)

    def complaint(self, got: int) -> str:
        """What is wrong with a value, if anything."""
        wanted = self.expected
        if got in self.allowed:
            return ""
        what = self.shown or " ".join(f"{self.setup} {self.expression}".split())
        allowed = f"at least {wanted.start}" if isinstance(wanted, range) else wanted
        value = "nothing" if got == _UNWRITTEN else got
        return f"{what[:_LONGEST_SHOWN]}: expected {allowed}, got {value}"


def at_least(least: int) -> range:
    """The ints from this one on, less the mark of an output that was never written."""
    return range(least, _UNWRITTEN)


def program_text(probes: Sequence[Probe]) -> str:
    """The source that evaluates them."""
    blocks = (
        f"    {{\n{probe.setup}\n    out[{slot}] = (int)({probe.expression}); }}"
        .replace("OWN_global", f"(in_global + {slot})")
        .replace("OWN_local", f"(in_local + {slot % _LOCAL_SLOTS})")
        for slot, probe in enumerate(probes)
    )  # fmt: skip
    outside = dict.fromkeys(probe.outside for probe in probes)
    template = Template(source("probes.cl"))
    return template.substitute(outside="\n".join(outside), probes="\n".join(blocks))


def expect_probes(
    rig: Rig, probes: Iterable[Probe], options: str = "", built_with: Iterable[Probe] = ()
) -> None:
    """Check each probe's value.

    :param built_with: those of all the cases of a group, these included, which so share a build.
        If that is refused, these are built alone.
    """
    probes = list(probes)
    program, built = build(rig, probes, options, built_with)
    judge(probes, evaluate(rig, program, len(built)), built)


def build(
    rig: Rig, probes: list[Probe], options: str, built_with: Iterable[Probe]
) -> tuple[Handle, list[Probe]]:
    """A program that has the probes, and all that it has. The parameters are `expect_probes`'s."""
    if together := list(dict.fromkeys(built_with)):
        # The context keeps what was built; a refusal costs as much, and is kept here.
        key = (program_text(together), options)
        if key not in _refused:
            try:
                return rig.cl.build(*key), together
            except Skip:
                _refused.add(key)
            except CLError as refusal:
                parts = filter(None, [[each for each in together if each not in probes], probes])
                blame_a_part(refusal, parts, lambda p: rig.cl.build(program_text(p), options))
                _refused.add(key)
    return rig.cl.build(program_text(probes), options), probes


def evaluate(rig: Rig, program: Handle, count: int) -> Array:
    """Run a program of so many probes."""
    output = GuardedBuffer(rig.cl, np.full(count, _UNWRITTEN, np.int32))
    scratch = rig.cl.buffer(np.zeros(count * _SLOT_BYTES, np.uint8))
    lent = Local(_LOCAL_SLOTS * _SLOT_BYTES)
    kernel = rig.cl.kernel(program, "test", output.handle, scratch, lent, np.int32(1))
    rig.cl.launch(kernel, 1, [1])
    return output.read()


def judge(probes: Sequence[Probe], values: Array, built: Sequence[Probe] = ()) -> None:
    """Fail with every probe that has a wrong value. The values are those of `built`, if given."""
    slots = {probe: slot for slot, probe in enumerate(built or probes)}
    complaints = [(probe, probe.complaint(int(values[slots[probe]]))) for probe in probes]
    wrong = [(probe.label, text) for probe, text in complaints if text]
    if first := next((probe for probe, text in complaints if text), None):
        witness(values, slots[first], first.allowed[0], first.allowed[-1])
    lines = [text for _, text in wrong[:_MOST_SHOWN]]
    lines += [f"... and {len(wrong) - _MOST_SHOWN} more"] * (len(wrong) > _MOST_SHOWN)
    labels = {label for label, _ in wrong}
    harm = Harm.SPECIAL if labels <= _OF_SPECIAL_VALUES else None
    expect(not wrong, "\n".join(lines), symptoms=sorted(labels), harm=harm)
