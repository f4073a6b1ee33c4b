"""A plugin that uses pyopencl's own objects."""

import numpy as np
import pyopencl as cl
import pyopencl.array

from clcheck import Family, expect_equal

family = Family("py")
SOURCE = "kernel void add(global int *p, int n) { p[get_global_id(0)] += n; }"


def clcheck_families():
    return [family]


def kernel(queue):
    return cl.Program(queue.context, SOURCE).build().add


def buffer(queue, size=64):
    return cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, size)


CALLS = {
    "refused.buffer": lambda queue: buffer(queue, 1 << 60),
    "refused.build": lambda queue: cl.Program(queue.context, "nonsense").build(),
    "refused.copy": lambda queue: cl.enqueue_copy(queue, np.zeros(99), buffer(queue)),
    "refused.argument": lambda queue: kernel(queue)(queue, (1,), None, buffer(queue), np.int64(1)),
    "misuse.untyped": lambda queue: kernel(queue)(queue, (1,), None, buffer(queue), 1),
    "misuse.untyped_one": lambda queue: kernel(queue).set_arg(1, 1),
    "misuse.dimensions": lambda queue: kernel(queue)(queue, (1,), (1, 1), None, np.int32(1)),
    "misuse.host_array": lambda queue: cl.Buffer(
        queue.context, cl.mem_flags.COPY_HOST_PTR, 99, np.zeros(1)
    ),
}


@family.case("{name}", name=CALLS)
def calls(rig, name):
    CALLS[name](rig.cl.as_pyopencl())


@family.case("subcases")
def subcases(rig):
    for name in ("refused.buffer", "refused.copy"):
        with rig.subcase(name):
            CALLS[name](rig.cl.as_pyopencl())


@family.case("arrays")
def arrays(rig):
    values = rig.random("int", 99)
    on_device = pyopencl.array.to_device(rig.cl.as_pyopencl(), values)
    expect_equal((on_device ^ 5).get(), values ^ 5)
