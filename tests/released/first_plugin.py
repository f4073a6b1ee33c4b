"""A plugin as it was written for the first release. It is never brought up to date."""

import ctypes
from contextlib import contextmanager

import numpy as np

from clcheck import (
    CL,
    Batch,
    Case,
    Failure,
    Family,
    Mismatch,
    Signature,
    device_version,
    expect,
    expect_code,
    expect_equal,
    expect_ulp,
    hookimpl,
    memory_at,
    name_of,
    predicate,
    run_locally,
    write_atomically,
)

SOURCE = (
    "kernel void test(global T *o, global T *i) { o[get_global_id(0)] = 2 * i[get_global_id(0)]; }"
)
HAS_MEMORY = predicate("memory", lambda device: device.limits[CL.DEVICE_GLOBAL_MEM_SIZE])
family = Family("first", [device_version("1.2"), HAS_MEMORY])
sizes_written = []


class Wrong(Failure):
    def __init__(self, count):
        Exception.__init__(self, f"{count} are wrong")


@family.case("doubles.{kind}", kind=["uint", "float"], group="kernels", cell=("T", "{kind}", "2x"))
def doubles(rig, kind):
    count = {"quick": 64, "full": 256}[rig.config.option.level] * rig.config.option.first_scale
    values = rig.rng.integers(0, 1000, count).astype(rig.random(kind, 1).dtype)
    got = rig.cl.run_kernel(SOURCE, values, defines={"T": kind})
    expect_equal(got, 2 * values)
    if kind == "float":
        rig.measure("worst error", expect_ulp(got, 2 * values, 0), 1, "ulp")


@family.case("declared", fresh_process=True, timeout=120)
def declared(rig):
    event = ctypes.c_void_p()
    expect_code(rig.raw.clEnqueueMarker(rig.cl.queue, event), CL.SUCCESS, what="clEnqueueMarker")
    rig.cl.wait(rig.call.own(event.value, "Event"))
    expect(name_of(rig.raw.clCreateBuffer(rig.cl.handle, 0, 0, None).code) != "CL_SUCCESS", "")


@family.case("wrapped", alone=True)
def wrapped(rig):
    rig.cl.write(rig.resource("first.buffer"), np.uint8([7, 8]))
    expect_equal(sizes_written[-1], [7, 8])


@family.cases
def failing():
    def own_exception(rig):
        raise Wrong(3)

    def mismatch(rig):
        with rig.subcase("one"):
            raise Mismatch("differs", np.ones(1, bool))

    yield Case("fails.own_exception", own_exception, "A rule.", (), "quick", None, False, False)
    yield Case("fails.mismatch", mismatch)


def clcheck_options(options):
    options.add("-v", "--verbose", action="store_true", affects_results=False)
    options.add("--smoke", action="store_true")
    options.add("--first-scale", type=int, default="1")


def clcheck_families():
    yield family


def clcheck_wrap_api(api):
    api.declare("clEnqueueMarker", Signature("pp"))

    @api.wraps("clEnqueueWriteBuffer")
    def write(inner, queue, buffer, blocking, offset, size, host, *events):
        sizes_written.append(memory_at(host, np.uint8, size).copy())
        return inner(queue, buffer, blocking, offset, size, host, *events)


def clcheck_provide(name, bench):
    @contextmanager
    def buffer():
        yield bench.resource("cl").buffer(np.zeros(2, np.uint8))

    return buffer() if name == "first.buffer" else None


@hookimpl(tryfirst=True)
def clcheck_execute(config, device, batches, stopped):
    for event in run_locally(config, device, batches, stopped):
        if isinstance(event, Batch):
            print("next:", event.jobs[0].id, event.jobs[0].timeout)
        yield event


def clcheck_run_finished(run):
    with write_atomically(run.folder / "first.txt") as file:
        file.write(f"{len(run)} {run.header.settings['--first-scale']} {run.exit_code.name}")
