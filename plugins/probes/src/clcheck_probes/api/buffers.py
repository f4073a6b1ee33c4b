"""Buffers. Every check compares all of a buffer, so the bytes around a region are its guard."""

from collections.abc import Iterator

import numpy as np

from clcheck import CL, Array, Handle, Rig, compiler, expect_equal, memory_at
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("buffers", smoke=["*"], section="API#clCreateBuffer")

_SIZE, _GUARD = 5000, 64
_STORAGE = {
    "device": 0,
    "copy_host_ptr": CL.MEM_COPY_HOST_PTR,
    "alloc_host_ptr": CL.MEM_ALLOC_HOST_PTR,
    "alloc_and_copy": CL.MEM_ALLOC_HOST_PTR | CL.MEM_COPY_HOST_PTR,
    "use_host_ptr": CL.MEM_USE_HOST_PTR,
}
_SORTS = [*_STORAGE, "sub_buffer"]


class _Store:
    """A buffer, and in `bytes` what it should hold. A sub-buffer is checked through its parent."""

    def __init__(self, rig: Rig, sort: str, size: int = _SIZE) -> None:
        self.rig = rig
        margin = kit.alignment(rig) * (sort == "sub_buffer")
        self._whole = kit.noise(rig, size + 2 * margin)
        self.bytes = self._whole[margin:][:size]
        flags = CL.MEM_READ_WRITE | _STORAGE.get(sort, CL.MEM_COPY_HOST_PTR)
        given = flags & (CL.MEM_COPY_HOST_PTR | CL.MEM_USE_HOST_PTR)
        self._lent = np.pad(self._whole, _GUARD)
        self.host = self._lent[_GUARD:-_GUARD]
        arguments = (rig.cl.handle, flags, self.host.size, self.host if given else None)
        self._parent: Handle = rig.call.clCreateBuffer(*arguments)
        if not given:
            rig.cl.write(self._parent, self._whole)
        if not flags & CL.MEM_USE_HOST_PTR:
            self.host.fill(0)  # the driver must have copied it
        self.buffer = kit.sub_buffer(rig, self._parent, margin, size) if margin else self._parent

    def check(self, what: str = "the buffer") -> None:
        kit.expect_holds(self.rig.cl, self._parent, self._whole, what)
        guards = np.concatenate([self._lent[:_GUARD], self._lent[-_GUARD:]])
        expect_equal(guards, 0, "the bytes around host_ptr")


def _ranges(rig: Rig) -> Iterator[tuple[int, int]]:
    """Offsets and sizes: both ends, everything, and some at random."""
    yield from ((0, 1), (_SIZE - 1, 1), (0, _SIZE), (3, 4097))
    for _ in range(200 if rig.full else 4):
        start, end = sorted(rig.rng.choice(_SIZE + 1, 2, replace=False).tolist())
        yield start, end - start


def _run(rig: Rig, function: str, *arguments: object) -> None:
    rig.cl.wait(rig.call.enqueue(function, rig.cl.queue, *arguments))


@family.case("read.{sort}", sort=_SORTS, section="API#clEnqueueReadBuffer")
def reads(rig: Rig, sort: str) -> None:
    """A read, blocking or not, fills its range of host memory and no byte around it."""
    store = _Store(rig, sort)
    for turn, (offset, size) in enumerate(_ranges(rig)):
        expected = kit.noise(rig, size + 2 * _GUARD)
        got, blocking = expected.copy(), turn % 2
        expected[_GUARD:-_GUARD] = store.bytes[offset : offset + size]
        read = (rig.cl.queue, store.buffer, blocking, offset, size, got[_GUARD:])
        event = rig.call.enqueue("clEnqueueReadBuffer", *read)
        if not blocking:
            rig.cl.wait(event)
        expect_equal(got, expected, f"{size} bytes from {offset}, between guards of {_GUARD}")
    store.check()


@family.case("write.{sort}", sort=_SORTS, section="API#clEnqueueWriteBuffer")
def writes(rig: Rig, sort: str) -> None:
    """A write changes only its range, and a blocking one is done with its memory on return."""
    store = _Store(rig, sort)
    for turn, (offset, size) in enumerate(_ranges(rig)):
        data, blocking = kit.noise(rig, size), turn % 2
        store.bytes[offset : offset + size] = data
        write = (rig.cl.queue, store.buffer, blocking, offset, size, data)
        rig.call.enqueue("clEnqueueWriteBuffer", *write)
        if blocking:
            data.fill(0)
        store.check(f"after {size} bytes at {offset}")


@family.case("copy.{sort}", sort=_SORTS, section="API#clEnqueueCopyBuffer")
def copies(rig: Rig, sort: str) -> None:
    """A copy changes only its range of the target."""
    source, target = _Store(rig, sort), _Store(rig, sort)
    for start, size in _ranges(rig):
        end = int(rig.rng.integers(_SIZE - size + 1))
        _run(rig, "clEnqueueCopyBuffer", source.buffer, target.buffer, start, end, size)
        target.bytes[end : end + size] = source.bytes[start : start + size]
        target.check(f"after {size} bytes from {start} to {end}")
    source.check("the source")


@family.case("copy.adjacent", section="API#clEnqueueCopyBuffer")
def copies_within(rig: Rig) -> None:
    """Ranges of one buffer that touch but do not overlap can be copied, in both directions."""
    store = _Store(rig, "device")
    for start, end in ((10, 110), (300, 200)):
        _run(rig, "clEnqueueCopyBuffer", store.buffer, store.buffer, start, end, 100)
        store.bytes[end : end + 100] = store.bytes[start : start + 100]
    store.check()


@family.case("fill.{sort}", sort=_SORTS, section="API#clEnqueueFillBuffer")
def fills(rig: Rig, sort: str) -> None:
    """A fill repeats a copy of its pattern, of 1 to 128 bytes, over its range alone."""
    store = _Store(rig, sort)
    for width in (1, 2, 4, 8, 16, 32, 64, 128):
        pattern, offset, size = kit.noise(rig, width), 3 * width, 35 * width
        store.bytes[offset : offset + size] = np.tile(pattern, 35)
        fill = (store.buffer, pattern, width, offset, size, *kit.NO_EVENTS)
        rig.call.clEnqueueFillBuffer(rig.cl.queue, *fill)
        pattern.fill(0)
        store.check(f"after a pattern of {width} bytes")


@family.case(
    "map.{sort}.{access}",
    sort=_SORTS,
    access=["read", "write", "write_invalidate_region"],
    section="API#clEnqueueMapBuffer",
)
def maps(rig: Rig, sort: str, access: str) -> None:
    """A mapped range shows the contents, in host_ptr if that is used, and keeps what is written."""
    store, flags = _Store(rig, sort), getattr(CL, f"MAP_{access.upper()}")
    for turn, (offset, size) in enumerate(_ranges(rig)):
        where, blocking = f"{size} bytes at {offset}", turn % 2
        range_ = (store.buffer, blocking, flags, offset, size, *kit.NO_EVENTS)
        address = rig.call.clEnqueueMapBuffer(rig.cl.queue, *range_)
        if not blocking:
            rig.cl.finish()
        if sort == "use_host_ptr":
            expect_equal(address - store.host.ctypes.data, offset, "the pointer less host_ptr")
        mapped, part = memory_at(address, np.uint8, size), store.bytes[offset : offset + size]
        if access != "write_invalidate_region":
            expect_equal(mapped.copy(), part, f"a map of {where}")
        if access != "read":
            mapped[:] = part[:] = kit.noise(rig, size)
        _run(rig, "clEnqueueUnmapMemObject", store.buffer, address)
        store.check(f"after a map of {where}")


_Side = tuple[list[int], tuple[int, int]]  # an origin, and the row and slice pitches


def _rectangles(rig: Rig) -> Iterator[tuple[list[int], _Side, _Side]]:
    """A region, and where it lies on each of two sides. All fit into `_SIZE` bytes."""
    yield [7, 5, 3], ([0, 0, 0], (0, 0)), ([0, 0, 0], (0, 0))
    yield [7, 5, 3], ([2, 1, 1], (11, 0)), ([1, 0, 2], (0, 42))
    yield [8, 4, 1], ([3, 2, 0], (16, 0)), ([0, 1, 0], (8, 0))

    def side(region: list[int]) -> _Side:
        origin, gaps = rig.rng.integers(4, size=(2, 3)).tolist()
        row = origin[0] + region[0] + gaps[0]
        return origin, (row, row * (origin[1] + region[1] + gaps[1]))

    for _ in range(300 if rig.full else 8):
        region = rig.rng.integers(1, [18, 8, 5]).tolist()
        yield region, side(region), side(region)


def _move(region: list[int], source: Array, start: _Side, target: Array, end: _Side) -> str:
    kit.box(target, end[0], region, *end[1])[...] = kit.box(source, start[0], region, *start[1])
    return f"after region {region} from origin and pitches {start} to {end}"


_RECTANGLE_SORTS = ["device", "use_host_ptr", "sub_buffer"]


@family.case("read_rect.{sort}", sort=_RECTANGLE_SORTS, section="API#clEnqueueReadBufferRect")
def reads_rectangles(rig: Rig, sort: str) -> None:
    """A rectangular read fills its rows of host memory, and no byte between or around them."""
    store, expected = _Store(rig, sort), kit.noise(rig, _SIZE)
    got = expected.copy()
    for region, start, end in _rectangles(rig):
        shape = (start[0], end[0], region, *start[1], *end[1])
        _run(rig, "clEnqueueReadBufferRect", store.buffer, CL.TRUE, *shape, got)
        expect_equal(got, expected, _move(region, store.bytes, start, expected, end))


@family.case("write_rect.{sort}", sort=_RECTANGLE_SORTS, section="API#clEnqueueWriteBufferRect")
def writes_rectangles(rig: Rig, sort: str) -> None:
    """A rectangular write changes its rows of the buffer, and no byte between or around them."""
    store, host = _Store(rig, sort), kit.noise(rig, _SIZE)
    for region, start, end in _rectangles(rig):
        shape = (end[0], start[0], region, *end[1], *start[1])
        _run(rig, "clEnqueueWriteBufferRect", store.buffer, CL.FALSE, *shape, host)
        store.check(_move(region, host, start, store.bytes, end))


@family.case("copy_rect.{sort}", sort=_RECTANGLE_SORTS, section="API#clEnqueueCopyBufferRect")
def copies_rectangles(rig: Rig, sort: str) -> None:
    """A rectangular copy changes its rows of the target, and no byte between or around them."""
    source, target = _Store(rig, sort), _Store(rig, sort)
    for region, start, end in _rectangles(rig):
        shape = (start[0], end[0], region, *start[1], *end[1])
        _run(rig, "clEnqueueCopyBufferRect", source.buffer, target.buffer, *shape)
        target.check(_move(region, source.bytes, start, target.bytes, end))


@family.case("copy_rect.interleaved", section="API#clEnqueueCopyBufferRect")
def copies_between_rows(rig: Rig) -> None:
    """Rectangles of one buffer whose rows alternate do not overlap, and can be copied."""
    store, region, pitches = _Store(rig, "device"), [8, 4, 2], (16, 64)
    shape = ([0, 0, 0], [8, 0, 0], region, *pitches, *pitches)
    _run(rig, "clEnqueueCopyBufferRect", store.buffer, store.buffer, *shape)
    store.check(_move(region, store.bytes, (shape[0], pitches), store.bytes, (shape[1], pitches)))


@family.case("migrate", section="API#clEnqueueMigrateMemObjects")
def migrates(rig: Rig) -> None:
    """Buffers keep their contents when they migrate to the host and back."""
    stores = [_Store(rig, sort) for sort in ("device", "use_host_ptr")]
    for flags in (CL.MIGRATE_MEM_OBJECT_HOST, 0):
        _run(rig, "clEnqueueMigrateMemObjects", 2, [store.buffer for store in stores], flags)
        for store in stores:
            store.check()


@family.case("large", section="API#clEnqueueReadBuffer")
def moves_megabytes(rig: Rig) -> None:
    """A transfer that is too large for one staging block arrives whole."""
    size = min((64 if rig.full else 4) << 20, rig.device.limits[CL.DEVICE_MAX_MEM_ALLOC_SIZE]) - 3
    source, target = _Store(rig, "device", size=size), _Store(rig, "device", size=size)
    _run(rig, "clEnqueueCopyBuffer", source.buffer, target.buffer, 1, 2, size - 3)
    target.bytes[2:-1] = source.bytes[1:-2]
    target.check()


@family.case(
    "flags.{flag}",
    flag=["read_only", "write_only", "host_read_only", "host_write_only", "host_no_access"],
)
def copies_whatever_the_flags(rig: Rig, flag: str) -> None:
    """Access flags bind kernels or the host, but neither a copy nor a fill."""
    data = kit.noise(rig, 256)
    buffer, copy = rig.cl.buffer(data, getattr(CL, f"MEM_{flag.upper()}")), rig.cl.output(data)
    _run(rig, "clEnqueueFillBuffer", buffer, data[:4], 4, 8, 4)
    _run(rig, "clEnqueueCopyBuffer", buffer, copy, 0, 0, data.size)
    data[8:12] = data[:4]
    kit.expect_holds(rig.cl, copy, data)


def _step(store: _Store, buffer: Handle, offset: int, count: int) -> None:
    store.rig.cl.launch(Fixtures(store.rig).step_kernel(buffer, 5), count)
    words = store.bytes[offset:].view(np.uint32)[:count]
    words[:] = 3 * words + 5


@family.case("kernel.{sort}", sort=_SORTS, needs=[compiler()], group="kernel")
def serves_a_kernel(rig: Rig, sort: str) -> None:
    """A kernel sees the buffer's contents, and the host what the kernel wrote."""
    store = _Store(rig, sort)
    _step(store, store.buffer, 0, 64)
    store.check()


@family.case(
    "kernel.overlapping_sub_buffers",
    needs=[compiler()],
    group="kernel",
    section="API#clCreateSubBuffer",
)
def keeps_views_coherent(rig: Rig) -> None:
    """A buffer and two overlapping sub-buffers, used in turn, show each other's writes."""
    step = kit.alignment(rig)
    store, size = _Store(rig, "device", size=3 * step + 512), step + 256
    first, second = (kit.sub_buffer(rig, store.buffer, at, size) for at in (step, 2 * step))
    for buffer, offset in ((first, step), (store.buffer, 0), (second, 2 * step), (first, step)):
        _step(store, buffer, offset, size // 4)
    kit.expect_holds(rig.cl, first, store.bytes[step:][:size], "the first sub-buffer")
    store.check()
