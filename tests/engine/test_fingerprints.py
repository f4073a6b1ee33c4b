"""A fingerprint tells failures apart, and nothing else."""

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from clcheck.results.fingerprints import fingerprint, matches, of_failure, without_values

NUMBERS = st.one_of(
    st.integers(), st.integers(0).map(hex), st.floats(), st.floats().map(float.hex)
).map(str)


@for_all(NUMBERS, st.lists(NUMBERS, min_size=1).map(", ".join))
def test_no_number_changes_a_symptom(one, some):
    text = f"rgba8 in /home/{len(some)}/a.cl: expected {one}, got [{some}]\nthe log: {one}"
    assert without_values(text) == "rgba8 in a.cl: expected #, got [#]"


@pytest.mark.parametrize(
    "pattern, symptom, expected",
    [
        ("*", "1x1: wrong", True),
        ("*", "CRASH SIGSEGV", False),
        ("*", "TIMEOUT", False),
        ("CRASH *", "CRASH exit 2 in 1x1", True),
        ("CRASH SIGSEGV", "CRASH SIGABRT", False),
        ("CRASH SIGSEGV", "CRASH*", True),
        ("*: at [#]", "1x1: at [#]", True),
        ("*: at [#]", "1x1: at #", False),
        ("width 1", "width 16", False),
    ],
)
def test_what_a_pattern_stands_for(pattern, symptom, expected):
    assert matches(pattern, symptom) is expected


def test_no_cap_and_no_star_hides_a_difference():
    some, more = (fingerprint(map(str, range(count))) for count in (1500, 3000))
    assert len(some) == len(more) < 1500 and some != more == fingerprint(more)
    assert len(fingerprint(of_failure("long " * 100, each) for each in "ab")) == 2
    assert not matches(*fingerprint(["a * b", "a new b"]))


def test_the_toolkits_failures_survive_another_seed(given):
    clcheck = given("""
        @case("a")
        def a(rig):
            data = rig.random("float", 64)
            with rig.subcase(f"at {id(rig):#x}"): expect_equal(data, rig.random("float", 64), "sum")
            with rig.subcase("one"): expect_ulp(data[:1], np.float32([1]), 0)
            with rig.subcase("code"): expect_code(-9999, CL.INVALID_VALUE, what="clFlush")
            with rig.subcase("stray"): expect_code(1, CL.INVALID_VALUE, what="clFlush")
            with rig.subcase("own"): raise Failure("", symptoms=["width 8", "width 16"])
            rig.call.clCreateBuffer(rig.cl.handle, 0, 0, None)
        """)
    for seed in (1, 2):
        assert clcheck.run("s", "--seed", seed).results["s.a"].fingerprint == (
            "at #: sum: wrong values",
            "one: wrong values",
            "code: clFlush gave -9999",
            "stray: clFlush gave 0x1",
            "own: width 8",
            "own: width 16",
            "clCreateBuffer gave CL_INVALID_BUFFER_SIZE",
        )
