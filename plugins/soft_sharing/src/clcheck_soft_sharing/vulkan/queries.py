"""What devices and platforms say of the emulated extensions."""

from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, Entry
from clcheck_soft_sharing.answers import answer
from clcheck_soft_sharing.vulkan.emulation import Emulation

_NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])
_REVISIONS = {
    "cl_khr_external_memory": (1, 0, 1),
    "cl_khr_external_memory_opaque_fd": (1, 0, 0),
    "cl_khr_semaphore": (1, 0, 1),
    "cl_khr_external_semaphore": (1, 0, 1),
    "cl_khr_external_semaphore_opaque_fd": (1, 0, 0),
}
# A driver's own are out of reach beneath the emulation.
_REPLACED = ("cl_khr_external_", "cl_khr_semaphore")
_TYPES = {
    "EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES": [CL.EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR],
    "SEMAPHORE_TYPES": [CL.SEMAPHORE_TYPE_BINARY_KHR],
    "SEMAPHORE_IMPORT_HANDLE_TYPES": [CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR],
    "SEMAPHORE_EXPORT_HANDLE_TYPES": [CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR],
}
_LISTS: dict[int, list[int]] = {
    getattr(CL, f"{owner}_{name}_KHR"): types
    for owner in ("DEVICE", "PLATFORM")
    for name, types in _TYPES.items()
} | {CL.DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: []}


def install(emulation: Emulation) -> None:
    """Serve the device's and the platform's queries."""
    for owner in ("Device", "Platform"):
        emulation.serves(f"clGet{owner}Info")(partial(_query, emulation, owner))


def _query(
    emulation: Emulation, owner: str, inner: Entry, subject: int, name: int, *out: int
) -> Any:
    ask = partial(emulation.call.info, f"clGet{owner}Info", subject)
    version, as_text, with_versions = (
        getattr(CL, f"{owner.upper()}_{each}")
        for each in ("VERSION", "EXTENSIONS", "EXTENSIONS_WITH_VERSION")
    )
    if name in _LISTS:
        return answer(np.array(_LISTS[name], np.uint32), *out)
    if name == CL.DEVICE_UUID_KHR:
        return answer(emulation.uuid, *out)
    # External memory needs the functions of OpenCL 3.0.
    if name == as_text and ask(version).text >= "OpenCL 3":
        kept = [each for each in ask(name).text.split() if not each.startswith(_REPLACED)]
        return answer(" ".join([*kept, *_REVISIONS]).encode() + b"\0", *out)
    if name == with_versions:
        own = [pair for pair in ask(name).name_versions if not pair[0].startswith(_REPLACED)]
        entries = [
            (major << 22 | minor << 12 | patch, extension.encode())
            for extension, (major, minor, patch) in [*own, *_REVISIONS.items()]
        ]
        return answer(np.array(entries, _NAME_VERSION), *out)
    return inner(subject, name, *out)
