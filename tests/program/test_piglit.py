"""piglit's own files, where its package installs them."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from clcheck_probes.program.naming import program_files
from clcheck_probes.program.parser import load
from harness import TESTS, library, need

pytestmark = pytest.mark.slow

PIGLIT = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "") / "piglit"
# One of each kind of file and of argument, and one whose verdict is known to differ.
SAMPLE = {
    "atomic_add-local", "builtin-uchar-rotate-1.0.generated", "fdiv-modifiers-f32",
    "gegl-gamma-2-2-to-linear", "global-offset", "image-write-2d", "invalid-version-declaration",
    "macro-definitions", "sampler", "store-short4-local", "vload-half-global",
    "vloada_half-float-global",
}  # fmt: skip


@pytest.fixture(scope="module")
def files():
    need("piglit", (PIGLIT / "bin/cl-program-tester").exists())
    return program_files(PIGLIT / "tests/cl/program") + program_files(PIGLIT / "generated_tests/cl")


def test_every_file_parses(files):
    assert sum(len(load(path).tests) for path in files) > 3000


def test_a_sample_gets_the_verdicts_of_piglit(files):
    sample = [path for path in files if path.stem in SAMPLE]
    assert len(sample) > len(SAMPLE) / 2
    script = TESTS.parent / "benchmarks/piglit.py"
    command = [sys.executable, script, "--cold-only", "--icd", library("pocl"), *sample]
    compared = subprocess.run(command, capture_output=True, text=True)
    assert compared.returncode == 0, compared.stdout + compared.stderr
    assert " 0 verdicts match" not in compared.stdout
