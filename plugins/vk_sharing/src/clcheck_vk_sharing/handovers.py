"""What buffers and images both owe. The host waits for one API before it turns to the other."""

from collections.abc import Sequence

from clcheck import CL, Array, Family, Rig, expect
from clcheck_vk_sharing.access import expect_in_cl, needs_of, write_in_cl
from clcheck_vk_sharing.layer import Placement, Write
from clcheck_vk_sharing.shapes import Shape
from clcheck_vk_sharing.sharing import Shared, Sharing

_FLAGS = {  # and whether a kernel may then read and write
    "read_only": (CL.MEM_READ_ONLY, True, False),
    "write_only": (CL.MEM_WRITE_ONLY, False, True),
    "host_no_access": (CL.MEM_READ_WRITE | CL.MEM_HOST_NO_ACCESS, True, True),
}


def to_cl(both: Sharing, shape: Shape, way: str, placement: Placement | None = None) -> None:
    """OpenCL reads what Vulkan wrote before the import, and what it wrote after."""
    shared = both.share(shape, placement)
    with both.acquired(shared.cl):
        expect_in_cl(both.cl, shared, way, "what Vulkan wrote before the import")
    both.refill(shared)
    with both.acquired(shared.cl):
        expect_in_cl(both.cl, shared, way, "what Vulkan wrote after a release")


def to_vulkan(both: Sharing, shape: Shape, way: str, placement: Placement | None = None) -> None:
    """Vulkan reads what OpenCL wrote."""
    shared = both.share(shape, placement)
    with both.acquired(shared.cl):
        write_in_cl(both.cl, shared, both.random(shape), way)
    both.expect_in_vulkan(shared)


DIRECTIONS = {"to_cl": to_cl, "to_vulkan": to_vulkan}


def round_trip(both: Sharing, shared: Shared, way: str = "host") -> None:
    """Each API reads what the other wrote."""
    both.refill(shared)
    with both.acquired(shared.cl):
        expect_in_cl(both.cl, shared, way)
        write_in_cl(both.cl, shared, both.random(shared.vk.shape), way)
    both.expect_in_vulkan(shared)


def add_cases(family: Family, shapes: Sequence[Shape], usual: Shape) -> None:
    """Add the cases that are the same for buffers and images."""

    @family.case("partial.{shape}", shape=shapes, needs=needs_of)
    def keeps_the_rest(rig: Rig, shape: Shape) -> None:
        """When each API writes only a part, the rest stays as the other left it."""
        both = Sharing(rig)
        shared, cl = both.share(shape), rig.cl
        for _ in range(3):
            origin, part = _change_a_part(rig, shared)
            with both.acquired(shared.cl):
                if shape.kind:
                    cl.write_image(shared.cl, part, part.shape[-2::-1], origin)
                else:
                    cl.write(shared.cl, part, offset=origin[0])
            both.expect_in_vulkan(shared, "after CL wrote a part")
            origin, part = _change_a_part(rig, shared)
            both.run(Write(shared.vk, part, origin))
            with both.acquired(shared.cl):
                expect_in_cl(cl, shared, what="after Vulkan wrote a part")

    @family.case("repeated", needs=needs_of(usual, "kernel"))
    def changes_hands_often(rig: Rig) -> None:
        """No hand-over gives the contents of an earlier one, and an idle one changes nothing."""
        both = Sharing(rig)
        shared = both.share(usual)
        for round in range(100 if rig.full else 12):
            with rig.call.scope():
                round_trip(both, shared, ("kernel", "copy", "host")[round % 3])
        both.refill(shared)
        with both.acquired(shared.cl):
            pass
        both.expect_in_vulkan(shared, "after an acquire and a release with nothing between")

    @family.case("several", needs=usual.needs)
    def takes_a_list(rig: Rig) -> None:
        """One acquire serves several objects, which may be released in other groups."""
        both = Sharing(rig)
        first, *rest = everything = [both.share(usual) for _ in range(4)]
        both.acquire(*(each.cl for each in everything))
        for shared in everything:
            expect_in_cl(rig.cl, shared)
            write_in_cl(rig.cl, shared, both.random(usual))
        both.release(*(each.cl for each in rest[::-1]))
        both.release(first.cl)
        rig.cl.finish()
        for shared in everything:
            both.expect_in_vulkan(shared)

    @family.case("other_queues", needs=usual.needs)
    def belongs_to_the_context(rig: Rig) -> None:
        """One queue may acquire an object, a second use it, and a third release it."""
        both, cl = Sharing(rig), rig.cl
        shared = both.share(usual)
        cl.wait(both.acquire(shared.cl, queue=cl.new_queue()))
        expect_in_cl(cl, shared)
        write_in_cl(cl, shared, both.random(usual))
        cl.finish()
        cl.wait(both.release(shared.cl, queue=cl.new_queue()))
        both.expect_in_vulkan(shared)

    @family.case("flags.{name}", name=_FLAGS, needs=needs_of(usual, "kernel"))
    def takes_access_flags(rig: Rig, name: str) -> None:
        """An import with flags for access serves the kernels that those allow."""
        both, (flags, reads, writes) = Sharing(rig), _FLAGS[name]
        shared = both.share(usual, flags=flags)
        with both.acquired(shared.cl):
            if reads:
                expect_in_cl(rig.cl, shared, "kernel")
            if writes:
                write_in_cl(rig.cl, shared, both.random(usual), "kernel")
        both.expect_in_vulkan(shared)

    @family.case("device_list", needs=usual.needs)
    def takes_a_device_list(rig: Rig) -> None:
        """An import may name its device."""
        both, devices = Sharing(rig), [CL.MEM_DEVICE_HANDLE_LIST_KHR, rig.device_id, 0]
        round_trip(both, both.share(usual, more=devices))

    @family.case(
        "twice.{context}",
        context=["same_context", "other_context"],
        needs=usual.needs,
        section="API#external-memory-handle-types",
    )
    def imports_twice(rig: Rig, context: str) -> None:
        """Two imports of one payload are distinct objects with the same contents."""
        one = Sharing(rig)
        other = one if context == "same_context" else Sharing(rig, rig.new_context())
        first = one.share(usual)
        second = Shared(first.vk, other.import_memory(first.vk), one.random(usual))
        expect(first.cl != second.cl, "expected two memory objects, got the same twice")
        with one.acquired(first.cl):
            write_in_cl(one.cl, first, second.contents)
        with other.acquired(second.cl):
            expect_in_cl(other.cl, second, what="what was written through the first import")
        rig.call.release(first.cl)
        round_trip(other, second)


def _change_a_part(rig: Rig, shared: Shared) -> tuple[list[int], Array]:
    """Change a region of the expected contents, off every edge; return its origin and bytes."""
    sides = shared.vk.shape.size
    origin = [int(rig.rng.integers(1, side // 2 + 1)) for side in sides]
    ends = [int(rig.rng.integers(at + 1, side)) for at, side in zip(origin, sides, strict=True)]
    region = tuple(map(slice, origin, ends))[::-1]
    shared.contents[region] = part = rig.random("uchar", shared.contents[region].shape)
    return origin, part
