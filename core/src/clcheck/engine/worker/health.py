"""The small checks that tell whether a device, or a process, still works."""

import numpy as np

from clcheck.kit.compare import expect_equal
from clcheck.kit.rig import BaseRig

_VALUES = np.arange(64, dtype=np.int32)
_ADD_ONE = """kernel void test(global int *out, global const int *in) {
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}"""


def _copy_a_buffer(rig: BaseRig) -> None:
    expect_equal(rig.cl.read(rig.cl.buffer(_VALUES), _VALUES), _VALUES, "reading a buffer back")
    rig.cl.finish()


def _run_a_kernel(rig: BaseRig) -> None:
    expect_equal(rig.cl.run_kernel(_ADD_ONE, _VALUES), _VALUES + 1, "adding 1 in a kernel")
    rig.cl.finish()


# A run uses the first that the device passes at its start: a driver in bring-up may build nothing.
HEALTH_CHECKS = {"a small kernel": _run_a_kernel, "a small buffer": _copy_a_buffer}
