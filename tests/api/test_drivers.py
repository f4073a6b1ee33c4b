"""probes.api on real drivers."""

import pytest

pytestmark = pytest.mark.slow

# A few cases of most areas. test_scripts.py runs them all on the embedded driver.
SAMPLE = [
    f"probes.api.{pattern}"
    for pattern in (
        "info.CL_DEVICE_*",
        "info.CL_IMAGE_*",
        "platform",
        "references.count",
        "programs.failure.syntax",
        "buffers.*.use_host_ptr*",
        "images.read.3d",
        "formats.*.2d.bgra",
        "ranges.2d.local_size.offset",
        "events.info.clEnqueue*Buffer",
        "errors.clCreateBuffer",
    )
]


@pytest.mark.parametrize("name", ["pocl", "pocl7", "oclgrind", "rusticl"])
def test_a_sample_holds_the_baseline(clcheck, name):
    run = clcheck.holds_baseline(*SAMPLE, "-j", 1, driver=name)
    assert list(run.statuses.values()).count("pass") > 200


def test_nearly_everything_runs_on_intel(clcheck):
    run = clcheck.holds_baseline("probes.api", "-j", 1, driver="intel")
    assert list(run.statuses.values()).count("pass") > 1500


def test_two_devices(clcheck):
    patterns = ("probes.api.two_devices", "probes.api.errors.*.foreign_device")
    run = clcheck.run(*patterns, "-j", 1, env={"POCL_DEVICES": "pthread pthread"})
    wrong = {id.split(".", 3)[3] for id, status in run.statuses.items() if status != "pass"}
    # PoCL keeps one build status for all devices of a program, and does not check their list.
    assert wrong == {
        "build.status_of_other",
        "build.launch_on_other",
        "clBuildProgram.foreign_device",
        "clCompileProgram.foreign_device",
        "clGetProgramBuildInfo.foreign_device",
    }, run.text


def test_one_device_skips_with_the_reason(clcheck):
    run = clcheck.run("probes.api.two_devices.info", "-j", 1)
    assert run.results["probes.api.two_devices.info"].message == "needs a platform with two devices"


def test_a_device_is_judged_by_its_own_version(clcheck):
    zero = "probes.api.errors.clEnqueueNDRangeKernel.null_size"
    empty = "probes.api.ranges.empty.null"
    old, new = (
        clcheck.run(zero, empty, "-j", 1, "--out", name, driver=name).statuses
        for name in ("oclgrind", "intel")
    )
    assert old[empty] == new[zero] == "skip"
    assert old[zero] == new[empty] == "pass"


def test_what_spoils_a_context_is_blamed_on_its_own_case(clcheck):
    """As on NVIDIA's driver, where the release then hangs."""
    source = """
    from clcheck import CL, Calls

    def clcheck_wrap_api(api):
        spoilt, open_events, call = set(), {}, Calls(api.copy())

        @api.wraps("clEnqueueMigrateMemObjects")
        def migrate(inner, queue, *rest):
            if rest[3]:
                spoilt.add(call.info("clGetCommandQueueInfo", queue, CL.QUEUE_CONTEXT).number)
            return inner(queue, *rest)

        @api.wraps("clCreateUserEvent")
        def create(inner, context):
            made = inner(context)
            open_events[made.handle] = context
            return made

        @api.wraps("clSetUserEventStatus")
        def complete(inner, event, status):
            open_events.pop(event, None)
            return inner(event, status)

        @api.wraps("clReleaseContext")
        def release(inner, context):
            stuck = context in spoilt or context in open_events.values()
            return CL.INVALID_CONTEXT if stuck else inner(context)
    """
    migration = "probes.api.events.waits.clEnqueueMigrateMemObjects"
    cases = (
        "probes.api.errors.clCreateUserEvent.valid",
        migration,
        "probes.api.events.order.marker",
    )
    run = clcheck.install("spoiling", source).run(*cases, "-j", 1)
    assert run.statuses == dict.fromkeys(cases, "pass") | {migration: "fail"}, run.text
