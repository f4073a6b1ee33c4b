"""Every case of ours names its section, and the script that checks those can tell a wrong one."""

from check_sections import findings
from clcheck.cli.commands import parse
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.results.sections import REGISTRY, address_of

API = """
include::api/part.asciidoc[]
// [[commented-out]]
"""
PART = """
[[named]]
== Has a Name
== Command-Buffers
=== Twice
=== Twice
include::{generated}/api/protos/clFinish.txt[]
| {CL_DEVICE_TYPE_anchor} is like {CL_DEVICE_NAME}
"""


def test_every_case_has_a_section():
    catalogue = Catalogue(parse(["list", "--no-flags-file", "--math-sweep", "sin"])[1])
    ours = [case for case in catalogue.cases() if not case.id.startswith("acme.")]
    assert len(ours) > 7000
    assert not [case.id for case in ours if not case.section]


def test_the_script_knows_how_anchors_are_made(tmp_path):
    (tmp_path / "api").mkdir()
    (tmp_path / "OpenCL_API.txt").write_text(API)
    (tmp_path / "api/part.asciidoc").write_text(PART)
    right = ["named", "_command_buffers", "clFinish", "CL_DEVICE_TYPE"]
    wrong = ["_has_a_name", "_twice", "commented-out", "clFlush", "CL_DEVICE_NAME"]
    expected = {("wrong", address_of(f"API#{anchor}")) for anchor in wrong}
    expected.add(("wrong", f"{REGISTRY}/extensions/intel/cl_intel_absent.html"))
    expected.add(("not checked", "https://acme.example/#x"))
    addresses = [address_of(f"API#{anchor}") for anchor in right] + [a for _, a in expected]
    assert set(findings(addresses, tmp_path)) == expected
