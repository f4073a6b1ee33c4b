"""Many kernels to one build, since starting the compiler is much of a build's cost."""

from collections.abc import Mapping

from clcheck.cl.calls import CLError, Handle
from clcheck.kit.context import Argument, Context


class Batch:
    """Kernels that are built as one program, which is split only if the driver refuses it.

    A kernel that does not build fails only those who ask for it:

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
        while isinstance(built := self._build(names), CLError):
            if len(names) == 1:
                raise built
            first, second = names[: len(names) // 2], names[len(names) // 2 :]
            names = first if name in first else second
        return built

    def _build(self, names: tuple[str, ...]) -> Handle | CLError:
        """The context remembers the programs that were built; those refused are remembered here."""
        if names not in self._refusals:
            source = "\n".join([self._prelude, *(self.sources[name] for name in names)])
            try:
                return self._cl.build(source, self._options)
            except CLError as refusal:
                self._refusals[names] = refusal
        return self._refusals[names]
