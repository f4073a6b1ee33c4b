"""probes.math and the GL families blame no correct device of another kind."""

import pytest

from clcheck import Status
from harness import Clcheck
from simulated.numbers import EVERY_DEVICE

pytestmark = pytest.mark.slow

MATH = """
    mad.float sign.float fma.half add.half fdim.half exp.half frexp.half sqrt.double clz.long
    dot_4x8packed_uu_uint.uint
"""
GL_IMAGES = """
    read.2d.rgba8 read.3d.r32f write.3d.r32f read.2d_array.rgba8 write.2d_array.rgba8
    write.cube_neg_z.rgba32f usage.cleared.2d usage.several_queues other_faces.cube_pos_x
    missing_channels.3d.read_imagef host.read.3d host.fill.2d_array queries.image_info.3d
    errors.texture.other_target buffers.read.half buffers.write.long16 depth.drawn.2d.depth16
"""
GL_SYNC = """
    release.info release.after_kernel fence.callback fence.refused_by.clEnqueueTask
    hazard.gl_reads_cl_writes.buffer.event
"""
# Under `--level full`, and with these samples, some blocks and images are larger than 1 MB.
FLAGS = ("--soft-sharing", "--gl=egl", "--level=full", "--math-samples=24000", "-j", 1)
CASES = [
    f"{family}.{name}"
    for family, names in {"probes.math": MATH, "gl_images": GL_IMAGES, "gl_sync": GL_SYNC}.items()
    for name in names.split()
]
AS_1_2 = {"needs OpenCL 2.0 or later": 1, "needs cl_khr_integer_dot_product and OpenCL C 3.0": 1}
NO_MAD = {"needs the full profile: the embedded one sets no limit": 1}
# What each device lacks, as its skips say, and how many of the cases need that.
LACKS = {
    "no_compiler": {"needs a compiler": 26},
    "small_allocations": NO_MAD,
    "small_work_items": {},
    "embedded_1_2": {
        "needs 3D images": 6,
        "needs cles_khr_2d_image_array_writes": 1,
        **AS_1_2,
        **NO_MAD,
    },
    "rough_mad": AS_1_2,
    "negative_sign_of_nan": {},
    "least_halves": {},
}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return Clcheck(tmp_path_factory.mktemp("bare")).run(*CASES, *FLAGS, driver="intel").results


@pytest.mark.parametrize("name", LACKS)
def test_no_false_blame(clcheck, bare, name):
    run = clcheck.run(*CASES, *FLAGS, simulate=EVERY_DEVICE[name], driver="intel")
    assert run.results.keys() == set(CASES)
    wrong = {id for id, each in run.results.items() if each.status.went_wrong}
    assert not {id for id in wrong if not bare[id].status.went_wrong}, run.text

    skips = [each.message for each in run.results.values() if each.status is Status.SKIP]
    assert {why: skips.count(why) for why in skips} == LACKS[name]
    passes = [each for each in run.results.values() if each.status is Status.PASS]
    assert len(passes) >= (len(CASES) - len(skips)) * 3 // 4, run.text
    if name == "rough_mad":
        assert run.statuses["probes.math.mad.float"] == "warn"
