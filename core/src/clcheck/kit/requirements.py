"""What a case needs of a device, as data. The first one that is unmet is the reason for a skip."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from clcheck.cl.constants import CL
from clcheck.cl.device import Device, Version, parse_version
from clcheck.cl.registry import dotted


@dataclass(frozen=True)
class Requirement:
    """What a case needs of a device.

    :param missing: says what a device lacks, or returns None.
    :param uses_gl: short for `interop="gl"`.
    :param interop: a second API that the case uses. One is set up only if some case names it.
    """

    missing: Callable[[Device], str | None]
    uses_gl: bool = False
    interop: str = ""

    def __post_init__(self) -> None:
        if self.uses_gl or self.interop == "gl":
            vars(self).update(uses_gl=True, interop="gl")


def predicate(what: str, holds: Callable[[Device], object]) -> Requirement:
    """Anything else: `predicate("a GPU", lambda device: device.is_gpu)` skips as "needs a GPU".

    :param what: ends the reason for the skip.
    :param holds: whether a device has it.
    """
    return Requirement(lambda device: None if holds(device) else f"needs {what}")


@cache
def extension(name: str, version: str = "") -> Requirement:
    """The device lists the extension, or `--assume-extension` names it.

    :param name: the extension.
    :param version: a range, as pip writes one: ">=0.9.5,<1", "==0.9.*". A plain "0.9.5" means that
        or later. A device that does not tell the extension's version is in no range.
    """
    listed = predicate(name, lambda device: name in device.extensions)
    if not version:
        return listed
    try:
        accepted = SpecifierSet(f">={version}" if version[0].isdigit() else version)
    except InvalidSpecifier:
        raise ValueError(f'a range is written like ">=0.9.5,<1", not {version!r}') from None
    wanted = f"{name} {version}{' or later' * version[0].isdigit()}"

    def missing(device: Device) -> str | None:
        revision = device.extension_versions.get(name)
        if revision is None:
            return listed.missing(device) or f"needs {wanted}; the device tells no version of it"
        if dotted(revision) not in accepted:
            return f"needs {wanted}; the device has {dotted(revision)}"
        return listed.missing(device)

    return Requirement(missing)


def no_extension(name: str) -> Requirement:
    """The device does not have the extension.

    :param name: the extension.
    """
    return predicate(f"a device without {name}", lambda device: name not in device.extensions)


def platform_extension(name: str) -> Requirement:
    """The platform lists the extension.

    :param name: the extension.
    """
    return predicate(f"a platform with {name}", lambda device: name in device.platform_extensions)


def no_platform_extension(name: str) -> Requirement:
    """The platform does not list the extension.

    :param name: the extension.
    """
    return predicate(f"a platform without {name}", lambda d: name not in d.platform_extensions)


def c_feature(name: str) -> Requirement:
    """The device has this OpenCL C 3.0 feature, such as `__opencl_c_read_write_images`.

    :param name: the feature's macro.
    """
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
    """The platform's version is in the range, ends included: `platform_version("1.2", "2.2")`.

    :param least: such as "1.2"; by default there is no lower end.
    :param most: by default there is no upper end.
    """
    return version_range(
        "a platform of OpenCL", lambda device: device.platform_version, least, most
    )


@cache
def device_version(least: str = "", most: str = "") -> Requirement:
    """The device's version is in the range, ends included.

    :param least: such as "1.2"; by default there is no lower end.
    :param most: by default there is no upper end.
    """
    return version_range("OpenCL", lambda device: device.version, least, most)


def c_version(least: str = "", most: str = "") -> Requirement:
    """The newest OpenCL C that the device compiles is in the range, ends included.

    :param least: such as "1.2"; by default there is no lower end.
    :param most: by default there is no upper end.
    """
    return version_range("OpenCL C", lambda device: device.c_version, least, most)


def version_range(what: str, of: Callable[[Device], Version], least: str, most: str) -> Requirement:
    """The version that `of` gives for a device is in the range, ends included.

    :param what: what has the version, for the reason of a skip.
    :param of: finds it.
    :param least: such as "1.2"; by default there is no lower end.
    :param most: by default there is no upper end.
    """
    low, high = parse_version(least), parse_version(most)
    if (least and low == (0, 0)) or (most and high == (0, 0)):
        raise ValueError(f'versions are written like "1.2", not {least!r} and {most!r}')
    if not most:
        return predicate(f"{what} {least} or later", lambda device: low <= of(device))
    wanted = f"{least} to {most}" if least else f"{most} or earlier"
    return predicate(f"{what} {wanted}", lambda device: low <= of(device) <= high)
