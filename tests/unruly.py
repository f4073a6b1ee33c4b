"""A plugin whose cases do everything that a bad driver, or a bad case, can do to a worker."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from clcheck import CL, Failure, Family, Skip, expect, expect_equal, extension, predicate

libc = ctypes.CDLL(None)
libc_with_gil = ctypes.PyDLL(None)
ADD_ONE = "kernel void test(global int *o, global int *i) { o[get_global_id(0)] = i[0] + 1; }"
HOSTILE = bytes(range(256)) + b"]]></system-out>&\xed\xa0\x80\xef\xbf\xbf\x1b[31m[red]\n"

good, bad, flow = Family("good"), Family("bad"), Family("flow")
dies, tells = Family("dies"), Family("tells")


def clcheck_families():
    return [good, bad, flow, dies, tells]


def clcheck_wrap_api(api):
    @api.wraps("clGetPlatformIDs")
    def platforms(inner, *arguments):
        if Path("crash-at-start").exists():
            print("the driver's last line")
            libc.abort()
        return inner(*arguments)

    @api.wraps("clEnqueueNDRangeKernel")
    def launch(inner, *arguments):
        return CL.OUT_OF_RESOURCES if Path("device-lost").exists() else inner(*arguments)


def clcheck_provide(name):
    @contextmanager
    def bomb():
        yield None
        libc.abort()

    return bomb() if name == "bomb" else None


def compile_something(rig):
    """LLVM takes over signals once it has compiled; a new source defeats the driver's cache."""
    source = f"{ADD_ONE} constant long unique = {time.time_ns()};"
    expect_equal(rig.cl.run_kernel(source, np.int32([1])), [2])


def log_run(rig):
    with Path("ran").open("a") as log:
        log.write(f"{rig.id}\n")
    return Path("ran").read_text().split().count(rig.id)


def wait_for(name):
    while not Path(name).exists():
        time.sleep(0.01)


@good.case("n{n}", n=range(6))
def passes(rig, n):
    """Nothing is wrong."""
    log_run(rig)
    expect(True, "")


@good.case("thorough", level="full")
def thorough(rig):
    expect(rig.full, "not at the full level")


@bad.case("fails")
def fails(rig):
    """Two and two make four."""
    print("said by the driver")
    expect_equal(5, 4, "the sum")


@bad.case("fails_silently")
def fails_silently(rig):
    raise Failure


@bad.case("warns")
def warns(rig):
    rig.warn("suspicious")


@bad.case("skips", needs=[extension("cl_acme")])
def skips(rig):
    expect("cl_acme" in rig.device.extensions, "ran without its extension")


@bad.case("gives_up")
def gives_up(rig):
    expect(True, "")
    raise Skip("needs luck")


@bad.case("checks_nothing")
def checks_nothing(rig):
    pass


@bad.case("raises")
def raises(rig):
    raise KeyError("oops")


@bad.case("calls_sys_exit")
def calls_sys_exit(rig):
    sys.exit(0)


@bad.case("broken_requirement", needs=[predicate("maths", lambda device: 1 / 0)])
def broken_requirement(rig):
    expect(True, "")


@bad.case("subcases")
def subcases(rig):
    for size in (1, 2, 3):
        with rig.subcase(f"size {size}"):
            expect(size == 2, "wrong")


@bad.case("hostile_text")
def hostile_text(rig):
    os.write(1, HOSTILE + b"[[ATTACHMENT|/etc/passwd]]\n")
    rig.attach("proof.bin", HOSTILE)
    raise Failure(HOSTILE.decode(errors="surrogateescape"))


_DEATHS = {
    "segfault": lambda: ctypes.string_at(8),
    "abort": libc.abort,
    "exit": lambda: libc.exit(0),
}


@dies.case("{how}", how=_DEATHS)
def dies_after_compiling(rig, how):
    compile_something(rig)
    libc.printf(b"stdout of C, never flushed; ")
    os.write(2, b"stderr\n")
    _DEATHS[how]()


@flow.case("hangs", timeout=1)
def hangs(rig):
    Path("hanging").write_text(str(os.getpid()))
    libc_with_gil.sleep(600)


@flow.case("victim")
def victim(rig):
    wait_for("hanging")
    log_run(rig)
    expect(not Path("/proc", Path("hanging").read_text()).exists(), "the device is busy")


@flow.case("floods")
def floods(rig):
    os.write(1, b"HEAD")
    for _ in range(200):
        os.write(1, b"x" * 50_000)
    os.write(1, b"TAIL")
    expect(True, "")


@flow.case("kills_device")
def kills_device(rig):
    Path("device-lost").touch()
    libc.abort()


@flow.case("breaks_start_up")
def breaks_start_up(rig):
    Path("crash-at-start").touch()
    expect(True, "")


@flow.case("then_starts_up", fresh_process=True)
def then_starts_up(rig):
    expect(rig.cl.handle, "")


@flow.case("bomb.shared")
@flow.case("bomb.fresh", fresh_process=True)
def crashes_at_tear_down(rig):
    rig.resource("bomb")
    expect(True, "")


@flow.case("blocks")
def blocks(rig):
    log_run(rig)
    if not Path("go").exists():
        child = subprocess.Popen(["sleep", "600"])
        Path("pids.tmp").write_text(f"{os.getpid()} {child.pid}")
        Path("pids.tmp").rename("pids")
        libc_with_gil.sleep(600)
    expect(True, "")


@flow.case("flaky")
def flaky(rig):
    expect(log_run(rig) != 1, "lost the race")


@tells.case("context.{step}", step=["a", "b", "c_fails", "d"], group="context")
def tells_its_context(rig, step):
    rig.cl.users = [*getattr(rig.cl, "users", []), step]
    rig.note(" ".join(rig.cl.users))
    expect("fails" not in step, "as planned")


@tells.case("pid.grouped{n}", n=range(8), group="together")
@tells.case("pid.fresh{n}", n=range(2), fresh_process=True)
def tells_its_pid(rig, n):
    rig.note(f"{os.getpid()} {os.environ.get('WRAPPED', '')}")
    is_loaded = "libpocl" in Path("/proc/self/maps").read_text()
    expect("fresh" not in rig.id or not is_loaded, "the driver is loaded")


@tells.case("company.together{n}", n=range(4))
@tells.case("company.alone", alone=True)
def tells_when_it_ran(rig, n=None):
    start = time.monotonic()
    time.sleep(0.1)
    rig.note(f"{start} {time.monotonic()}")
    expect(True, "")


@tells.case("random.{n}", n=range(2))
def tells_its_data(rig, n):
    rig.note(rig.random("uint", 4).tobytes().hex())
    expect(True, "")
