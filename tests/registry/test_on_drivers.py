"""Extensions, as a vendor would call them, on real drivers."""

from pathlib import Path

import pytest

from drivers import ROOT

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
ACME = (ROOT / "examples/acme_plugin/src/clcheck_acme/__init__.py").read_text()
ACME_CASES = ("acme.command_buffer", "acme.usm", "acme.pyopencl")
FAULTS = """
from faults.tools import miscompile

def clcheck_wrap_api(api):
    miscompile(api, b"popcount", b"clz")

    @api.wraps("clCommandCopyBufferKHR")
    def copies_too_little(inner, *arguments):
        call = dict(zip(api.signatures["clCommandCopyBufferKHR"].names, arguments))
        return inner(*(call | {"size": call["size"] - 4}).values())
"""
# The groups of cases that each driver has what it takes for. Debian's PoCL is 3.1 or later.
OFFERS = {
    "embedded": ("svm",),
    "pocl": ("svm", "commands.sync_points"),
    "pocl7": ("svm", "usm", "commands.sync_points", "commands.properties"),
    "intel": ("svm", "usm", "commands"),
    "oclgrind": (),
    "rusticl": (),
}


@pytest.fixture
def vendor(clcheck):
    return clcheck.install("reg", (HERE / "registry_cases.py").read_text())


def test_every_function_needs_no_declaration(vendor, driver):
    flags = ("-x", "reg.refusal", "--assume-extension", "cl_acme_assumed", "-j", 1)
    run = vendor.run("reg", *flags, driver=driver)
    offered = tuple(f"reg.{group}" for group in ("plain", *OFFERS[driver]))
    for id, status in run.statuses.items():
        assert status in (("pass",) if id.startswith(offered) else ("pass", "skip")), run.text
    reasons = {id: result.message for id, result in run.results.items()}
    assert reasons["reg.absent.extension"] == "needs cl_qcom_perf_hint, for clSetPerfHintQCOM"
    assert reasons["reg.absent.untold"].endswith("1.0 or later; the device tells no version of it")
    if driver == "pocl" and run.statuses["reg.commands.properties"] == "skip":  # before 0.9.5
        assert "0.9.5 or later, for the properties of" in reasons["reg.commands.properties"]
    if driver == "oclgrind":
        assert reasons["reg.absent.version"].startswith("needs a platform of OpenCL 2.0 or later")
    else:
        assert reasons["reg.absent.newer"].endswith(">1.0.0,<9; the device has 1.0.0")


def test_a_message_names_a_code_that_a_symptom_keeps_as_a_number(vendor):
    result = vendor.run("reg.refusal", "--trace", driver="intel").results["reg.refusal.named"]
    assert result.message.count("expected CL_SUCCESS, got CL_INVALID_COMMAND_BUFFER_KHR") == 2
    assert result.fingerprint == (
        "raw: the call gave -1138",
        "clFinalizeCommandBufferKHR gave -1138",
    )
    traced = "clFinalizeCommandBufferKHR(command_buffer=NULL) = CL_INVALID_COMMAND_BUFFER_KHR\n"
    assert traced in result.output


def test_the_trace_names_parameters_and_flags(vendor):
    output = vendor.run("reg.svm.mapped", "--trace").results["reg.svm.mapped"].output
    assert ", flags=CL_MEM_READ_WRITE, size=64, alignment=0) = 0x" in output
    assert "blocking_map=CL_TRUE, flags=CL_MAP_READ" in output
    assert "event_wait_list=NULL" in output


@pytest.mark.parametrize("driver", ["intel", "pocl7"])
def test_the_example_passes_and_catches_faults(clcheck, driver):
    run = clcheck.install("acme", ACME).run(*ACME_CASES, "-j", 1, driver=driver)
    assert run.statuses == dict.fromkeys(ACME_CASES, "pass"), run.text
    run = clcheck.install("faulty", FAULTS).run(*ACME_CASES, "-j", 1, driver=driver)
    assert run.statuses == dict.fromkeys(ACME_CASES, "fail"), run.text


def test_what_a_driver_refuses_pyopencl_is_a_failure(clcheck):
    clcheck.install("py_cases", (HERE / "pyopencl_cases.py").read_text())
    cache = clcheck.folder / "cache"
    run = clcheck.run("py", "-j", 1, driver="intel", env={"XDG_CACHE_HOME": str(cache)})
    buffer = "clCreateBuffer gave CL_INVALID_BUFFER_SIZE"
    copy = "clEnqueueReadBuffer gave CL_INVALID_VALUE"
    assert {id: each.fingerprint for id, each in run.results.items() if each.status == "fail"} == {
        "py.refused.buffer": (buffer,),
        "py.refused.build": ("clBuildProgram gave CL_BUILD_PROGRAM_FAILURE",),
        "py.refused.copy": (copy,),
        "py.refused.argument": ("clSetKernelArg gave CL_INVALID_ARG_SIZE",),
        "py.subcases": (f"refused.buffer: {buffer}", f"refused.copy: {copy}"),
    }, run.text
    assert {status for id, status in run.statuses.items() if ".misuse." in id} == {"error"}
    assert run.statuses["py.arrays"] == "pass"
    assert "nonsense" in run.results["py.refused.build"].message
    assert not list(cache.glob("pyopencl/*"))


PRIVATE = '''
from clcheck import Family, expect_equal, predicate, read_declarations

OWN = read_declarations("""
    #define cl_intel_device_attribute_query 1
    /* cl_device_info */
    #define CL_DEVICE_UNITS_ACME 0x1002
    #define CL_DEVICE_SECRET_ACME 0x7A00
    void *clHostMemAllocINTEL(cl_context c, const cl_ulong *p, size_t n, cl_uint a, cl_int *code);

    #define cl_acme_absent 1
    /* cl_device_info */
    #define CL_DEVICE_CRASHES_ACME 0x7A01
""")
family = Family("own")
def clcheck_families(): return [family]

def clcheck_wrap_api(api):
    api.include(OWN)

    @api.wraps("clGetDeviceInfo")
    def info(inner, device, name, *rest):
        assert name != OWN.CL.DEVICE_CRASHES_ACME
        is_secret = name == OWN.CL.DEVICE_SECRET_ACME
        return inner(device, OWN.CL.DEVICE_UNITS_ACME if is_secret else name, *rest)

@family.case("query", needs=[predicate("it", lambda d: d.limits[OWN.CL.DEVICE_SECRET_ACME])])
def query(rig):
    expect_equal(rig.device.limits[OWN.CL.DEVICE_CRASHES_ACME], 0)
    rig.call.clHostMemAllocINTEL(rig.cl.handle, None, 64, 0)
'''


def test_a_vendors_header_reaches_requirements_and_the_trace(clcheck):
    run = clcheck.install("own", PRIVATE).run("own", "--trace", driver="intel")
    assert run.statuses == {"own.query": "pass"}, run.text
    assert "p=NULL, n=64, a=0) = 0x" in run.results["own.query"].output


def test_an_assumed_extension_is_as_good_as_listed(clcheck):
    source = PRIVATE.replace("cl_intel_device_attribute_query", "cl_acme_assumed")
    source = source.replace(
        "clHostMemAllocINTEL(rig.cl.handle, None, 64, 0)", "clSetPerfHintQCOM(0, 0)"
    )
    assumed = [f"--assume-extension={name}" for name in ("cl_acme_assumed", "cl_qcom_perf_hint")]
    result = clcheck.install("own", source).run("own", *assumed).results["own.query"]
    assert result.status == "fail", result.message
    assert "to have the entry point clSetPerfHintQCOM, got NULL" in result.message


def test_two_plugins_that_disagree_are_both_named(clcheck):
    source = """
    from clcheck import Signature
    def clcheck_wrap_api(api): api.declare("clResetACME", Signature("%s"))
    """
    clcheck.install("one", source % "pu").install("same", source % "p u")
    assert clcheck.run("native_kernel.copy.plain").code == 0
    run = clcheck.install("two", source % "pb").run("native_kernel.copy.plain")
    assert run.code == 3 and "Traceback" not in run.text
    assert "two-dist and same-dist disagree on clResetACME" in run.text
