"""`--icd` and the list of devices, under the ICD loaders that users have."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from clcheck import Run
from drivers import OLDEST
from harness import library, need

SEES = """
import ctypes, ctypes.util, subprocess, sys
from clcheck import Family, expect

CHILD = '''
import ctypes, sys
loader, count = ctypes.CDLL(sys.argv[1]), ctypes.c_uint32()
loader.clGetPlatformIDs(0, None, ctypes.byref(count))
print(count.value, "liboclgrind" in open("/proc/self/maps").read())
'''
family = Family("sees")
def clcheck_families(): return family

@family.case("child", fresh_process=True)
def child(rig):
    said = subprocess.check_output([sys.executable, "-c", CHILD, "libOpenCL.so.1"], text=True)
    expect(said.split() == ["1", "True"], said)

@family.case("pyopencl", fresh_process=True)
def through_pyopencl(rig):
    import pyopencl
    names = {platform.name for platform in pyopencl.get_platforms()}
    expect(names == {"Oclgrind"}, names)
"""


def test_icd_holds_before_a_case_has_touched_cl(clcheck):
    run = clcheck.install("sees", SEES).run("sees", driver="oclgrind")
    assert run.statuses == {"sees.child": "pass", "sees.pyopencl": "pass"}, run.text


def test_icd_under_khronos_loader(clcheck):
    """As with a pyopencl that was built against it."""
    ours = clcheck.folder / "site/pyopencl"
    wheel = Path(find_spec("pyopencl").origin).parent
    shutil.copytree(wheel, ours, ignore=shutil.ignore_patterns("*pocl*"))
    (loader,) = ours.glob(".libs/libOpenCL*")
    shutil.copy(library("intel").with_name("libOpenCL.so.1"), loader)
    its_libraries = {"LD_LIBRARY_PATH": str(library("intel").parent)}
    listing = clcheck("devices", "--icd", library("oclgrind"), env=its_libraries)
    assert listing.stdout.count("platform") == listing.stdout.count("0: Oclgrind") == 1, (
        listing.text
    )


def test_a_device_that_the_loader_lists_twice_is_one_device(clcheck):
    vendors = clcheck.folder / "vendors"
    vendors.mkdir()
    for name in ("a.icd", "b.icd"):
        (vendors / name).write_text(f"{library('oclgrind')}\n")
    listing = clcheck("devices", env={"OCL_ICD_VENDORS": str(vendors)})
    assert listing.stdout.count(": Oclgrind") == 1, listing.text


def test_layers_are_recorded_and_a_resume_needs_the_same(clcheck):
    (clcheck.folder / "trace.lay").write_text("libtrace.so\n")
    layers = {"OPENCL_LAYER_PATH": str(clcheck.folder), "OPENCL_LAYERS": "liba.so:libb.so"}
    run = clcheck.run("native_kernel.copy.plain", env=layers)
    assert (
        Run.load(run.folder).header.suites[0].properties["layers"] == "libtrace.so liba.so libb.so"
    )
    assert "libtrace.so" in run.stdout
    assert "layers was libtrace.so" in clcheck.run("native_kernel.copy.plain", "--resume").text


@pytest.mark.slow
def test_the_oldest_libraries_that_are_declared(clcheck):
    need("oldest", OLDEST.exists())
    clcheck.environment["PYTHONPATH"] += f":{OLDEST}"
    clcheck.install("spy", "def clcheck_run_finished():\n import numpy; print(numpy.__file__)")
    cases = ["gl_images.read.2d.rgba8", "probes.math.erf.float", "probes.api.buffers.copy_rect"]
    (clcheck.folder / "flakes").write_text("[[:alpha:]]_nothing")
    flags = ["--soft-sharing", "--flakes", "flakes", "--math-samples", 1000, "-j", 1]
    run = clcheck.holds_baseline(*cases, *flags, driver="intel")
    assert str(OLDEST) in run.stdout and list(run.statuses.values()).count("pass") > 3
    for _ in range(2):
        assert clcheck("baseline", "results", "--out", "known.toml").code == 0
