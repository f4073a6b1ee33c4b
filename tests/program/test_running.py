"""Program files on real drivers, through the command line."""

import os
import shutil
import subprocess
import sys

import pytest

from clcheck_probes.program import EXAMPLES
from harness import need

KERNELS = """
kernel void copy(global uint *out, global const uint *in) { *out = *in; }
kernel void overrun(global int *out) { out[0] = out[1] = 1; }
kernel void idle(global uint *out) {}
kernel void version(global int *out) { *out = __OPENCL_C_VERSION__; }
kernel void scratch(global int *out, local int *a, local int *b) {
    for (int i = 0; i < 4096; i++) a[i] = 1, b[i] = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = 0;
    for (int i = 0; i < 4096; i++) *out += a[i] + b[i];
}
kernel void is_null(global int *out, global int *pointer) { *out = pointer == 0; }
"""
IMAGE = "image_type 2d image_height 1 image_channel_data_type UNORM_SHORT_555 image_channel_order"


def copied(given, expected, more=""):
    return f"kernel_name: copy\narg_in: 1 buffer {given}\narg_out: 0 buffer {expected}\n{more}"


# name: (the [test], its status, a part of its message)
TESTS = {
    "exact": (copied("int[1] 5", "int[1] 6"), "fail", "argument 0: 1 of 1 wrong"),
    "other_type": (copied("uchar4[1] 0 0 128 63", "float[1] 1"), "pass", ""),
    "int_within": (copied("int[1] -1", "int[1] 1 tolerance 2"), "pass", ""),
    "int_beyond": (copied("int[1] -2", "int[1] 1 tolerance 2"), "fail", "within 2"),
    "abs_within": (copied("float[1] 1.25", "float[1] 1 tolerance 0.25"), "pass", ""),
    "abs_beyond": (copied("float[1] 1.26", "float[1] 1 tolerance 0.25"), "fail", ""),
    "ulp_within": (copied("float[1] 0x1.000004p0", "float[1] 1 tolerance 2 ulp"), "pass", ""),
    "ulp_beyond": (copied("float[1] 0x1.000006p0", "float[1] 1 tolerance 2 ulp"), "fail", ""),
    "half_within": (copied("half[2] 1 1026", "half[2] 1 1024 tolerance 2 ulp"), "pass", ""),
    "half_beyond": (copied("half[2] 1 1027", "half[2] 1 1024 tolerance 2 ulp"), "fail", ""),
    "zeros": (copied("float[1] -0", "float[1] 0"), "pass", ""),
    "not_inf": (copied("float[1] 3e38", "float[1] inf tolerance 9 ulp"), "fail", "expected inf"),
    "not_nan": (copied("float[1] 1", "float[1] nan tolerance inf"), "fail", "expected nan"),
    "any_value": (copied("float[1] nan", "float[1] 0 tolerance 16777216 ulp"), "pass", ""),
    "any_but_inf": (copied("float[1] 1", "float[1] inf tolerance 16777216 ulp"), "fail", ""),
    "differs": (copied("int[1] 1", "int[1] 2", "expect_test_fail: true"), "pass", ""),
    "same": (copied("int[1] 1", "int[1] 1", "expect_test_fail: true"), "fail", "expect_test_fail"),
    "unwritten": ("kernel_name: idle\narg_out: 0 buffer int[1] 0", "fail", "until it is written"),
    "overrun": ("kernel_name: overrun\narg_out: 0 buffer int[1] 1", "warn", "past its end"),
    "no_output": ("kernel_name: idle\narg_in: 0 buffer float3[9] random", "pass", ""),
    "no_kernel": ("kernel_name: absent", "fail", "CL_INVALID_KERNEL_NAME"),
    "capped_version": ("kernel_name: version\narg_out: 0 buffer int[1] 110", "pass", ""),
    "local_sizes": (
        "kernel_name: scratch\narg_out: 0 buffer int[1] 12288\n"
        "arg_in: 1 buffer int[4096] NULL\narg_in: 2 buffer int[4096] NULL",
        "pass",
        "",
    ),
    "long_null": (
        "kernel_name: is_null\narg_out: 0 buffer int[1] 1\narg_in: 1 buffer int[99] NULL",
        "pass",
        "",
    ),
    "huge_group": (
        copied("int[1] 1", "int[1] 1", "global_size: 1048576 0 0\nlocal_size: 1048576 0 0"),
        "skip",
        "needs work-groups of [1048576]",
    ),
    "odd_format": (
        f"kernel_name: idle\narg_in: 0 image ushort repeat 0 {IMAGE} RGB image_width 1",
        "skip",
        "needs images of CL_RGB",
    ),
    "wide_image": (
        f"kernel_name: idle\narg_in: 0 image ushort repeat 0 {IMAGE} RGB image_width 9999999",
        "skip",
        "CL_DEVICE_IMAGE2D_MAX_WIDTH",
    ),
}
# name: (its [config], its status, a part of its message)
CONFIGS = {
    "device": ("device_regex: ^no such$", "skip", "a device whose name matches"),
    "platform": ("platform_regex: ^no such$", "skip", "a platform whose name matches"),
    "extension": ("require_device_extensions: cl_khr_fp64 cl_none", "skip", "needs cl_none"),
    "platform_extension": ("require_platform_extensions: cl_none", "skip", "cl_none"),
    "feature": ("require_device_features: none", "skip", "__opencl_c_none"),
    "future": ("clc_version_min: 99", "skip", "OpenCL C 9.9"),
    "between": ("clc_version_min: 20", "skip", "OpenCL C 2.0"),
    "met": ("platform_regex: [[:upper:]]\nrequire_device_features: int64", "pass", ""),
    "builds": ("expect_build_fail: true", "fail", "expected the build to fail"),
    "bad_option": ("build_options: -cl-std=x.1\nexpect_build_fail: true", "pass", ""),
    "broken": ("build_options: -D out=1", "fail", "CL_BUILD_PROGRAM_FAILURE"),
    "absent": ("kernel_name: absent", "fail", "CL_INVALID_KERNEL_NAME"),
}


def assert_outcomes(run, table, id):
    results = {name: run.results[id.format(name)] for name in table}
    assert {name: str(each.status) for name, each in results.items()} == {
        name: status for name, (_, status, _) in table.items()
    }, run.text
    for name, (_, _, part) in table.items():
        assert part in results[name].message


def test_examples_hold_on_every_driver(clcheck, driver):
    if driver == "embedded":
        pytest.skip("test_scripts.py covers it")
    run = clcheck.holds_baseline("probes.program", "-j", 1, driver=driver)
    assert list(run.statuses.values()).count("pass") > 10


def test_verdicts(clcheck, tmp_path):
    tests = "".join(f"[test]\nname: {name}\n{text}\n" for name, (text, *_) in TESTS.items())
    (tmp_path / "v.cl").write_text(f"/*!\n[config]\nclc_version_max: 11\n{tests}!*/{KERNELS}")
    run = clcheck.run("probes.program", "--programs", "v.cl", "-j", 1)
    assert_outcomes(run, TESTS, "probes.program.v.{}")
    first, *_, last = run.results["probes.program.v.exact"].message.splitlines()
    assert first.startswith("v.cl: argument 0")  # a baseline holds it, so it has no folder or line
    assert last.startswith(f"{tmp_path}/v.cl:4: ")


def test_requirements_and_build_tests(clcheck, tmp_path):
    for name, (text, *_) in CONFIGS.items():
        (tmp_path / f"{name}.cl").write_text(f"/*!\n[config]\n{text}\n!*/{KERNELS}")
    run = clcheck.run("probes.program", "--programs", ".", "-j", 1)
    assert_outcomes(run, CONFIGS, "probes.program.{}.build")


def test_a_mistake_hides_no_other_file(clcheck, tmp_path):
    folder = tmp_path / "my tests" / "deeper"
    folder.mkdir(parents=True)
    untidy = (EXAMPLES / "floats.cl").read_bytes().replace(b"\n", b" \t\r\n") + b"// Gr\xf6\xdfe"
    (folder / "from windows.cl").write_bytes(b"\xef\xbb\xbf" + untidy)
    (folder / "._from windows.cl").write_bytes(b"\0")
    (folder / "bad.program_test").write_text("[config]\n\ndimension: 1\n")
    run = clcheck.run("probes.program", "--programs", "my tests", "-j", 1)
    assert sorted(run.statuses.values()) == ["error", *["pass"] * 4]
    assert run.statuses["probes.program.bad.parse"] == "error"
    assert "bad.program_test:3: unknown [config] key 'dimension'" in run.text
    assert (run.code, "Traceback" in run.text) == (1, False)


def test_links_are_followed_or_reported(clcheck, tmp_path):
    given, other = tmp_path / "given", tmp_path / "other"
    given.mkdir()
    other.mkdir()
    (other / "far.cl").write_text("kernel void k() {}")
    (given / "linked").symlink_to(other)
    (given / "linked_again").symlink_to(other)
    (other / "back").symlink_to(given)
    (given / "broken").symlink_to("gone")
    (given / "itself").symlink_to("itself")
    run = clcheck.run("probes.program", "--programs", "given", "-j", 1)
    assert run.statuses == {
        "probes.program.far.build": "pass",
        "probes.program.broken.parse": "error",
        "probes.program.itself.parse": "error",
    }
    assert "cannot read 'broken': No such file" in run.text


@pytest.mark.parametrize(("path", "cause"), [("gone", "No such file"), (".", "found no .cl or")])
def test_a_path_without_programs_is_bad_usage(clcheck, path, cause):
    listing = clcheck("list", "--programs", path)
    assert (listing.code, cause in listing.text) == (2, True)


def test_a_binary_runs(clcheck, tmp_path):
    clcheck.install(
        "saver",
        f"""
        from pathlib import Path
        from clcheck import Family, expect

        family = Family("saver")

        @family.case("save")
        def save(rig):
            binary = rig.cl.binary(rig.cl.build({KERNELS.splitlines()[1]!r}))
            expect(Path("copy.bin").write_bytes(binary), "the binary is empty")

        def clcheck_families():
            yield family
        """,
    )
    assert clcheck.run("saver").code == 0
    test = copied("int[1] 7", "int[1] 7")
    (tmp_path / "b.program_test").write_text(
        f"[config]\nprogram_binary_file: copy.bin\n[test]\n{test}"
    )
    run = clcheck.run("probes.program", "--programs", "b.program_test")
    assert run.statuses == {"probes.program.b.copy": "pass"}


def test_the_examples_parse_under_the_systems_python(clcheck):
    """Debian 12's is older than most, and has bugs of its own in regular expressions."""
    python = shutil.which("python{}.{}".format(*sys.version_info), path="/usr/bin")
    need("the system's Python of this version", python)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [python, "-m", "clcheck", "list", "probes.program"]
    listing = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert listing.stdout == clcheck("list", "probes.program").stdout
    assert ".parse\n" not in listing.stdout
