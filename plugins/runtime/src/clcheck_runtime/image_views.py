"""Images that share the storage of a buffer or of another image."""

import numpy as np

from clcheck import (
    CL,
    Array,
    Context,
    Device,
    Handle,
    Harm,
    ImageDesc,
    ImageFormat,
    Requirement,
    Rig,
    Skip,
    compiler,
    device_version,
    expect_equal,
    images,
    no_extension,
    predicate,
)
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck_runtime.common import (
    aligned,
    area,
    base_alignment,
    expect_answers,
    expect_holds,
    kernel,
    launch,
    sub_buffer,
)
from clcheck_runtime.tables import add_table

family = area("image_views", images(), section="API#image-descriptor")
FAMILIES = [family]
_2D, _FORMAT = CL.MEM_OBJECT_IMAGE2D, ImageFormat(*Fixtures.IMAGE_FORMAT)
_HEIGHT = 5
_FROM_BUFFER = predicate(
    "2D images from buffers",
    lambda d: "cl_khr_image2d_from_buffer" in d.extensions or (2, 0) <= d.version < (3, 0),
)
_BAD_DESCRIPTION = (CL.INVALID_IMAGE_DESCRIPTOR, CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)


def _pitch(device: Device) -> int:
    """One of 16 texels or more that the device allows, in texels."""
    alignment = max(device.limits[CL.DEVICE_IMAGE_PITCH_ALIGNMENT], 1)
    return alignment * -(-16 // alignment)


def _buffer(rig: Rig, storage: str, data: Array) -> Handle:
    cl, texels = rig.cl, rig.device.limits[CL.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT]
    alignment = max(base_alignment(rig.device), 4 * texels)
    if storage == "sub_buffer":
        whole = np.concatenate([np.zeros(alignment // 4, np.uint32), data.ravel()])
        return sub_buffer(cl, cl.buffer(whole), alignment, data.nbytes)
    flags = CL.MEM_USE_HOST_PTR if storage == "use_host_ptr" else CL.MEM_COPY_HOST_PTR
    made: Handle = rig.call.clCreateBuffer(cl.handle, flags, data.nbytes, aligned(data, alignment))
    return made


def _view(
    cl: Context, format: ImageFormat, base: int, width: int, pitch: int = 0, flags: int = 0
) -> Handle:
    shape = ImageDesc(type=_2D, width=width, height=_HEIGHT, row_pitch=pitch, buffer=base)
    made: Handle = cl.call.clCreateImage(cl.handle, flags, format, shape, None)
    return made


class _Rows:
    """A buffer of rows, and an image of the first `width` texels of each. `texels` is its model."""

    def __init__(self, rig: Rig, storage: str, is_padded: bool) -> None:
        pitch = _pitch(rig.device) * (1 + is_padded)
        self.data, self.width = rig.random("uint", (_HEIGHT, pitch)), 13 if is_padded else pitch
        self.texels, self.size = self.data[:, : self.width], (self.width, _HEIGHT)
        self.buffer = _buffer(rig, storage, self.data)
        self.image = _view(rig.cl, _FORMAT, self.buffer, self.width, 4 * pitch * is_padded)


_STORAGE, _ROWS = ["device", "use_host_ptr", "sub_buffer"], ["tight", "padded"]


@family.case(
    "of_buffer.transfers.{storage}.{rows}", storage=_STORAGE, rows=_ROWS, needs=[_FROM_BUFFER]
)
def shares_with_a_buffer(rig: Rig, storage: str, rows: str) -> None:
    """What is written to the buffer or to the image is read from the other; padding stays."""
    cl, both = rig.cl, _Rows(rig, storage, rows == "padded")
    for when in ("at first", "after a write to the buffer"):
        texels = both.texels.copy()
        expect_equal(cl.read_image(both.image, texels, both.size), texels, f"the image {when}")
        cl.write(both.buffer, np.invert(both.data, out=both.data))
    both.texels[1:3, 2:9] = patch = rig.random("uint", (2, 7))
    cl.write_image(both.image, patch, (7, 2), (2, 1))
    expect_holds(cl, both.buffer, both.data)


@family.case(
    "of_buffer.kernels.{storage}.{rows}",
    storage=_STORAGE,
    rows=_ROWS,
    needs=[_FROM_BUFFER, compiler()],
)
def serves_kernels(rig: Rig, storage: str, rows: str) -> None:
    """A kernel reads the buffer's data through the image, and writes it."""
    cl, both = rig.cl, _Rows(rig, storage, rows == "padded")
    zero, texels = np.uint32(0), both.texels.copy()
    whole, out = (both.image, zero, zero, np.uint32(both.width)), cl.output(texels)
    launch(cl, kernel(cl, "scan", *whole, out, zero), texels.size)
    expect_holds(cl, out, texels, "what the kernel read")
    both.texels[...] = ~texels
    launch(cl, kernel(cl, "paint", *whole, cl.buffer(~texels), zero), texels.size)
    expect_holds(cl, both.buffer, both.data)


@family.case("of_buffer.info", needs=[_FROM_BUFFER], harm=Harm.QUERY, section="API#clGetImageInfo")
def knows_its_buffer(rig: Rig) -> None:
    """The image tells its buffer and its pitch."""
    both = _Rows(rig, "device", True)
    pitch = {"IMAGE_ROW_PITCH": np.uintp(both.data.strides[0])}
    expect_answers(rig, "clGetImageInfo", [both.image], pitch)
    base = {"MEM_ASSOCIATED_MEMOBJECT": np.uintp(both.buffer)}
    expect_answers(rig, "clGetMemObjectInfo", [both.image], base)


# The channel orders of an image and of its view, and their type. Each texel has four bytes.
_VIEWS = {
    "srgba_of_rgba": (CL.RGBA, CL.sRGBA, CL.UNORM_INT8),
    "rgba_of_srgba": (CL.sRGBA, CL.RGBA, CL.UNORM_INT8),
    "sbgra_of_bgra": (CL.BGRA, CL.sBGRA, CL.UNORM_INT8),
    "bgra_of_sbgra": (CL.sBGRA, CL.BGRA, CL.UNORM_INT8),
    "depth_of_r": (CL.R, CL.DEPTH, CL.FLOAT),
}


@family.case(
    "of_image.{name}.{flags}_flags",
    name=_VIEWS,
    flags=["own", "inherited"],
    needs=[device_version("2.0"), _FROM_BUFFER],  # without that, no 2D image may have a mem_object
)
def shares_with_an_image(rig: Rig, name: str, flags: str) -> None:
    """A view with another channel order has the same stored texels, whichever is written."""
    cl, (*orders, type), size = rig.cl, _VIEWS[name], (13, _HEIGHT)
    if not {(order, type) for order in orders} <= cl.image_formats(_2D):
        raise Skip("needs both formats")
    first, second = (rig.rng.random((2, *size[::-1]), np.float32)).view(np.uint32)
    base = cl.image(_2D, (orders[0], type), size, first, flags=CL.MEM_READ_ONLY)
    format = ImageFormat(orders[1], type)
    view = _view(cl, format, base, size[0], flags=CL.MEM_READ_ONLY * (flags == "own"))
    told = {"IMAGE_FORMAT": np.array([orders[1], type], np.uint32)}
    expect_answers(rig, "clGetImageInfo", [view], told)
    expect_answers(rig, "clGetMemObjectInfo", [view], {"MEM_ASSOCIATED_MEMOBJECT": np.uintp(base)})
    expect_equal(cl.read_image(view, first, size), first, "the view")
    cl.write_image(view, second, size)
    expect_equal(cl.read_image(base, second, size), second, "the image")


def _described(height: int = _HEIGHT, more_pitch: int = 0) -> object:
    def make(fixtures: Fixtures) -> ImageDesc:
        pitch = 4 * _pitch(fixtures.rig.device)
        buffer = fixtures.cl.buffer(np.zeros((_HEIGHT + 1) * pitch, np.uint8), CL.MEM_READ_ONLY)
        return ImageDesc(
            type=_2D, width=8, height=height, row_pitch=pitch + more_pitch, buffer=buffer
        )

    return fixture(make)


_ALIGNS: Requirement = predicate(
    "a pitch alignment above one texel", lambda d: d.limits[CL.DEVICE_IMAGE_PITCH_ALIGNMENT] > 1
)
_table = CallTable(_FROM_BUFFER)
_call = _table.call(
    "clCreateImage",
    context=Fixtures.context,
    flags=0,
    format=_FORMAT,
    shape=_described(),
    host=None,
)
_call.drop("null_context")
_call.refuses(
    "larger_than_buffer",
    (*_BAD_DESCRIPTION, CL.INVALID_IMAGE_SIZE),
    shape=_described(height=_HEIGHT + 2),
)
_call.refuses(
    "misaligned_pitch",
    _BAD_DESCRIPTION,
    _ALIGNS,
    no_extension("cl_ext_image_requirements_info"),
    shape=_described(more_pitch=4),
)
_call.refuses("write_only_of_read_only", CL.INVALID_VALUE, flags=CL.MEM_WRITE_ONLY)
_call.refuses("alloc_host_ptr", CL.INVALID_VALUE, flags=CL.MEM_ALLOC_HOST_PTR)
add_table(family, _table)
