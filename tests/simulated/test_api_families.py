"""probes.api, probes.program and native_kernel blame no correct device of another kind."""

import re

import pytest

from clcheck_probes.program import EXAMPLES
from harness import Clcheck

pytestmark = pytest.mark.slow

FAMILIES = ("probes.api", "probes.program", "native_kernel")
# The device, how many cases pass on it at the least, and one that skips for what it lacks.
DEVICES = {
    "no_compiler": (900, "probes.program.floats.ulp_tolerance"),
    "small_allocations": (1400, "probes.program.large.idle"),
    "small_work_items": (1400, "probes.api.ranges.1d.local_size.offset"),
    "embedded_1_2": (1200, "probes.api.images.read.3d.tight"),
}
LARGE = """/*!
[config]
[test]
kernel_name: idle
arg_in: 0 buffer int[300000] random
!*/
kernel void idle(global int *data) {}
"""


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    """Those of a run of every case that does not go wrong on the bare driver."""
    folder = tmp_path_factory.mktemp("bare")
    (folder / "large.cl").write_text(LARGE)
    selection = [*FAMILIES, "--programs", EXAMPLES, "--programs", folder / "large.cl", "-j", 1]
    bare = Clcheck(folder).run(*selection, driver="intel")
    wrong = [id for id, result in bare.results.items() if result.status.went_wrong]
    (folder / "skips.txt").write_text("".join(f"^{re.escape(id)}$\n" for id in wrong))
    return [*selection, "--skips", folder / "skips.txt"]


@pytest.mark.parametrize("name", DEVICES)
def test_nothing_more_goes_wrong(clcheck, arguments, name):
    run = clcheck.run(*arguments, simulate=name, driver="intel")
    least, skipped = DEVICES[name]
    assert run.code == 0, run.text
    assert f"[simulated {name}]" in run.text
    assert list(run.statuses.values()).count("pass") > least
    assert run.statuses[skipped] == "skip"
