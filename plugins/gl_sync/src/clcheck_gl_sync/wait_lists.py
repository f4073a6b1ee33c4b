"""Wait lists that reach into another queue, or that meet the implicit guarantee."""

import time
from functools import partial

from attrs import frozen

from clcheck import Family, Rig, expect
from clcheck.kit.races import open_later, race_with_gate
from clcheck_gl_sync.events import copy_in, finished_events, shared_buffer
from clcheck_gl_sync.handover import Handover
from clcheck_gl_sync.syncs import SHARES

family = Family(
    "gl_sync", needs=SHARES, section="API#acquiring-shared-opencl-opengl-memory-objects"
)


@frozen
class Setting:
    """Whether the calling thread has GL's context, and whether another queue has the late event."""

    name: str
    on_gl_thread: bool
    other_queue: bool


_SETTINGS = (
    Setting("other_queue", on_gl_thread=False, other_queue=True),
    Setting("gl_thread", on_gl_thread=True, other_queue=False),
    Setting("gl_thread_other_queue", on_gl_thread=True, other_queue=True),
)


@family.case(
    "{command}.wait_list.{setting.name}",
    command=["acquire", "release"],
    setting=_SETTINGS,
    alone=True,
)
def waits_for_a_late_event(rig: Rig, command: str, setting: Setting) -> None:
    """The command ends after a late event in its list, from any queue and on any thread."""
    cl, handover = rig.shared, Handover(rig, [shared_buffer(rig)])
    other, (first, *rest) = cl.new_queue(), finished_events(rig)

    def held(seconds: float) -> float:
        if command == "release":
            cl.wait(handover.enqueue("Acquire"))
        gate = cl.user_event()
        late = copy_in(rig, other, [gate]) if setting.other_queue else gate
        due = time.perf_counter() + seconds
        with open_later(rig, gate, seconds) as opened:
            rig.call.clFlush(other)
            left = due - time.perf_counter()
            cl.wait(handover.enqueue(command.title(), [first, late, *rest]))
            waited = opened.is_set()
        cl.finish(other)
        expect(
            waited, f"expected the {command} to end after every event in its list, but it did not"
        )
        return left

    def without_gl(seconds: float) -> float:
        return handover.start(partial(held, seconds)).result()

    race_with_gate(rig, held if setting.on_gl_thread else without_gl)
