"""The kernels and shaders, and how they are built and launched."""

from functools import cache
from pathlib import Path

from clcheck import CL, Context, Device, Handle
from clcheck.kit.images import image_needs
from clcheck.kit.types import newest_c_std, type_of
from clcheck_gl_images.formats import Format
from clcheck_gl_images.targets import Target

_GROUP = 64


@cache
def source(path: str) -> str:
    """A file of kernels/ or shaders/."""
    return (Path(__file__).parent / path).read_text()


def image_defines(target: Target, format: Format, writable: bool) -> dict[str, object]:
    """What makes kernels/image.cl fit this target and this kind of component."""
    model = format.model
    return {
        "IMAGE": target.kind.c_type(depth=format.is_depth, multisample=target.is_multisample),
        "AXES": len(target.kind.axes),
        "TEXEL": type_of(model.colour_type).vector(format.components).name,
        "READ": f"read_image{model.suffix}",
        "WRITE": f"write_image{model.suffix}",
        "DEPTH": int(format.is_depth),
        "MULTISAMPLE": int(target.is_multisample),
        "WRITABLE": int(writable and not target.is_multisample),
    }


def image_program(context: Context, device: Device, target: Target, format: Format) -> Handle:
    """kernels/image.cl, built once for each type of image and kind of component."""
    writable = not any(need.missing(device) for need in image_needs(target.kind, writes=True))
    defines = image_defines(target, format, writable)
    options = newest_c_std(device) if format.is_depth else ""
    return context.build(source("kernels/image.cl"), options, defines=defines)


def launch(context: Context, kernel: Handle, count: int, queue: int = 0) -> None:
    """Run at least `count` work-items, in groups of one size: PoCL compiles anew for each size."""
    query = ("clGetKernelWorkGroupInfo", kernel, context.device_id, CL.KERNEL_WORK_GROUP_SIZE)
    sides = context.call.info("clGetDeviceInfo", context.device_id, CL.DEVICE_MAX_WORK_ITEM_SIZES)
    group = min(_GROUP, context.call.info(*query).number, int(sides.array()[0]))
    context.launch(kernel, count + -count % group, [group], queue=queue)
