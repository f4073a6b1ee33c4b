"""The family on real drivers, emulated. test_scripts.py runs all of it on the embedded one."""

import re

import pytest

from clcheck import Status

pytestmark = pytest.mark.slow


def _flags(binding):
    return ("--soft-sharing", "--gl", binding, "-j", 1)


SHARING = _flags("egl")
SAMPLE = [
    f"gl_images.{pattern}"
    for pattern in (
        "*.2d.rgba8",
        "*.renderbuffer.rgba16f",
        "*.cube_neg_y.r8",
        "usage.contexts",
        "lifetime.release",
        "errors.context*",
        "queries.context",
    )
]

REFUSING = """
    from clcheck import CL, Made

    def clcheck_wrap_api(api):
        api.wraps("clCreateFromGLTexture")(lambda *_: Made(0, CL.INVALID_GL_OBJECT))
"""


def passes(run):
    return {id for id, status in run.statuses.items() if status == "pass"}


def test_intel_holds_its_baseline(clcheck):
    topics = ("read", "write", "every_code", "nan", "depth", "usage", "errors.host_commands")
    patterns = [f"gl_images.{topic}" for topic in topics]
    like_2d = ("-x", "*.cube_*", "-x", "*.rectangle.*")
    run = clcheck.holds_baseline(*patterns, *like_2d, *SHARING, driver="intel")
    # What the embedded driver has to skip, or has only through a format that stands in.
    assert passes(run) >= {
        "gl_images.read.2d.srgb8_alpha8",
        "gl_images.write.3d.rg16f",
        "gl_images.read.2d_array.depth24_stencil8",
        "gl_images.write.2d.depth16",
        "gl_images.depth.drawn.renderbuffer.depth32f",
        "gl_images.errors.host_commands.depth_stencil",
    }


@pytest.mark.parametrize("name", ["embedded", "intel"])
def test_through_glfw(clcheck, display, name):
    run = clcheck.holds_baseline(*SAMPLE, *_flags("glfw"), driver=name, env=display)
    assert "GL through glfw" in run.text
    assert "gl_images.write.renderbuffer.rgba16f" in passes(run)


def test_our_kernels_stay_within_bounds(clcheck):
    cases = ("gl_images.read.1d.r32f", "gl_images.write.3d.rgba8i", "gl_images.buffers.*.short*")
    run = clcheck.run(*cases, *SHARING, driver="oclgrind")
    assert set(run.statuses.values()) == {"pass"}, run.text
    assert not [each.output for each in run.results.values() if "Invalid" in each.output]


def test_large_images_count_what_they_compared(clcheck):
    cases = ("gl_images.ladder.*.2d.rgba8", "gl_images.limits.write.1d_array.r8")
    run = clcheck.run(*cases, "--level", "full", *SHARING, driver="intel")
    assert list(run.statuses.values()) == ["pass"] * 3, run.text
    texels = sum(side * (side + 1) for side in (6, 13, 27, 54, 108, 216, 432, 864))
    measures = run.results["gl_images.ladder.read.2d.rgba8"].measures
    assert [each.value for each in measures] == [8, texels]


def test_a_format_that_the_device_lacks_is_a_skip_that_names_it(clcheck):
    result = clcheck.run("gl_images.read.2d.rg8", *SHARING).results["gl_images.read.2d.rg8"]
    assert result.status is Status.SKIP
    assert "CL_RG / CL_UNORM_INT8, for GL_RG8" in result.message


def test_other_refusals_fail_if_the_format_is_listed_and_warn_if_not(clcheck):
    cases = [f"gl_images.read.2d.{name}" for name in ("rgba8", "rg8", "rgb10_a2")]
    run = clcheck.install("refusing", REFUSING).run(*cases, *SHARING)
    assert [run.statuses[id] for id in cases] == ["fail", "warn", "skip"], run.text


def test_levels_that_are_never_shared_give_no_pass(clcheck):
    refusing = REFUSING.replace("INVALID_GL_OBJECT", "INVALID_MIP_LEVEL")
    run = clcheck.install("refusing", refusing).run("gl_images.mipmap.*.base_level", *SHARING)
    assert list(run.statuses.values()) == ["skip"] * 2, run.text


def test_a_device_older_than_the_functions_that_we_call_is_not_blamed(clcheck):
    source = """
    from clcheck import CL
    from faults.tools import alter_answer

    def clcheck_wrap_api(api):
        def age(_, text):
            text[7:10] = list(b"1.1")

        alter_answer(api, "Device", CL.DEVICE_VERSION, "u1", age)
    """
    run = clcheck.install("old", source).run("gl_images.read.2d.r8", "gl_sync.release", *SHARING)
    assert {each.message for each in run.results.values()} == {"needs OpenCL 1.2 or later"}


def test_without_sharing_everything_is_skipped(clcheck):
    run = clcheck.run("gl_images", "-j", 1)
    assert (run.code, set(run.statuses.values())) == (5, {"skip"})


def test_a_failure_names_its_pattern_and_attaches_pictures(clcheck):
    case, fault = "gl_images.read.2d.rgba8", "gl_images.red_and_blue_swapped"
    run = clcheck.install("faults").run(case, "--fault", fault, *SHARING)
    result = run.results[case]
    assert "channels swapped: got BGRA" in result.message
    kept = {(run.folder / path).name for path in result.attachments if (run.folder / path).exists()}
    views = ("expected", "got", "difference")
    assert kept >= {f"{view}.{suffix}" for view in views for suffix in ("png", "npy")}


TEN_BITS = """
    import numpy as np
    from clcheck import GL, Family, expect_close, opengl
    from clcheck_gl_images.formats import FORMATS
    from clcheck_gl_images.surfaces import filled
    from clcheck_gl_images.targets import TEXTURE_2D

    family = Family("ten_bits", [opengl()])

    @family.case("meaning")
    def meaning(rig):
        surface = filled(rig, TEXTURE_2D, FORMATS["rgb10_a2"], (9, 7))
        got = GL.glGetTexImage(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, GL.GL_FLOAT)
        ideal = surface.format.model.colours(surface.codes)
        expect_close(np.reshape(got, (-1, 4)), ideal, 1e-6)

    def clcheck_families():
        return [family]
"""


def test_gl_agrees_on_rgb10_a2(clcheck):
    run = clcheck.install("ten_bits", TEN_BITS).run("ten_bits", "-j", 1)
    assert run.statuses == {"ten_bits.meaning": "pass"}, run.text


def test_cl_is_not_blamed_for_a_negative_zero_that_gl_loses(clcheck):
    lossy = """
        import numpy as np
        from clcheck_gl_images.surfaces import Texture

        upload, download = Texture._upload, Texture._download

        def lossy_upload(self, pixels):
            lost = self.target.name == "2d"
            upload(self, np.where(pixels == 0, 0, pixels) if lost else pixels)

        def lossy_download(self, pixels):
            download(self, pixels)
            if self.target.name == "rectangle":
                pixels[pixels == 0] = 0

        Texture._upload, Texture._download = lossy_upload, lossy_download
    """
    cases = ("gl_images.read.2d.rgba32f", "gl_images.write.rectangle.rgba16f")
    run = clcheck.install("lossy", lossy).run(*cases, *SHARING)
    assert run.statuses == dict.fromkeys(cases, "pass"), run.text
    assert all("GL alone loses them" in each.message for each in run.results.values())


@pytest.mark.parametrize(
    ("fault", "status"), [("nan_written_as_minus_one", "warn"), ("unorm_write_truncates", "fail")]
)
def test_before_3_1_only_the_nan_among_written_values_is_a_warning(clcheck, fault, status):
    case = "gl_images.nan.rgba16_snorm"
    run = clcheck.install("faults").run(case, "--fault", f"gl_images.{fault}", *SHARING)
    assert run.statuses == {case: status}, run.text


def test_a_failure_is_named_alike_whatever_the_seed_and_the_limits(clcheck):
    def names(*flags):
        cases = ("gl_images.limits.read.1d_array.rgba8", "gl_images.ladder.read.1d.rgba32f")
        fault = ("--fault", "gl_images.red_and_blue_swapped", "--level", "full")
        run = clcheck.run(*cases, *fault, *flags, *SHARING)
        text = "\n".join(run.results[id].message for id in cases)
        return [re.sub(r"\d+ of \d+", "", line) for line in text.splitlines() if "kernel:" in line]

    narrow = """
        import numpy as np
        from clcheck import CL
        from clcheck.testing import replace_answer as report

        def clcheck_wrap_api(api, config):
            for limit in (CL.DEVICE_IMAGE2D_MAX_WIDTH, CL.DEVICE_IMAGE_MAX_ARRAY_SIZE):
                report(api, "Device", limit, np.uintp(100 + config.option.seed))
    """
    clcheck.install("faults").install("narrow", narrow)
    first = names("--seed", 1)
    assert first == names("--seed", 2)
    labels = ["largest", "widest", "most layers", *(f"rung {n}" for n in range(1, 9))]
    assert [line.partition(":")[0] for line in first] == labels
