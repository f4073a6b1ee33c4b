"""A plugin that uses each part of the toolkit once. Its `wrong` cases must fail."""

import ctypes
import os
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

from clcheck import (
    CL,
    GL,
    Family,
    Local,
    Skip,
    c_feature,
    c_version,
    device_version,
    expect,
    expect_equal,
    extension,
    images,
    no_extension,
    no_platform_extension,
    opengl,
    platform_extension,
    platform_version,
)

right, wrong = Family("kit.right"), Family("kit.wrong")
needs, gl = Family("kit.needs"), Family("kit.gl", needs=[opengl()])
loader = Family("loader")
SOURCE = """
kernel void test(global T *out, global T *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void mixed(global int *out, local int *scratch, int2 pair, global int *absent) {
    scratch[0] = pair.x * pair.y;
    out[0] = scratch[0] + (absent == 0);
}
"""
REQUIREMENTS = {
    "met.versions": [platform_version("1.2"), device_version("1.0", "9.9"), c_version("1.2")],
    "met.extensions": [platform_extension("cl_khr_icd"), no_extension("cl_khr_byte")],
    "unmet.part_of_a_word": [extension("cl_khr_byte")],
    "unmet.old_device": [device_version(most="1.1")],
    "unmet.new_language": [c_version("9.0")],
    "unmet.feature": [c_feature("__opencl_c_acme")],
    "unmet.absence": [no_platform_extension("cl_khr_icd")],
}


def clcheck_families():
    return [right, wrong, needs, gl, loader]


@needs.case("{name}", name=REQUIREMENTS, needs=lambda name: REQUIREMENTS[name])
def runs(rig, name):
    expect(True, "")


@right.case("run_kernel")
def run_kernel(rig):
    every_byte = np.arange(256, dtype=np.uint8)  # so it holds the fills too
    expect_equal(rig.cl.run_kernel(SOURCE, every_byte, defines={"T": "uchar"}), every_byte)


@right.case("binary_task")
def binary_task(rig):
    program = rig.cl.build(SOURCE, defines={"T": "uchar"})
    expect(program == rig.cl.build(SOURCE, defines={"T": "uchar"}), "not cached")
    expected = np.int32([43])
    out = rig.cl.output(expected)
    reloaded = rig.cl.build_binary(rig.cl.binary(program))
    rig.cl.wait(
        rig.cl.task(rig.cl.kernel(reloaded, "mixed", out, Local(4), np.int32([6, 7]), None))
    )
    expect_equal(rig.cl.read(out, expected), expected)


@right.case("exact_source")
def exact_source(rig):
    program = rig.cl.build(SOURCE, "-DT=uchar", cache=False)
    source = rig.call.info("clGetProgramInfo", program, CL.PROGRAM_SOURCE).text
    expect(source == SOURCE, source)


@right.case("build_failure")
def build_failure(rig):
    expect("nonsense" in rig.cl.expect_build_failure("kernel void k() { nonsense; }"), "no log")


@right.case("image", needs=[images()])
def image(rig):
    texels, rgba8 = rig.random("uchar", (3, 5, 4)), (CL.RGBA, CL.UNORM_INT8)
    expect(rgba8 in rig.cl.image_formats(CL.MEM_OBJECT_IMAGE2D), "not listed")
    image = rig.cl.image(CL.MEM_OBJECT_IMAGE2D, rgba8, (5, 3), texels)
    texels[1, 2] = 9
    rig.cl.write_image(image, texels[1, 2], (1, 1), (2, 1))
    expect_equal(rig.cl.read_image(image, texels, (5, 3)), texels)
    mode = rig.call.info("clGetSamplerInfo", rig.cl.sampler(), CL.SAMPLER_FILTER_MODE)
    expect_equal(mode.number, CL.FILTER_NEAREST)


@right.case("short_array_to_{use}", use=["create", "read", "write"], needs=[images()])
def short_array_is_our_mistake(rig, use):
    image = partial(rig.cl.image, CL.MEM_OBJECT_IMAGE2D, (CL.RGBA, CL.FLOAT), (5, 3))
    one_channel = rig.random("float", (3, 5))
    uses = {
        "create": lambda: image(one_channel),
        "read": lambda: rig.cl.read_image(image(), one_channel, (5, 3)),
        "write": lambda: rig.cl.write_image(image(), one_channel, (5, 3)),
    }
    with pytest.raises(ValueError) as refusal:
        uses[use]()
    expect("take 240 bytes; the array has 60" in str(refusal.value), str(refusal.value))


@right.case("scalar_input")
def passes_scalars_by_value(rig):
    source = """kernel void test(global uint *out, global uint *in, uint mask) {
        out[get_global_id(0)] = in[get_global_id(0)] ^ mask;
    }"""
    values = rig.random("uint", 9)
    expect_equal(rig.cl.run_kernel(source, values, np.uint32(5)), values ^ 5)


@right.case("pyopencl")
def bridges_to_pyopencl(rig):
    import pyopencl

    queue, data = rig.cl.as_pyopencl(), rig.random("int", 4)
    buffer = pyopencl.Buffer(queue.context, CL.MEM_COPY_HOST_PTR, hostbuf=data)
    expect_equal(rig.cl.read(buffer, data), data)


def clcheck_provide(name, bench):
    @contextmanager
    def table():
        yield bench.resource("cl").buffer(np.int32([1, 2, 3]))

    return table() if name == "table" else None


@right.case("resource_{use}", use=["first", "second"], group="resource")
def a_resource_outlives_its_first_case(rig, use):
    expect(not rig.resource("table").released, "released")
    expect_equal(rig.cl.read(rig.resource("table"), np.int32([1, 2, 3])), [1, 2, 3])


@right.case("gates_in_subcases")
def a_subcase_completes_its_own_events_only(rig):
    outer = rig.cl.user_event()
    with rig.subcase("leaves one open"):
        rig.call.enqueue("clEnqueueMarkerWithWaitList", rig.cl.queue, wait=[rig.cl.user_event()])
    with rig.subcase("skips"):
        raise Skip("needs luck")
    expect_equal(rig.cl.status(outer), CL.SUBMITTED)
    rig.measure("numpy's", np.float32(1), np.float32(2))


@wrong.case("never_written")
def never_written(rig):
    rig.cl.run_kernel(
        "kernel void test(global int *o, global int *i) { o[0] = 1; }", np.int32([0, 0])
    )


@wrong.case("invalid_source")
def invalid_source(rig):
    rig.cl.build("kernel void k() { nonsense; }")


@wrong.case("valid_source")
def valid_source(rig):
    rig.cl.expect_build_failure(SOURCE, "-DT=uchar")


@wrong.case("in_callback")
def in_callback(rig):
    rig.callback(lambda number: expect_equal(number, 1), ctypes.c_int)(2)


@wrong.case("leaves_a_gate_shut")
def leaves_a_gate_shut(rig):
    gate = rig.cl.user_event()
    rig.call.enqueue("clEnqueueMarkerWithWaitList", rig.cl.queue, wait=[gate])
    expect(False, "with a command still waiting")


@gl.case("share_group")
def share_group(rig):
    buffer = rig.gl_object("Buffer")
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    rig.new_gl(share=rig.gl)
    expect(GL.glIsBuffer(buffer), "not shared")
    rig.new_gl()
    expect(not GL.glIsBuffer(buffer), "shared")


@gl.case("current_from_the_start")
def has_a_context_before_it_asks(rig):
    expect(GL.glGetString(GL.GL_VERSION), "no GL context is current")


@gl.case("our_mistake")
def our_mistake(rig):
    GL.glBindBuffer(rig.gl_object("Texture"), 0)


@loader.case("second")
def a_second_loader_finds_the_driver(rig):
    ours, theirs = rig.platform_id, ctypes.c_size_t()
    ctypes.CDLL(os.environ["SECOND_LOADER"]).clGetPlatformIDs(1, ctypes.byref(theirs), None)
    expect_equal(theirs.value, ours)
