"""Which failures are put together, and how the summary lists them."""

import pytest

from clcheck import Harm, Verdict
from clcheck.results.alike import group_alike
from reports.journals import result, write_run

NO_IMAGE = "clCreateImage gave CL_INVALID_VALUE"
NO_BUILD = "clBuildProgram gave CL_BUILD_PROGRAM_FAILURE"


def failure(id, *symptoms, harm=Harm.WRONG, **more):
    status = "crash" if symptoms[0].startswith("CRASH") else "fail"
    return result(id, status, fingerprint=symptoms, family=id.split(".")[0], harm=harm, **more)


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        (("a.x", "r8: wrong values"), ("a.y.z", "rg8: wrong values", "r16: wrong values"), True),
        (("a.x", "wrong values"), ("b.x", "wrong values"), False),
        (("a.x", "wrong values"), ("a.y", "wrong alpha"), False),
        (("a.x", f"r8: {NO_IMAGE}"), ("b.x", NO_IMAGE), True),
        (("a.x", NO_BUILD), ("b.x", NO_BUILD), False),
        (("a.x", "CRASH SIGSEGV in r8", "r16: wrong values"), ("a.y", "CRASH SIGSEGV"), True),
        (("a.x", "CRASH SIGSEGV"), ("a.y", "CRASH SIGABRT"), False),
        (("a.x", "CRASH SIGSEGV"), ("b.x", "CRASH SIGSEGV"), False),
        (("a.sin.float", "width 8"), ("a.sin.double", "width 8"), True),
        (("a.sin.float", "width 8"), ("a.pow.float", "width 8"), False),
    ],
)
def test_by_fingerprint(one, other, are_alike):
    assert len(group_alike([failure(*one), failure(*other)])) == 2 - are_alike


def test_a_frame_joins_families_and_parts_one_but_harms_stay_apart():
    groups = group_alike(
        [
            failure("a.mild", "CRASH SIGSEGV", frame="copy", harm=Harm.INVALID),
            failure("a.alone", "CRASH SIGSEGV", frame="fill"),
            failure("a.x", "CRASH SIGSEGV", frame="copy"),
            failure("b.x", "CRASH SIGBUS", frame="copy"),
        ]
    )
    ids = [[each.id for each in group.results] for group in groups]
    assert ids == [["a.x", "b.x"], ["a.alone"], ["a.mild"]]


def test_a_summary_of_everything_fits_a_screen_and_leads_with_the_worst(clcheck):
    results = []
    for n in range(40):
        for harm in reversed(Harm):
            results += [failure(f"{harm}{n}.{m}", "odd " * 50, harm=harm) for m in "ab"]
        known = {"verdict": Verdict.KNOWN, "remark": f"expected failure: Bug {n}"}
        results += [
            failure(f"known.{n}", "no", harm=Harm.QUERY if n == 33 else Harm.INVALID, **known),
            failure(f"spared{n}.a", "no", harm=list(Harm)[1 + n % 4], verdict=Verdict.SPARED),
            result(f"error.{n}", "error"),
            result(f"improved.{n}", verdict=Verdict.IMPROVED),
            result(f"skip.{n}", "skip", f"needs {n}"),
            result(f"warn.{n}", "warn", "odd"),
        ]
    write_run(clcheck.folder / "r", results)
    text = clcheck("report", "r", "-p", "no:html").stdout
    assert len(text.splitlines()) <= 42 and max(map(len, text.splitlines())) <= 100, text
    assert "):\n  Bug 33\n    known.33 (query)\n" in text
    unexpected = text.partition("Unexpected (480):")[2]
    places = [unexpected.index(f"{harm.words} (80)") for harm in Harm]
    assert places == sorted(places) and places[-1] < unexpected.index("error in a case")
    assert "2 alike: odd" in unexpected and "wrong0.a and 1 more" in unexpected
    whole = clcheck("report", "r", "-p", "no:html", "--show-all").stdout
    assert all(each.id in whole for each in results if each.verdict.fails_run)
