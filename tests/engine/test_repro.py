"""`clcheck repro`. A vendor's cases fail here by expecting the wrong thing, or by a real bug."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from clcheck.repro import literals
from drivers import ENVIRONMENT
from harness import library, need

pytestmark = pytest.mark.slow

HAS_C = shutil.which("cc") and Path("/usr/include/CL/cl.h").exists()
# The C library then declares nothing of POSIX.
STRICT = ["-std=c99", "-pedantic", "-Werror"]
CASES = r"""
SOURCE = '''
kernel void unused(global int *out) { *out = 1; }
kernel void twice(global int *out, global const int *in)  // "quoted" ??/ */
{
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
'''
@case("value")
def value(rig):
    rig.cl.buffer(rig.random("uint", 1000))
    for label, wrong in {"right": 0, "wrong */": 1, "later": 1}.items():
        with rig.subcase(label):
            given = np.arange(8, dtype=np.int32)
            out = rig.cl.output(given)
            twice = rig.cl.kernel(rig.cl.build(SOURCE), "twice", out, rig.cl.buffer(given))
            rig.cl.launch(twice, 8)
            expect_equal(rig.cl.read(out, given)[2:], (2 * given + wrong * (given == 5))[2:])
@case("code")
def code(rig):
    size = rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE] + 1
    answer = rig.raw.clCreateBuffer(rig.cl.handle, CL.MEM_READ_ONLY, size, None)
    expect_code(answer, CL.INVALID_VALUE)
@case("count")
def count(rig):
    buffer = rig.cl.buffer(np.zeros(rig.device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE] + 1, np.uint8))
    rig.call.clRetainMemObject(buffer)
    expect_equal(rig.call.info("clGetMemObjectInfo", buffer, CL.MEM_REFERENCE_COUNT).number, 3)
@case("portable", needs=[extension("cl_khr_fp64"), device_version("2.0")])
def portable(rig):
    text = "// " + "long " * 14000 + "\nkernel void k(global int *out) { *out = 1; }"
    out, one = rig.cl.buffer(np.zeros(1, np.int32)), np.ones(1, np.int32)
    rig.call.clSetMemObjectDestructorCallback(out, rig.callback(lambda: None), None)
    rig.cl.launch(rig.cl.kernel(rig.cl.build(text), "k", out), 1)
    got = rig.cl.read(out, one)
    with rig.subcase("without a call of its own"):
        expect_equal(got, 2)
@case("python")
def python(rig):
    rig.cl.finish()
    expect(False, "by a rule of its own")
@case("group")
def group(rig):
    kernel = rig.cl.kernel(rig.cl.build("kernel void k() {}"), "k")
    sides = [1, 1000, 2]
    launch = (rig.cl.queue, kernel, 3, None, sides, sides, 0, None, None)
    answer = rig.raw.clEnqueueNDRangeKernel(*launch)
    rig.cl.finish()
    expect_code(answer, CL.INVALID_WORK_GROUP_SIZE)
@case("outside")
def outside(rig):
    from clcheck import ChildProgram
    ChildProgram("sh", "-c", "kill -SEGV $$").run(rig, seconds=60)
@case("passes")
def passing(rig): passes()
"""


@pytest.fixture
def export(clcheck):
    need("cl-headers", HAS_C)

    def export(id, *flags, driver="embedded"):
        done = clcheck("repro", id, "--icd", library(driver), "--out", "bug.c", *flags)
        path = clcheck.folder / "bug.c"
        assert "Traceback" not in done.text
        return done, path.read_text() if path.exists() else None

    return export


def run_on(driver, folder):
    """With the system's loader."""
    subprocess.run(["cc", *STRICT, "bug.c", "-l:libOpenCL.so.1"], cwd=folder, check=True)
    environment = os.environ | ENVIRONMENT | {"OCL_ICD_VENDORS": str(library(driver))}
    return subprocess.run(["./a.out"], cwd=folder, env=environment, capture_output=True, text=True)


def test_a_wrong_value_keeps_only_what_it_needs(given, export):
    clcheck = given(CASES)
    done, text = export("s.value")
    assert done.code == 0, done.text
    assert (text.count("clEnqueueNDRangeKernel"), text.count("clCreateBuffer")) == (1, 2)
    assert "unused" not in text
    again = run_on("oclgrind", clcheck.folder)
    assert (again.returncode, again.stdout) == (1, "expected 11, got 10\n")


def test_a_code_is_named_and_a_limit_is_asked_for(given, export):
    given(CASES)
    done, text = export("s.code")
    assert done.code == 0, done.text
    assert "CL_MEM_READ_ONLY, device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1" in " ".join(
        text.split()
    )
    assert "error == CL_INVALID_VALUE" in text
    assert "clCreateCommandQueue" not in text


def test_a_valid_size_stays_and_a_count_keeps_its_retains(given, export):
    given(CASES)
    done, text = export("s.count")
    assert "expected 3, got 2" in done.text
    assert "clRetainMemObject" in text
    assert "device_limit" not in text


def test_a_program_is_strict_c99_and_says_what_it_requires(given, export):
    clcheck = given(CASES)
    done, text = export("s.portable")
    assert done.code == 0, done.text
    for part in ("joined(source_lines", "CL_CALLBACK ignore(cl_mem a, void *b)"):
        assert part in text
    assert 'REQUIRE(has_extension("cl_khr_fp64"))' in text
    older = run_on("oclgrind", clcheck.folder)
    assert older.returncode == 77
    assert 'has_version("OpenCL 2.0")' in older.stderr
    # Only on 32-bit Windows has a callback a calling convention of its own.
    need("mingw", windows := shutil.which("i686-w64-mingw32-gcc"))
    (clcheck.folder / "CL").symlink_to("/usr/include/CL")
    subprocess.run([windows, *STRICT, "-I.", "-c", "bug.c"], cwd=clcheck.folder, check=True)


def test_a_format_that_another_device_has_is_no_fault_of_it(export, clcheck):
    done, _ = export("probes.api.errors.clCreateImage.unlisted_format", driver="pocl7")
    assert done.code == 0, done.text
    assert run_on("oclgrind", clcheck.folder).returncode == 77


def test_the_struct_of_an_extension_is_declared(export, clcheck):
    done, text = export("runtime.mutable_dispatch.update.refused", driver="intel")
    assert "expected 7, got 9" in done.text
    assert "} cl_mutable_dispatch_config_khr;" in text
    assert run_on("oclgrind", clcheck.folder).returncode == 77


def test_a_work_group_is_too_large_only_under_the_same_limits(given, export):
    clcheck = given(CASES)
    done, _ = export("s.group")
    assert done.code == 0, done.text
    assert run_on("oclgrind", clcheck.folder).returncode == 77


def test_the_death_of_an_outside_program_is_not_put_on_other_calls(given, export):
    given(CASES)
    done, text = export("s.outside")
    assert done.code == 1 and "comes from no call" in done.text and "clCreate" not in text


def test_what_cannot_be_exported_gives_its_calls(given, export):
    given(CASES)
    done, text = export("s.passes")
    assert (done.code, text) == (1, None)
    assert export("s")[0].code == 2
    done, text = export("s.python")
    assert done.code == 1
    assert "cannot be written as C" in done.text
    assert "clFinish(queue) -> CL_SUCCESS" in text


@pytest.mark.parametrize(
    ("faulty", "id", "correct", "most_lines"),
    [
        ("embedded", "probes.api.buffers.copy_rect.sub_buffer", "oclgrind", 130),  # a crash
        ("intel", "probes.math.mad_sat.int", "oclgrind", 170),
        ("oclgrind", "probes.math.sign.float", "intel", 170),
        ("oclgrind", "fuzz.control.1", "intel", 130),  # in a child worker, and reduced
        ("oclgrind", "language.printf.text.argument", "intel", 220),  # printed text
        ("pocl7", "runtime.command_buffers.replay.empty", "intel", 160),  # seen by another thread
        ("intel", "runtime.usm.indirect.host", "pocl7", 220),  # pointers that the host has stored
    ],
)
def test_a_real_bug_fails_there_and_passes_elsewhere(
    export, clcheck, faulty, id, correct, most_lines
):
    done, text = export(id, driver=faulty)
    assert done.code == 0, done.text
    assert len(text.splitlines()) <= most_lines, text
    assert run_on(correct, clcheck.folder).returncode == 0


@settings(max_examples=10)
@for_all(
    st.sampled_from(["u1", "i2", "u4", "i8", "u8", "f2", "f4", "f8"]).flatmap(
        lambda dtype: arrays(dtype, st.integers(1, 12))
    ),
    st.integers(1, 40),
    st.integers(0, 50),
    st.binary(max_size=30).map(lambda data: data.replace(b"\0", b"??/")),
)
def test_a_compiler_reads_literals_back(tmp_path_factory, head, repeats, tail, text):
    need("cl-headers", HAS_C)
    values = np.concatenate([np.tile(head, repeats), np.repeat(head[-1:], tail)])
    declaration, loops = literals.array(literals.type_name(values.dtype), "values", values)
    binary = tmp_path_factory.mktemp("literals") / "a.out"
    source = f"""/*\n{literals.comment(text.decode("latin-1") + "*/")}\n */
        #define CL_TARGET_OPENCL_VERSION 300
        #include <CL/cl.h>
        #include <math.h>
        #include <stdio.h>
        {declaration}
        int main(void) {{
            {" ".join(loops)}
            fwrite(values, 1, sizeof values, stdout);
            fputs({literals.string(text)}, stdout);
        }}"""
    subprocess.run(["cc", "-std=c99", "-xc", "-", "-o", binary], input=source.encode(), check=True)
    printed = subprocess.run([binary], capture_output=True).stdout
    got = np.frombuffer(printed[: values.nbytes], values.dtype)
    assert np.array_equal(got, values, equal_nan=values.dtype.kind == "f")
    assert printed[values.nbytes :] == text
