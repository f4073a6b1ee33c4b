"""The CL and GL toolkit, on real drivers."""

from pathlib import Path

import pytest

from clcheck import Run
from harness import library

CASES = Path(__file__).with_name("toolkit_cases.py").read_text()
STATUS_BY_NAME = {"right": "pass", "wrong": "fail", "met": "pass", "unmet": "skip"}
GL_STATUSES = {
    "kit.gl.current_from_the_start": "pass",
    "kit.gl.share_group": "pass",
    "kit.gl.our_mistake": "error",
}


@pytest.fixture
def clcheck(clcheck):
    return clcheck.install("kit", CASES)


@pytest.mark.parametrize("driver", ["embedded", "intel", "oclgrind"])
def test_toolkit(clcheck, driver):
    run = clcheck.run("kit", "-x", "kit.gl", "-j", 1, driver=driver)
    assert run.statuses == {id: STATUS_BY_NAME[id.split(".")[-2]] for id in run.results}, run.text
    assert "1 of 2 outputs were never written" in run.results["kit.wrong.never_written"].message
    assert "nonsense" in run.results["kit.wrong.invalid_source"].message


def test_egl_needs_no_display(clcheck):
    run = clcheck.run("kit.gl", "-j", 1, env={"DISPLAY": ""})
    assert run.statuses == GL_STATUSES
    assert Run.load(run.folder).header.suites[0].properties["gl"].startswith("egl")


@pytest.mark.slow
def test_auto_goes_on_to_glfw(clcheck, display):
    no_egl = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none.json"}
    run = clcheck.run("kit.gl", "-j", 1, env=display | no_egl)
    assert run.statuses == GL_STATUSES
    assert "GL through glfw" in run.stdout


def test_without_gl_cases_skip_with_the_remedy(clcheck):
    run = clcheck.run("kit.gl", env={"DISPLAY": "", "__EGL_VENDOR_LIBRARY_FILENAMES": "/none.json"})
    assert run.code == 5
    reason = run.results["kit.gl.share_group"].message
    assert "libegl" in reason and "xvfb-run" in reason


def test_icd_reaches_a_khronos_loader_that_gl_would_load(clcheck):
    khronos_loader = library("intel").with_name("libOpenCL.so.1")
    env = {"SECOND_LOADER": str(khronos_loader), "LD_LIBRARY_PATH": str(khronos_loader.parent)}
    run = clcheck.run("loader", driver="intel", env=env)
    assert run.statuses == {"loader.second": "pass"}


def test_a_crash_while_gl_is_tried_cannot_leave_the_build_green(clcheck):
    source = """
    import os
    def clcheck_wrap_api(api): api.wraps("clCreateContext")(lambda *_: os.abort())
    """
    flags = ("--assume-extension", "cl_khr_gl_sharing", "--gl", "egl")
    run = clcheck.install("aborts", source).run("gl_sync.fence.status", *flags)
    assert run.statuses == {"clcheck.gl_set_up": "crash", "gl_sync.fence.status": "skip"}
    assert run.code == 1
