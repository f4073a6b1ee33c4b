"""Both GL families on OpenGL ES, and how the API and the GL device are chosen."""

import re

import numpy as np
import pytest

from clcheck.kit.images import random_codes
from clcheck_gl_images.es import codes_of
from clcheck_gl_images.formats import FORMATS

pytestmark = pytest.mark.slow

SOFT = ("--soft-sharing", "-j", 1)
ON_ANY_ES = [
    "gl_images.write.2d.rgba8_snorm",
    "gl_images.write.2d.srgb8_alpha8",
    "gl_images.write.2d.depth24_stencil8",
    "gl_images.write.renderbuffer.rgba16f",
    "gl_images.mipmap.write.cube_neg_y.rgba32f",
    "gl_images.mipmap.write.base_level",
    "gl_images.depth.drawn.renderbuffer.depth32f",
    "gl_images.host.write.3d",
    "gl_images.buffers.host.map",
    "gl_images.usage.contexts.separate_share_groups",
    "gl_images.errors.texture.unlisted_format",
    "gl_sync.hazard.gl_reads_cl_writes.texture.event",
]
# With the reason for which ES 3.0 skips each.
ON_ES_3_2 = {
    "gl_images.write.2d.rgba16": "needs GL_EXT_texture_norm16",
    "gl_images.write.buffer.rgba8": "needs OpenGL ES 3.2 or later",
    "gl_images.depth.stencil_kept.depth24_stencil8": "needs OpenGL ES 3.1 or later",
    "gl_images.multisample.2d_array.depth24_stencil8": "needs OpenGL ES 3.2 or later",
    "gl_sync.stripes.explicit": "needs OpenGL ES 3.2 or later",
}
ON_NO_ES = {
    "gl_images.read.1d.rgba8": "needs desktop OpenGL: ES has no GL_TEXTURE_1D",
    "gl_images.errors.texture.level_below_base": "needs desktop OpenGL: with ES, the levels that "
    "may be shared begin at 0",
    "gl_sync.cl_event.info": "needs desktop OpenGL",
}
CASES = [*ON_ANY_ES, *ON_ES_3_2, *ON_NO_ES]


def skips(run):
    assert run.code == 0, run.text
    return {id: each.message for id, each in run.results.items() if str(each.status) == "skip"}


FOR_DESKTOP = """
    from clcheck import Family, gl_sharing

    family = Family("vendor", [gl_sharing()])
    family.case("desktop")(lambda rig: None)

    def clcheck_families():
        return [family]
"""


def test_es_3_0_by_the_flag(clcheck):
    old = {"MESA_GLES_VERSION_OVERRIDE": "3.0"}
    clcheck.install("vendor", FOR_DESKTOP)
    run = clcheck.run(*CASES, "vendor", *SOFT, "--gl", "egl", "--gl-api", "es", env=old)
    assert skips(run) == ON_ES_3_2 | ON_NO_ES | {"vendor.desktop": "needs desktop OpenGL"}
    assert ", OpenGL ES 3.0" in run.stdout


def test_es_through_glx_because_there_is_nothing_else(clcheck, display):
    no_desktop = {**display, "MESA_GL_VERSION_OVERRIDE": "2.1"}
    run = clcheck.run(*CASES, "gl_images.egl.host_read", *SOFT, "--gl", "glfw", env=no_desktop)
    without_egl = {"gl_images.egl.host_read": "needs a GL context of EGL: try --gl egl"}
    assert skips(run) == ON_NO_ES | without_egl
    assert "GL through glfw" in run.stdout and ", OpenGL ES 3.2" in run.stdout


def test_a_device_that_shares_egl_images_alone(clcheck):
    mobile = """
        import numpy as np
        from clcheck import CL
        from clcheck.testing import change_extensions, replace_answer

        def clcheck_wrap_api(api):
            change_extensions(api, remove=["cl_khr_gl_sharing", "cl_khr_gl_event"])
            replace_answer(api, "MemObject", CL.MEM_FLAGS, np.uint64(CL.MEM_READ_ONLY))
    """
    fence = "gl_sync.egl.fence.info"
    cases = (
        "gl_images.egl.part",
        "gl_images.egl.memory_info",
        "gl_sync.egl.release",
        "gl_sync.egl.*_reads_*.image.finish",
        fence,
    )
    run = clcheck.install("mobile", mobile).run(
        *cases, *SOFT, env={"MESA_GL_VERSION_OVERRIDE": "2.1"}
    )
    assert skips(run) == {fence: "needs cl_khr_gl_sharing"}
    assert run.statuses["gl_images.egl.memory_info"] == "warn"


SEVERAL = """
    from clcheck import CL, GLBinding, GLUnavailable
    from clcheck.gl import egl, trial
    from clcheck.testing import replace_answer
    import numpy as np

    UUID, real_uuids, opened = np.arange(16, dtype="u1"), trial._gl_uuids, []

    def clcheck_gl_bindings():
        (real,) = egl.clcheck_gl_bindings()

        def open(index, share, es=False):
            if index == 2 and not es:
                raise GLUnavailable("it has ES alone")
            opened.append(index)
            return (real.open_es if es else real.open)(0, share)

        yield GLBinding("several", "egl", lambda: 3, open, lambda *given: open(*given, True))

    def clcheck_wrap_api(api):
        replace_answer(api, "Device", CL.DEVICE_UUID_KHR, UUID)

    trial._gl_uuids = lambda: [UUID.tobytes() if opened[-1] == 2 else one for one in real_uuids()]
"""


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        ((), r"through several, device 2: .*, OpenGL ES"),
        (("--gl-device", 1), r"through several, device 1: .*\)\n"),
        (("--gl-device", 3), "there is no GL device 3, only 3"),
    ],
    ids=["by_uuid", "by_flag", "absent"],
)
def test_which_gl_device_is_chosen(clcheck, flags, chosen):
    case = ("gl_images.queries.context.properties", "--gl", "several")
    run = clcheck.install("several", SEVERAL).run(*case, *flags, *SOFT, driver="intel")
    assert re.search(chosen, run.text), run.text


@pytest.mark.parametrize("format", FORMATS.values(), ids=str)
def test_codes_are_found_again_from_what_a_shader_fetches(format):
    model = format.model
    codes = random_codes(model, np.random.default_rng(0), 5000)
    with np.errstate(invalid="ignore"):
        bits = model.colours(codes).astype(model.colour_type).view(np.uint32)
    assert not format.equivalent(codes).rejects(codes_of(format, bits)).any()
