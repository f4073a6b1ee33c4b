"""The JUnit report, through an independent reader."""

import hashlib
import re
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml

from clcheck.report.text import printable
from harness import library


def test_a_case_fails_exactly_when_it_fails_the_run(clcheck):
    (clcheck.folder / "known.csv").write_text("# A reason.\nbad.fails,Fail\ngood.n1,Fail\n")
    flags = ("--baseline", "known.csv", "--require", "bad.gives_up", "--junit", "out/j.xml")
    run = clcheck.run("bad", "good.n[01]", "dies.abort", *flags, "--assume-extension", "cl_x")
    (suite,) = JUnitXml.fromfile(clcheck.folder / "out/j.xml")
    cases = {f"{case.classname}.{case.name}": case for case in suite}
    kinds = {id: [type(each).__name__ for each in case.result] for id, case in cases.items()}
    assert kinds == {
        "bad.broken_requirement": ["Error"],
        "bad.calls_sys_exit": ["Error"],
        "bad.checks_nothing": ["Error"],
        "bad.fails": ["Skipped"],
        "bad.fails_silently": ["Failure"],
        "bad.gives_up": ["Failure"],
        "bad.hostile_text": ["Failure"],
        "bad.raises": ["Error"],
        "bad.skips": ["Skipped"],
        "bad.subcases": ["Failure"],
        "bad.warns": [],
        "dies.abort": ["Error"],
        "good.n0": [],
        "good.n1": ["Failure"],
    }
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (14, 5, 5, 2)
    assert cases["bad.fails"].result[0].message.startswith("expected failure: A reason.")
    assert "warning: suspicious" in cases["bad.warns"].system_out

    output = cases["bad.hostile_text"].system_out
    assert "]]></system-out>&" in output and "\\x1b[31m" in output and "\\x00" in output
    (attached,) = re.findall(r"\[\[ATTACHMENT\|(.*)\]\]", output)
    assert output.endswith(f"{attached}]]")
    assert (clcheck.folder / attached).read_bytes().startswith(bytes(range(256)))

    properties = {each.name: each.value for each in suite.properties()}
    digest = hashlib.sha256(library("embedded").read_bytes()).hexdigest()
    assert properties.items() >= {
        ("seed", "0"),
        ("assumed_extensions", "cl_x"),
        ("plugin.unruly-dist", "1.0"),
        ("icd.sha256", digest),
    }
    assert properties["driver.version"].startswith("3.0") and run.code == 1

    # What the strict junit-10 schema and Jenkins' parser of times ask for.
    root = ElementTree.parse(clcheck.folder / "out/j.xml").getroot()
    assert set(root[0].attrib) == {"name", "tests", "failures", "errors", "skipped", "timestamp"}
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\+00:00", root[0].get("timestamp"))
    assert all(set(case.attrib) <= {"name", "classname", "time"} for case in root.iter("testcase"))


def test_a_suites_name_has_no_version(clcheck):
    run = clcheck.run("good.n0", driver="rusticl")
    assert [suite.name for suite in JUnitXml.fromfile(run.folder / "junit.xml")] == ["llvmpipe"]


@given(
    st.text(st.characters(exclude_categories=()))
    | st.binary().map(lambda data: data.decode(errors="surrogateescape"))
)
def test_any_text_survives_xml(text):
    element = ElementTree.Element("a", message=printable(text))
    element.text = printable(text)
    parsed = ElementTree.fromstring(ElementTree.tostring(element, "unicode").encode())
    assert (parsed.text or "") == parsed.get("message") == printable(text)
    assert len(printable(text)) >= len(text)
