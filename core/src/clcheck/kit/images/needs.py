"""What a device must have for an image to exist, and for kernels to read and write it."""

from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.kit.images.formats import Format
from clcheck.kit.images.kinds import KINDS, Kind
from clcheck.kit.requirements import Requirement, extension, images, predicate
from clcheck.kit.types import is_embedded

_ARRAY_WRITES = "cles_khr_2d_image_array_writes"


def _is_embedded_1_x(device: Device) -> bool:
    """Only there are 3D images, and writes to 2D arrays, optional."""
    return is_embedded(device) and device.version < (2, 0)


def _has_3d_images(device: Device) -> bool:
    return not _is_embedded_1_x(device) or all(KINDS["3d"].largest(device))


def _writes_2d_arrays(device: Device) -> bool:
    return not _is_embedded_1_x(device) or _ARRAY_WRITES in device.extensions


_TO_EXIST = {"3d": [predicate("3D images", _has_3d_images)]}
# Where 3D writes or depth images are core, the device still has to list their extension.
_TO_WRITE = {
    "2d_array": [predicate(_ARRAY_WRITES, _writes_2d_arrays)],
    "3d": [extension("cl_khr_3d_image_writes")],
}
_DEPTH_EXTENSIONS: dict[int, str] = {
    CL.DEPTH: "cl_khr_depth_images",
    CL.DEPTH_STENCIL: "cl_khr_gl_depth_images",
}


def image_needs(
    kind: Kind, format: Format | None = None, *, writes: bool = False
) -> list[Requirement]:
    """The requirements for an image. `Context.image_formats` says whether its format is listed.

        @family.case("write.{kind}", kind=KINDS.values(), needs=partial(image_needs, writes=True))

    :param kind: the image's.
    :param format: the image's, if a kernel takes the image.
    :param writes: whether a kernel writes it.
    """
    needs = [images(), *_TO_EXIST.get(kind.name, [])]
    if writes:
        needs += _TO_WRITE.get(kind.name, [])
    if format and format.is_depth:
        needs.append(extension(_DEPTH_EXTENSIONS[format.order]))
    if format and format.is_srgb and writes:
        needs.append(extension("cl_khr_srgb_image_writes"))
    return needs
