"""vk_sharing on the emulation: correct, careless, and with parts of Vulkan missing."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL, Device, InteropDevice
from clcheck_soft_sharing.answers import Refusal
from clcheck_soft_sharing.vulkan.emulation import read_properties
from clcheck_vk_sharing.interop import lists
from clcheck_vk_sharing.shapes import FORMATS
from harness import Clcheck, need
from vk_sharing import altered

pytestmark = pytest.mark.slow

SOFT = ("--soft-sharing", "-j", 1, "-p", "no:html")
ONE = "vk_sharing.buffers.fill"
# What may differ between builds of PoCL. Any other skip would hide a case from CI.
FORMAT_SKIPS = ("needs CL_", "needs cl_khr_depth", "needs cl_khr_srgb", "needs right conversions")


@pytest.fixture(autouse=True, scope="module")
def lavapipe():
    need("lavapipe", list(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))


def short(run):
    return {id.removeprefix("vk_sharing."): each for id, each in run.results.items()}


@pytest.fixture(scope="module")
def quick(tmp_path_factory, lavapipe):
    """The quick level on a platform of two devices, with other families in the same worker."""
    others = ("runtime.semaphores.payload", "runtime.identity.cl_khr_device_uuid")
    clcheck = Clcheck(tmp_path_factory.mktemp("quick"))
    clcheck.install("after_vulkan", AFTER_VULKAN)
    env = {"POCL_DEVICES": "pthread pthread"}
    return clcheck.run("vk_sharing", *others, "zz_after", "--device", 0, *SOFT, env=env)


AFTER_VULKAN = """
from clcheck import CL, Family, expect, shares_with

family = Family("zz_after")


def listed(rig):
    return "cl_khr_semaphore" in rig.info(CL.DEVICE_EXTENSIONS).text.split()


@family.case("a_shares", needs=[shares_with("vk")], group="both")
def shares(rig):
    rig.resource("vk")
    expect(listed(rig), "the emulation is hidden")


@family.case("b_plain", group="both")
def plain(rig):
    expect(not listed(rig), "the emulation shows")


def clcheck_families():
    yield family
"""


def test_every_case_passes_on_the_emulation(quick):
    assert quick.code == 0 and "[emulated sharing]" in quick.text, quick.text
    ours = [each for id, each in quick.results.items() if id.startswith("vk_sharing.")]
    skips = [each for each in ours if each.status == "skip"]
    assert len(ours) > 450 and len(skips) < 50
    for each in skips:
        assert ".formats." in each.id and each.message.startswith(FORMAT_SKIPS), each
    # A loaded machine may close a race.
    assert all("never open" in each.message for each in ours if each.status == "warn")


def test_other_families_do_not_see_the_emulation(quick):
    assert quick.results["runtime.semaphores.payload"].message == "needs cl_khr_semaphore"
    assert quick.statuses["runtime.identity.cl_khr_device_uuid"] == "skip"
    assert quick.statuses["zz_after.a_shares"] == quick.statuses["zz_after.b_plain"] == "pass"


def test_a_careless_driver_fails_where_it_should_and_is_always_released(clcheck):
    buffer, acquire = "errors.clCreateBufferWithProperties", f"errors.{altered.ACQUIRE}"
    expected = {
        "queries.device.semaphore_types": "CL_INVALID_VALUE",
        "queries.platform.semaphore_types": "CL_INVALID_VALUE",
        "queries.semaphore.imported": "CL_SEMAPHORE_EXPORTABLE_KHR",
        "queries.payload.cl": "the payloads",
        "queries.memory_properties.buffer": "the size of the answer",
        "events.acquire.queries": "CL_COMMAND_MARKER",
        "events.acquire_nothing.queries": "got CL_INVALID_VALUE",
        f"{buffer}.empty_file": "got 0x3e7",
        f"{buffer}.beyond_the_payload": "got 0x1",
        f"{buffer}.repeated_handle": "got CL_SUCCESS",
        f"{buffer}.device_list_alone": "got CL_SUCCESS",
        f"{buffer}.alloc_host_ptr": "got CL_SUCCESS",
        f"{acquire}.ordinary_buffer": "got CL_SUCCESS",
        f"{acquire}.ordinary_second": "got CL_SUCCESS",
    }
    # This driver aborts unless these give back what they acquired.
    tidy = (
        f"{acquire}.valid",
        f"errors.{altered.RELEASE}.null_queue",
        "events.acquire.wait_list",
    )
    rest = ("lifetimes.never_released", f"{buffer}.two_handle_types", "semaphores.reset.cl")
    cases = (f"vk_sharing.{id}" for id in (*expected, *tidy, *rest))
    results = short(clcheck.run(*cases, *SOFT, fault=altered.careless))
    for id, words in expected.items():
        assert results[id].status == "fail" and words in results[id].message, results[id]
    assert [results[id].status for id in tidy] == ["pass"] * len(tidy)
    assert [results[id].status for id in rest] == ["crash", "skip", "pass"]
    assert "1.0.1 or later; the device has 1.0.0" in results[rest[1]].message


def test_a_call_that_blocks_keeps_the_order_or_is_named(clcheck):
    race, kept = "hazards.vulkan_reads_cl_writes", "kept the order"
    expected = {
        f"{race}.buffer.kernel": ("pass", f"{altered.SIGNAL} {kept}"),
        f"{race}.image.kernel": ("pass", f"{altered.RELEASE} {kept}"),
        "hazards.vulkan_overwrites_cl_reads.buffer.copy": ("warn", "made the access itself"),
        "hazards.vulkan_overwrites_cl_reads.image.copy": ("warn", "made the access itself"),
        f"{race}.image.copy": ("warn", "made the access itself"),
        "semaphores.several.signal.last": ("pass", f"{altered.SIGNAL} {kept}"),
        f"{race}.buffer.out_of_order": ("warn", "the launch of the slow kernel, which blocked"),
    }
    run = clcheck.run(*(f"vk_sharing.{id}" for id in expected), *SOFT, simulate=altered.blocking)
    for id, (status, words) in expected.items():
        result = short(run)[id]
        assert result.status == status and words in result.message, result


def test_an_early_signal_is_caught_though_copies_block(clcheck):
    hazards = ("reads_cl_writes", "overwrites_cl_reads")
    cases = (f"vk_sharing.hazards.vulkan_{each}.*.copy" for each in hazards)
    run = clcheck.run(*cases, *SOFT, fault=altered.blocking_but_for_the_signal)
    assert list(run.statuses.values()) == ["fail"] * 4, run.text


def test_lifetimes_time_stamps_and_colours_can_fail(clcheck):
    ways = ("before_import", "memory", "device")
    expected = {
        **{f"lifetimes.vulkan_first.buffer.{gone}": "what CL read" for gone in ways},
        "lifetimes.vulkan_first.image.memory": "what CL read",
        "lifetimes.cl_first.buffer": "what Vulkan read",
        "lifetimes.cl_first.image": "what Vulkan read",
        "lifetimes.cl_in_flight.buffer": "what Vulkan read",
        "lifetimes.cl_in_flight.image": "what Vulkan read",
        "events.acquire.profiling": "times that never fall",
        "events.signal.profiling": "times that never fall",
        "images.formats.to_cl.2d.b8g8r8a8_unorm": "the colours that a kernel read",
    }
    controls = ("buffers.size.4096", "images.partial.2d")
    cases = (f"vk_sharing.{id}" for id in (*expected, *controls))
    results = short(clcheck.run(*cases, *SOFT, fault=altered.forgetful))
    for id, words in expected.items():
        assert results[id].status == "fail" and words in results[id].message, results[id]
    assert [results[id].status for id in controls] == ["pass"] * len(controls)


def test_images_are_linear_where_the_driver_says_so(clcheck):
    run = clcheck.run("vk_sharing.images.partial", *SOFT, simulate=altered.linear)
    assert list(run.statuses.values()) == ["pass"] * 5, run.text


NO_LOADER = """
import sys


class Refuse:
    def find_spec(self, name, *_):
        if name == "vulkan":
            raise OSError("as the package does without libvulkan.so.1")


sys.meta_path.insert(0, Refuse())
"""


@pytest.mark.parametrize(
    ("lacking", "remedy"),
    [
        ("loader", "libvulkan1"),
        ("driver", "mesa-vulkan-drivers"),
        ("gpu", "the device has the UUID 000102"),
    ],
)
def test_without_vulkan_the_cases_skip_with_the_remedy(clcheck, lacking, remedy):
    if lacking == "loader":
        clcheck.install("no_loader", NO_LOADER)
    how = {
        "driver": {"env": {"VK_ICD_FILENAMES": "/nonexistent.json"}},
        "gpu": {"simulate": altered.another_gpu},
    }.get(lacking, {})
    other = "probes.api.errors.clCreateBuffer.valid"
    run = clcheck.run(ONE, other, *SOFT, **how)
    assert (run.code, run.statuses) == (0, {ONE: "skip", other: "pass"}), run.text
    assert remedy in run.results[ONE].message


def test_a_revision_is_compared_by_its_numbers():
    def missing(since, *listed):
        other = InteropDevice("vulkan", extensions=frozenset(listed), shares=True)
        device = Device(0, *[""] * 5, (3, 0), (1, 2), *[frozenset()] * 2, "", "", (3, 0), (), {})
        return lists("cl_x", since).missing(device.with_interop("vk", other))

    assert missing("0.9.3", "cl_x", "cl_x 0.10.0") is None
    assert missing("", "cl_x") is None
    assert missing("", "cl_x_fd", "cl_x_fd 1.0.0") == "needs cl_x"
    assert "has 1.0.0" in missing("1.0.1", "cl_x", "cl_x 1.0.0", "cl_x_fd 2.0.0")
    assert "no version" in missing("1.0.0", "cl_x")


def test_each_format_has_the_texel_size_that_its_vulkan_name_says():
    import vulkan

    assert len(set(FORMATS.values())) == len(FORMATS)
    for format, name in FORMATS.items():
        assert hasattr(vulkan, f"VK_FORMAT_{name}")
        assert sum(map(int, re.findall(r"\d+", name.partition("_")[0]))) == 8 * format.size


WORDS = st.integers(1, 2**64 - 1)


@given(st.dictionaries(st.integers(1, 50), WORDS | st.just(0) | st.lists(WORDS)))
def test_the_emulation_reads_any_property_list_and_refuses_a_repeated_name(values):
    is_list = {name: isinstance(value, list) for name, value in values.items()}
    words = []
    for name, value in values.items():
        words += [name, *value, 0] if is_list[name] else [name, value]
    once, twice = (np.array([*words * times, 0], np.uint64) for times in (1, 2))
    assert read_properties(once.ctypes.data, is_list) == ([*words, 0], values)
    if values:
        with pytest.raises(Refusal) as refusal:
            read_properties(twice.ctypes.data, is_list)
        assert refusal.value.code == CL.INVALID_PROPERTY
