"""Adds the emulated extensions to what devices and platforms list."""

import ctypes
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from clcheck import CL, Entry
from clcheck_soft_sharing.answers import answer
from clcheck_soft_sharing.layer import Layer

_NAME_VERSION = np.dtype([("version", np.uint32), ("name", "S64")])
_VERSION_1_0_0 = 1 << 22
_EVERYWHERE = [b"cl_khr_gl_sharing", b"cl_khr_gl_event", b"cl_khr_egl_event"]
_WITH_IMAGES = [
    b"cl_khr_gl_depth_images",
    b"cl_khr_gl_msaa_sharing",
    b"cl_khr_egl_image",
    b"cl_khr_srgb_image_writes",
]
# A driver's own sharing is out of reach beneath the emulation, and no name is to be listed twice.
_REPLACED = (b"cl_khr_gl_", b"cl_khr_egl_", b"cl_khr_srgb_image_writes")


def install(layer: Layer) -> None:
    """Wrap the device and platform queries."""

    def of_device(device: int) -> list[bytes]:
        has_images = layer.call.info("clGetDeviceInfo", device, CL.DEVICE_IMAGE_SUPPORT).number
        return _EVERYWHERE + _WITH_IMAGES * bool(has_images)

    def of_platform(platform: int) -> list[bytes]:
        return min(map(of_device, devices_of(layer, platform)), key=len, default=[])

    for function, added, as_text, with_versions in (
        ("clGetDeviceInfo", of_device, CL.DEVICE_EXTENSIONS, CL.DEVICE_EXTENSIONS_WITH_VERSION),
        (
            *("clGetPlatformInfo", of_platform),
            *(CL.PLATFORM_EXTENSIONS, CL.PLATFORM_EXTENSIONS_WITH_VERSION),
        ),
    ):
        extenders = {as_text: extend_text, with_versions: extend_versions}
        layer.wraps(function)(partial(_query, layer, function, added, extenders))


def devices_of(layer: Layer, platform: int) -> list[int]:
    """Every device of the platform."""
    count = ctypes.c_uint32()
    if layer.driver.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, 0, None, count) or not count.value:
        return []
    devices = (ctypes.c_size_t * count.value)()
    layer.call.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, count.value, devices, None)
    return list(devices)


def _query(
    layer: Layer,
    function: str,
    added: Callable[[int], list[bytes]],
    extenders: Mapping[int, Callable[[bytes, list[bytes]], bytes]],
    inner: Entry,
    subject: int,
    name: int,
    *out: int,
) -> Any:
    if name not in extenders:
        return inner(subject, name, *out)
    own = layer.call.info(function, subject, name)
    return answer(extenders[name](own, added(subject)), *out)


def extend_text(own: bytes, added: list[bytes]) -> bytes:
    """Add to a string of names. What follows its terminator stays, so a wrong size still shows."""
    text, terminator, rest = own.partition(b"\0")
    kept = [name for name in text.split(b" ") if not name.startswith(_REPLACED)]
    return b" ".join(added + kept if text else added) + terminator + rest


def extend_versions(own: bytes, added: list[bytes]) -> bytes:
    """Add to an array of cl_name_version."""
    size = _NAME_VERSION.itemsize
    entries = [own[start : start + size] for start in range(0, len(own), size)]
    kept = [entry for entry in entries if not entry[4:].startswith(_REPLACED)]
    ours = np.array([(_VERSION_1_0_0, name) for name in added], _NAME_VERSION)
    return ours.tobytes() + b"".join(kept)
