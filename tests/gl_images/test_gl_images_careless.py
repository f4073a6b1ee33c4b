"""One run of a driver with many faults. Each case must name the one that is its own."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

DRIVER = Path(__file__).with_name("careless_mobile.py").read_text()
# For the cases of each pattern: their status, and a part of their message.
EXPECTED = {
    "gl_images.egl.part.*.face": ("fail", "texels wrong"),
    "gl_images.egl.part.*.level": ("fail", "expected an image of"),
    "gl_images.egl.memory_info": ("fail", "CL_MEM_CONTEXT"),
    "gl_images.egl.host_read": ("fail", "texels"),
    "gl_images.egl.read.2d.rgba8": ("pass", ""),
    "gl_images.egl.read.2d.rgba32f": ("warn", "the flags may depend on the format"),
    "gl_images.egl.errors.create.unknown_property": ("fail", "got CL_SUCCESS"),
    "gl_images.egl.errors.create.host_pointer_flag": ("fail", "got CL_SUCCESS"),
    "gl_images.egl.errors.create.contradictory_flags": ("fail", "got CL_INVALID_GL_OBJECT"),
    "gl_images.egl.errors.create.null_*": ("fail", "got CL_INVALID_GL_OBJECT"),
    "gl_images.egl.errors.create.destroyed_image": ("warn", "got CL_INVALID_GL_OBJECT"),
    "gl_sync.egl.*.wait_list.*": ("fail", "behind a user event"),
    "gl_sync.egl.fence.status": ("fail", "or CL_COMPLETE (0), got 1"),
    "gl_sync.egl.fence.already_signalled": ("fail", "or CL_COMPLETE (0), got 1"),
    "gl_sync.egl.fence.lifetime.sync_destroyed": ("fail", "but it came before"),
    "gl_sync.egl.fence.lifetime.event_released": ("fail", "EGL does not know it"),
    "gl_sync.egl.fence.errors.*": ("fail", "got CL_INVALID_VALUE"),
    "gl_images.write.2d_array.rgba32f": ("fail", "texels wrong"),
    "gl_images.write.2d.rgba32f": ("pass", "NaNs are not judged"),
    "gl_images.read.2d.rgba16f": ("pass", "subnormals are not judged"),
    # The emulation lists the extension, so this case runs only where that is hidden.
    "gl_images.errors.texture.multisample_without_extension": ("pass", ""),
}


def test_each_fault_is_found_and_what_is_open_is_not_blamed(clcheck):
    flags = ("--soft-sharing", "--gl", "egl", "--gl-api", "es", "-j", 1, "-p", "no:html")
    run = clcheck.install("careless", DRIVER).run(*EXPECTED, *flags)
    for pattern, (status, words) in EXPECTED.items():
        found = [each for id, each in run.results.items() if fnmatchcase(id, pattern)]
        assert found, pattern
        for each in found:
            assert (str(each.status), words in each.message) == (status, True), each
