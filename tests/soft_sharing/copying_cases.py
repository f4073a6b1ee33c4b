"""A plugin whose cases check that the emulation moves every bit, whatever the families do."""

import ctypes
import mmap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from clcheck import CL, GL, Family, Skip, expect, expect_code, expect_equal, gl_sharing

family = Family("soft", needs=[gl_sharing()])

# Internal format: transfer format, transfer type, bytes of a texel.
FORMATS = {
    "R8": ("RED", "UNSIGNED_BYTE", 1),
    "RG16I": ("RG_INTEGER", "SHORT", 4),
    "RGBA": ("RGBA", "UNSIGNED_INT_8_8_8_8_REV", 4),
    "RGBA8_SNORM": ("RGBA", "BYTE", 4),
    "RGBA16F": ("RGBA", "HALF_FLOAT", 8),
    "RGBA32F": ("RGBA", "FLOAT", 16),
    "RGBA32UI": ("RGBA_INTEGER", "UNSIGNED_INT", 16),
    "SRGB8_ALPHA8": ("RGBA", "UNSIGNED_BYTE", 4),
    "DEPTH_COMPONENT16": ("DEPTH_COMPONENT", "UNSIGNED_SHORT", 2),
}
SIZES = {
    "1D": (4099,),
    "1D_ARRAY": (67, 61),
    "2D": (67, 61),
    "RECTANGLE": (67, 61),
    "2D_ARRAY": (17, 13, 19),
    "3D": (17, 13, 19),
}


def clcheck_families():
    return [family]


def gl(name):
    return getattr(GL, f"GL_{name}")


def at(data):
    return ctypes.c_void_p(data.ctypes.data)


def texture(rig, target, format, size, data):
    name, transfer = rig.gl_object("Texture"), map(gl, FORMATS[format][:2])
    GL.glBindTexture(target, name)
    for filter in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(target, filter, GL.GL_NEAREST)
    getattr(GL, f"glTexImage{len(size)}D")(target, 0, gl(format), *size, 0, *transfer, at(data))
    return name


def texels(target, format, like):
    from OpenGL.raw.GL.VERSION.GL_1_0 import glGetTexImage

    got = np.zeros_like(like)
    glGetTexImage(target, 0, *map(gl, FORMATS[format][:2]), at(got))
    return got


def buffer(rig, data):
    name = rig.gl_object("Buffer")
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, name)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)
    return name


def buffer_bytes(size):
    return GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, size)


def share(rig, function, *arguments, flags=CL.MEM_READ_ONLY):
    made = getattr(rig.raw, function)(rig.shared.handle, flags, *arguments)
    if made.code == CL.INVALID_IMAGE_FORMAT_DESCRIPTOR:
        raise Skip("needs the format")
    expect_code(made, CL.SUCCESS)
    return rig.call.own(made.handle, "MemObject")


def move(rig, verb, *objects, wait=()):
    function = f"clEnqueue{verb}GLObjects"
    return rig.call.enqueue(function, rig.shared.queue, len(objects), objects, wait=wait)


def exchange(rig, image, size, old, new):
    move(rig, "Acquire", image)
    expect_equal(rig.shared.read_image(image, old, size), old, "in CL")
    rig.shared.write_image(image, new, size)
    move(rig, "Release", image)


def elsewhere(function, *arguments, **more):
    with ThreadPoolExecutor() as thread:
        return thread.submit(function, *arguments, **more).result()


@family.case("texture.{target}.{format}", target=SIZES, format=FORMATS)
def textures(rig, target, format):
    if target == "3D" and format.startswith("DEPTH"):
        raise Skip("GL has none")
    size, target = SIZES[target], gl(f"TEXTURE_{target}")
    if max(size) > rig.device.limits[CL.DEVICE_IMAGE2D_MAX_WIDTH]:
        size = (2047,)
    old, new = rig.random("uchar", (2, np.prod(size) * FORMATS[format][2]))
    image = share(rig, "clCreateFromGLTexture", target, 0, texture(rig, target, format, size, old))
    exchange(rig, image, size, old, new)
    expect_equal(texels(target, format, new), new, "in GL")


@family.case("renderbuffer.{format}", format=FORMATS)
def renderbuffers(rig, format):
    size, flat = SIZES["2D"], GL.GL_TEXTURE_2D
    old, new = rig.random("uchar", (2, np.prod(size) * FORMATS[format][2]))
    name = rig.gl_object("Renderbuffer")
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, name)
    GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, gl(format), *size)
    ours = (name, GL.GL_RENDERBUFFER, 0, 0, 0, 0)
    other = (texture(rig, flat, format, size, old), flat, 0, 0, 0, 0)
    GL.glCopyImageSubData(*other, *ours, *size, 1)
    exchange(rig, share(rig, "clCreateFromGLRenderbuffer", name), size, old, new)
    GL.glCopyImageSubData(*ours, *other, *size, 1)
    expect_equal(texels(flat, format, new), new, "in GL")


@family.case("buffer_texture_range")
def buffer_texture_range(rig):
    old, new = rig.random("uchar", 1024), rig.random("uchar", 512)
    behind, name = buffer(rig, old), rig.gl_object("Texture")
    GL.glBindTexture(GL.GL_TEXTURE_BUFFER, name)
    GL.glTexBufferRange(GL.GL_TEXTURE_BUFFER, GL.GL_RGBA32F, behind, 256, 512)
    image = share(rig, "clCreateFromGLTexture", GL.GL_TEXTURE_BUFFER, 0, name)
    exchange(rig, image, [32], old[256:768], new)
    old[256:768] = new
    expect_equal(buffer_bytes(1024), old, "in GL")


@family.case("depth_stencil")
def depth_stencil(rig):
    from OpenGL.raw.GL.VERSION.GL_1_0 import glGetTexImage, glTexImage2D

    flat, cl, size = GL.GL_TEXTURE_2D, rig.shared, (64, 64)
    transfer = (GL.GL_DEPTH_STENCIL, GL.GL_UNSIGNED_INT_24_8)
    old, got = rig.random("uint", 4096), np.zeros(4096, np.uint32)
    name = texture(rig, flat, "R8", size, old)
    glTexImage2D(flat, 0, GL.GL_DEPTH24_STENCIL8, *size, 0, *transfer, at(old))
    image = share(rig, "clCreateFromGLTexture", flat, 0, name, flags=CL.MEM_WRITE_ONLY)
    reported = rig.call.info("clGetImageInfo", image, CL.IMAGE_FORMAT).array(np.uint32)
    expect_equal(reported, [CL.DEPTH_STENCIL, CL.UNORM_INT24])
    expect(tuple(reported) in cl.image_formats(CL.MEM_OBJECT_IMAGE2D), "it is not listed")
    move(rig, "Acquire", image)
    read = (cl.queue, image, CL.TRUE, [0, 0, 0], [*size, 1], 0, 0, got, 0, None, None)
    expect_code(rig.raw.clEnqueueReadImage(*read), CL.INVALID_OPERATION)
    source = "kernel void far(write_only image2d_depth_t d) { write_imagef(d, (int2)(0), 1.0f); }"
    cl.launch(cl.kernel(cl.build(source), "far", image), 1)
    move(rig, "Release", image)
    glGetTexImage(flat, 0, *transfer, at(got))
    old[0] |= 0xFFFFFF00
    expect_equal(got, old, "depth and stencil")


@family.case("programs")
def programs(rig):
    def source_of(cl, text):
        return rig.call.info("clGetProgramInfo", cl.build(text), CL.PROGRAM_SOURCE).text

    plain = "kernel void k(read_only image2d_t image) {}"
    expect(source_of(rig.shared, plain) == plain, "a program with nothing emulated was changed")
    rig.cl.build("#if !cl_khr_gl_msaa_sharing || __LINE__ != 1\n#error\n#endif\n" + plain)
    log = rig.shared.expect_build_failure(plain.replace(")", ", image2d_msaa_t samples)"))
    expect("no other image type" in log, log)


# The sides of a texture's levels, its minifying filter, the level to share, and the answer.
LEVELS = {
    "whole_chain": ([4, 2, 1], "NEAREST_MIPMAP_NEAREST", 2, CL.SUCCESS),
    "chain_cut_short": ([4, 2], "NEAREST_MIPMAP_NEAREST", 0, CL.INVALID_GL_OBJECT),
    "chain_of_wrong_sizes": ([4, 3, 1], "NEAREST_MIPMAP_NEAREST", 0, CL.INVALID_GL_OBJECT),
    "integer_and_linear": ([4], "LINEAR", 0, CL.INVALID_GL_OBJECT),
    "undefined_level": ([4], "NEAREST", 1, CL.INVALID_GL_OBJECT),
    "above_q": ([4, 2, 1], "NEAREST", 3, CL.INVALID_MIP_LEVEL),
    "negative": ([4], "NEAREST", -1, CL.INVALID_MIP_LEVEL),
}


@family.case("levels.{name}", name=LEVELS)
def levels(rig, name):
    (sides, minify, level, code), flat = LEVELS[name], GL.GL_TEXTURE_2D
    texture_name = texture(rig, flat, "RGBA32UI", (4, 4), np.zeros(256, np.uint8))
    GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, gl(minify))
    for number, side in enumerate(sides):
        transfer = map(gl, FORMATS["RGBA32UI"][:2])
        GL.glTexImage2D(flat, number, GL.GL_RGBA32UI, side, side, 0, *transfer, None)
    made = rig.raw.clCreateFromGLTexture(rig.shared.handle, 0, flat, level, texture_name)
    expect_code(made, code)
    if made.handle:
        rig.call.own(made.handle, "MemObject")


@family.case("nothing_leaks")
def nothing_leaks(rig):
    name = buffer(rig, np.zeros(1 << 20, np.uint8))

    def resident_after_use():
        for _ in range(10):
            with rig.call.scope():
                cl = rig.new_context(rig.gl)
                memory = rig.call.clCreateFromGLBuffer(cl.handle, CL.MEM_READ_WRITE, name)
                for verb in ("Acquire", "Release"):
                    elsewhere(rig.call.enqueue, f"clEnqueue{verb}GLObjects", cl.queue, 1, [memory])
                cl.finish()
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    before = resident_after_use()
    growth = resident_after_use() - before
    expect(growth < 10 << 20, f"ten contexts left {growth >> 20} MiB behind")


@family.case("asynchronous_without_gl")
def asynchronous_without_gl(rig):
    first, second, third = rig.random("uchar", (3, 999))
    memory, cl = share(rig, "clCreateFromGLBuffer", buffer(rig, first)), rig.shared
    gate = cl.user_event()
    acquired = elsewhere(move, rig, "Acquire", memory, wait=[gate])
    GL.glBufferSubData(GL.GL_ARRAY_BUFFER, 0, second.nbytes, second)
    GL.glFinish()
    expect(cl.status(acquired) > CL.COMPLETE, "the acquire did not wait")
    rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
    expect_equal(cl.read(memory, second), second, "in CL")
    cl.write(memory, third)
    gate = cl.user_event()
    released = elsewhere(move, rig, "Release", memory, wait=[gate])
    expect_equal(buffer_bytes(999), second, "in GL, without a wait")
    rig.call.clSetUserEventStatus(gate, CL.COMPLETE)
    cl.wait(released)
    expect_equal(buffer_bytes(999), third, "in GL, after the wait")


@family.case("gl_state_untouched")
def gl_state_untouched(rig):
    size, flat = SIZES["2D"], GL.GL_TEXTURE_2D
    old, new = rig.random("uchar", (2, np.prod(size)))
    name, other = texture(rig, flat, "R8", size, old), texture(rig, flat, "R8", (1, 1), old)
    GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 8)
    enable = ctypes.CDLL("libOpenGL.so.0").glEnable
    image = share(rig, "clCreateFromGLTexture", flat, 0, name)
    enable(1)  # leaves an error flag
    exchange(rig, image, size, old, new)
    expect_equal(GL.glGetError(), GL.GL_INVALID_ENUM, "the pending error")
    expect_equal(GL.glGetIntegerv(GL.GL_TEXTURE_BINDING_2D), other, "the binding")
    expect_equal(GL.glGetIntegerv(GL.GL_PACK_ALIGNMENT), 8, "the alignment")


@family.case("reused_addresses")
def reused_addresses(rig):
    data, cl = np.zeros(64, np.uint8), rig.shared
    name = buffer(rig, data)
    for _ in range(20):
        with rig.call.scope():
            memory = share(rig, "clCreateFromGLBuffer", name)
            rig.call.clRetainMemObject(memory)
            rig.call.clReleaseMemObject(memory)
            move(rig, "Acquire", memory)
            move(rig, "Release", memory)
        with rig.call.scope():
            expect_code(rig.raw.clGetGLObjectInfo(cl.buffer(data), 0, 0), CL.INVALID_GL_OBJECT)
            kind = rig.call.info("clGetEventInfo", cl.user_event(), CL.EVENT_COMMAND_TYPE).number
            expect_equal(kind, CL.COMMAND_USER)
    for _ in range(3):
        with rig.call.scope():
            rig.new_context(rig.gl)
        with rig.call.scope():
            made = rig.raw.clCreateFromGLBuffer(rig.new_context().handle, CL.MEM_READ_ONLY, name)
            expect_code(made, CL.INVALID_CONTEXT)


@family.case("redefined_store_is_left_alone")
def redefined_store(rig):
    small, large = rig.random("uchar", 16), rig.random("uchar", 1 << 20)
    flat = GL.GL_TEXTURE_2D
    image = share(rig, "clCreateFromGLTexture", flat, 0, texture(rig, flat, "R8", (4, 4), small))
    GL.glTexImage2D(flat, 0, GL.GL_R8, 1024, 1024, 0, GL.GL_RED, GL.GL_UNSIGNED_BYTE, large)
    move(rig, "Acquire", image)
    rig.shared.write_image(image, small, (4, 4))
    move(rig, "Release", image)
    expect_equal(texels(flat, "R8", large), large)


@family.case("bad_gl_context")
def bad_gl_context(rig):
    properties = [CL.CONTEXT_PLATFORM, rig.platform_id, *rig.gl.cl_properties, 0]
    properties[properties.index(CL.GL_CONTEXT_KHR) + 1] = np.zeros(4096, np.uint8)
    made = rig.raw.clCreateContext(properties, 1, [rig.device_id], None, None)
    expect_code(made, CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR)
