"""Put calls in one kernel, launch it, and hold each against its model."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import repeat
from string import Template

import attrs
import numpy as np

from clcheck import CLError, Handle, Local, Rig, Skip, expect, witness
from clcheck.kit.kernels import GroupLimits, GuardedBuffer, blame_a_part, launch_or_skip
from clcheck.kit.types import Array, Type, newest_c_std, pragmas
from clcheck_language.collectives import inputs
from clcheck_language.collectives.calls import Call
from clcheck_language.collectives.models import Lanes
from clcheck_language.work_items.ranges import Range, has_non_uniform_groups

# What each work-item of a sub-group kernel reports, in this order.
PLACES = ("sub_group_id", "sub_group_local_id", "max_sub_group_size")
_ALIGNMENT = 128  # that of long16
_SCRATCH_BYTES = 1024  # the least that a device has
_UNWRITTEN = 0xA5


@attrs.frozen
class Kernel:
    """Calls that are made one after the other.

    :param calls: the calls.
    :param places: the work-item functions to report; none, if the calls concern work-groups.
    :param is_divergent: only some work-items make them.
    :param attribute: stands before the kernel.
    """

    calls: Sequence[Call]
    places: Sequence[str] = ()
    is_divergent: bool = False
    attribute: str = ""

    def build(self, rig: Rig) -> Handle:
        lines, in_at, out_at = [], 0, 0
        for k, call in enumerate(self.calls):
            text = f"({call.text}{' != 0' * call.is_predicate})"
            guard = f"if (get_max_sub_group_size() >= {call.cluster}) " * bool(call.cluster)
            lines.append(f"{guard}CALL({k}, {call.type}, {in_at}, {call.result}, {out_at}, {text})")
            in_at, out_at = in_at + call.type.size, out_at + call.result.size
        source = Template((files(__package__) / "collective.cl").read_text()).substitute(
            pragmas=pragmas(call.type for call in self.calls),
            attribute=self.attribute,
            places=" ".join(
                f"places[{k} * room + i] = get_{name}();" for k, name in enumerate(self.places)
            ),
            condition="active[i]" if self.is_divergent else "true",
            calls="\n        ".join(lines),
        )
        return rig.cl.kernel(rig.cl.build(source, newest_c_std(rig.device)), "test")


class Launch:
    """A built kernel in one range."""

    def __init__(self, rig: Rig, kernel: Kernel, handle: Handle, range: Range) -> None:
        self._rig, self._kernel, self.handle, self._range = rig, kernel, handle, range
        self._room = range.items + -range.items % _ALIGNMENT

    def places(self) -> Array:
        """A row for each of the kernel's `places`. They are the same in every such launch."""
        calls, room = self._kernel.calls, self._room
        values = np.zeros(sum(call.type.size for call in calls) * room, np.uint8)
        return self._run(values, np.zeros((len(calls), room)), np.ones(room))[1]

    def check(self, detail: str) -> None:
        """Make each call with fresh arguments, and judge it in a sub-case."""
        rig, calls, items = self._rig, self._kernel.calls, self._range.items
        places = self.places() if self._kernel.places else None
        at, present = self._lanes(places)
        active = inputs.divergent(rig.rng, present) if self._kernel.is_divergent else present
        lanes = Lanes(active)
        a = [call.values(rig.rng, lanes, call.type) for call in calls]
        b = [call.indices(rig.rng, lanes) for call in calls]
        values = [self._bytes(each[at], call.type) for each, call in zip(a, calls, strict=True)]
        indices = np.zeros((len(calls), self._room))
        indices[:, :items] = [each[at] for each in b]
        out, places_now = self._run(np.concatenate(values), indices, active[at])
        is_invariant = places is None or np.array_equal(places, places_now)
        expect(is_invariant, "the sub-groups changed between two launches of the same range")
        for call, own_a, own_b in zip(calls, a, b, strict=True):
            own, out = np.split(out, [call.result.size * self._room])
            got = np.zeros((*active.shape, call.result.width), call.result.dtype)
            results = own.view(got.dtype).reshape(self._room, -1)[:items, : call.result.width]
            got[at] = results
            with rig.subcase(str(call), detail):
                expected, wrong = _modelled(call, lanes, own_a, own_b, got)
                message = ""
                if wrong.any():
                    first, given = tuple(np.argwhere(wrong[at])[0]), size_of_sub_groups(places_now)
                    witness(results, first, expected[at][first], given=given)
                    message = _describe(lanes, own_a, own_b, got, expected, wrong)
                expect(not wrong.any(), message)

    def _lanes(self, places: Array | None) -> tuple[tuple[Array, Array], Array]:
        """Each work-item's row and column in the models' arrays, and where those have one."""
        groups, lanes = self._range.group_linear_id, self._range.local_linear_id
        width = int(lanes.max()) + 1
        if places is not None:
            sub_groups, lanes, widths = places[:3]
            groups, width = groups << 32 | sub_groups, int(widths[0])
            seen = f"get_max_sub_group_size() gave {width}, and a local id is {lanes.max()}"
            expect(lanes.max() < width <= 2**16, f"a sub-group has a lane past its size\n{seen}")
        rows = np.unique(groups, return_inverse=True)[1]
        present = np.zeros((rows.max() + 1, width), bool)
        present[rows, lanes] = True
        expect(present.sum() == len(rows), "two work-items have the same place in a sub-group")
        return (rows, lanes), present

    def _bytes(self, values: Array, type: Type) -> Array:
        padded = np.zeros((self._room, type.padded_width), type.dtype)
        padded[: len(values), : type.width] = values.reshape(len(values), -1)
        return padded.ravel().view(np.uint8)

    def _run(self, values: Array, indices: Array, active: Array) -> tuple[Array, Array]:
        cl, range, room = self._rig.cl, self._range, self._room
        size = sum(call.result.size for call in self._kernel.calls) * room
        out = GuardedBuffer(cl, np.full(size, _UNWRITTEN, np.uint8))
        places = GuardedBuffer(cl, np.full((len(self._kernel.places), room), 2**32 - 1, np.uint32))
        cl.set_arguments(
            self.handle,
            cl.buffer(values) if values.size else None,
            cl.buffer(indices.astype(np.uint32)) if indices.size else None,
            out.handle,
            cl.buffer(active.astype(np.uint8)),
            places.handle,
            Local(_SCRATCH_BYTES),
            np.uint32(room),
        )
        launch_or_skip(cl, self.handle, range.size, range.local)
        reported = places.read()[:, : range.items]
        expect((reported != 2**32 - 1).all(), "some work-items wrote nothing at all")
        return out.read(), reported


def ranges_for(rig: Rig, handle: Handle, ranges: Mapping[str, Range]) -> dict[str, Range]:
    """The ranges that the device has, with work-groups cut down to what the kernel allows."""
    limits, fitted = GroupLimits.of(rig.cl, handle), {}
    for name, range in ranges.items():
        is_uniform = not np.remainder(range.size, range.local).any()
        local = list(range.local)
        while not limits.allow(local):
            local[local.index(max(local))] = (max(local) + 1) // 2
        if is_uniform:
            size = np.floor_divide(range.size, range.local) * local
            fitted[name] = Range(tuple(size.tolist()), tuple(local))
        elif has_non_uniform_groups(rig.device):
            fitted[name] = Range(range.size, tuple(local))
    return fitted


def check(rig: Rig, kernel: Kernel, ranges: Mapping[str, Range]) -> None:
    """Check the calls whose types the device has. If they do not build, find out which."""
    calls = [call for call in kernel.calls if call.type.is_supported(rig.device)]
    if not calls:
        raise Skip("needs one of its types")
    try:
        handle = attrs.evolve(kernel, calls=calls).build(rig)
    except CLError as refusal:
        if len(calls) == 1:
            raise
        with rig.subcase("all calls"):
            blame_a_part(refusal, _parts(calls), lambda c: attrs.evolve(kernel, calls=c).build(rig))
        for part in _parts(calls):
            with rig.subcase(str(part[0] if len(part) == 1 else part[0].type)):
                check(rig, attrs.evolve(kernel, calls=part), ranges)
        return
    for name, range in ranges_for(rig, handle, ranges).items():
        launch = Launch(rig, attrs.evolve(kernel, calls=calls), handle, range)
        with rig.subcase(name):
            for _ in repeat(None, 8 if rig.full else 1):
                launch.check(str(range))


def _parts(calls: Sequence[Call]) -> Iterable[list[Call]]:
    """The calls by type, or singly if they have but one."""
    types = dict.fromkeys(call.type for call in calls)
    if len(types) == 1:
        return [[call] for call in calls]
    return [[call for call in calls if call.type == type] for type in types]


def size_of_sub_groups(places: Array) -> Array | None:
    """The answer on which a witness depends, since each device divides a work-group in its way."""
    return places[PLACES.index("max_sub_group_size")] if len(places) else None


def _modelled(call: Call, lanes: Lanes, a: Array, b: Array, got: Array) -> tuple[Array, Array]:
    """The right results, and where others came."""
    modelled = call.model(lanes, a, b)
    expected = np.ma.getdata(modelled).astype(got.dtype).reshape(got.shape)
    is_defined = ~np.ma.getmaskarray(modelled).reshape(got.shape) & lanes.active[..., None]
    return expected, (got != expected) & is_defined


def _describe(lanes: Lanes, a: Array, b: Array, got: Array, expected: Array, wrong: Array) -> str:
    wrong = np.argwhere(wrong.any(axis=-1))
    row, lane = at = tuple(wrong[0])
    members = np.flatnonzero(lanes.active[row])
    blank = " (never written, it seems)" * bool((got[at].view(np.uint8) == _UNWRITTEN).all())
    with np.printoptions(threshold=64, linewidth=1000):
        return (
            f"wrong values\nlane {lane} got {got[at].squeeze()}{blank},"
            f" not {expected[at].squeeze()}, with a = {a[at]} and b = {b[at]};"
            f" {len(wrong)} of {lanes.active.sum()} work-items are wrong\n"
            f"its group has at most {lanes.width} lanes, and the active ones are {members}"
        ) + f"\ntheir a: {a[row, members]}" * (a.ndim == 2)
