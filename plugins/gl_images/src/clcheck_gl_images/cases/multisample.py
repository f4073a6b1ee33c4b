"""cl_khr_gl_msaa_sharing."""

import numpy as np

from clcheck import CL, Family, Harm, Rig, expect_equal, extension
from clcheck.kit.images import random_codes
from clcheck_gl_images.checks import small
from clcheck_gl_images.drawing import Sample, multisample_texture
from clcheck_gl_images.formats import COMMON_FORMATS, DEPTH_FORMATS, Format, formats
from clcheck_gl_images.programs import image_program
from clcheck_gl_images.sharing import SHARES_IMAGES, Image, acquired, needs_of
from clcheck_gl_images.targets import MULTISAMPLE_TARGETS, Target
from clcheck_gl_images.texels import period_of
from clcheck_gl_images.verify import expect_read

family = Family(
    "gl_images.multisample",
    [*SHARES_IMAGES, extension("cl_khr_gl_msaa_sharing")],
    section="C#cl_khr_gl_msaa_sharing",
)

FORMATS = [*COMMON_FORMATS, *DEPTH_FORMATS]


def drawn_samples(rig: Rig, target: Target, format: Format, most: int) -> list[Sample]:
    """A texture with random codes in each sample, which GL has been seen to fetch again."""
    samples = multisample_texture(rig, target, format, small(target), most)
    for sample in samples:
        codes = random_codes(format.model, rig.rng, period_of(sample.size))
        if codes.dtype.kind == "f":  # a shader need only pass ordinary numbers on
            with np.errstate(invalid="ignore"):
                codes[~np.isfinite(codes) | (np.abs(codes) < np.finfo(codes.dtype).tiny)] = 1
        sample.fill(codes)
    for sample in samples:
        fetched = sample.download()
        if not np.allclose(fetched, sample.codes, rtol=0, atol=2 * sample.slack):  # in, and out
            raise RuntimeError(f"GL does not fetch what we drew into sample {sample.sample}")
    return samples


@family.case(
    "{target}.{format}",
    target=MULTISAMPLE_TARGETS,
    format=FORMATS,
    needs=needs_of,
    group="{target}",
    cell=("gl_images: multisample", "{format}", "{target}"),
)
def each_sample(rig: Rig, target: Target, format: Format) -> None:
    """A kernel reads each sample as GL drew it, and the queries give the number of samples."""
    for most in (2, 8):
        with rig.subcase(f"up to {most} samples"):
            samples = drawn_samples(rig, target, format, most)
            image = Image(samples[0], CL.MEM_READ_ONLY)
            count = np.zeros(1, np.int32)
            rig.call.clGetGLTextureInfo(image.handle, CL.GL_NUM_SAMPLES, 4, count, None)
            # The number that was asked for is right too, if GL rounded it up.
            if count[0] != min(most, len(samples)):
                expect_equal(count[0], len(samples), "CL_GL_NUM_SAMPLES")
            with acquired(rig.shared, image.handle):
                for sample in samples:
                    expect_read(sample, image.read(sample=sample.sample), slack=sample.slack)


@family.case(
    "kernel_queries.{target}.{format}",
    target=MULTISAMPLE_TARGETS,
    format=formats("rgba8 depth32f"),
    needs=needs_of,
    group="{target}",
    harm=Harm.QUERY,
    section="C#built-in-image-query-functions",
)
def kernel_queries(rig: Rig, target: Target, format: Format) -> None:
    """In a kernel, get_image_num_samples and the size functions describe the texture."""
    samples, context = multisample_texture(rig, target, format, small(target), 4), rig.shared
    image = Image(samples[0], CL.MEM_READ_ONLY)
    expected = np.array([len(samples), *small(target)], np.int32)
    program, out = image_program(context, rig.device, target, format), context.output(expected)
    with acquired(context, image.handle):
        context.launch(context.kernel(program, "measure", image.handle, out), 1)
        got = context.read(out, expected)
    if got[0] != min(4, len(samples)):  # as above
        expect_equal(got[0], expected[0], "get_image_num_samples")
    expect_equal(got[1:], expected[1:], "the width, the height and any number of layers")
