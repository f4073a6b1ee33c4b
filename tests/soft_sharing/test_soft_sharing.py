from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clcheck_soft_sharing.extensions import extend_text, extend_versions

CASES = Path(__file__).with_name("copying_cases.py").read_text()
NAMES = st.lists(st.from_regex(rb"\Acl_(khr_gl_|khr_|ext_)[a-z0-9_]{1,40}\Z"), unique=True)
NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])


def emulate(clcheck, *arguments, **more):
    run = clcheck.install("copying_cases", CASES).run(*arguments, "--soft-sharing", "-j1", **more)
    assert run.code == 0, run.text
    return run


def test_every_bit_is_copied(clcheck):
    run = emulate(clcheck, "soft", driver="intel")  # it has depth images and two channels
    assert "[emulated sharing]" in run.stdout
    for id in ("soft.renderbuffer.RGBA32F", "soft.depth_stencil", "soft.texture.3D.RG16I"):
        assert run.statuses[id] == "pass"


def test_through_glx(clcheck, display):
    chosen = ("soft.*.RGBA32F", "soft.bad_gl_context", "soft.asynchronous_without_gl")
    run = emulate(clcheck, *chosen, "soft.depth_stencil", "--gl", "glfw", env=display)
    statuses = run.statuses
    assert statuses.pop("soft.depth_stencil") == "skip"  # the embedded driver lacks the format
    assert set(statuses.values()) == {"pass"}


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
    assert names == added + [name for name in own if not name.startswith(b"cl_khr_gl_")]
