"""language.memory: the host's models, and the kinds of bug that it must find."""

import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck.kit.types import DOUBLE, FLOAT, TYPES
from clcheck_language.memory.halves import hard_to_round
from clcheck_language.memory.layout import Record, member, struct, union
from clcheck_language.memory.shapes import LAYOUTS, SHAPES
from drivers import DRIVERS

SCALARS = st.sampled_from(["char", "ushort", "int", "float", "ulong"])


def records(parts):
    arrays = st.builds(
        lambda part, n: member(part, *n), parts, st.lists(st.integers(1, 3), max_size=2)
    )
    members = st.lists(arrays, min_size=1, max_size=3).map(tuple)
    return st.builds(Record, members, st.booleans(), st.booleans())


def as_ctypes(type):
    if not isinstance(type, Record):
        return np.ctypeslib.as_ctypes_type(type.dtype)
    fields = []
    for number, each in enumerate(type.members):
        field = as_ctypes(each.type)
        for length in reversed(each.lengths):
            field *= length
        fields.append((f"m{number}", field))

    class Made(ctypes.Union if type.is_union else ctypes.Structure):
        _pack_ = int(type.packed)
        _layout_ = "ms" if type.packed else "gcc-sysv"
        _fields_ = fields

    return Made


@given(records(st.recursive(SCALARS, records, max_leaves=4)))
def test_layout_is_that_of_ctypes(record):
    made = as_ctypes(record)
    assert (record.size, record.alignment) == (ctypes.sizeof(made), ctypes.alignment(made))
    assert record.offsets == [getattr(made, name).offset for name, _ in made._fields_]


def test_vectors_and_attributes_move_members():
    record = struct("char", "float3", member("char", aligned=4), member("int", packed=True))
    assert (record.offsets, record.size) == ([0, 16, 32, 33], 48)


def test_a_union_is_set_through_its_first_member():
    record = union(member("uchar", 2), "short")
    assert record.braces(iter("ab")) == "{{a, b}}"
    leaves = [(leaf.path, leaf.offset, leaf.is_set) for leaf in record.leaves()]
    assert leaves == [(".m0[0]", 0, True), (".m0[1]", 1, True), (".m1", 0, False)]


def test_bytes_of_a_union_that_have_no_value_are_not_read():
    shape = next(shape for shape in SHAPES if shape.name == "union_small_first")
    assert [leaf.type for leaf in shape.leaves] == [TYPES[n] for n in ("short", "char2", "char")]
    assert shape in LAYOUTS


@pytest.mark.parametrize("type", [FLOAT, DOUBLE], ids=str)
def test_inputs_have_the_ties_and_their_neighbours(type):
    ties = np.array([2**-25, 1 + 2**-11, -(1 + 3 * 2**-11), 65520], type.dtype)
    wanted = [ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties)]
    assert np.isin(wanted, hard_to_round(type, False)).all()


def run(clcheck, cases, *flags, **more):
    ids = [f"language.memory.{case}" for case in cases]
    ended = clcheck.run(*ids, *flags, "-j", 1, **more)
    return [ended.results[id] for id in ids]


def test_finds_that_a_parameter_aliases_its_argument(clcheck):
    if not DRIVERS["rusticl"].expectations:
        pytest.skip("this version of rusticl has no known bugs")
    (result,) = run(clcheck, ["struct.call.vectors"], driver="rusticl")
    assert "changed in part: second output: wrong values" in result.fingerprint


def test_finds_the_crash_on_a_volatile_member_beside_a_local_pointer(clcheck):
    (result,) = run(clcheck, ["struct.initialize.volatile_local_pointer"], driver="pocl7")
    assert result.status == "crash"


def test_kernels_have_no_races_and_stay_in_bounds(clcheck):
    cases = ["vstoren.ulong.local", "struct.copy.packed", "struct.exchange.packed"]
    cases += ["pointer.arithmetic.local", "async_copy.there_and_back", "async_copy.scatter"]
    results = run(clcheck, cases, driver="oclgrind", env={"OCLGRIND_DATA_RACES": "1"})
    assert [(result.status, result.output) for result in results] == [("pass", "")] * len(cases)
