"""A kernel fills vertex buffers and GL draws them, eight times, with each kept busy in turn."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from clcheck import (
    CL,
    GL,
    Array,
    CLError,
    Context,
    Family,
    GLContext,
    GLUnavailable,
    Handle,
    Rig,
    Skip,
    compiler,
    detailed,
    expect_equal,
    opengl,
    opengl_es,
)
from clcheck.kit.races import race
from clcheck_gl_sync.handover import EXPLICIT, IMPLICIT, Handover, RoundTrip
from clcheck_gl_sync.sides import (
    BUFFER,
    CLSide,
    draw_into,
    gl_spins,
    lead_in,
    new_buffer,
    new_texture,
    read_texture,
    slow_program,
    source,
    use,
)
from clcheck_gl_sync.syncs import GL_EVENT, SHARES

family = Family(
    "gl_sync.stripes",
    needs=[
        *SHARES,
        compiler(),
        GL_EVENT,
        *BUFFER.needs,
        opengl(es=opengl_es("3.2", "GL_EXT_float_blend")),
    ],
    section="API#explicit-sync-using-opengl-fences",
)

WIDTH, HEIGHT, STRIPES = 512, 128, 8
_PITCH, _THICKNESS = 15, 21  # so stripes overlap, and the top two rows stay clear
_CLEAR = (0.5, 0.25, 0.125, 0.0)  # sums of these and whole numbers are exact in float
_HALF = STRIPES // 2
_VERTICES = 6 * WIDTH
_CANNOT_SHARE = (CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR, CL.INVALID_OPERATION)


def expected_picture() -> Array:
    """Red has one bit for each stripe, so any that is lost, doubled or moved shows."""
    picture = np.full((HEIGHT, WIDTH, 4), _CLEAR, np.float32)
    column, ones = np.arange(WIDTH), np.ones(WIDTH)
    for number in range(STRIPES):
        colour = [ones * 2**number, column + 1, (number + 1) * (column % 7 + 1), ones]
        picture[number * _PITCH :][:_THICKNESS] += np.stack(colour, axis=-1)
    return picture


class _Painter:
    """The GL half."""

    def __init__(self, rig: Rig, gl: GLContext) -> None:
        # Until CL first writes them, they hold a stripe that adds nothing and is as slow to draw.
        corners = np.zeros((WIDTH, 6, 4), np.float32)
        corners[..., 0] = np.arange(WIDTH)[:, None] + [0, 1, 0, 0, 1, 1]
        corners[..., 1] = np.array([0, 0, 1, 1, 0, 1]) * _THICKNESS
        corners[..., 3] = 1
        self.buffers = [new_buffer(rig, gl, data) for data in (corners, np.zeros_like(corners))]
        clear = np.full((HEIGHT, WIDTH, 4), _CLEAR, np.float32)
        self.picture, self._scrap = new_texture(rig, gl, clear), new_texture(rig, gl, clear)
        self._framebuffer = rig.gl_object("Framebuffer", gl)
        self._vertex_array = rig.gl_object("VertexArray", gl)
        self._program = slow_program(gl, "stripe.vert", "stripe.frag", BUFFER)
        GL.glFinish()

    def draw(self, spins: int) -> None:
        """Add the stripe that is in the buffers."""
        for _ in lead_in(spins):
            self._draw(self._scrap, spins)
            GL.glFlush()
        self._draw(self.picture, spins)

    def _draw(self, picture: int, spins: int) -> None:
        draw_into(self._framebuffer, picture, WIDTH, HEIGHT)
        GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, 0, self.buffers[1])
        GL.glBindVertexArray(self._vertex_array)
        for location, buffer in enumerate(self.buffers):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
            GL.glVertexAttribPointer(location, 4, GL.GL_FLOAT, False, 0, None)
            GL.glEnableVertexAttribArray(location)
        use(self._program, spins=spins)
        GL.glUniform2f(GL.glGetUniformLocation(self._program, "size"), WIDTH, HEIGHT)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE)
        GL.glEnable(GL.GL_BLEND)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, _VERTICES)
        GL.glDisable(GL.GL_BLEND)


def _paint(
    rig: Rig, trip: RoundTrip, gl: GLContext, cl: Context, reader: GLContext, seconds: float
) -> bool:
    painter, side = _Painter(rig, gl), CLSide(rig, BUFFER, cl)
    draw_spins, cl_spins = gl_spins("stripe", seconds, painter.draw), side.spins(seconds)
    shared = [side.share(buffer) for buffer in painter.buffers]
    program, handover = cl.build(source("stripe.cl")), Handover(rig, shared, gl, cl)

    def fill(number: int, queue: int, wait: Sequence[int]) -> Handle:
        if number >= _HALF:
            side.idle(cl_spins)
        numbers = map(np.int32, (number * _PITCH, number * _PITCH + _THICKNESS, number))
        kernel = cl.kernel(program, "stripe", *shared, *numbers)
        return cl.launch(kernel, WIDTH, queue=queue, wait=wait)

    # A slow consumer would not overtake its producer. So in the first half of the rounds a quick
    # kernel follows a slow draw, and in the second a quick draw follows a slow kernel.
    gl_was_busy, cl_was_busy = [], []
    painter.draw(draw_spins)
    for number in range(STRIPES):
        gl_was_busy.append(trip.to_cl(handover, partial(fill, number)))
        cl_was_busy.append(trip.to_gl(handover))
        painter.draw(draw_spins if number + 1 < _HALF else 0)
    GL.glFinish()
    cl.finish()

    got = np.zeros((HEIGHT, WIDTH, 4), np.float32)
    reader.make_current()
    read_texture(reader, painter.picture, got)
    GL.glBindTexture(GL.GL_TEXTURE_2D, 0)
    gl.make_current()
    expected = expected_picture()
    wrong_rows = (got != expected).any(axis=(1, 2))
    own_rows = np.arange(STRIPES) * _PITCH + _PITCH - 1  # no neighbour overlaps these
    wrong = np.flatnonzero(wrong_rows[own_rows]).tolist()
    with detailed(f"the wrong stripes are {wrong}"):
        expect_equal(got, expected, "the picture, by [row, column, channel]")
    return min(sum(gl_was_busy[:_HALF]), sum(cl_was_busy[_HALF:])) > _HALF // 2


@family.case("{trip.name}", trip=[IMPLICIT, EXPLICIT], alone=True)
def stripes(rig: Rig, trip: RoundTrip) -> None:
    """Each draw sees its own kernel's vertices: not those of the round before, nor of the next."""
    race(rig, partial(_paint, rig, trip, rig.gl, rig.shared, rig.gl), rounds=1)


@family.case("device_pairs.{trip.name}", trip=[IMPLICIT, EXPLICIT], alone=True)
def stripes_on_each_pair(rig: Rig, trip: RoundTrip) -> None:
    """The stripes are right whichever GL device draws them, and whichever reads them back."""
    if len(rig.gl_devices) == 1 and not rig.full:
        raise Skip("needs several GL devices, or --level full")
    for drawing, reading in itertools.product(rig.gl_devices, repeat=2):
        drawer = "the device's own GL" if drawing == rig.device.gl.index else "another GL device"
        label = f"{drawer} draws and {'reads' if reading == drawing else 'a second one reads'}"
        with rig.subcase(label, detail=f"GL device {drawing} draws and {reading} reads"):
            try:
                gl = rig.new_gl(device=drawing)
                reader = rig.new_gl(share=gl, device=reading)
            except GLUnavailable:
                raise Skip(f"GL devices {drawing} and {reading} cannot share objects") from None
            gl.make_current()
            try:
                cl = rig.new_context(gl)
            except CLError as refusal:
                if drawing == rig.device.gl.index or refusal.code not in _CANNOT_SHARE:
                    raise
                raise Skip(f"the device cannot share with GL device {drawing}") from None
            race(rig, partial(_paint, rig, trip, gl, cl, reader), rounds=1)
