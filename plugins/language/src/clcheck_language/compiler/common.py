"""The family, and the versions of OpenCL C that its cases are built for."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

from clcheck import CL, Device, Failure, Family, Requirement, Rig, compiler, predicate

Version = tuple[int, int]

STANDARDS: list[Version] = [(1, 1), (1, 2), (2, 0), (3, 0), (3, 1)]

family = Family(
    "language.compiler",
    needs=[compiler()],
    smoke=["macros.*.1_2", "contraction.file.float", "options.include.quoted_with_spaces"],
    section="API#compiler-options",
)


def standards(device: Device) -> list[Version]:
    """The versions that -cl-std can select, the oldest first."""
    if device.version < (3, 0):
        return [version for version in STANDARDS if version <= device.c_version]
    listed = {each[:2] for _, each in device.info(CL.DEVICE_OPENCL_C_ALL_VERSIONS).name_versions}
    return [version for version in STANDARDS if version in listed]


def standard(version: Version) -> Requirement:
    """The device has this very version: one with OpenCL C 3.0 need not have 2.0."""
    return predicate("OpenCL C {}.{}".format(*version), lambda device: version in standards(device))


@contextmanager
def left_open(rig: Rig, what: str) -> Iterator[None]:
    """Turn a failure into a warning."""
    try:
        yield
    except Failure as failure:
        rig.warn(f"{what}, which the specification leaves open: {failure}")


@cache
def source(name: str) -> str:
    """The text of a file in kernels/."""
    return (files(__package__) / "kernels" / name).read_text()
