"""What the tables of mistakes have in common."""

from typing import Any

from clcheck import CL, Requirement
from clcheck.kit.errors import CallTable, Command, Fixture, WarnOnly, foreign

UNKNOWN = 0x7F00  # no enumerant of any version or extension
UNKNOWN_BIT = 1 << 27
# Of the handles that are no "valid image" or no "valid buffer", a driver must detect only NULL.
WRONG_TYPE = WarnOnly("only a NULL object must be detected", may_crash=True)
NOT_BOOLEAN = WarnOnly("no text says that a cl_bool must be 0 or 1", codes=(CL.SUCCESS,))

# A driver that mishandles a wait list or a NULL object tends to do so in every command.
_REPRESENTATIVES = ("clEnqueueReadBuffer", "clEnqueueNDRangeKernel", "clEnqueueMarkerWithWaitList")


class Table(CallTable):
    """Its commands are also given each of their memory objects from another context."""

    def command(self, function: str, /, *needs: Requirement, **arguments: Any) -> Command:
        command = super().command(function, *needs, **arguments)
        if function not in _REPRESENTATIVES:
            command.leave_to_full(*command.mistakes.keys() - {"valid"})
        for name, value in arguments.items():
            if isinstance(value, Fixture) and value.null == CL.INVALID_MEM_OBJECT:
                command.refuses(f"foreign_{name}", CL.INVALID_CONTEXT, **{name: foreign(value)})
        return command
