"""GL_ARB_cl_event: GL sync objects that are linked to the event of a release."""

from clcheck import CL, GL, Family, Handle, Harm, Rig, compiler, expect, expect_equal
from clcheck.kit.races import expect_not_before, race
from clcheck_gl_sync.commands import slow_writer
from clcheck_gl_sync.events import shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.syncs import CL_EVENT, SHARES, Sync, sync_from_event

family = Family(
    "gl_sync.cl_event",
    needs=[*SHARES, CL_EVENT],
    section="https://registry.khronos.org/OpenGL/extensions/ARB/ARB_cl_event.txt",
)

_SYNC_CL_EVENT, _SYNC_CL_EVENT_COMPLETE = 0x8240, 0x8241


def _round_trip(rig: Rig) -> tuple[Handle, Handle]:
    """The events of a finished acquire and release."""
    handover = Handover(rig, [shared_buffer(rig)])
    events = handover.enqueue("Acquire"), handover.enqueue("Release")
    rig.shared.finish()
    return events


@family.case("info", harm=Harm.QUERY)
def describes_itself(rig: Rig) -> None:
    """The sync object has the extension's type and condition, and is signalled in the end."""
    sync = Sync.of_release(rig, _round_trip(rig)[1])
    expect_equal(sync.ask(GL.GL_OBJECT_TYPE), _SYNC_CL_EVENT, "GL_OBJECT_TYPE")
    expect_equal(sync.ask(GL.GL_SYNC_CONDITION), _SYNC_CL_EVENT_COMPLETE, "GL_SYNC_CONDITION")
    sync.wait()
    expect(sync.signalled(), "expected GL_SIGNALED after glClientWaitSync, got GL_UNSIGNALED")


@family.case("status.event_{event}", event=["kept", "released"], needs=[compiler()], alone=True)
def follows_the_event(rig: Rig, event: str) -> None:
    """The sync object is signalled after the CL work, and holds a reference on its event."""
    begin = slow_writer(rig)

    def attempt(seconds: float) -> bool:
        handover = begin(seconds)
        release = handover.start_flushed("Release").result()
        was_open = handover.cl_is_busy()
        sync = Sync.of_release(rig, release)
        if event == "released":
            rig.call.release(release)
        message = "expected the sync object to be signalled after the kernel, but it was before"
        expect_not_before(sync.signalled, lambda: not handover.cl_is_busy(), message)
        sync.wait()
        expect_equal(rig.shared.status(handover.last_work), CL.COMPLETE, "the kernel's status")
        rig.shared.finish()
        return was_open

    race(rig, attempt)


@family.case(
    "errors.{wrong}",
    wrong=["flags", "acquire_event", "user_event"],
    fresh_process=True,
    harm=Harm.INVALID,
)
def refuses(rig: Rig, wrong: str) -> None:
    """Flags give GL_INVALID_VALUE. An event that is no release's should give
    GL_INVALID_OPERATION."""
    acquired, released = _round_trip(rig)
    user = rig.shared.user_event()
    rig.call.clSetUserEventStatus(user, CL.COMPLETE)
    event, flags, expected = {
        "flags": (released, 1, GL.GL_INVALID_VALUE),
        "acquire_event": (acquired, 0, GL.GL_INVALID_OPERATION),
        "user_event": (user, 0, GL.GL_INVALID_OPERATION),
    }[wrong]
    if wrong != "flags":
        rig.undefined("GL need not validate the event")
    address, error = sync_from_event(rig.shared.handle, event, flags)
    if address:
        Sync(rig, address)
    expect(error == expected, f"expected {expected.name}, got the GL error {error:#x}")
    expect(not address, "expected no sync object along with the error")
