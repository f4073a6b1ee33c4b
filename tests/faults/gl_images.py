"""Faults in shared buffers and images. They lie over the stand-in."""

from functools import partial

import numpy as np

from clcheck import CL, GL, Made, memory_at
from faults import fault
from faults.gl_tools import ACQUIRE, RELEASE, SOFT
from faults.tools import alter_answer, alter_arguments, ask, listed, miscompile

_SHARING = [*SOFT, "--gl", "egl"]
_READ = b"texels[index] = READ(image, COORDINATE(at));"
_WRITE = b"WRITE(image, COORDINATE(at), texels[index % region.w]);"
_SHARE_TEXTURE = "clCreateFromGLTexture"


def _caught_by(case, driver="embedded"):
    return fault(f"gl_images.{case}", driver, _SHARING)


def _after_reading(api, statement):
    miscompile(api, _READ, _READ + statement)


def _before_writing(api, statement):
    value = b"TEXEL value = texels[index % region.w];"
    miscompile(api, _WRITE, value + statement + b"WRITE(image, COORDINATE(at), value);")


def _replace(old, new, _, answer):
    answer[answer == old] = new


@_caught_by("read.2d.rgba16")
def unorm_read_two_ulp_low(api):
    """Normalised reads are two ulps short, but for 0 and 1."""
    down = b"nextafter(nextafter(texels[index], 0.f), 0.f)"
    _after_reading(api, b"texels[index] = texels[index] == 1 ? texels[index] : " + down + b";")


@_caught_by("write.2d.rgba8")
def unorm_write_truncates(api):
    """Writes to UNORM_INT8 round down."""
    _before_writing(api, b"value = floor(value * 255) / 255;")


@_caught_by("write.2d.rgba8ui")
def integer_write_wraps(api):
    """Writes to 8-bit integers keep the low bits, and do not saturate."""
    narrow = b"if (get_image_channel_data_type(image) == CLK_UNSIGNED_INT8)"
    _before_writing(api, narrow + b"for (int c = 0; c < 4; c++) ((uint *)&value)[c] &= 255;")


@_caught_by("read.3d.rgba32f")
def nan_read_as_zero(api):
    """NaN in a float image reads as 0."""
    _after_reading(api, b"texels[index] = isnan(texels[index]) ? 0 : texels[index];")


@_caught_by("read.2d.rgba32f")
def negative_zero_read_as_positive(api):
    """-0 in a float image reads as +0."""
    _after_reading(api, b"texels[index] = texels[index] == 0 ? 0 : texels[index];")


@_caught_by("write.renderbuffer.rgba16f")
def negative_zero_written_as_positive(api):
    """Writing -0 to a half image stores +0."""
    _before_writing(api, b"value = value == 0 ? 0 : value;")


@_caught_by("nan.rgba8_snorm", "intel")
def nan_written_as_minus_one(api):
    """On a device of OpenCL 3.1, NaN written to a SNORM channel stores -1."""
    _before_writing(api, b"value = fmax(value, -1.0f);")


@_caught_by("write.rectangle.rgba32i")
def last_row_of_odd_height_lost(api):
    """The last row of an image of odd height is not written."""
    _before_writing(api, b"if (region.y > 1 && region.y % 2 && at.y == region.y - 1) return;")


@_caught_by("read.renderbuffer.rgba8")
def red_and_blue_swapped(api):
    """A kernel reads red for blue."""
    _after_reading(api, b"texels[index] = texels[index].zyxw;")


@_caught_by("read.2d.rgba8_snorm")
def snorm_reported_as_unorm(api):
    """CL_IMAGE_FORMAT says UNORM_INT8 of a SNORM_INT8 image."""
    unsign = partial(_replace, CL.SNORM_INT8, CL.UNORM_INT8)
    alter_answer(api, "Image", CL.IMAGE_FORMAT, np.uint32, unsign)


@_caught_by("read.1d_array.rgba16f")
def listed_format_refused(api):
    """1D array textures are refused, although the device lists their formats."""

    @api.wraps(_SHARE_TEXTURE)
    def create(inner, context, flags, target, *rest):
        refused = Made(0, CL.INVALID_IMAGE_FORMAT_DESCRIPTOR)
        return refused if target == GL.GL_TEXTURE_1D_ARRAY else inner(context, flags, target, *rest)


@_caught_by("other_faces.cube_neg_z")
def last_face_is_its_neighbour(api):
    """The negative Z face is taken for the positive one."""

    def mistake(call):
        return {"target": call["target"] - (call["target"] == GL.GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)}

    alter_arguments(api, _SHARE_TEXTURE, mistake)


@_caught_by("mipmap.read.2d.rgba32f")
def levels_above_two_clamped(api):
    """Mip levels above 2 give level 2."""
    alter_arguments(api, _SHARE_TEXTURE, lambda call: {"miplevel": min(call["miplevel"], 2)})


@_caught_by("usage.another_is_bound.2d")
def bound_texture_shared(api):
    """The 2D texture that is bound is shared, whichever texture or target is named."""
    alter_arguments(
        api, _SHARE_TEXTURE, lambda _: {"texture": int(GL.glGetIntegerv(GL.GL_TEXTURE_BINDING_2D))}
    )


@_caught_by("usage.changed_between_acquires.2d")
def read_only_image_copied_once(api):
    """A read-only image is brought up to date at its first acquire only."""
    seen, stale = set(), set()

    def hand_over(inner, queue, count, objects, *events):
        fresh = [each for each in memory_at(objects, np.uintp, count).tolist() if each not in stale]
        return inner(queue, *listed(fresh), *events)

    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        for each in memory_at(objects, np.uintp, count).tolist():
            if ask(api, "MemObject", each, CL.MEM_FLAGS) == CL.MEM_READ_ONLY:
                (stale if each in seen else seen).add(each)
        return hand_over(inner, queue, count, objects, *events)

    api.wraps(RELEASE)(hand_over)


@_caught_by("usage.partial_write.2d")
def write_only_image_discarded(api):
    """Acquiring a write-only image throws its contents away."""

    @api.wraps(ACQUIRE)
    def acquire(inner, queue, count, objects, *events):
        code = inner(queue, count, objects, *events)
        for each in memory_at(objects, np.uintp, count).tolist():
            if ask(api, "MemObject", each, CL.MEM_FLAGS) == CL.MEM_WRITE_ONLY:
                api.clEnqueueFillImage(queue, each, bytes(16), [0] * 3, [1] * 3, 0, None, None)
        return code


@_caught_by("host.map_for_reading.2d_array")
def mapped_slice_pitch_of_region(api):
    """clEnqueueMapImage gives the slice pitch that the region would have on its own."""

    @api.wraps("clEnqueueMapImage")
    def map_image(inner, *arguments):
        made, (region, row, slice) = inner(*arguments), arguments[5:8]
        if made.handle and slice:
            height = memory_at(region, np.uintp, 3)[1]
            memory_at(slice, np.uintp)[0] = memory_at(row, np.uintp)[0] * height
        return made


@_caught_by("buffers.write.short3")
def packed_triples_overrun(api):
    """vstore3 of shorts spoils the byte after its last element."""
    store = b"vstore3(OPERATOR vload3(i, in), i, out);"
    miscompile(api, store, store + b"if (i == count - 1) ((global uchar *)out)[count * 6] ^= 1;")


@_caught_by("depth.drawn.renderbuffer.depth32f")
def depth_read_upside_down(api):
    """A drawn depth buffer is read with its rows reversed."""
    miscompile(api, _READ, b"at.y = region.y - 1 - at.y;" + _READ)


@_caught_by("multisample.2d_array.rgba16f")
def last_sample_is_its_neighbour(api):
    """Sample 3 of a multisample image reads as sample 2."""
    miscompile(api, b"origin.w);", b"min(origin.w, 2));")


@_caught_by("multisample.kernel_queries.2d.depth32f")
def one_sample_counted(api):
    """get_image_num_samples gives 1."""
    miscompile(api, b"get_image_num_samples(image)", b"1")


@_caught_by("write.2d.srgb8_alpha8")
def srgb_written_with_plain_gamma(api):
    """Writes to sRGB images use the power 1 / 2.2 for the curve of the specification."""
    encoded = b"float3 c = pow(clamp(value.xyz, 0.f, 1.f), (float3)(1 / 2.2f));"
    undone = b"c > 0.04045f ? pow((c + 0.055f) / 1.055f, (float3)(2.4f)) : c / 12.92f;"
    _before_writing(api, encoded + b"value.xyz = " + undone)


@_caught_by("write.2d.rgb10_a2")
def ten_bits_written_as_eight(api):
    """Writes to RGB10_A2 go through 8 bits."""
    _before_writing(api, b"value = rint(clamp(value, 0.f, 1.f) * 255) / 255;")


@fault("gl_images.write.cube_pos_y.rgba16", flags=[*_SHARING, "--gl-api", "es"])
def es_face_written_upside_down(api):
    """With OpenGL ES, a kernel writes a cube map's face with its rows reversed."""
    _before_writing(api, b"at.y = region.y - 1 - at.y;")


@_caught_by("queries.texture_info.cube_pos_y")
def face_reported_as_cube_map(api):
    """CL_GL_TEXTURE_TARGET gives GL_TEXTURE_CUBE_MAP for a face."""
    cube_map, positive_y = 0x8513, 0x8517
    forget_face = partial(_replace, positive_y, cube_map)
    alter_answer(api, "GLTexture", CL.GL_TEXTURE_TARGET, np.uint32, forget_face)


@_caught_by("lifetime.release.context_objects_queue")
def context_released_first_breaks_objects(api):
    """A memory object cannot be released once the application has released its context."""
    gone = set()
    api.wraps("clReleaseContext")(lambda inner, context: gone.add(context) or inner(context))

    @api.wraps("clReleaseMemObject")
    def release(inner, memory):
        context = ask(api, "MemObject", memory, CL.MEM_CONTEXT)
        return CL.INVALID_CONTEXT if context in gone else inner(memory)


@_caught_by("queries.dependencies.cl_khr_gl_event")
def gl_event_listed_alone(api):
    """The device lists cl_khr_gl_event without cl_khr_gl_sharing."""

    def unlist(_, text):
        text[:] = list(text.tobytes().replace(b"cl_khr_gl_sharing", b" " * 17))

    alter_answer(api, "Device", CL.DEVICE_EXTENSIONS, np.uint8, unlist)
