"""Many kernels to one build, since starting the compiler is much of a build's cost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from clcheck.cl.calls import CLError, Handle
from clcheck.kit.context import Argument, Context
from clcheck.outcomes import Failure

_Part = TypeVar("_Part")


def blame_a_part(
    refusal: CLError, parts: Iterable[_Part], build: Callable[[_Part], object]
) -> None:
    """Fail unless a part of a refused program is refused too. Otherwise, whoever goes on with the
    parts would pass a driver that refuses valid source.

    :param refusal: that of the whole.
    :param parts: together they make the whole.
    :param build: builds one, or raises `CLError`.
    """
    for part in parts:
        try:
            build(part)
        except CLError:
            return
    symptom = "a program is refused whose parts all build"
    raise Failure(f"{symptom}: {refusal}", symptoms=[symptom], harm=refusal.harm)


class Batch:
    """Kernels that are built as one program, which is split only if the driver refuses it.

    A kernel that does not build fails only those who ask for it, and a refusal that no part
    explains fails the first who meets it:

        batch = Batch(rig.cl, {"first": "kernel void first() {}", "second": ...})
        for name in batch.sources:
            with rig.subcase(name):
                rig.cl.task(batch.kernel(name))

    Cases that make the same batch share its build, so give them one `group`.

    :param cl: the context to build in.
    :param sources: each kernel's source, by its name. None may depend on another.
    :param prelude: the source that they have in common.
    :param options: the build options.
    """

    def __init__(
        self, cl: Context, sources: Mapping[str, str], *, prelude: str = "", options: str = ""
    ) -> None:
        self.sources = dict(sources)
        self._cl, self._prelude, self._options = cl, prelude, options
        self._refusals: dict[tuple[str, ...], CLError] = {}
        self._halved: set[tuple[str, ...]] = set()

    def kernel(self, name: str, *arguments: Argument) -> Handle:
        """A kernel, with these arguments set. Raises `CLError` if it does not build on its own.

        :param name: a key of `sources`.
        :param arguments: as for `Context.set_arguments`.
        """
        return self._cl.kernel(self.program(name), name, *arguments)

    def program(self, name: str) -> Handle:
        """A built program that has the kernel: the whole batch, or a half of it, and so on.

        :param name: a key of `sources`.
        """
        if name not in self.sources:
            raise KeyError(f"the batch has no kernel {name!r}")
        names = tuple(self.sources)
        while True:
            try:
                return self._build(names)
            except CLError as refusal:
                if len(names) == 1:
                    raise
                halves = names[: len(names) // 2], names[len(names) // 2 :]
                if names not in self._halved:
                    self._halved.add(names)
                    blame_a_part(refusal, halves, self._build)
            names = halves[name in halves[1]]

    def text(self, names: Sequence[str]) -> str:
        """The source of a program. A subclass may put the parts together in another way.

        :param names: the keys of those `sources` that it is to have.
        """
        return "\n".join([self._prelude, *(self.sources[name] for name in names)])

    def _build(self, names: tuple[str, ...]) -> Handle:
        """The context remembers the programs that were built; those refused are remembered here."""
        if names not in self._refusals:
            try:
                return self._cl.build(self.text(names), self._options)
            except CLError as refusal:
                self._refusals[names] = refusal
        raise self._refusals[names]
