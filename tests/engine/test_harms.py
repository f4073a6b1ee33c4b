"""Harms, sections and --fail-on, from a case on a driver to every report."""

import re
import shutil

import pytest
from junitparser import JUnitXml

from clcheck import Case, Failure, Family, Harm, Run, Verdict
from harness import Clcheck

PLUGIN = """
import ctypes
from clcheck import *
from clcheck.kit.errors import CallTable, Fixtures, fixture

plain = Family("h.plain")
queries = Family("h.queries", harm=Harm.QUERY, section="API#clGetDeviceInfo")
errors = Family("h.errors", section="https://acme.example/errors#all")
def clcheck_families(): return plain, queries, errors
def segfault(*_): ctypes.string_at(0)
def no_bytes(rig, calls): return calls.clCreateBuffer(rig.cl.handle, 0, 0, None)
def refuse(rig): no_bytes(rig, rig.call)

def several(rig):
    for harm in Harm.INVALID, Harm.QUERY, Harm.SPECIAL:
        with rig.subcase(harm): raise Failure("no", harm=harm)

def set_for_a_subcase(rig):
    with rig.subcase("invalid"):
        rig.set_harm(Harm.INVALID)
        refuse(rig)
    expect(False, "no", harm=Harm.SPECIAL)

def refused_then_invalid_crash(rig):
    with rig.subcase("first"): refuse(rig)
    rig.set_harm(Harm.INVALID)
    segfault()

def in_a_child(rig):
    child = ChildWorker()
    rig.call.defer(child.close)
    child.call(rig, refuse, seconds=60)

for body in several, set_for_a_subcase, refused_then_invalid_crash, in_a_child, refuse:
    plain.case(body.__name__)(body)
plain.case("passes", section="C#printf")(lambda rig: expect(True, ""))
plain.case("warns", section="C#{name}", name=["printf"])(lambda rig, name: rig.warn("odd"))
plain.case("fails")(lambda rig: expect(False, "no"))
plain.case("errs")(lambda rig: 1 / 0)
plain.case("code")(lambda rig: expect_code(no_bytes(rig, rig.raw), CL.INVALID_VALUE))
plain.case("no_success")(lambda rig: expect_code(no_bytes(rig, rig.raw), CL.SUCCESS))
plain.case("invalid_crash", harm=Harm.INVALID)(segfault)
queries.case("fails")(lambda rig: expect(False, "no"))
queries.case("refuse")(refuse)
queries.case("crash")(segfault)

table = CallTable()
call = table.call("clCreateBuffer", context=Fixtures.context, flags=0, size=4, host=None)
call.drop("null_context")
call.refuses("accepted", CL.INVALID_VALUE, size=8)
call.refuses("crash", CL.INVALID_VALUE, size=13)
call.refuses("set_up_crash", CL.INVALID_VALUE, host=fixture(segfault))
call.refuses("set_up_refused", CL.INVALID_VALUE, host=fixture(lambda f: refuse(f.rig)))
call.refuses("valid", CL.SUCCESS, size=0)
errors.cases(lambda: table.cases(Case))

def clcheck_wrap_api(api):
    @api.wraps("clCreateBuffer")
    def create(inner, context, flags, size, *rest):
        return segfault() if size == 13 else inner(context, flags, size, *rest)
"""
HARMS = {
    "plain.passes": None,
    "plain.warns": None,
    "plain.errs": None,
    "plain.fails": "wrong",
    "plain.refuse": "refused",
    "plain.in_a_child": "refused",
    "plain.no_success": "refused",
    "plain.code": "invalid",
    "plain.invalid_crash": "invalid",
    "plain.several": "query",
    "plain.set_for_a_subcase": "special",
    "plain.refused_then_invalid_crash": "refused",
    "queries.fails": "query",
    "queries.refuse": "refused",
    "queries.crash": "wrong",
    "errors.clCreateBuffer.accepted": "invalid",
    "errors.clCreateBuffer.crash": "invalid",
    "errors.clCreateBuffer.set_up_crash": "wrong",
    "errors.clCreateBuffer.set_up_refused": "refused",
    "errors.clCreateBuffer.valid": "refused",
}
SPARED = {f"h.{id}" for id, harm in HARMS.items() if harm in ("query", "special", "invalid")}
SPECIFICATIONS = "https://registry.khronos.org/OpenCL/specs/unified/html"


@pytest.fixture(scope="module")
def harmed(tmp_path_factory):
    return Clcheck(tmp_path_factory.mktemp("harms")).install("harmed", PLUGIN)


@pytest.fixture(scope="module")
def run(harmed):
    return harmed.run("h", "-j", 1, "--fail-on", "refused", "--out", "whole")


def test_each_failure_has_its_harm(run):
    assert {id.removeprefix("h."): each.harm for id, each in run.results.items()} == HARMS


def test_what_is_spared_stays_visible_and_is_no_pass(run):
    assert run.code == 1
    assert {id for id, each in run.results.items() if each.verdict is Verdict.SPARED} == SPARED
    assert run.results["h.plain.errs"].verdict is Verdict.UNEXPECTED
    (suite,) = JUnitXml.fromfile(run.folder / "junit.xml")
    for case in suite:
        result = run.results[f"{case.classname}.{case.name}"]
        kinds = {type(each).__name__ for each in case.result}
        assert bool(kinds & {"Failure", "Error"}) == result.verdict.fails_run
        if result.id in SPARED:
            assert case.is_skipped and case.result[0].message.startswith("spared by --fail-on")
    assert "h.plain.invalid_crash,ExpectedFail," in (run.folder / "results.csv").read_text()
    assert "h.plain.invalid_crash,Crash\n" in (run.folder / "failures.csv").read_text()
    assert f"Spared by --fail-on ({len(SPARED)})" in run.stdout
    assert re.search(r"1 pass, 1 warn, .*7 spared", run.stdout)


def test_sections_are_shown_where_something_is_to_be_looked_up(run):
    sections = {id: each.section for id, each in run.results.items()}
    assert sections["h.plain.passes"] == sections["h.plain.fails"] == ""
    assert sections["h.plain.warns"] == f"{SPECIFICATIONS}/OpenCL_C.html#printf"
    assert sections["h.errors.clCreateBuffer.crash"].endswith("API.html#clCreateBuffer")
    of_family = f"{SPECIFICATIONS}/OpenCL_API.html#clGetDeviceInfo"
    assert sections["h.queries.crash"] == of_family
    junit = (run.folder / "junit.xml").read_text()
    assert of_family in run.stdout and of_family in junit and sections["h.plain.warns"] in junit


def test_a_resumed_run_is_judged_again_and_a_baseline_lists_what_was_spared(harmed, run):
    shutil.copytree(run.folder, harmed.folder / "again")
    again = harmed.run("h", "--resume", "--out", "again")
    assert {again.results[id].verdict for id in SPARED} == {Verdict.UNEXPECTED}
    harmed("baseline", "whole", "--out", "known.toml")
    flags = ("--baseline", "known.toml", "--fail-on", "wrong")
    known = harmed.run("h", "--resume", "--out", "again", *flags)
    assert {known.results[id].verdict for id in SPARED} == {Verdict.KNOWN}
    assert re.findall(r"^    h\..* \((\w+)\)$", known.stdout, re.M)[0] == "wrong"


def test_a_run_with_only_spared_failures_exits_0_and_so_does_its_merge(harmed):
    mild = harmed.run("h.plain.code", "--repeat", 2, "--fail-on", "special", "--out", "mild")
    assert mild.code == harmed("merge", "mild", "--out", "merged").code == 0
    (result,) = Run.load(harmed.folder / "merged").results()
    assert result.verdict is Verdict.SPARED and "--fail-on special" in result.command


@pytest.mark.parametrize("section", ["clCreateBuffer", "Api#x", "javascript:a()", 'https://a"b'])
def test_a_bad_section_is_refused_before_anything_runs(section):
    family = Family("f", section=section)
    family.cases(lambda: [Case("c", print)])
    with pytest.raises(ValueError, match="a section is API#ANCHOR"):
        list(family)


def test_a_bad_harm_is_refused():
    with pytest.raises(ValueError, match="a harm is one of wrong, refused"):
        Failure("no", harm="mild")
    assert Failure("no", harm="query").harm is Harm.QUERY


def test_parameters_may_still_be_named_harm_and_section():
    family = Family("f")
    family.case("{section}.{harm}", section=["a", "b"], harm=[1])(print)
    assert [(case.id, case.section, case.harm) for case in family] == [
        ("f.a.1", "", None),
        ("f.b.1", "", None),
    ]
