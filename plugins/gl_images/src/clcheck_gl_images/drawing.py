"""What has to be drawn, since GL cannot upload it: a slanted quad's depth, and samples."""

import ctypes
from dataclasses import dataclass, field
from string import Template

import numpy as np

from clcheck import GL, Array, Rig, Skip
from clcheck_gl_images.formats import Format
from clcheck_gl_images.programs import source
from clcheck_gl_images.raw import enum
from clcheck_gl_images.shading import PREFIXES, draw, quad
from clcheck_gl_images.surfaces import Surface, allocate
from clcheck_gl_images.targets import TARGETS, Size, Target


def draw_slanted_quad(surface: Surface, plane: tuple[float, float, float]) -> Array:
    """Clear the depth to 1 and draw a plane over the middle; return the depths that geometry gives.

    The sides must be multiples of 8, so that the quad's edges lie between pixels.
    """
    extent = 0.75
    with surface.attached():
        GL.glClearBufferfv(GL.GL_DEPTH, 0, np.ones(1, np.float32))
        with quad(surface.gl, source("shaders/nothing.frag"), extent, plane) as program:
            draw(program)
    x, y = np.meshgrid(*((np.arange(side) + 0.5) * 2 / side - 1 for side in surface.size))
    depth = (plane[0] * x + plane[1] * y + plane[2] + 1) / 2
    return np.where(np.maximum(abs(x), abs(y)) < extent, depth, 1).reshape(-1, 1)


@dataclass(eq=False)
class Sample(Surface):
    """One sample of each texel of a multisample texture. It goes through a plain texture."""

    sample: int = field(default=0, kw_only=True)
    is_fetched = True

    def _upload(self, pixels: Array) -> None:
        with self.rig.call.scope():
            plain = self._plain_twin()
            plain._upload(pixels)
            GL.glEnable(GL.GL_SAMPLE_MASK)
            self.rig.call.defer(GL.glDisable, GL.GL_SAMPLE_MASK)
            GL.glSampleMaski(0, 1 << self.sample)
            _copy(plain, self, 0)

    def _download(self, pixels: Array) -> None:
        with self.rig.call.scope():
            plain = self._plain_twin()
            _copy(self, plain, self.sample)
            plain._download(pixels)

    def _plain_twin(self) -> Surface:
        return allocate(self.rig, TARGETS[self.target.name], self.format, self.size)


def multisample_texture(
    rig: Rig, target: Target, format: Format, size: Size, most: int
) -> list[Sample]:
    """The samples of a new texture that has as many as GL allows, up to `most`."""
    name, binding = rig.gl_object("Texture"), enum(target.gl)
    limit = _most_samples(rig, target, format)
    if limit < 2:
        raise Skip(f"needs a GL with multisample textures of GL_{format.internal}")
    GL.glBindTexture(binding, name)
    define_storage = getattr(
        GL, f"glTex{'Storage' if rig.gl.is_es else 'Image'}{len(size)}DMultisample"
    )
    define_storage(binding, min(most, limit), enum(format.internal), *size, GL.GL_TRUE)
    count = int(GL.glGetTexLevelParameteriv(binding, 0, GL.GL_TEXTURE_SAMPLES))
    return [Sample(rig, target, format, size, name, sample=each) for each in range(count)]


def _most_samples(rig: Rig, target: Target, format: Format) -> int:
    if rig.gl.is_es:  # its general limits do not hold for every format
        where, most = (enum(target.gl), enum(format.internal)), ctypes.c_int32()
        GL.glGetInternalformativ(*where, GL.GL_SAMPLES, 1, most)
        return most.value
    colour = "COLOR_TEXTURE" if format.model.suffix == "f" else "INTEGER"
    kind = "DEPTH_TEXTURE" if format.is_depth else colour
    return int(GL.glGetIntegerv(enum(f"MAX_{kind}_SAMPLES")))


def _copy(origin: Surface, destination: Surface, sample: int) -> None:
    target, format = origin.target, origin.format
    prefix, layered = PREFIXES[format.model.suffix], target.kind.is_array
    fragment = Template(source("shaders/copy.frag")).substitute(
        sampler=f"{prefix}sampler2D{'MS' * target.is_multisample}{'Array' * layered}",
        texel=f"{prefix}vec4",
        axes="xyz" if layered else "xy",
        result="gl_FragDepth" if format.is_depth else "colour",
        channel=".r" * format.is_depth,
    )
    GL.glBindTexture(enum(target.binding), origin.name)
    for layer in range(origin.size[2] if layered else 1):
        with destination.attached(layer), quad(origin.gl, fragment) as program:
            draw(program, layer=layer, level_or_sample=sample)
