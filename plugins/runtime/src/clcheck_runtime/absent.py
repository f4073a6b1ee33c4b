"""What OpenCL 3.0 made optional is refused in the specified way where a device lacks it."""

from collections.abc import Iterator
from typing import Any

from clcheck import CL, Case, Requirement, Skip, compiler, device_version, predicate
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck_runtime.common import NO_EVENTS, any_kernel, area, has_not, source
from clcheck_runtime.timers import host_resolution

family = area("absent", device_version("3.0"), section="API#opencl-3.0-backwards-compatibility")
FAMILIES = [family]
_table = CallTable()


def _refused(
    function: str, lack: Requirement, *arguments: Any, code: int | None = CL.INVALID_OPERATION
) -> None:
    call = _table.call(function, lack, **{f"argument{n}": each for n, each in enumerate(arguments)})
    call.drop(*call.mistakes)
    call.refuses("unsupported", code)


@fixture
def _without_timers(fixtures: Fixtures) -> int:
    if host_resolution(fixtures):
        raise Skip("needs a platform without timers")
    return fixtures.device


@fixture(needs=[compiler()])
def _program(fixtures: Fixtures) -> int:
    return fixtures.cl.build(source("common.cl"))


_CONTEXT, _QUEUE, _HOST = Fixtures.context, Fixtures.queue, Fixtures.host
_NO_SVM = has_not("SVM", CL.DEVICE_SVM_CAPABILITIES)
_refused("clSVMAlloc", _NO_SVM, _CONTEXT, 0, 64, 0, code=None)
_refused("clEnqueueSVMFree", _NO_SVM, _QUEUE, 0, None, None, None, *NO_EVENTS)
_refused("clEnqueueSVMMemcpy", _NO_SVM, _QUEUE, CL.TRUE, _HOST, _HOST, 64, *NO_EVENTS)
_refused("clEnqueueSVMMemFill", _NO_SVM, _QUEUE, _HOST, _HOST, 4, 64, *NO_EVENTS)
_refused("clEnqueueSVMMap", _NO_SVM, _QUEUE, CL.TRUE, CL.MAP_READ, _HOST, 64, *NO_EVENTS)
_refused("clEnqueueSVMUnmap", _NO_SVM, _QUEUE, _HOST, *NO_EVENTS)
_refused("clEnqueueSVMMigrateMem", _NO_SVM, _QUEUE, 1, [_HOST], None, 0, *NO_EVENTS)
_refused("clSetKernelArgSVMPointer", _NO_SVM, any_kernel, 0, None)
_refused("clSetKernelExecInfo", _NO_SVM, any_kernel, CL.KERNEL_EXEC_INFO_SVM_PTRS, 8, _HOST)

_NO_PIPES = has_not("pipes", CL.DEVICE_PIPE_SUPPORT)
_refused("clCreatePipe", _NO_PIPES, _CONTEXT, 0, 4, 16, None)
_refused(
    "clGetPipeInfo",
    _NO_PIPES,
    *(Fixtures.buffer, CL.PIPE_PACKET_SIZE, 4, _HOST, None),
    code=CL.INVALID_MEM_OBJECT,
)

_NO_DEVICE_QUEUES = has_not("device queues", CL.DEVICE_MAX_ON_DEVICE_QUEUES)
_refused("clSetDefaultDeviceCommandQueue", _NO_DEVICE_QUEUES, _CONTEXT, Fixtures.device, _QUEUE)

_NO_IL = predicate("a device without IL", lambda d: not d.info(CL.DEVICE_IL_VERSION).text.strip())
_refused("clCreateProgramWithIL", _NO_IL, _CONTEXT, _HOST, 64)
_refused("clSetProgramSpecializationConstant", _NO_IL, _program, 1, 4, _HOST)

_refused(
    "clGetKernelSubGroupInfo",
    has_not("sub-groups", CL.DEVICE_MAX_NUM_SUB_GROUPS),
    *(any_kernel, Fixtures.device, CL.KERNEL_MAX_NUM_SUB_GROUPS, 0, None, 8, _HOST, None),
)

_ANY = device_version("3.0")
_refused("clGetHostTimer", _ANY, _without_timers, _HOST)
_refused("clGetDeviceAndHostTimer", _ANY, _without_timers, _HOST, _HOST)
_refused(
    "clSetProgramReleaseCallback", _ANY, _program, lambda rig: rig.callback(lambda: None), None
)


@family.cases
def _cases() -> Iterator[Case]:
    for case in _table.cases(Case):
        yield case._replace(id=case.id.removesuffix(".unsupported"), section=family.section)
