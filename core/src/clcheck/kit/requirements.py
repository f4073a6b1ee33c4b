"""What a case needs of a device, as data. The first one that is unmet is the reason for a skip."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from clcheck.cl.constants import CL
from clcheck.cl.device import Device, Version, parse_version


@dataclass(frozen=True)
class Requirement:
    """`missing(device)` says what the device lacks, or returns None."""

    missing: Callable[[Device], str | None]
    uses_gl: bool = False  # GL is set up only for runs in which some case says so


def predicate(what: str, holds: Callable[[Device], object]) -> Requirement:
    """Anything else: `predicate("a GPU", lambda device: device.is_gpu)` skips as "needs a GPU"."""
    return Requirement(lambda device: None if holds(device) else f"needs {what}")


@cache
def extension(name: str) -> Requirement:
    """The device lists the extension, or `--assume-extension` names it."""
    return predicate(name, lambda device: name in device.extensions)


def no_extension(name: str) -> Requirement:
    """The device does not have the extension."""
    return predicate(f"a device without {name}", lambda device: name not in device.extensions)


def platform_extension(name: str) -> Requirement:
    """The platform lists the extension."""
    return predicate(f"a platform with {name}", lambda device: name in device.platform_extensions)


def no_platform_extension(name: str) -> Requirement:
    """The platform does not list the extension."""
    return predicate(f"a platform without {name}", lambda d: name not in d.platform_extensions)


def c_feature(name: str) -> Requirement:
    """The device has this OpenCL C 3.0 feature, such as `__opencl_c_read_write_images`."""
    return predicate(name, lambda device: name in device.c_features)


@cache
def images() -> Requirement:
    """The device supports images."""
    return predicate("image support", lambda device: device.limits[CL.DEVICE_IMAGE_SUPPORT])


@cache
def compiler() -> Requirement:
    """The device can build programs from source; an embedded one need not."""
    return predicate("a compiler", lambda device: device.limits[CL.DEVICE_COMPILER_AVAILABLE])


def platform_version(least: str = "", most: str = "") -> Requirement:
    """The platform's version is in the range, ends included: `platform_version("1.2", "2.2")`."""
    return _version("a platform of OpenCL", lambda device: device.platform_version, least, most)


@cache
def device_version(least: str = "", most: str = "") -> Requirement:
    """The device's version is in the range, ends included."""
    return _version("OpenCL", lambda device: device.version, least, most)


def c_version(least: str = "", most: str = "") -> Requirement:
    """The newest OpenCL C that the device compiles is in the range, ends included."""
    return _version("OpenCL C", lambda device: device.c_version, least, most)


def opengl(least: str = "3.3", *extensions: str) -> Requirement:
    """There is a GL context, `rig.gl`, of this version or later and with these GL extensions."""
    recent = _version("OpenGL", lambda device: device.gl.version, least, "")

    def missing(device: Device) -> str | None:
        if not device.gl.binding:
            return f"needs OpenGL: {device.gl.problem}"
        lacking = [f"needs {name}" for name in extensions if name not in device.gl.extensions]
        return recent.missing(device) or next(iter(lacking), None)

    return Requirement(missing, uses_gl=True)


def gl_sharing() -> Requirement:
    """There is a CL context, `rig.shared`, that shares with `rig.gl`."""

    def missing(device: Device) -> str | None:
        if "cl_khr_gl_sharing" not in device.extensions:
            return "needs cl_khr_gl_sharing"
        return None if device.gl.shares else f"needs a GL context to share: {device.gl.problem}"

    return Requirement(missing, uses_gl=True)


def _version(what: str, of: Callable[[Device], Version], least: str, most: str) -> Requirement:
    low, high = parse_version(least), parse_version(most)
    if (least and low == (0, 0)) or (most and high == (0, 0)):
        raise ValueError(f'versions are written like "1.2", not {least!r} and {most!r}')
    if not most:
        return predicate(f"{what} {least} or later", lambda device: low <= of(device))
    wanted = f"{least} to {most}" if least else f"{most} or earlier"
    return predicate(f"{what} {wanted}", lambda device: low <= of(device) <= high)
