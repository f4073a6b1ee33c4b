"""Commands as data: the arguments of the call, and what it moves from where to where."""

from collections.abc import Callable, Sequence

import numpy as np
from attrs import evolve, frozen

from clcheck import CL, Array

TEXEL = 4  # bytes: every image is of CL_RGBA and CL_UNSIGNED_INT8
IMAGE_WIDTH, IMAGE_HEIGHT = 16, 8
_LONGEST_KERNEL = 64  # work-items, for the sake of interpreters

Model = dict[str, Array]  # the bytes of each root


@frozen
class Memory:
    """A buffer, a sub-buffer or an image: a range of the bytes of its root."""

    root: str
    start: int
    size: int
    kind: str = "buffer"

    def __repr__(self) -> str:
        part = f"[{self.start}:{self.start + self.size}]"
        return self.root + part * (self.kind == "sub-buffer")

    def overlaps(self, other: "Memory") -> bool:
        """Whether they share a byte."""
        ends = (self.start + self.size, other.start + other.size)
        return self.root == other.root and max(self.start, other.start) < min(ends)


@frozen
class Part:
    """A rectangle of a memory object. All is in bytes, but for `y` and `rows`."""

    memory: Memory
    x: int
    width: int
    y: int = 0
    rows: int = 1
    pitch: int = 0

    @property
    def size(self) -> int:
        """Its number of bytes."""
        return self.width * self.rows

    @property
    def origin(self) -> list[int]:
        """As a call has it: for an image, in texels."""
        return [self.x // self._unit, self.y, 0]

    @property
    def region(self) -> list[int]:
        """Likewise."""
        return [self.width // self._unit, self.rows, 1]

    @property
    def _unit(self) -> int:
        return TEXEL if self.memory.kind == "image" else 1

    def of(self, model: Model) -> Array:
        """A writable view of its rows."""
        start = self.memory.start + self.y * self.pitch + self.x
        shape = (self.rows, self.width)
        return np.ndarray(shape, np.uint8, model[self.memory.root], start, (self.pitch, 1))


@frozen
class Host:
    """Among a command's arguments: the host memory that it reads or fills."""

    def __repr__(self) -> str:
        return "host"


@frozen
class Kernel:
    """Among a command's arguments: a kernel of common.cl, with its own."""

    name: str
    arguments: Sequence[Memory | int]

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.arguments))})"


HOST = Host()


@frozen(eq=False)
class Command:
    """`clEnqueue` and `function` are the entry point, and `arguments` those after the queue.

    It moves bytes from `source` to `target`, which is None for the host. With a `digit`, it blends
    them as the kernel `blend` does.
    """

    function: str
    arguments: Sequence[object] = ()
    source: Part | Array | None = None
    target: Part | None = None
    digit: int | None = None

    def __str__(self) -> str:
        shown = (each.tolist() if isinstance(each, np.ndarray) else each for each in self.arguments)
        return f"{self.function}({', '.join(map(repr, shown))})"

    @property
    def is_synchronisation(self) -> bool:
        """Whether it is a marker or a barrier."""
        return self.source is None

    @property
    def memories(self) -> list[Memory]:
        """The objects that it uses."""
        return [part.memory for part in (self.source, self.target) if isinstance(part, Part)]

    def conflicts_with(self, other: "Command") -> bool:
        """Whether the specification needs them ordered. It speaks of objects, not of bytes."""
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: "Command") -> bool:
        if self.function.startswith("Map"):  # a mapping concerns the whole family of an object
            is_related = any(self.memories[0].root == each.root for each in other.memories)
            return is_related and bool(self.target or other.target)
        return bool(self.target and any(map(self.target.memory.overlaps, other.memories)))

    def apply(self, model: Model) -> Array | None:
        """Change the model, and return what the host is given, if anything."""
        if self.source is None:
            return None
        data = self.source.of(model).flatten() if isinstance(self.source, Part) else self.source
        if self.target is None:
            return data
        view = self.target.of(model)
        self.write(view, data.reshape(view.shape))
        return None

    def write(self, view: Array, data: Array) -> None:
        """Replace the bytes of a view, or blend them."""
        view[...] = data if self.digit is None else 3 * view + data + np.uint8(self.digit)


class Draw:
    """Random parts of memory objects, and random data."""

    def __init__(self, rng: np.random.Generator, memories: Sequence[Memory]) -> None:
        self.rng, self.memories = rng, memories

    def number(self, least: int, most: int) -> int:
        """With both ends."""
        return int(self.rng.integers(least, most + 1))

    def data(self, size: int) -> Array:
        """So many bytes."""
        return self.rng.integers(256, size=size, dtype=np.uint8)

    def memory(self, is_image: bool, apart_from: Part | None = None) -> Memory:
        """An image, or else a buffer or a sub-buffer."""
        fitting = [
            each
            for each in self.memories
            if (each.kind == "image") == is_image
            and not (apart_from and each.overlaps(apart_from.memory))
        ]
        return fitting[self.number(0, len(fitting) - 1)]

    def range(self, size: int = 0, unit: int = 1, apart_from: Part | None = None) -> Part:
        """A range of a buffer, in whole units; by default of any size, and often all of it."""
        memory = self.memory(False, apart_from)
        most = memory.size // unit
        size = size or unit * min(self.number(1, most * 3 // 2), most)
        return Part(memory, unit * self.number(0, (memory.size - size) // unit), size)

    def rectangle(self, is_image: bool, like: Part | None = None) -> Part:
        """One that every object has room for; given another, one of that size and apart from it."""
        memory, unit = self.memory(is_image, like), TEXEL if is_image else 1
        pitch = IMAGE_WIDTH * TEXEL if is_image else 8 * self.number(4, 8)
        width, rows = (like.width, like.rows) if like else (unit * self.number(1, 16), 0)
        rows = rows or self.number(1, 4)
        x = unit * self.number(0, (pitch - width) // unit)
        return Part(memory, x, width, self.number(0, memory.size // pitch - rows), rows, pitch)

    def blocking(self) -> int:
        """Seldom true, since the host's wait closes the races."""
        return CL.TRUE if self.rng.random() < 0.15 else CL.FALSE


def _transfer(verb: str, noun: str, draw: Draw, part: Part, *where: object) -> Command:
    """A read, a write or a map."""
    command = Command(verb + noun, (part.memory, draw.blocking(), *where), part)
    writes = verb == "Write" or (verb == "Map" and where[0] != CL.MAP_READ)
    digit = 1 if verb == "Map" and where[0] == CL.MAP_WRITE else None  # that has the latest bytes
    written = evolve(command, source=draw.data(part.size), target=part, digit=digit)
    return written if writes else command


def _map_flags(draw: Draw) -> int:
    return int(draw.rng.choice([CL.MAP_READ, CL.MAP_WRITE, CL.MAP_WRITE_INVALIDATE_REGION]))


def _of_range(verb: str, draw: Draw) -> Command:
    part = draw.range()
    return _transfer(verb, "Buffer", draw, part, part.x, part.size, HOST)


def _of_rectangle(verb: str, draw: Draw) -> Command:
    part = draw.rectangle(False)
    where = (part.origin, [0, 0, 0], part.region, part.pitch, 0, 0, 0, HOST)
    return _transfer(verb, "BufferRect", draw, part, *where)


def _of_image(verb: str, draw: Draw) -> Command:
    part = draw.rectangle(True)
    return _transfer(verb, "Image", draw, part, part.origin, part.region, 0, 0, HOST)


def _map_buffer(draw: Draw) -> Command:
    part = draw.range()
    return _transfer("Map", "Buffer", draw, part, _map_flags(draw), part.x, part.size)


def _map_image(draw: Draw) -> Command:
    part = draw.rectangle(True)
    return _transfer("Map", "Image", draw, part, _map_flags(draw), part.origin, part.region)


def _copy(draw: Draw) -> Command:
    source = draw.range(draw.number(1, min(each.size for each in draw.memories)))
    target = draw.range(source.size, apart_from=source)
    arguments = (source.memory, target.memory, source.x, target.x, source.size)
    return Command("CopyBuffer", arguments, source, target)


def _copy_rectangle(is_image: bool, draw: Draw) -> Command:
    source = draw.rectangle(is_image)
    target = draw.rectangle(is_image, source)
    arguments = (source.memory, target.memory, source.origin, target.origin, source.region)
    if is_image:
        return Command("CopyImage", arguments, source, target)
    return Command("CopyBufferRect", (*arguments, source.pitch, 0, target.pitch, 0), source, target)


def _copy_to_image(draw: Draw) -> Command:
    image = draw.rectangle(True)
    buffer = draw.range(image.size, TEXEL)
    arguments = (buffer.memory, image.memory, buffer.x, image.origin, image.region)
    return Command("CopyBufferToImage", arguments, buffer, image)


def _copy_from_image(draw: Draw) -> Command:
    image = draw.rectangle(True)
    buffer = draw.range(image.size, TEXEL)
    arguments = (image.memory, buffer.memory, image.origin, image.region, buffer.x)
    return Command("CopyImageToBuffer", arguments, image, buffer)


def _fill(draw: Draw) -> Command:
    pattern = draw.data(1 << draw.number(0, 4))
    part = draw.range(unit=pattern.size)
    arguments = (part.memory, pattern, pattern.size, part.x, part.size)
    return Command("FillBuffer", arguments, np.resize(pattern, part.size), part)


def _fill_image(draw: Draw) -> Command:
    colour, part = draw.data(TEXEL), draw.rectangle(True)
    arguments = (part.memory, colour.astype(np.uint32), part.origin, part.region)
    return Command("FillImage", arguments, np.resize(colour, part.size), part)


def _migrate(draw: Draw) -> Command:
    memory = draw.memories[draw.number(0, len(draw.memories) - 1)]
    whole, flags = Part(memory, 0, memory.size), draw.number(0, 1) * CL.MIGRATE_MEM_OBJECT_HOST
    return Command("MigrateMemObjects", (1, [memory], flags), whole, whole)


def _launch(kernel: Kernel, items: int, source: Part, target: Part) -> Command:
    return Command("NDRangeKernel", (kernel, 1, None, [items], [1]), source, target)


def _blend(draw: Draw) -> Command:
    source, digit = draw.range(draw.number(1, _LONGEST_KERNEL)), draw.number(0, 255)
    target = draw.range(source.size, apart_from=source)
    kernel = Kernel("blend", (target.memory, target.x, source.memory, source.x, digit))
    return evolve(_launch(kernel, source.size, source, target), digit=digit)


def _image_kernel(name: str, draw: Draw) -> Command:
    image = draw.rectangle(True)
    buffer = draw.range(image.size)
    (x, y, _), width = image.origin, image.region[0]
    arguments = (image.memory, x, y, width, buffer.memory, buffer.x)
    source, target = (buffer, image) if name == "paint" else (image, buffer)
    return _launch(Kernel(name, arguments), image.size // TEXEL, source, target)


def read_whole(memory: Memory) -> Command:
    """A read of all of an object."""
    if memory.kind == "image":
        part = Part(memory, 0, IMAGE_WIDTH * TEXEL, 0, IMAGE_HEIGHT, IMAGE_WIDTH * TEXEL)
        return Command("ReadImage", (memory, CL.FALSE, part.origin, part.region, 0, 0, HOST), part)
    part = Part(memory, 0, memory.size)
    return Command("ReadBuffer", (memory, CL.FALSE, 0, memory.size, HOST), part)


Maker = Callable[[Draw], Command]
OF_BUFFERS: dict[str, Maker] = {
    "read": lambda draw: _of_range("Read", draw),
    "write": lambda draw: _of_range("Write", draw),
    "read_rect": lambda draw: _of_rectangle("Read", draw),
    "write_rect": lambda draw: _of_rectangle("Write", draw),
    "copy": _copy,
    "copy_rect": lambda draw: _copy_rectangle(False, draw),
    "fill": _fill,
    "kernel": _blend,
    "map": _map_buffer,
    "migrate": _migrate,
    "marker": lambda draw: Command("MarkerWithWaitList"),
    "barrier": lambda draw: Command("BarrierWithWaitList"),
}
OF_IMAGES: dict[str, Maker] = {
    "read_image": lambda draw: _of_image("Read", draw),
    "write_image": lambda draw: _of_image("Write", draw),
    "copy_image": lambda draw: _copy_rectangle(True, draw),
    "copy_to_image": _copy_to_image,
    "copy_from_image": _copy_from_image,
    "fill_image": _fill_image,
    "kernel_to_image": lambda draw: _image_kernel("paint", draw),
    "kernel_from_image": lambda draw: _image_kernel("scan", draw),
    "map_image": _map_image,
}
MAKERS = OF_BUFFERS | OF_IMAGES
RECORDABLE = [name for name in MAKERS if name.startswith(("copy", "fill", "kernel", "barrier"))]
