"""The flags that limit the host, on objects that have them and on objects that inherit them."""

import ctypes
from collections.abc import Callable

import numpy as np

from clcheck import CL, Array, Handle, Harm, Made, Rig, expect_code, expect_equal, images, memory_at
from clcheck.kit.errors import Fixtures
from clcheck_runtime.common import NO_EVENTS, area, expect_holds, sub_buffer

family = area("host_access", smoke=["sub_buffer.*"], section="API#memory-flags-table")
FAMILIES = [family]
_TEXELS = 64
_ROW = ([0, 0, 0], [_TEXELS, 1, 1])
# What each flag leaves to the host.
_ALLOWED = {"read_only": "read", "write_only": "write", "no_access": ""}
_LIMITS = CL.MEM_HOST_READ_ONLY | CL.MEM_HOST_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS


def _image(rig: Rig, kind: int, flags: int, data: Array | None, buffer: int | None) -> Handle:
    size = (_TEXELS, 1) if kind == CL.MEM_OBJECT_IMAGE2D else (_TEXELS,)
    return rig.cl.image(kind, Fixtures.IMAGE_FORMAT, size, data, flags=flags, buffer=buffer)


_OBJECTS: dict[str, Callable[[Rig, Array, int], Handle]] = {
    "buffer": lambda rig, data, flag: rig.cl.buffer(data, flag),
    "sub_buffer": lambda rig, data, flag: sub_buffer(
        rig.cl, rig.cl.buffer(data, flag), 0, data.nbytes
    ),
    "stricter_sub_buffer": lambda rig, data, flag: sub_buffer(
        rig.cl, rig.cl.buffer(data), 0, data.nbytes, flag
    ),
    "image": lambda rig, data, flag: _image(rig, CL.MEM_OBJECT_IMAGE2D, flag, data, None),
    "image_of_buffer": lambda rig, data, flag: _image(
        rig, CL.MEM_OBJECT_IMAGE1D_BUFFER, 0, None, rig.cl.buffer(data, flag)
    ),
}


def _transfer(rig: Rig, memory: int, is_image: bool, verb: str, host: Array) -> int:
    noun, where = ("Image", (*_ROW, 0, 0)) if is_image else ("Buffer", (0, host.nbytes))
    function = getattr(rig.raw, f"clEnqueue{verb.capitalize()}{noun}")
    return int(function(rig.cl.queue, memory, CL.TRUE, *where, host, *NO_EVENTS))


def _map(rig: Rig, memory: int, is_image: bool, verb: str, host: Array) -> int:
    pitches = (ctypes.c_size_t(), ctypes.c_size_t())
    noun, where = ("Image", (*_ROW, *pitches)) if is_image else ("Buffer", (0, host.nbytes))
    flags = CL.MAP_READ if verb == "read" else CL.MAP_WRITE_INVALIDATE_REGION
    function = getattr(rig.raw, f"clEnqueueMap{noun}")
    made: Made = function(rig.cl.queue, memory, CL.TRUE, flags, *where, *NO_EVENTS)
    if made.code == CL.SUCCESS:
        view = memory_at(made.handle, host.dtype, host.size)
        np.copyto(*((host, view) if verb == "read" else (view, host)))
        rig.call.clEnqueueUnmapMemObject(rig.cl.queue, memory, made.handle, *NO_EVENTS)
    return made.code


@family.case(
    "{kind}.{flag}",
    kind=_OBJECTS,
    flag=_ALLOWED,
    needs=lambda kind, flag: [images()] * kind.startswith("image"),
)
def limits_the_host(rig: Rig, kind: str, flag: str) -> None:
    """What a flag allows gives the right data. What it forbids is refused, and changes nothing."""
    cl, bit, is_image = rig.cl, getattr(CL, f"MEM_HOST_{flag.upper()}"), kind.startswith("image")
    for way, access in {"transfer": _transfer, "map": _map}.items():
        for verb in ("read", "write"):
            with rig.subcase(f"{way} to {verb}"):
                data, given = rig.random("uint", (2, _TEXELS))
                memory, host, copy = _OBJECTS[kind](rig, data, bit), given.copy(), cl.output(data)
                is_allowed = verb == _ALLOWED[flag]
                rig.set_harm(None if is_allowed else Harm.INVALID)
                code = access(rig, memory, is_image, verb, host)
                expect_code(code, CL.SUCCESS if is_allowed else CL.INVALID_OPERATION)
                expect_equal(host, data if is_allowed and verb == "read" else given, "the host's")
                if is_image:
                    rig.call.clEnqueueCopyImageToBuffer(
                        cl.queue, memory, copy, *_ROW, 0, *NO_EVENTS
                    )
                else:
                    rig.call.clEnqueueCopyBuffer(
                        cl.queue, memory, copy, 0, 0, data.nbytes, *NO_EVENTS
                    )
                expect_holds(cl, copy, given if is_allowed and verb == "write" else data, "a copy")
    if kind != "image_of_buffer":  # only a sub-buffer has to tell what it has inherited
        flags = rig.call.info("clGetMemObjectInfo", _OBJECTS[kind](rig, data, bit), CL.MEM_FLAGS)
        expect_equal(flags.number & _LIMITS, bit, "the host's flags in CL_MEM_FLAGS")
