"""What a failure brings: a native stack, its last calls, its programs, a sanitizer's word."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from clcheck.engine.schedule.output import CappedOutput
from harness import need

CASES = """
SIZES = {"fine": 64, "here": 1001, "thread": 1002, "overflow": 1004, "heap": 1005}
SOURCE = "kernel void test(global int *o) { o[0] = N; }"

def make(rig, size):
    rig.cl.build(SOURCE, "-DN=7")
    rig.call.clCreateBuffer(rig.cl.handle, CL.MEM_READ_ONLY, size, None)

@case("{bug}", bug=SIZES)
def buffer(rig, bug):
    make(rig, SIZES[bug])
    passes()

@case("spin", timeout=2)  # after `fine`, which has loaded the driver
def spins(rig):
    rig.call.clCreateBuffer(rig.cl.handle, 0, 1003, None)

@case("child")
def reduces(rig):
    with contextlib.closing(ChildWorker()) as child:
        with contextlib.suppress(ChildDied):
            child.call(rig, make, 1001, seconds=60)
        child.call(rig, make, 1001, seconds=60)
"""


@pytest.fixture
def layer(tmp_path):
    """Builds buggy_layer.c, and returns the variables that put it before the driver."""
    need("gcc", shutil.which("gcc"))
    need("cl-headers", Path("/usr/include/CL/cl_layer.h").exists())

    def build(*flags):
        source, library = Path(__file__).with_name("buggy_layer.c"), tmp_path / "libbuggy.so"
        subprocess.run(["gcc", "-shared", "-fPIC", *flags, source, "-o", library], check=True)
        return {"OPENCL_LAYERS": str(library)}

    return build


@pytest.fixture
def gdb():
    need("gdb", shutil.which("gdb"))


def programs(run, id):
    return [(run.folder / path).read_text() for path in run.results[id].attachments]


@pytest.mark.slow
def test_a_crash_shows_the_drivers_frames_its_calls_and_its_program(given, layer, gdb):
    run = given(CASES).run(
        "s.here", "s.thread", "s.child", "-j", 1, "--native-stacks", 9, env=layer("-g")
    )
    for id, result in run.results.items():
        assert result.fingerprint == ("CRASH SIGSEGV",), run.text
        assert result.frame == "write_to in libbuggy.so"
        assert "#0  write_to in libbuggy.so at buggy_layer.c:" in result.native_stack
        assert ("create_buffer in" in result.native_stack) == (id != "s.thread")
        last = (
            r"clCreateBuffer\(context1, flags=CL_MEM_READ_ONLY, size=100., host_ptr=NULL\) did not"
        )
        assert re.match(last, result.calls.splitlines()[-1])
        assert programs(run, id) == [
            "// Build options: -DN=7\nkernel void test(global int *o) { o[0] = N; }"
        ]
    # gdb looked at only one of the child's two deaths.
    assert run.results["s.child"].native_stack.startswith("Of the case's first death")
    assert "in make" in run.results["s.here"].output and "in make" not in run.stdout
    assert run.stdout.count("#0  write_to") == 3
    assert "Native stack:" in (run.folder / "junit.xml").read_text()


@pytest.mark.slow
def test_a_hang_shows_the_thread_that_waits_and_the_one_that_spins(given, layer, gdb):
    run = given(CASES).run("s.fine", "s.spin", "-j", 1, "--native-stacks", 1, env=layer("-g"))
    result = run.results["s.spin"]
    assert (result.fingerprint, result.frame) == (("TIMEOUT",), "in_a_thread in libbuggy.so")
    assert "Another thread, running:\n#0  spin in libbuggy.so" in result.native_stack
    assert result.calls.endswith("did not return")


@pytest.mark.slow
def test_gdb_is_kept_for_what_is_unexpected_and_a_stripped_frame_is_stable(given, layer, gdb):
    clcheck, stripped = given(CASES), layer("-s")
    (clcheck.folder / "known.csv").write_text("s.here,Crash\n")
    flags = ["-j", 1, "--native-stacks", 1]
    first = clcheck.run("s.here", "s.thread", *flags, env=stripped).results
    again = clcheck.run(
        "s.here", "s.thread", *flags, "--baseline", "known.csv", env=stripped
    ).results
    assert re.fullmatch(r"libbuggy\.so\+0x\w{3,5}", first["s.here"].frame)
    assert again["s.thread"].frame == first["s.here"].frame
    assert first["s.thread"].native_stack == again["s.here"].native_stack == ""


@pytest.mark.parametrize("script", [None, "echo 'ptrace: Operation not permitted.'"])
def test_a_crash_without_a_gdb_that_works(given, script):
    clcheck = given("case('a')(segfault)")
    if script:
        (clcheck.folder / "gdb").write_text(f"#!/bin/sh\n{script}\n")
        (clcheck.folder / "gdb").chmod(0o755)
    run = clcheck.run("s", "--native-stacks", 1, env={"PATH": str(clcheck.folder)})
    result = run.results["s.a"]
    assert (result.fingerprint, result.native_stack) == (("CRASH SIGSEGV",), "")
    assert "in segfault" in run.stdout
    assert ("No stack from gdb: ptrace: Operation not" in result.output) == bool(script)


def test_a_failure_keeps_its_programs_and_the_calls_before_it(given):
    run = given("""
        SOURCE = "kernel void test(global int *o, int n) { o[0] = n; }"

        @case("a_passes")
        def builds(rig):
            rig.cl.build(SOURCE, "-w")
            rig.cl.build("kernel void of_another_case() {}")
            passes()

        @case("b_fails")
        def takes_it_from_the_cache(rig):
            with rig.subcase("one"):
                out = rig.cl.buffer(np.zeros(4, np.int32))
                kernel = rig.cl.kernel(rig.cl.build(SOURCE, "-w"), "test", out, np.int32(5))
                rig.cl.launch(kernel, (4, 2), (2, 1))
                region = rig.raw.struct("cl_buffer_region", origin=1 << 20, size=4)
                rig.call.clCreateSubBuffer(out, 0, CL.BUFFER_CREATE_TYPE_REGION, region)
            rig.cl.finish()

        @case("c_many")
        def fails_often(rig):
            for n in range(10):
                with rig.subcase(f"{n}"):
                    rig.cl.build(f"#error {n}\\n//" + "x" * (2 << 20) * (n == 0))
    """).run("s", "-j", 1)
    passed, failed, _ = run.results.values()
    assert (passed.calls, passed.attachments) == ("", ())
    assert programs(run, "s.b_fails") == [
        "// Build options: -w\nkernel void test(global int *o, int n) { o[0] = n; }"
    ]
    for text in (
        'clCreateKernel(program1, kernel_name="test") = kernel1, CL_SUCCESS',
        "clSetKernelArg(kernel1, arg_index=0, arg_size=8, arg_value=&mem1) = CL_SUCCESS",
        "arg_size=4, arg_value=&0x00000005)",
        "global_work_size={4, 2}, local_work_size={2, 1}",
        "event=<out>) = CL_SUCCESS, event=event1",
    ):
        assert text in failed.calls
    assert failed.calls.endswith("={.origin=1048576, .size=4}) = NULL, CL_INVALID_VALUE")
    many = programs(run, "s.c_many")
    assert [text.splitlines()[1] for text in many] == [f"#error {n}" for n in range(8)]
    assert len(many[0]) < 1.01 * 2**20 and many[0].endswith("left the rest out.\n")


def test_a_run_under_asan_and_ubsan(given, layer):
    environment = layer("-g", "-fsanitize=address,undefined")
    runtimes = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so.6")
    ]
    wrap = f"env LD_PRELOAD={':'.join(runtimes)} ASAN_OPTIONS=detect_leaks=0"
    flags = ["--wrap", wrap, "--fail-on-output", "runtime error: [a-z ]+", "-j", 1]
    run = given(CASES).run("s.fine", "s.overflow", "s.heap", *flags, env=environment)
    assert run.statuses == {"s.fine": "pass", "s.heap": "crash", "s.overflow": "fail"}, run.text
    overflow, heap = run.results["s.overflow"], run.results["s.heap"]
    assert overflow.fingerprint == ("output: runtime error: signed integer overflow",)
    assert "buggy_layer.c:" in overflow.message and "--fail-on-output" in overflow.command
    assert "heap-buffer-overflow" in heap.output and "size=1005" in heap.calls


def test_output_fails_a_case_wherever_it_is_printed(given):
    clcheck = given("""
        def say(rig=None): os.write(2, b"==%d== oops in T7\\n" % os.getpid())
        case("a_quiet")(passes)
        @case("b_flood")
        def flood(rig): print("x\\n" * 50_000); say(); print("x\\n" * 50_000); passes()
        @case("c_child")
        def child(rig):
            with contextlib.closing(ChildWorker()) as child: child.call(rig, say, seconds=60)
            passes()
        @case("d_dies")
        def dies(rig): say(); segfault()
        @case("e_at_the_end")
        def later(rig): at_tear_down(rig, say); passes()
    """)
    run = clcheck.run("s", "-j", 1, "--fail-on-output", "never", "--fail-on-output", "==.*oops.*")
    said = ("output: ==#== oops in T#",)
    assert {id: result.fingerprint for id, result in run.results.items()} == {
        **dict.fromkeys(["clcheck.tear_down", "s.b_flood", "s.c_child"], said),
        **dict.fromkeys(["s.a_quiet", "s.e_at_the_end"], ()),
        "s.d_dies": ("CRASH SIGSEGV",),
    }
    for flags, complaint in {
        ("(",): "no regular expression",
        ("x*",): "empty line",
        ("x", "--in-process"): "captures no output",
    }.items():
        refused = clcheck.run("s", "--fail-on-output", *flags)
        assert refused.code == 2 and complaint in refused.text


def test_a_line_matches_across_reads():
    output = CappedOutput([re.compile("runtime error$")])
    for piece in (b"a.c: runtime", b" error\nruntime ", b"errors"):
        output.add(piece)
    assert output.matches() == {"output: runtime error": "a.c: runtime error"}
