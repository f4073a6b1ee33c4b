import numpy as np
import pytest

from clcheck_gl_sync import stripes

pytestmark = pytest.mark.slow

SOFT = ("--soft-sharing", "-j", 1)
NEVER_SIGNALLED = """
    def clcheck_wrap_api(api):
        api.wraps("clCreateEventFromGLsyncKHR")(lambda _, cl, sync: api.clCreateUserEvent(cl))
"""


def test_holds_on_a_second_driver(clcheck):
    chosen = ("gl_sync.stripes.explicit", "gl_sync.hazard.*_reads_*.texture.implicit")
    run = clcheck.holds_baseline(*chosen, *SOFT, driver="intel")
    assert run.results["gl_sync.stripes.explicit"].measures[0].value >= 1


def test_each_pair_of_gl_devices_through_glx(clcheck, display):
    twins = """
        from clcheck import GLBinding, GLUnavailable
        from clcheck.gl import glx

        def clcheck_gl_bindings():
            def open(index, share):
                if share and (share.index, index) == (1, 0):
                    raise GLUnavailable("another display")
                context = next(glx.clcheck_gl_bindings()).open(0, share)
                context.index = index
                return context

            yield GLBinding("twins", "glx", lambda: 2, open)
    """
    id = "gl_sync.stripes.device_pairs.explicit"
    result = (
        clcheck.install("twins", twins).run(id, *SOFT, "--gl", "twins", env=display).results[id]
    )
    assert not result.status.went_wrong, result.message
    assert len(result.measures) == 3
    assert "GL devices 1 and 0 cannot share" in result.message


@pytest.mark.parametrize(
    ("fault", "id"),
    [("no_implicit_wait_at_acquire", "implicit"), ("fence_ignored", "explicit")],
)
def test_stripes_notice_a_kernel_that_comes_early(clcheck, fault, id):
    id = f"gl_sync.stripes.{id}"
    # On a loaded machine, the emulation's copies can take as long as the draw: try often.
    often = ("--level", "full", "--repeat", 3)
    run = clcheck.install("faults").run(id, *SOFT, *often, "--fault", f"gl_sync.{fault}")
    assert run.statuses[id] == "fail"


def test_a_wait_list_that_is_dropped_on_the_gl_thread_is_noticed(clcheck):
    careless = """
        import threading

        def clcheck_wrap_api(api):
            @api.wraps("clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects")
            def enqueue(inner, *arguments):
                if threading.current_thread().name.startswith("cl-without-gl"):
                    return inner(*arguments)
                return inner(*arguments[:3], 0, None, arguments[-1])
    """
    run = clcheck.install("careless", careless).run("gl_sync.*.wait_list.gl_thread*", *SOFT)
    assert list(run.statuses.values()) == ["fail"] * 4


@pytest.mark.parametrize("heeds", [True, False], ids=["correct", "careless"])
def test_a_slow_driver_is_blamed_only_if_it_ignores_the_wait_list(clcheck, heeds):
    slow = f"""
        from faults.gl_tools import ACQUIRE, be_slow

        def clcheck_wrap_api(api):
            be_slow(api, ACQUIRE, 0.05, heeds_wait_list={heeds})
    """
    ids = [f"gl_sync.{id}" for id in ("acquire.wait_list.first", "acquire.wait_list.other_queue")]
    ids.append("gl_sync.fence.wait_list.last")
    run = clcheck.install("slow", slow).run(*ids, *SOFT)
    assert [run.results[id].status.went_wrong for id in ids] == [not heeds] * 3, run.text


def test_a_fence_event_taken_for_a_user_event_is_a_warning(clcheck):
    id = "gl_sync.fence.errors.set_status"
    assert clcheck.install("plain", NEVER_SIGNALLED).run(id, *SOFT).statuses == {id: "warn"}


def test_what_varies_stays_off_the_first_line_of_a_failure(clcheck):
    lossy = """
        def clcheck_wrap_api(api):
            @api.wraps("clEnqueueReleaseGLObjects")
            def release(inner, queue, count, objects, *events):
                return inner(queue, 0, 0, *events)
    """
    id = "gl_sync.stripes.explicit"
    first, *rest = clcheck.install("lossy", lossy).run(id, *SOFT).results[id].message.splitlines()
    assert first.startswith("the picture, by [row, column, channel]: ")
    assert rest[-2:] == [
        "the wrong stripes are [0, 1, 2, 3, 4, 5, 6, 7]",
        "this came even with a quick producer",
    ]


def test_faults_of_a_release_and_an_acquire_are_noticed_in_the_other(clcheck):
    mirrored = """
        from faults import blind_gl_sync as blind

        def clcheck_wrap_api(api):
            blind.ACQUIRE, blind.RELEASE = blind.RELEASE, blind.ACQUIRE
            blind.release_ignores_other_queues(api)
            blind.wait_list_replaces_implicit_wait(api)
            blind.ACQUIRE, blind.RELEASE = blind.RELEASE, blind.ACQUIRE
    """
    ids = (
        "gl_sync.acquire.wait_list.other_queue",
        "gl_sync.hazard.gl_reads_cl_writes.buffer.implicit_wait_list",
    )
    run = clcheck.install("faults").install("mirrored", mirrored).run(*ids, *SOFT)
    assert run.statuses == dict.fromkeys(ids, "fail")


def test_a_gl_that_answers_cl_events_with_plain_fences_fails(clcheck):
    lazy = """
        import ctypes

        from dataclasses import replace
        from clcheck import GL, local_devices
        from clcheck_gl_sync import syncs

        def fence(context, event, flags):
            sync = GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            GL.glFinish()
            return ctypes.cast(sync, ctypes.c_void_p).value, 0

        syncs.sync_from_event = fence

        def clcheck_choose_devices(config):
            (device,) = local_devices(config, True)
            return [replace(device, gl=replace(device.gl, extensions={"GL_ARB_cl_event"}))]
    """
    run = clcheck.install("lazy", lazy).run("gl_sync.cl_event", *SOFT)
    unvalidated = {f"gl_sync.cl_event.errors.{kind}_event" for kind in ("acquire", "user")}
    assert len(run.statuses) == 6
    assert run.statuses == {id: "warn" if id in unvalidated else "fail" for id in run.statuses}
    assert "but it was before" in run.results["gl_sync.cl_event.status.event_kept"].message


def test_a_race_that_cannot_be_opened_is_a_warning(clcheck):
    # Without threads, llvmpipe has drawn everything by the time that it places a fence.
    id = "gl_sync.hazard.cl_reads_gl_writes.texture.fence"
    result = clcheck.run(id, *SOFT, env={"LP_NUM_THREADS": "0"}).results[id]
    assert str(result.status) == "warn"
    assert "the race was never open" in result.message


def test_a_deadlock_is_a_timeout_with_every_thread(clcheck):
    id = "gl_sync.fence.wait.other_thread"
    result = clcheck.install("stuck", NEVER_SIGNALLED).run(id, *SOFT, "--timeout", 12).results[id]
    assert str(result.status) == "timeout"
    threads = (result.stack + result.output).split("Thread 0x")
    assert any("handover.py" in each and "in wait" in each for each in threads)
    assert any("fences.py" in each and "in result" in each for each in threads)


def test_ping_pong_notices_one_lost_handover(clcheck):
    lossy = """
        import itertools

        def clcheck_wrap_api(api):
            calls = itertools.count()

            @api.wraps("clEnqueueAcquireGLObjects")
            def acquire(inner, queue, count, objects, *events):
                return inner(queue, *((0, 0) if next(calls) == 150 else (count, objects)), *events)
    """
    id = "gl_sync.ping_pong.buffer.explicit"
    result = clcheck.install("lossy", lossy).run(id, *SOFT, "--level", "full").results[id]
    assert result.message.startswith("after 200 round trips"), result.message


def test_no_stripe_has_the_clear_colour():
    picture = stripes.expected_picture()
    clear = picture[-1, 0]
    assert (picture[:-2] != clear).all()
    reds = np.unique(picture[..., 0] - clear[0]).astype(int)
    assert {1 << number for number in range(stripes.STRIPES)} < set(reds)
