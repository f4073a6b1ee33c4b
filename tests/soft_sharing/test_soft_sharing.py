from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL
from clcheck_soft_sharing.extensions import extend_text, extend_versions
from clcheck_soft_sharing.keeping import CONVERSIONS

CASES = Path(__file__).with_name("copying_cases.py").read_text()
NAMES = st.lists(
    st.from_regex(rb"\Acl_(khr_gl_|khr_egl_|khr_x|ext_)[a-z0-9_]{1,40}\Z"), unique=True
)
REPLACED = (b"cl_khr_gl_", b"cl_khr_egl_")
NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])


def emulate(clcheck, *arguments, **more):
    run = clcheck.install("copying_cases", CASES).run(*arguments, "--soft-sharing", "-j1", **more)
    assert run.code == 0, run.text
    return run


@pytest.mark.slow
def test_every_bit_is_copied(clcheck):
    run = emulate(clcheck, "soft", driver="intel")  # it has depth images and two channels
    assert "[emulated sharing]" in run.stdout
    for id in ("soft.renderbuffer.RGBA32F", "soft.depth_stencil", "soft.texture.3D.RG16I"):
        assert run.statuses[id] == "pass"


def test_through_glx(clcheck, display):
    chosen = ("soft.*.RGBA32F", "soft.bad_gl_context", "soft.asynchronous_without_gl")
    run = emulate(
        clcheck, *chosen, "soft.depth_stencil", "soft.programs", "--gl", "glfw", env=display
    )
    assert set(run.statuses.values()) == {"pass"}


def test_off_without_the_flag(clcheck):
    run = clcheck.install("copying_cases", CASES).run("soft.reused_addresses")
    assert run.results["soft.reused_addresses"].message == "needs cl_khr_gl_sharing"
    assert "emulated" not in run.stdout


@given(NAMES)
def test_both_extension_lists_agree(own):
    added = [b"cl_khr_gl_sharing", b"cl_khr_gl_event"]
    text = extend_text(b" ".join(own) + b"\0", added)
    versions = extend_versions(np.array([(1, name) for name in own], NAME_VERSION).tobytes(), added)
    names = text.removesuffix(b"\0").split(b" ")
    assert names == np.frombuffer(versions, NAME_VERSION)["name"].tolist()
    assert names == added + [name for name in own if not name.startswith(REPLACED)]


@pytest.mark.parametrize("format", CONVERSIONS, ids=str)
def test_what_a_kernel_leaves_alone_comes_back_bit_for_bit(format):
    data = np.random.default_rng(0).integers(0, 256, 1 << 18, np.uint8)
    floats = CONVERSIONS[format].to_floats(data).astype(np.float32).ravel()
    assert CONVERSIONS[format].from_floats(floats, data.copy).tobytes() == data.tobytes()


def test_floats_saturate_on_their_way_to_gl():
    floats = np.array([np.nan, 2, -np.inf, 0.5], np.float32)
    srgb, ten_bits = (
        CONVERSIONS[CL.sRGBA, CL.UNORM_INT8],
        CONVERSIONS[CL.RGBA, CL.UNORM_INT_101010_2],
    )
    assert srgb.from_floats(floats, None).tolist() == [[0, 255, 0, 128]]
    assert ten_bits.from_floats(floats, None).tolist() == [2 << 30 | 1023 << 10]
