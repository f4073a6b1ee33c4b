"""`clcheck.testing`, as a vendor meets it."""

import shlex
import subprocess
import sys
from functools import partial

import pytest

from clcheck import Api, Run, Signature, UsageError
from clcheck.testing import alter_arguments, miscompile
from drivers import ROOT
from harness import library

EXAMPLE = ROOT / "examples/acme_plugin"
ADDER = """
from clcheck import Family, Signature, expect_equal
import numpy as np

family = Family("adder")
SOURCE = "kernel void test(global int *out, global const int *in) { out[0] = in[0] + 1; }"

@family.case("one")
def one(rig):
    expect_equal(rig.cl.run_kernel(SOURCE, np.int32([1])), [2])

def clcheck_families():
    yield family

def clcheck_wrap_api(api):
    api.declare("clAddACME", Signature("p"))
"""


def adds_two(api):
    api.wraps("clAddACME")(lambda inner, handle: 0)  # what the plugin declares is there by now
    miscompile(api, "+ 1", "+ 2")


@pytest.mark.slow
def test_the_example_plugins_own_tests_pass(clcheck):
    environment = clcheck.install("clcheck_acme").environment
    environment["PYTHONPATH"] += f":{EXAMPLE / 'src'}"
    environment["CLCHECK_TEST_ICD"] = str(library("embedded"))
    # As in a project of its own, without our settings.
    flags = ["-c", "/dev/null", "-p", "no:cacheprovider", f"--basetemp={clcheck.folder / 'temp'}"]
    command = [sys.executable, "-m", "pytest", *flags, "--rootdir", EXAMPLE, EXAMPLE / "tests"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.slow
def test_a_fault_is_marked_meets_the_baselines_conditions_and_can_be_repeated(clcheck):
    clean = clcheck.install("adder", ADDER).run("adder")
    faulty = clcheck.run("adder", fault=adds_two, simulate="small_work_items")
    assert (clean.statuses, faulty.statuses) == ({"adder.one": "pass"}, {"adder.one": "fail"})
    name, result = clean.results["adder.one"].device, faulty.results["adder.one"]
    assert result.device == f"{name} [simulated small_work_items, injected fault adds_two]"

    again = clcheck(*shlex.split(result.command)[1:])
    assert again.results["adder.one"].message == result.message

    device = Run.load(faulty.folder).header.suites[0].properties["device"]
    assert "[" not in device
    bug = f'[[bug]]\nreason = "r"\nwhen.device = "{device}"\ncases."adder.one" = ["*"]\n'
    (clcheck.folder / "known.toml").write_text(bug)
    known = clcheck.run("adder", "--baseline", "known.toml", "--out=known", fault=adds_two)
    assert (known.code, known.folder.name) == (0, "known"), known.text
    assert known.results["adder.one"].verdict == "known"


@pytest.mark.parametrize("fault", [lambda api: None, partial(miscompile, old="a", new="b")])
def test_a_fault_that_workers_cannot_import_is_refused(clcheck, fault):
    with pytest.raises(ValueError, match="workers cannot import"):
        clcheck.run("native_kernel", fault=fault)


@pytest.mark.parametrize(
    ("device", "says"),
    [
        ("toaster", "one of no_compiler, "),
        ("nowhere:device", "cannot import nowhere:device"),
        ("os:sep", "os:sep is no function"),
    ],
)
def test_a_run_without_results_says_why(clcheck, device, says):
    run = clcheck.run("native_kernel", simulate=device)
    assert run.code == 2
    with pytest.raises(UsageError, match=says):
        _ = run.statuses


def test_a_refused_run_does_not_show_the_results_of_the_last(clcheck):
    assert clcheck.install("adder", ADDER).run("adder").statuses
    with pytest.raises(UsageError, match="did not start"):
        _ = clcheck.run("adder", "--no-such-flag").statuses


def test_arguments_are_altered_by_their_c_names():
    api, received = Api(lambda name: 0), []
    api.wraps("clSetKernelArg")(lambda inner, *arguments: received.append(arguments))
    alter_arguments(api, "clSetKernelArg", lambda call: {"arg_size": call["arg_size"] // 2})
    api.clSetKernelArg(1, 2, 8, None)
    assert received == [(1, 2, 4, 0)]

    alter_arguments(api, "clSetKernelArg", lambda call: {"size": 0})
    with pytest.raises(ValueError, match="has no size, only kernel, arg_index, arg_size"):
        api.clSetKernelArg(1, 2, 8, None)
    api.declare("clAddACME", Signature("p"))
    with pytest.raises(ValueError, match="no named parameters"):
        alter_arguments(api, "clAddACME", lambda call: None)


def test_an_ordinary_run_knows_nothing_of_it(clcheck):
    imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    run = clcheck.install("adder", ADDER).run("adder", "--in-process", env=imports)
    assert run.code == 0
    assert "clcheck.cli" in run.text
    assert "clcheck.testing" not in run.text
    assert " pytest" not in run.text
    assert "--inject" not in clcheck("run", "--help").text
