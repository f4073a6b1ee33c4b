"""Faults in shared buffers and images, written from the specification alone."""

import numpy as np

from clcheck import CL, GL, Made
from faults import fault
from faults.gl_tools import (
    RELEASE,
    SOFT,
    miscopy,
    shared_objects,
)
from faults.tools import alter_answer, format_of, words


@fault("gl_images.mipmap.write.3d.r8", flags=SOFT)
def volume_mip_loses_last_slice(api):
    """Release leaves out the last slice of a 3D texture's level above 0, if it has several."""

    def keep(data, shared):
        data[-1] = shared.in_gl[-1]

    miscopy(api, lambda s: s.target == GL.GL_TEXTURE_3D and s.level and s.shape[0] > 1, to_gl=keep)


@fault("gl_images.read.rectangle.r16", flags=SOFT)
def rectangle_rows_copied_in_words(api):
    """Acquire copies a rectangle texture's rows in whole words: the 1 to 3 bytes left are 0."""

    def cut(data, _):
        rows = data.reshape(data.shape[1], -1)
        rows[:, rows.shape[1] & ~3 :] = 0

    miscopy(api, lambda s: s.target == GL.GL_TEXTURE_RECTANGLE, to_cl=cut)


@fault("gl_images.buffers.write.char", flags=SOFT)
def write_only_buffer_discarded(api):
    """Acquire does not fetch a write-only buffer, so a partial write turns the rest to zeros."""
    miscopy(
        api,
        lambda s: s.kind == CL.MEM_OBJECT_BUFFER and s.flags == CL.MEM_WRITE_ONLY,
        to_cl=lambda data, _: data.fill(0),
    )


@fault("gl_images.usage.changed_between_acquires.2d_array", flags=SOFT)
def read_only_array_cached(api):
    """A read-only 2D array texture is fetched by its first acquire alone: later ones are stale."""

    def affected(shared):
        is_array = shared.target == GL.GL_TEXTURE_2D_ARRAY
        return is_array and shared.flags == CL.MEM_READ_ONLY

    def reuse(data, shared):
        if shared.in_cl is not None:
            data[:] = shared.in_cl

    miscopy(api, affected, to_cl=reuse)


@fault("gl_images.write.cube_neg_x.rgba16f", flags=SOFT)
def cube_face_half_infinity_clamped(api):
    """Release turns an infinity in a half-float cube face into the largest finite half."""

    def affected(shared):
        face = shared.target - GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X
        return face in range(6) and shared.format[1] == CL.HALF_FLOAT

    def clamp(data, _):
        bits = data.view(np.uint16)
        bits[bits & 0x7FFF == 0x7C00] -= 1

    miscopy(api, affected, to_gl=clamp)


@fault("gl_images.read.renderbuffer.r32i", flags=SOFT)
def integer_renderbuffer_through_float(api):
    """Acquire takes an R32I renderbuffer through float, which rounds values beyond 2^24."""

    def through_float(data, _):
        values = data.view(np.int32)
        values[:] = np.minimum(values.astype(np.float32).astype(np.int64), 2**31 - 1)

    miscopy(
        api, lambda s: not s.target and s.format == (CL.R, CL.SIGNED_INT32), to_cl=through_float
    )


@fault("gl_images.write.2d_array.depth16", flags=SOFT)
def depth16_array_loses_low_bit(api):
    """Release clears the lowest bit of each 16-bit depth in an array texture's layers after 0."""

    def clear(data, _):
        data.view(np.uint16)[1:] &= 0xFFFE

    miscopy(api, lambda s: s.format == (CL.DEPTH, CL.UNORM_INT16), to_gl=clear)


@fault("gl_images.every_code.read.srgb8_alpha8", driver="intel", flags=SOFT)
def srgb_alpha_decoded(api):
    """The alpha of a shared 2D sRGB image is decoded like its colours, though it is linear."""

    def decode(data, _):
        alpha = data[..., 3] / 255
        linear = np.where(alpha <= 0.04045, alpha / 12.92, ((alpha + 0.055) / 1.055) ** 2.4)
        data[..., 3] = np.rint(linear * 255)

    miscopy(
        api, lambda s: s.format[0] == CL.sRGBA and s.kind == CL.MEM_OBJECT_IMAGE2D, to_cl=decode
    )


@fault("gl_images.usage.several_objects", flags=SOFT)
def release_takes_four_objects(api):
    """One release gives only the first four objects of its list back to GL."""
    find = shared_objects(api)

    @api.wraps(RELEASE)
    def release(inner, queue, count, memories, *events):
        if count > 4 and all(map(find, words(memories, count))):
            count = 4
        return inner(queue, count, memories, *events)


@fault("gl_images.buffers.read.char16", flags=SOFT)
def buffer_size_padded(api):
    """CL_MEM_SIZE of a shared buffer is rounded up to a multiple of 4."""
    find = shared_objects(api)

    def pad(memory, size):
        if (shared := find(memory)) and shared.kind == CL.MEM_OBJECT_BUFFER:
            size[0] = (shared.shape[0] + 3) & ~3

    alter_answer(api, "MemObject", CL.MEM_SIZE, np.uintp, pad)


@fault("gl_images.errors.texture.level_below_base", flags=SOFT)
def level_below_base_accepted(api):
    """A level below GL_TEXTURE_BASE_LEVEL gives the base level, not CL_INVALID_MIP_LEVEL."""

    @api.wraps("clCreateFromGLTexture")
    def create(inner, context, flags, target, level, name):
        made = inner(context, flags, target, level, name)
        if made.code == CL.INVALID_MIP_LEVEL and level >= 0:
            higher = (inner(context, flags, target, each, name) for each in range(level + 1, 16))
            return next((each for each in higher if each.handle), made)
        return made


@fault("gl_images.errors.renderbuffer.multisample", flags=SOFT)
def multisample_renderbuffer_code(api):
    """A multisample renderbuffer is refused with CL_INVALID_GL_OBJECT, not CL_INVALID_OPERATION."""

    @api.wraps("clCreateFromGLRenderbuffer")
    def create(inner, *arguments):
        made = inner(*arguments)
        return Made(0, CL.INVALID_GL_OBJECT) if made.code == CL.INVALID_OPERATION else made


@fault("gl_images.errors.host_commands.depth_stencil", flags=SOFT)
def upload_to_depth_stencil_accepted(api):
    """clEnqueueCopyBufferToImage accepts a depth-stencil image, and does nothing to it."""

    @api.wraps("clEnqueueCopyBufferToImage")
    def copy(inner, queue, buffer, image, *rest):
        if format_of(api, image)[0] == CL.DEPTH_STENCIL:
            return api.clEnqueueMarkerWithWaitList(queue, *rest[-3:])
        return inner(queue, buffer, image, *rest)


@fault("gl_images.lifetime.start.from_type", flags=SOFT)
def context_from_type_cannot_share(api):
    """A context from clCreateContextFromType forgets its GL properties when asked for a texture."""
    from_type = {}

    for name in ("clCreateContext", "clCreateContextFromType"):

        @api.wraps(name)
        def create(inner, *arguments, name=name):
            made = inner(*arguments)
            from_type[made.handle] = name.endswith("FromType")
            return made

    @api.wraps("clCreateFromGLTexture")
    def share(inner, context, *rest):
        return Made(0, CL.INVALID_CONTEXT) if from_type.get(context) else inner(context, *rest)
