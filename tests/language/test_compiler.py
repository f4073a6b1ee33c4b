"""language.compiler: its host side, its kernels' soundness, and a bug that a driver shipped."""

import re
import shutil
import subprocess
from collections import defaultdict
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck import Failure
from clcheck.kit.types import FLOAT_TYPES
from clcheck_language.compiler import contraction, macros
from clcheck_language.compiler.advertised.names import EXTENSIONS, FEATURES, case_id
from clcheck_language.compiler.advertised.uses import probes_of
from clcheck_language.compiler.common import family
from clcheck_language.compiler.probes import Probe, at_least, judge, program_text
from harness import need

AREA = "language.compiler"


@settings(max_examples=20)
@given(st.sampled_from(FLOAT_TYPES), st.integers(0, 2**32))
def test_operands_tell_one_rounding_from_two_in_either_mode(type, seed):
    a, b, c, apart, fused = contraction.operands(type, np.random.default_rng(seed), 8)
    assert (a * b + c == apart).all() and (apart != fused).all()
    assert (np.abs([apart, fused]) >= type.finfo.tiny).all()
    for row in zip(a, b, c, a * b, fused, strict=True):
        x, y, z, rounded, once = (Fraction(float(each)) for each in row)
        assert x * y + z == once
        assert rounded < x * y  # so rounding toward zero gives the same


def test_the_mathematical_constants_are_correctly_rounded():
    gmpy2 = pytest.importorskip("gmpy2")
    with gmpy2.context(precision=200):
        pi, log, sqrt = gmpy2.const_pi(), gmpy2.log, gmpy2.sqrt
        exact = [gmpy2.exp(1), 1 / log(2), 1 / log(10), log(2), log(10), pi, pi / 2, pi / 4]
        exact += [1 / pi, 2 / pi, 2 / sqrt(pi), sqrt(2), 1 / sqrt(2)]
    assert list(macros._MATH_CONSTANTS.values()) == [float(each) for each in exact]


def test_a_failure_names_each_wrong_probe_and_an_unwritten_one_is_wrong():
    probes = [Probe("right", "1", 1), Probe("sum", "2 + 2", 4), Probe("open", "n", at_least(1))]
    with pytest.raises(Failure) as failure:
        judge(probes, [1, 5, 0x5EED_F00D])
    assert failure.value.symptoms == ["open", "sum"]
    assert str(failure.value) == "2 + 2: expected 4, got 5\nn: expected at least 1, got nothing"


def test_all_that_can_be_advertised_is_used_but_for_what_the_manual_lists():
    ids = {case.id for case in family}
    unused = {name for name in [*EXTENSIONS, *FEATURES] if f"{AREA}.{case_id(name)}" not in ids}
    assert unused == {
        "cl_khr_device_enqueue_local_arg_types",
        "cl_khr_gl_msaa_sharing",
        "cl_khr_kernel_clock",  # its three features have the cases
        "cl_khr_mipmap_image",
        "cl_khr_mipmap_image_writes",
        "cl_khr_srgb_image_writes",
    }


# No driver here has these, or gets through them. Clang's header lacks the asynchronous copies.
DECLARATIONS = {
    "cl_khr_extended_async_copies": """
        event_t async_work_group_copy_2D2D(local void *, size_t, const global void *, size_t,
            size_t, size_t, size_t, size_t, size_t, event_t);
        event_t async_work_group_copy_3D3D(local void *, size_t, const global void *, size_t,
            size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, event_t);""",
    "cl_khr_async_work_group_copy_fence": "void async_work_group_copy_fence(cl_mem_fence_flags);",
    "cl_khr_subgroup_ballot": "",
    "cl_khr_subgroup_rotate": "",
}


@pytest.mark.parametrize("name", DECLARATIONS)
def test_clang_takes_the_uses_that_no_driver_here_runs(name):
    clang = shutil.which("clang-15") or shutil.which("clang-19")
    need("spirv-tools", clang)
    device = SimpleNamespace(
        extensions={"cl_khr_fp16", "cl_khr_fp64"}, profile="FULL_PROFILE", limits=defaultdict(int)
    )
    text = DECLARATIONS[name] + "\n" + program_text(probes_of(name, device))
    command = [clang, "-xcl", "-cl-std=CL2.0", "--target=spir64", "-fsyntax-only", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_quoted_include_path_is_found_on_the_driver_that_has_the_bug(clcheck):
    cases = [f"{AREA}.options.include.{form}" for form in ("quoted", "quoted_with_spaces")]
    run = clcheck.run(*cases, "-j", 1)
    assert list(run.statuses.values()) == ["fail", "fail"]
    assert all("'answer.h' file not found" in each.message for each in run.results.values())


def test_oclgrind_finds_no_race_and_no_stray_access(clcheck):
    parts = ["advertised", "contraction.*.float", "limits.local_*", "options.opt_disable"]
    run = clcheck.run(
        *(f"{AREA}.{part}" for part in parts),
        "--in-process",  # so that Oclgrind's reports come out on stderr
        driver="oclgrind",
        env={"OCLGRIND_DATA_RACES": "1"},
    )
    assert run.code == 0 and list(run.statuses.values()).count("pass") > 15, run.text
    assert not re.search("Invalid|data race|divergence", run.text), run.text
