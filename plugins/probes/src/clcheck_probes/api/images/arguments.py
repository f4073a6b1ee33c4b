"""Memory objects that do not fit a kernel's image parameter."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from clcheck import CL, Handle, Harm, Requirement, Rig, Skip, compiler, expect_code, extension
from clcheck.kit.errors import warn_only
from clcheck.kit.images import KINDS, Kind, image_needs
from clcheck.kit.types import newest_c_std
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import FORMAT, SIDE

family = kit.area("arguments.image", compiler(), section="API#clSetKernelArg")
_DEPTH = (CL.DEPTH, CL.FLOAT)


class _Parameter(NamedTuple):
    kind: Kind
    is_depth: bool = False

    def __str__(self) -> str:
        return f"{self.kind}{'_depth' * self.is_depth}"

    @property
    def needs(self) -> list[Requirement]:
        return image_needs(self.kind) + [extension("cl_khr_depth_images")] * self.is_depth


_PARAMETERS = [
    *map(_Parameter, KINDS.values()),
    *(_Parameter(KINDS[name], is_depth=True) for name in ("2d", "2d_array")),
]


def _image(rig: Rig, kind: Kind, format: tuple[int, int]) -> Handle | None:
    """None if the device has no such image."""
    if any(need.missing(rig.device) for need in image_needs(kind)):
        return None
    if format not in rig.cl.image_formats(kind.mem_type):
        return None
    buffer = rig.cl.buffer(np.zeros(SIDE, np.uint32)) if kind is KINDS["1d_buffer"] else None
    size = [SIDE] * len(kind.axes)
    return rig.cl.image(kind.mem_type, format, size, flags=CL.MEM_READ_ONLY, buffer=buffer)


@family.case("{parameter}", parameter=_PARAMETERS, needs=lambda parameter: parameter.needs)
def takes_only_its_type(rig: Rig, parameter: _Parameter) -> None:
    """An image of the parameter's type is taken. From OpenCL 3.1 on, any other is refused."""
    kind, is_depth = parameter
    format = _DEPTH if is_depth else FORMAT
    if not (fitting := _image(rig, kind, format)):
        raise Skip(f"needs {parameter} images")
    misfits = {str(other): _image(rig, other, format) for other in KINDS.values() if other != kind}
    if is_depth:
        misfits["colour"] = _image(rig, kind, FORMAT)
    options, defines = newest_c_std(rig.device) * is_depth, {"TYPE": kind.c_type(depth=is_depth)}
    program = rig.cl.build(kit.source("image_types.cl"), options, defines=defines)
    kernel = rig.cl.kernel(program, "take_image", fitting)
    is_open = rig.device.version < (3, 1)
    for label, image in misfits.items():
        if image:
            with rig.subcase(f"a {label} image"):
                rig.set_harm(Harm.INVALID)
                code = rig.raw.clSetKernelArg(kernel, 0, np.uintp().nbytes, [image])
                with warn_only(rig, "3.1 added the error") if is_open else nullcontext():
                    expect_code(code, CL.INVALID_MEM_OBJECT, what="clSetKernelArg")
