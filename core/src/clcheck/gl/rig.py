"""The rig and the bench as plugins see them: the kit's, with short ways to GL's resources."""

from functools import cached_property

from clcheck.config import Config
from clcheck.gl.context import ES, GL, GLBinding, GLContext, GLUnavailable
from clcheck.kit.bench import BaseBench
from clcheck.kit.context import Context
from clcheck.kit.rig import BaseRig


def gl_bindings(config: Config) -> dict[str, GLBinding]:
    """The GL bindings by name, in the order in which `--gl auto` tries them."""
    return {each.name: each for some in config.hook.clcheck_gl_bindings() for each in some}


class Bench(BaseBench):
    """One device in one process: its entry points, and the resources that cases share."""

    @cached_property
    def gl_binding(self) -> GLBinding:
        """The binding that was chosen for the device."""
        if not self.device.gl.binding:
            raise RuntimeError("a case that uses GL must need opengl() or gl_sharing()")
        return gl_bindings(self.config)[self.device.gl.binding]

    def open_gl(self, share: GLContext | None = None, device: int | None = None) -> GLContext:
        """A new GL context of the API that was chosen, made current, that the caller must close.

        :param share: a context whose share group it joins.
        :param device: the index of a GL device; by default, the one that was chosen.
        """
        binding, chosen = self.gl_binding, self.device.gl
        open_context = binding.open_es if chosen.dialect == ES else binding.open
        if not open_context:
            raise GLUnavailable(f"the binding {binding.name} has no OpenGL ES")
        context = open_context(chosen.index if device is None else device, share)
        context.reset()
        return context


class Rig(BaseRig):
    """The device and the toolkit. Nothing is set up until the case asks for it."""

    _bench: Bench

    @cached_property
    def gl(self) -> GLContext:
        """The worker's GL context, made current. The case must need `opengl()`."""
        context: GLContext = self.resource("gl")
        context.reset()
        return context

    @cached_property
    def shared(self) -> Context:
        """The worker's context that shares with `rig.gl`. The case must need `gl_sharing()`."""
        _ = self.gl
        return self._context("shared")

    def new_gl(self, share: GLContext | None = None, device: int | None = None) -> GLContext:
        """A GL context for this case alone, made current.

        :param share: a context whose share group it joins.
        :param device: one of `gl_devices`; by default, that of `rig.gl`.
        """
        context = self._bench.open_gl(share, device)
        self.call.defer(context.close)
        return context

    @property
    def gl_devices(self) -> range:
        """The indices that `new_gl` takes; `rig.device.gl.index` is the one of `rig.gl`."""
        return range(self._bench.gl_binding.count_devices())

    def gl_object(self, kind: str, context: GLContext | None = None) -> int:
        """A new GL name, deleted for you.

        :param kind: "Texture", "Buffer", "Framebuffer" or the like.
        :param context: the context to make it in; by default, `rig.gl`.
        """
        owner = context or self.gl
        owner.make_current()
        name = int(getattr(GL, f"glGen{kind}s")(1))

        def delete() -> None:
            owner.make_current()
            getattr(GL, f"glDelete{kind}s")(1, [name])

        self.call.defer(delete)
        return name
