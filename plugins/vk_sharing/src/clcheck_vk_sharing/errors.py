"""Every error code of sharing that can be provoked. `runtime` has those of plain semaphores."""

from typing import Any

import numpy as np

from clcheck import CL, Case, Family, ImageFormat, Rig
from clcheck.kit.errors import Call, Command, Mistake, WarnOnly, fixture, foreign
from clcheck_vk_sharing.interop import MEMORY, SEMAPHORES, lists
from clcheck_vk_sharing.shapes import IMAGE
from clcheck_vk_sharing.sharing import (
    ACQUIRE,
    BINARY,
    EXPORTABLE,
    MEMORY_HANDLE,
    RELEASE,
    SEMAPHORE_HANDLE,
    SIGNAL,
    WAIT,
)
from clcheck_vk_sharing.tables import SMALL_BUFFER, Import, Shareables, Table, Transfer

family = Family("vk_sharing.errors", smoke=[f"{ACQUIRE}.ordinary_buffer"])
FAMILIES = [family]
table, given = Table(), Shareables

# The provisional revisions changed their codes without saying so.
_MEMORY = (*MEMORY, lists("cl_khr_external_memory", "1.0.0"))
_SEMAPHORES = (*SEMAPHORES, lists("cl_khr_external_semaphore", "1.0.0"))
_UNKNOWN = 0x7FF0
_MINUS_ONE = 2**64 - 1
_PROPERTY, _VALUE, _DEVICE = CL.INVALID_PROPERTY, CL.INVALID_VALUE, CL.INVALID_DEVICE
_QUEUE = CL.INVALID_COMMAND_QUEUE
_NO_RESOURCES = (CL.OUT_OF_RESOURCES, CL.OUT_OF_HOST_MEMORY, CL.MEM_OBJECT_ALLOCATION_FAILURE)
# Any other answer fails, such as a number that is no code of the function's.
_OPAQUE = WarnOnly(
    "a driver may find out only in the import itself",
    codes=(_VALUE, _DEVICE, CL.INVALID_OPERATION, *_NO_RESOURCES),
)
_TOO_LARGE = WarnOnly(
    "no rule ties the size to the payload's",
    codes=(CL.SUCCESS, CL.INVALID_OPERATION, *_NO_RESOURCES),
)
_NO_CODE = WarnOnly("the specification forbids it, and gives no code")
_TERMINATED = WarnOnly("a failed event leaves its context implementation-defined", may_crash=True)
_STRAY = WarnOnly("a driver need not detect a stray pointer", may_crash=True)
_ONE_DEVICE = WarnOnly("it may be read as naming exactly one device", codes=(CL.SUCCESS, _VALUE))
_ROOM = fixture(lambda fixtures: np.zeros(1 << 20, np.uint8))  # for a whole buffer or image


def _check(rig: Rig, mistake: Mistake) -> None:
    mistake.check(Shareables(rig))


family.cases(lambda: table.cases(Case, _check))


def _refuses_handles(call: Call, extension: str, head: list[Any], other_type: int) -> None:
    """The mistakes of every import. `head` is its valid properties, which end with the handle."""
    *before, type, fd = head
    call.refuses("negative_fd", _PROPERTY, _OPAQUE, properties=[*before, type, _MINUS_ONE, 0])
    call.refuses("closed_fd", _PROPERTY, _OPAQUE, properties=[*before, type, given.closed_fd, 0])
    call.refuses("empty_file", _PROPERTY, _OPAQUE, properties=[*before, type, given.empty_file, 0])
    call.refuses("unknown_property", _PROPERTY, properties=[*head, _UNKNOWN, 1, 0])
    # No revision allows a name twice. Handles of two types are forbidden only since 1.0.1.
    call.refuses("repeated_handle", _PROPERTY, properties=[*head, type, fd, 0])
    two_types, since = [*head, other_type, fd, 0], lists(extension, "1.0.1")
    call.refuses("two_handle_types", (_PROPERTY, _DEVICE), since, properties=two_types)


def _refuses_imports(call: Call) -> None:
    """The mistakes of both buffers and images."""
    head, devices = call.arguments["properties"][:-1], CL.MEM_DEVICE_HANDLE_LIST_KHR
    _refuses_handles(call, "cl_khr_external_memory", head, CL.EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR)
    one_device = [devices, given.device, 0]
    call.refuses("device_list_alone", _PROPERTY, properties=[*one_device, 0])
    call.refuses("repeated_device_list", _PROPERTY, properties=[*head, *one_device * 2, 0])
    call.refuses("foreign_device", _DEVICE, properties=[*head, devices, given.other_device, 0, 0])
    call.refuses("invalid_device", _DEVICE, _STRAY, properties=[*head, devices, given.host, 0, 0])
    call.leave_to_full("invalid_device")
    call.refuses("conflicting_flags", _VALUE, flags=CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY)
    call.refuses("alloc_host_ptr", _VALUE, flags=CL.MEM_ALLOC_HOST_PTR)
    for name in ("use", "copy"):
        flags = getattr(CL, f"MEM_{name.upper()}_HOST_PTR")
        call.refuses(f"{name}_host_ptr", (_VALUE, CL.INVALID_HOST_PTR), flags=flags, host=_ROOM)
    call.refuses("unwanted_host_ptr", CL.INVALID_HOST_PTR, host=_ROOM)


def _refuses_failed_events(call: Call) -> None:
    code = CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    call.refuses("failed_event", code, _TERMINATED, waits=1, wait=[given.failed_event])
    call.leave_to_full("failed_event")


call = table.add(
    Import(
        "clCreateBufferWithProperties",
        *_MEMORY,
        context=given.context,
        properties=[MEMORY_HANDLE, given.buffer_fd, 0],
        flags=CL.MEM_READ_WRITE,
        size=SMALL_BUFFER.byte_count,
        host=None,
    )
)
_refuses_imports(call)
call.refuses("zero_size", CL.INVALID_BUFFER_SIZE, size=0)
_beyond_the_device = fixture(lambda f: 2 * f.rig.device.limits[CL.DEVICE_GLOBAL_MEM_SIZE])
call.refuses("beyond_the_device", CL.INVALID_BUFFER_SIZE, size=_beyond_the_device)
call.refuses(
    "beyond_the_payload", (CL.INVALID_BUFFER_SIZE, _PROPERTY, _VALUE), _TOO_LARGE, size=32 << 20
)


def _description(fixtures: Shareables, changes: dict[str, int]) -> Any:
    description = fixtures.both.image_description(fixtures.vulkan_image)
    for name, value in changes.items():
        setattr(description, name, value)
    return description


call = table.add(
    Import(
        "clCreateImageWithProperties",
        *_MEMORY,
        context=given.context,
        properties=[MEMORY_HANDLE, given.image_fd, 0],
        flags=CL.MEM_READ_WRITE,
        format=ImageFormat(*IMAGE.format),
        description=fixture(_description, {}),
        host=None,
    )
)
_refuses_imports(call)
_FORMAT, _DESCRIPTOR = CL.INVALID_IMAGE_FORMAT_DESCRIPTOR, CL.INVALID_IMAGE_DESCRIPTOR
_SIZE = (CL.INVALID_IMAGE_SIZE, _DESCRIPTOR)
call.refuses("null_format", _FORMAT, format=None)
_NO_FORMAT = (_FORMAT, CL.IMAGE_FORMAT_NOT_SUPPORTED)  # an extension may define the values
call.refuses("unknown_format", _NO_FORMAT, format=ImageFormat(_UNKNOWN, _UNKNOWN))
call.refuses("unsupported_format", CL.IMAGE_FORMAT_NOT_SUPPORTED, format=given.unsupported_format)
call.refuses("null_description", _DESCRIPTOR, description=None)
call.refuses("unknown_type", _DESCRIPTOR, description=fixture(_description, {"type": _UNKNOWN}))
call.refuses("zero_width", _SIZE, description=fixture(_description, {"width": 0}))
call.refuses("short_row_pitch", _SIZE, description=fixture(_description, {"row_pitch": 4}))
_too_wide = fixture(_description, {"width": 1 << 24, "row_pitch": 0})
call.refuses("beyond_the_device", _SIZE, description=_too_wide)
_too_high = fixture(_description, {"width": 2048, "height": 2048, "row_pitch": 0})
call.refuses("beyond_the_payload", (*_SIZE, _PROPERTY, _VALUE), _TOO_LARGE, description=_too_high)

for function, ready, for_one in (
    (ACQUIRE, given.imported, given.imported_for_one),
    (RELEASE, given.acquired, given.acquired_for_one),
):
    call = table.add(Transfer(function, *_MEMORY, count=1, objects=[ready]))
    call.refuses("no_count", _VALUE, count=0)
    call.refuses("null_list", _VALUE, objects=None)
    call.refuses("null_in_list", CL.INVALID_MEM_OBJECT, objects=[None])
    call.refuses("ordinary_buffer", CL.INVALID_MEM_OBJECT, objects=[given.buffer])
    call.refuses("ordinary_image", CL.INVALID_MEM_OBJECT, objects=[given.image])
    call.refuses("ordinary_second", CL.INVALID_MEM_OBJECT, count=2, objects=[ready, given.buffer])
    call.refuses("unlisted_device", _QUEUE, queue=given.other_queue, objects=[for_one])
    codes = (CL.INVALID_CONTEXT, CL.INVALID_MEM_OBJECT, _QUEUE)
    call.refuses("foreign_object", codes, _NO_CODE, objects=[foreign(ready)])
    codes_for_event = (CL.INVALID_CONTEXT, CL.INVALID_EVENT_WAIT_LIST)
    apart: dict[str, Any] = {"wait": [foreign(given.event)]}
    if function == ACQUIRE:  # in the context that ends with the case, should it keep the object
        apart = {"queue": foreign(given.queue), "objects": [foreign(ready)], "wait": [given.event]}
    call.refuses("foreign_event", codes_for_event, _NO_CODE, waits=1, **apart)
    _refuses_failed_events(call)

_IMPORTED = [*BINARY, SEMAPHORE_HANDLE, given.semaphore_fd]
_DEVICES, _EXPORTS = CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
call = table.add(
    Import(
        "clCreateSemaphoreWithPropertiesKHR",
        *_SEMAPHORES,
        context=given.context,
        properties=[*_IMPORTED, 0],
    )
)
_refuses_handles(call, "cl_khr_external_semaphore", _IMPORTED, CL.SEMAPHORE_HANDLE_SYNC_FD_KHR)
call.refuses("no_type", _VALUE, properties=[*_IMPORTED[2:], 0])
_BAD_LIST = (_DEVICE, _PROPERTY)  # it is also an invalid value of a property
call.refuses("no_device", _BAD_LIST, properties=[*_IMPORTED, _DEVICES, 0, 0])
_twice = [_DEVICES, given.device, given.device, 0]
call.refuses("device_twice", _BAD_LIST, _ONE_DEVICE, properties=[*_IMPORTED, *_twice, 0])
call.refuses("foreign_device", _DEVICE, properties=[*_IMPORTED, _DEVICES, given.other_device, 0, 0])
_of_two = fixture(lambda fixtures: fixtures.two_devices.cl.handle)
call.refuses("no_device_of_two", _PROPERTY, context=_of_two)
_both = [_DEVICES, given.device, given.other_device, 0]
call.refuses("two_devices", _BAD_LIST, context=_of_two, properties=[*_IMPORTED, *_both, 0])
# To a device that does not export a type, that is also an invalid value of a property.
_OR_PROPERTY = (CL.INVALID_OPERATION, _PROPERTY)
call.refuses("import_and_export", _OR_PROPERTY, properties=[*_IMPORTED, *EXPORTABLE, 0])
_two_exports = [_EXPORTS, SEMAPHORE_HANDLE, CL.SEMAPHORE_HANDLE_SYNC_FD_KHR, 0]
call.refuses("two_export_types", (_VALUE, _PROPERTY), properties=[*BINARY, *_two_exports, 0])
call.refuses("unknown_export_type", _PROPERTY, properties=[*BINARY, _EXPORTS, _UNKNOWN, 0, 0])

for function, ready, for_one in (
    (SIGNAL, given.semaphore, given.semaphore_for_one),
    (WAIT, given.signalled, given.signalled_for_one),
):
    call = table.add(Command(function, *_SEMAPHORES, count=1, list=[ready], payloads=None))
    call.refuses("no_count", _VALUE, count=0)
    call.refuses("null_second", CL.INVALID_SEMAPHORE_KHR, count=2, list=[ready, None])
    call.refuses("unlisted_device", _QUEUE, queue=given.other_queue, list=[for_one])
    call.refuses("foreign_semaphore", CL.INVALID_CONTEXT, list=[foreign(ready)])
    _refuses_failed_events(call)

call = table.add(
    Call(
        "clGetSemaphoreHandleForTypeKHR",
        *_SEMAPHORES,
        semaphore=given.exportable,
        device=given.device,
        type=SEMAPHORE_HANDLE,
        size=4,
        handle=None,  # so that no descriptor is made
        size_ret=given.host,
    )
)
call.refuses("imported_semaphore", _VALUE, semaphore=given.semaphore, handle=given.host)
call.refuses("foreign_device", _DEVICE, device=given.other_device)
call.refuses("other_type", _VALUE, type=CL.SEMAPHORE_HANDLE_SYNC_FD_KHR, handle=given.host)
call.refuses("too_little_room", _VALUE, size=1, handle=given.host)
