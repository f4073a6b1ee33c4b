"""The emulation replaces the multisample types, so a real compiler has to see the kernels too."""

import shutil
import subprocess

import pytest

from clcheck_gl_images.formats import formats
from clcheck_gl_images.programs import image_defines, source
from clcheck_gl_images.targets import MULTISAMPLE_TARGETS
from harness import need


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
