"""Buffers that Vulkan exports."""

from clcheck import CL, Family, Rig, expect_equal, images
from clcheck_vk_sharing.access import WAYS, expect_in_cl, needs_of
from clcheck_vk_sharing.handovers import DIRECTIONS, add_cases, round_trip
from clcheck_vk_sharing.interop import MEMORY
from clcheck_vk_sharing.layer import Placement
from clcheck_vk_sharing.shapes import BUFFER, RGBA8, Shape
from clcheck_vk_sharing.sharing import MEMORY_HANDLE, Sharing

family = Family(
    "vk_sharing.buffers",
    MEMORY,
    smoke=["*.device_local.host"],
    section="API#acquiring-external-memory",
)
FAMILIES = [family]
add_cases(family, [BUFFER], BUFFER)


@family.case(
    "{direction}.{placement}.{way}",
    direction=DIRECTIONS,
    placement=Placement,
    way=WAYS,
    needs=lambda direction, placement, way: needs_of(BUFFER, way),
    cell=("Vulkan buffers", "{direction} {placement}", "{way}"),
)
def carries_bytes(rig: Rig, direction: str, placement: Placement, way: str) -> None:
    """One API reads the bytes that the other wrote."""
    DIRECTIONS[direction](Sharing(rig), BUFFER, way, placement)


@family.case("size.{size}", size=[1, 255, 4096, 4099, (2 << 20) + 4])
@family.case("size.{size}", size=[(64 << 20) + 4], level="full")
def has_any_size(rig: Rig, size: int) -> None:
    """A buffer need not fill its pages, nor the allocation that Vulkan rounds it up to."""
    both = Sharing(rig)
    round_trip(both, both.share(Shape((size,))))


@family.case("start_of_allocation")
def leaves_the_rest_alone(rig: Rig) -> None:
    """A buffer that is shorter than its payload is the start of that, and changes nothing else."""
    both, size = Sharing(rig), BUFFER.byte_count // 4
    shared, data = both.share(BUFFER), rig.random("uchar", (size, 1))
    properties = [MEMORY_HANDLE, both.vulkan.export_memory(shared.vk), 0]
    start = rig.call.clCreateBufferWithProperties(rig.cl.handle, properties, 0, size, None)
    with both.acquired(start):
        expect_equal(rig.cl.read(start, data), shared.contents[:size], "what CL read")
        rig.cl.write(start, data)
    shared.contents[:size] = data
    both.expect_in_vulkan(shared)


@family.case("fill")
def is_filled(rig: Rig) -> None:
    """Vulkan reads what clEnqueueFillBuffer wrote."""
    both, pattern = Sharing(rig), rig.random("uchar", 16)
    shared, start, size = both.share(BUFFER), 48, 4112
    with both.acquired(shared.cl):
        rig.call.enqueue("clEnqueueFillBuffer", rig.cl.queue, shared.cl, pattern, 16, start, size)
    shared.contents[start : start + size].reshape(-1, 16)[:] = pattern
    both.expect_in_vulkan(shared)


@family.case("sub_buffer", section="API#clCreateSubBuffer")
def has_sub_buffers(rig: Rig) -> None:
    """A sub-buffer of an acquired buffer is that part of the payload."""
    both, start = Sharing(rig), rig.device.limits[CL.DEVICE_MEM_BASE_ADDR_ALIGN] // 8 * 3
    shared, data = both.share(BUFFER), rig.random("uchar", (1000, 1))
    region, part = [start, data.size], shared.contents[start : start + data.size]
    view = rig.call.clCreateSubBuffer(shared.cl, 0, CL.BUFFER_CREATE_TYPE_REGION, region)
    with both.acquired(shared.cl):
        expect_equal(rig.cl.read(view, part), part, "what CL read")
        rig.cl.write(view, data)
    part[:] = data
    both.expect_in_vulkan(shared)


@family.case("image_view", needs=[images()], section="API#clCreateImage")
def backs_an_image(rig: Rig) -> None:
    """A 1D buffer image over an acquired buffer has the payload as its texels."""
    both, cl, size = Sharing(rig), rig.cl, [500]
    shared, data = both.share(BUFFER), rig.random("uchar", (2000, 1))
    view = cl.image(CL.MEM_OBJECT_IMAGE1D_BUFFER, RGBA8, size, buffer=shared.cl)
    with both.acquired(shared.cl):
        expect_equal(cl.read_image(view, data, size), shared.contents[:2000], "what CL read")
        cl.write_image(view, data, size)
        shared.contents[:2000] = data
        expect_in_cl(cl, shared, what="the buffer after a write of its image")
    both.expect_in_vulkan(shared)
