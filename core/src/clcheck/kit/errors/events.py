"""What the event of every command owes."""

from clcheck.cl.constants import CL
from clcheck.harms import Harm
from clcheck.kit.checks import expect
from clcheck.kit.compare import expect_equal
from clcheck.kit.errors.constants import expect_constant
from clcheck.kit.rig import BaseRig

_STAMPS = ("QUEUED", "SUBMIT", "START", "END", "COMPLETE")


def expect_event(rig: BaseRig, event: int, queue: int, type: int) -> None:
    """Finish a queue of `rig.cl`, and check an event's status, queue, context and command type.

    :param rig: the case's.
    :param event: that of a command.
    :param queue: the command's queue.
    :param type: a CL.COMMAND_... constant.
    """
    rig.cl.finish(queue)
    expect_equal(rig.cl.status(event), CL.COMPLETE, "the status after clFinish")
    names = (CL.EVENT_COMMAND_QUEUE, CL.EVENT_CONTEXT, CL.EVENT_COMMAND_TYPE)
    *owners, got = (rig.call.info("clGetEventInfo", event, name).number for name in names)
    wanted = [queue, rig.cl.handle]
    values = f"expected {wanted}, got {owners}"
    expect(
        owners == wanted, f"the queue and the context: not as expected\n{values}", harm=Harm.QUERY
    )
    expect_constant(got, type, "cl_command_type", "CL_EVENT_COMMAND_TYPE")


def time_stamps(rig: BaseRig, event: int) -> dict[str, int]:
    """When a command was "QUEUED", and its "SUBMIT", "START", "END" and, from 2.0 on, "COMPLETE".

    :param rig: the case's.
    :param event: that of a complete command on a queue with profiling.
    """
    names = _STAMPS if rig.device.version >= (2, 0) else _STAMPS[:-1]
    codes = {name: getattr(CL, f"PROFILING_COMMAND_{name}") for name in names}
    query = ("clGetEventProfilingInfo", event)
    return {name: rig.call.info(*query, code).number for name, code in codes.items()}


def expect_stamps_in_order(rig: BaseRig, event: int) -> None:
    """Wait for a command, and check that its `time_stamps` never fall.

    :param rig: the case's.
    :param event: that of a command on a queue with profiling.
    """
    rig.cl.wait(event)
    stamps = time_stamps(rig, event)
    times = list(stamps.values())
    expect(times == sorted(times), f"expected times that never fall, got {stamps}", harm=Harm.QUERY)
