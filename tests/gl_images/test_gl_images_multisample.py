"""No driver at hand shares multisample textures, so each half is checked on its own."""

import shutil
import subprocess

import pytest

from clcheck_gl_images.formats import formats
from clcheck_gl_images.programs import image_defines, source
from clcheck_gl_images.targets import MULTISAMPLE_TARGETS
from harness import need

GL_HALF = """
    from clcheck import Family, expect, opengl
    from clcheck_gl_images.cases.multisample import FORMATS, drawn_samples
    from clcheck_gl_images.targets import MULTISAMPLE_TARGETS

    family = Family("samples", [opengl()])

    @family.case("{target}.{format}", target=MULTISAMPLE_TARGETS, format=FORMATS)
    def drawn(rig, target, format):
        samples = drawn_samples(rig, target, format, 4)
        distinct = {sample.download().tobytes() for sample in samples}
        expect(len(distinct) == len(samples) > 1, "the samples do not differ")

    def clcheck_families():
        return [family]
"""


def test_gl_fetches_each_sample_as_it_was_drawn(clcheck):
    run = clcheck.install("samples", GL_HALF).run("samples", "-j", 1)
    assert list(run.statuses.values()) == ["pass"] * 28, run.text


@pytest.mark.parametrize("target", MULTISAMPLE_TARGETS, ids=str)
@pytest.mark.parametrize("format", formats("rgba8 rgba8i rgba8ui depth16"), ids=str)
def test_clang_compiles_the_kernel(target, format):
    need("clang", shutil.which("clang"))
    defines = [f"-D{name}={value}" for name, value in image_defines(target, format, False).items()]
    command = ["clang", "-xcl", "-cl-std=CL2.0", "--target=spir64", "-Werror", "-S", "-emit-llvm"]
    compiled = subprocess.run(
        [*command, *defines, "-o-", "-"],
        input=source("kernels/image.cl"),
        capture_output=True,
        text=True,
    )
    assert compiled.returncode == 0, compiled.stderr
    assert "_msaa_" in compiled.stdout
