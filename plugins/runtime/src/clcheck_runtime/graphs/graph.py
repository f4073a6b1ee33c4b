"""A graph: its objects, its steps, the least order that they need, and what they must give."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve, frozen

from clcheck import CL, Array
from clcheck_runtime.graphs.commands import (
    IMAGE_HEIGHT,
    IMAGE_WIDTH,
    MAKERS,
    OF_IMAGES,
    TEXEL,
    Command,
    Draw,
    Memory,
    read_whole,
)

_STORAGE = {
    "device": CL.MEM_COPY_HOST_PTR,
    "alloc_host_ptr": CL.MEM_ALLOC_HOST_PTR | CL.MEM_COPY_HOST_PTR,
    "use_host_ptr": CL.MEM_USE_HOST_PTR,
}
_SUB_BUFFERS = ((0, 2), (1, 2), (3, 1))  # the start and size of each, in quarters of its parent
_LEAST_QUARTER = 256  # bytes, for the largest rectangle


@frozen
class Recipe:
    """What graphs are made of."""

    commands: Sequence[str]  # keys of MAKERS
    queues: Sequence[bool]  # whether each is out of order
    alignment: int  # of a sub-buffer's origin, in bytes
    length: int = 36
    sub_buffers: bool = False
    gates: bool = False
    releases_early: bool = False


@frozen(eq=False)
class Step:
    """A command in a queue."""

    command: Command
    queue: int
    is_gated: bool = False  # it also waits for a user event, which another thread sets soon
    waits_in_a_barrier: bool = False  # which stands before it and has its wait list


@frozen(eq=False)
class Graph:
    """`contents` and `storage` are those of each root."""

    recipe: Recipe
    contents: Mapping[Memory, Array]
    storage: Mapping[Memory, str]
    steps: Sequence[Step]

    def flags_of(self, root: Memory) -> int:
        """Its CL.MEM_... flags."""
        return CL.MEM_READ_WRITE | _STORAGE[self.storage[root]]

    def only(self, numbers: Sequence[int]) -> "Graph":
        """The graph of some of its steps. Since the order is computed, that is valid too."""
        return evolve(self, steps=[self.steps[number] for number in numbers])

    @property
    def waits(self) -> list[list[int]]:
        """For each step, the earlier ones that it must name, since nothing else orders them."""
        before: list[set[int]] = []
        waits = []
        for number, step in enumerate(self.steps):
            known = {m for n in self._implied_by_the_queue(number) for m in (n, *before[n])}
            named = []
            for earlier in reversed(range(number)):
                if earlier not in known and step.command.conflicts_with(
                    self.steps[earlier].command
                ):
                    # A marker or a barrier that covers the step stands in for it.
                    covering = (
                        n
                        for n in range(earlier, number)
                        if self.steps[n].command.is_synchronisation and earlier in before[n]
                    )
                    named.append(next(covering, earlier))
                    known |= {named[-1], *before[named[-1]]}
            before.append(known)
            waits.append(named)
        return waits

    def _implied_by_the_queue(self, number: int) -> Iterator[int]:
        step = self.steps[number]
        follows_all = not self.recipe.queues[step.queue] or step.command.is_synchronisation
        for earlier, other in enumerate(self.steps[:number]):
            is_barrier = other.command.function == "BarrierWithWaitList"
            if other.queue == step.queue and (follows_all or is_barrier):
                yield earlier

    def expected(self, rounds: int = 1) -> dict[int, Array]:
        """What each step gives the host, in the last of so many rounds."""
        model = {root.root: data.copy() for root, data in self.contents.items()}
        for _ in range(rounds):
            given = [step.command.apply(model) for step in self.steps]
        return {number: data for number, data in enumerate(given) if data is not None}

    def __str__(self) -> str:
        roots = {memory.root for step in self.steps for memory in step.command.memories}
        lines = [
            f"{root}: {root.kind} of {root.size} bytes, {storage}"
            for root, storage in self.storage.items()
            if root.root in roots
        ]
        for number, (step, waits) in enumerate(zip(self.steps, self.waits, strict=True)):
            order = "out-of-order" if self.recipe.queues[step.queue] else "in-order"
            awaited = ", ".join([*map(str, waits), *["a user event"] * step.is_gated])
            after = " after a barrier for " if step.waits_in_a_barrier else " after "
            line = f"{number}. {order} queue {step.queue}: {step.command}"
            lines.append(line + (after + awaited if awaited else ""))
        return "\n".join(lines)


def generate(recipe: Recipe, seed: int) -> Graph:
    """Random steps, and then a read of each root."""
    rng, quarter = np.random.default_rng(seed), max(recipe.alignment, _LEAST_QUARTER)
    roots = [Memory(name, 0, 4 * quarter) for name in ("a", "b", "c")]
    parts = [
        Memory(root.root, start * quarter, size * quarter, "sub-buffer")
        for root in roots[: 2 * recipe.sub_buffers]
        for start, size in _SUB_BUFFERS
    ]
    if OF_IMAGES.keys() & recipe.commands:
        roots += [Memory(name, 0, IMAGE_WIDTH * IMAGE_HEIGHT * TEXEL, "image") for name in "pq"]
    draw = Draw(rng, roots + parts)

    def step(command: Command) -> Step:
        queue = draw.number(0, len(recipe.queues) - 1)
        # With a wait list, a marker or a barrier would no longer wait for all before it.
        is_gated = recipe.gates and not command.is_synchronisation and rng.random() < 0.08
        return Step(command, queue, is_gated, rng.random() < 0.15)

    names = rng.choice(list(recipe.commands), recipe.length)
    commands = [*(MAKERS[name](draw) for name in names), *map(read_whole, roots)]
    contents = {root: draw.data(root.size) for root in roots}
    storage = {root: str(rng.choice(list(_STORAGE))) for root in roots}
    return Graph(recipe, contents, storage, [step(command) for command in commands])
