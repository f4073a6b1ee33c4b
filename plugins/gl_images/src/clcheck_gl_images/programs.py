"""The kernels and shaders, and how they are built and launched."""

from functools import cache
from pathlib import Path

from clcheck import CL, Context, Device, Handle
from clcheck_gl_images.formats import Format
from clcheck_gl_images.targets import Target

_GROUP = 64
_TEXELS = {"f": "float4", "i": "int4", "ui": "uint4"}


@cache
def source(path: str) -> str:
    """A file of kernels/ or shaders/."""
    return (Path(__file__).parent / path).read_text()


def is_early_embedded(device: Device) -> bool:
    """Whether 3D images and writes to 2D image arrays are optional."""
    return device.profile == "EMBEDDED_PROFILE" and device.version < (2, 0)


def can_write(device: Device, target: Target) -> bool:
    """Whether kernels may write to this target's type of image."""
    lists_arrays = "cles_khr_2d_image_array_writes" in device.extensions
    optional = {
        "image3d": "cl_khr_3d_image_writes" in device.extensions,
        "image2d_array": lists_arrays or not is_early_embedded(device),
    }
    return optional.get(target.shape.name, True)


def image_defines(target: Target, format: Format, writable: bool) -> dict[str, object]:
    """What makes kernels/image.cl fit this target and this kind of component."""
    kind, name = format.encoding.kind, target.shape.name
    return {
        "IMAGE": f"{name}{'_msaa' * target.is_multisample}{'_depth' * format.is_depth}_t",
        "AXES": target.shape.axes,
        "TEXEL": "float" if format.is_depth else _TEXELS[kind],
        "READ": f"read_image{kind}",
        "WRITE": f"write_image{kind}",
        "DEPTH": int(format.is_depth),
        "MULTISAMPLE": int(target.is_multisample),
        "WRITABLE": int(writable and not target.is_multisample),
    }


def image_program(context: Context, device: Device, target: Target, format: Format) -> Handle:
    """kernels/image.cl, built once for each type of image and kind of component."""
    defines = image_defines(target, format, can_write(device, target))
    options = newest_c(device) if format.is_depth else ""
    return context.build(source("kernels/image.cl"), options, defines=defines)


def newest_c(device: Device) -> str:
    """The build option for the device's newest OpenCL C."""
    return "-cl-std=CL{}.{}".format(*device.c_version)


def launch(context: Context, kernel: Handle, count: int, queue: int = 0) -> None:
    """Run at least `count` work-items, in groups of one size: PoCL compiles anew for each size."""
    query = ("clGetKernelWorkGroupInfo", kernel, context.device_id, CL.KERNEL_WORK_GROUP_SIZE)
    sides = context.call.info("clGetDeviceInfo", context.device_id, CL.DEVICE_MAX_WORK_ITEM_SIZES)
    group = min(_GROUP, context.call.info(*query).number, int(sides.array()[0]))
    context.launch(kernel, count + -count % group, [group], queue=queue)
