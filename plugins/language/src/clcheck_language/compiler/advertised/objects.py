"""Extensions and features that need an object from the host: one kernel fills it, one reads it."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clcheck import CL, Case, Handle, Rig, Skip, expect_code, images
from clcheck.kit.kernels import GuardedBuffer
from clcheck.kit.types import c_std

from ..common import family, source
from .names import advertises, case_id, enable, versions_with

_ANSWER = np.array([72], np.int32)


def _image(kind: int, order: int, flags: int, rig: Rig) -> Handle:
    if (order, CL.FLOAT) not in rig.cl.image_formats(kind, flags):
        raise Skip("needs a format with CL_FLOAT channels for this kind of image")
    size = [2] * (3 if kind == CL.MEM_OBJECT_IMAGE3D else 2)
    zeros = np.zeros([*size, 4 if order == CL.RGBA else 1], np.float32)
    return rig.cl.image(kind, (order, CL.FLOAT), size, zeros)


def _pipe(rig: Rig) -> Handle:
    pipe: Handle = rig.call.clCreatePipe(rig.cl.handle, 0, 4, 2, None)
    return pipe


def _device_queue(rig: Rig) -> Handle:
    """Make the default device queue, and give a buffer for the child kernel."""
    bits = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL.QUEUE_ON_DEVICE | CL.QUEUE_ON_DEVICE_DEFAULT
    queue = rig.raw.clCreateCommandQueueWithProperties(
        rig.cl.handle, rig.device_id, [CL.QUEUE_PROPERTIES, bits, 0]
    )
    # Owned as a raw object: the host may not flush or finish a device queue.
    expect_code(queue, CL.SUCCESS, what="clCreateCommandQueueWithProperties")
    rig.call.own(queue.handle, "CommandQueue")
    return rig.cl.buffer(np.zeros(2, np.int32))


_2D, _3D = CL.MEM_OBJECT_IMAGE2D, CL.MEM_OBJECT_IMAGE3D
# The part of kernels/objects.cl, and what makes its object.
PARTS: dict[str, tuple[str, Callable[[Rig], Handle]]] = {
    "__opencl_c_images": ("IMAGES", partial(_image, _2D, CL.RGBA, CL.MEM_READ_WRITE)),
    "cl_khr_3d_image_writes": ("WRITES_3D", partial(_image, _3D, CL.RGBA, CL.MEM_READ_WRITE)),
    "__opencl_c_3d_image_writes": ("WRITES_3D", partial(_image, _3D, CL.RGBA, CL.MEM_READ_WRITE)),
    "__opencl_c_read_write_images": (
        "READ_WRITE",
        partial(_image, _2D, CL.RGBA, CL.MEM_KERNEL_READ_AND_WRITE),
    ),
    "cl_khr_depth_images": ("DEPTH", partial(_image, _2D, CL.DEPTH, CL.MEM_READ_WRITE)),
    "__opencl_c_pipes": ("PIPES", _pipe),
    "__opencl_c_device_enqueue": ("ENQUEUE", _device_queue),
}


def _check(name: str, rig: Rig) -> None:
    part, make = PARTS[name]
    text = f"{enable(name)}#define {part}\n{source('objects.cl')}"
    *older, newest = versions_with(name, rig.device)
    with rig.subcase("the newest OpenCL C"):
        shared, program = make(rig), rig.cl.build(text, c_std(newest))
        output = GuardedBuffer.output(rig.cl, _ANSWER)
        rig.cl.launch(rig.cl.kernel(program, "put", shared), 1, [1])
        rig.cl.launch(rig.cl.kernel(program, "get", output.handle, shared), 1, [1])
        output.expect(_ANSWER, "what `get` made of what `put` wrote")
    for version in older[:1]:
        with rig.subcase("the oldest OpenCL C", c_std(version)):
            rig.cl.kernel(rig.cl.build(text, c_std(version), cache=False), "put")


@family.cases
def _cases() -> Iterator[Case]:
    for name in PARTS:
        rule = f"The functions and types of {name} build, link and run."
        needs = advertises(name) + [images()] * ("image" in name)
        yield Case(
            case_id(name), partial(_check, name), rule, needs, section="C#optional-functionality"
        )
