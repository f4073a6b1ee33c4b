"""One trial of a GL binding and device, in a throwaway worker."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from clcheck.cl.constants import CL
from clcheck.cl.device import Device, InteropDevice, parse_version
from clcheck.gl.context import ES, GL, GLUnavailable
from clcheck.gl.rig import Bench
from clcheck.outcomes import Failure

DIALECTS = {"auto": ("", ES), "gl": ("",), "es": (ES,)}  # by --gl-api, the preferred one first

_WITH_UUIDS = {"GL_EXT_memory_object", "GL_EXT_semaphore"}
_NUM_DEVICE_UUIDS, _DEVICE_UUID, _UUID_BYTES = 0x9596, 0x9597, 16


def cannot_share(device: Device) -> str:
    """Why the device shares with no GL at all, or ""."""
    if "cl_khr_gl_sharing" in device.extensions:
        return ""
    if "cl_khr_gl_event" in device.extensions:
        return "only cl_khr_gl_event is listed: try --assume-extension cl_khr_gl_sharing"
    return "cl_khr_gl_sharing is not listed"


def probe(bench: Bench) -> InteropDevice:
    """The first dialect that shares, or else the first that opens.

    Being the CL device itself counts for more in the rank than having the preferred dialect.
    """
    option, candidate = bench.config.option, bench.device.gl
    if option.clcheck_gl_device is not None:
        candidate = replace(candidate, index=option.clcheck_gl_device)
    dialects, trials = DIALECTS[option.clcheck_gl_api], list[InteropDevice]()
    for rank, dialect in enumerate(dialects):
        if trials:
            bench.tear_down()
        bench.device = bench.device.with_interop("gl", replace(candidate, dialect=dialect))
        found = _try(bench)
        if option.clcheck_gl_device is not None:  # so that no other is tried
            found = replace(found, device_count=1)
        if found.shares:
            is_other = not _may_be_the_cl_device(bench.device, found)
            return replace(found, rank=rank + len(dialects) * is_other)
        if found.binding and cannot_share(bench.device):
            return found
        trials.append(found)
    return next((found for found in trials if found.binding), trials[0])


def _try(bench: Bench) -> InteropDevice:
    count, problem = 1, ""
    try:
        import_module("OpenGL")
        count = bench.gl_binding.count_devices()
        if bench.device.gl.index >= count:
            raise GLUnavailable(f"there is no GL device {bench.device.gl.index}, only {count}")
        bench.resource("gl")
    except ModuleNotFoundError as error:
        problem = f"{error.name} is missing: install clcheck's extra [gl]"
    except GLUnavailable as error:
        problem = str(error) or "it is unavailable"
    except (ImportError, AttributeError, OSError) as error:  # how PyOpenGL misses a library
        remedy = "install the GL loaders (Debian: libgl1, libopengl0, libegl1)"
        problem = f"OpenGL does not load ({error}): {remedy}"
    if problem:
        return InteropDevice(problem=problem, device_count=count)
    names = range(GL.glGetIntegerv(GL.GL_NUM_EXTENSIONS))
    opened = replace(
        bench.device.gl,
        renderer=GL.glGetString(GL.GL_RENDERER).decode(errors="backslashreplace"),
        version=parse_version(GL.glGetString(GL.GL_VERSION).decode(errors="replace")),
        extensions=frozenset(GL.glGetStringi(GL.GL_EXTENSIONS, i).decode() for i in names),
        problem="",
        device_count=count,
    )
    if cannot_share(bench.device):
        return opened
    try:
        bench.resource("shared")
    except Failure as refusal:
        return replace(opened, problem=f"with {opened.title}, {refusal}")
    return replace(opened, shares=True)


def _may_be_the_cl_device(device: Device, gl: InteropDevice) -> bool:
    """If the CL device has a UUID, the current GL context must give the same."""
    uuid = bytes(device.info(CL.DEVICE_UUID_KHR))
    return not uuid or (not _WITH_UUIDS.isdisjoint(gl.extensions) and uuid in _gl_uuids())


def _gl_uuids() -> Iterator[bytes]:
    from OpenGL.platform import PLATFORM

    # By address and with our own room, since PyOpenGL's tables lack the sizes of these answers.
    prototype = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p)
    get_bytes = prototype(PLATFORM.getExtensionProcedure(b"glGetUnsignedBytei_vEXT"))
    GL.glGetIntegerv(_NUM_DEVICE_UUIDS, count := ctypes.c_int32())
    for index in range(count.value):
        get_bytes(_DEVICE_UUID, index, uuid := ctypes.create_string_buffer(_UUID_BYTES))
        yield uuid.raw
