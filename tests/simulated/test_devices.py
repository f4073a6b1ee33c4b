"""A simulated device refuses what it lacks. Otherwise a pass on it would show nothing."""

import pytest

GREEDY = """
from clcheck import CL, Family, expect
import numpy as np

family = Family("greedy")
FORMAT = (CL.RGBA, CL.UNORM_INT8)
IDLE = "kernel void idle() {}"
WRITER = "kernel void k(write_only %s i) { write_imagef(i, %s, (float4)(0)); }"
DEMANDS = {
    "compiler": lambda cl: cl.build(IDLE),
    "large_buffer": lambda cl: cl.buffer(np.zeros(2**20 + 1, np.uint8)),
    "large_image": lambda cl: cl.image(CL.MEM_OBJECT_IMAGE2D, FORMAT, (1024, 257)),
    "wide_group": lambda cl: cl.launch(cl.kernel(cl.build(IDLE), "idle"), 9, [9]),
    "3d_image": lambda cl: cl.image(CL.MEM_OBJECT_IMAGE3D, FORMAT, (2, 2, 2)),
    "3d_argument": lambda cl: cl.build("kernel void k(read_only image3d_t i) {}"),
    "array_write": lambda cl: cl.build(WRITER % ("image2d_array_t", "(int4)(0)")),
    "plain_write": lambda cl: cl.build(WRITER % ("image2d_t", "(int2)(0)") + "// no image3d_t"),
}

@family.case("{name}", name=DEMANDS)
def demands(rig, name):
    expect(DEMANDS[name](rig.cl), "expected an object")

def clcheck_families():
    yield family
"""
REFUSED = {
    "no_compiler": {"compiler", "wide_group", "3d_argument", "array_write", "plain_write"},
    "small_allocations": {"large_buffer", "large_image"},
    "small_work_items": {"wide_group"},
    "embedded_1_2": {"3d_image", "3d_argument", "array_write"},
}


@pytest.mark.parametrize("name", REFUSED)
def test_limits_are_enforced(clcheck, name):
    clcheck.install("greedy", GREEDY)
    run = clcheck.run("greedy", "-j", 1, simulate=name, driver="intel")
    assert len(run.statuses) == 8
    wrong = {id.removeprefix("greedy."): s for id, s in run.statuses.items() if s != "pass"}
    assert wrong == dict.fromkeys(REFUSED[name], "fail"), run.text
