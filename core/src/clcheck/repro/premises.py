"""What the case took for granted of its device. On one that differs, the program must not judge."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.recording import WrongCode
from clcheck.cl.registry import dotted
from clcheck.kit.requirements import Requirement
from clcheck.repro.statements import Statement
from clcheck.repro.target import Target

_BIT_FIELD = re.compile(r"_(CAPABILITIES|FP_CONFIG|QUEUE\w*_PROPERTIES)")
_VERSIONS = [(1, 2), (2, 0), (2, 1), (2, 2), (3, 0)]
_BITS = [1 << place for place in range(32)]
_LOCAL_SIZE = 5  # its place among the arguments of a launch
_SMALL_GROUP = 8  # one up to this size is invalid for some other reason than a limit
_IMAGE_TYPES = {
    "clCreateImage2D": "CL_MEM_OBJECT_IMAGE2D",
    "clCreateImage3D": "CL_MEM_OBJECT_IMAGE3D",
}


def of_requirements(needs: Sequence[Requirement], device: Device) -> Iterator[str]:
    """Conditions in C. A requirement is a function, so each fact is changed to see if it minds."""

    def matters(**changes: Any) -> bool:
        changed = replace(device, **changes)
        return any(each.missing(changed) for each in needs)

    older = [each for each in _VERSIONS if each < device.version]
    if refused := [each for each in older if matters(version=each, platform_version=each)]:
        least = min(each for each in [*older, device.version] if each > max(refused))
        yield f'has_version("OpenCL {dotted(least)}")'
    if device.c_version > (3, 0) and matters(c_version=(3, 0)):
        yield "has_opencl_c({}, {})".format(*device.c_version)
    for name in sorted({*KHRONOS.extensions, *device.extensions} - device.assumed):
        if matters(extensions=device.extensions ^ {name}):
            yield f'{"!" * (name not in device.extensions)}has_extension("{name}")'
    queries = {int(KHRONOS.constants[name]): name for name in KHRONOS.groups["cl_device_info"]}
    limits = defaultdict(int, device.limits)
    for query, name in queries.items():
        value = device.limits[query]
        bits = _BITS if _BIT_FIELD.search(name) else [1] * (not value)
        if mask := sum(b for b in bits if matters(limits=limits | {query: value ^ b})):
            yield f"(device_limit({name}) & {mask:#x}) == {value & mask:#x}"
        elif not bits and matters(limits=limits | {query: 0}):
            # Nearly every case needs a compiler, and its program gets nowhere without one.
            is_worth_saying = query != CL.DEVICE_COMPILER_AVAILABLE
            if is_worth_saying and not matters(limits=limits | {query: 1}):
                yield f"device_limit({name})"


def of_the_call(target: Target, last: Statement) -> Iterator[str]:
    """Conditions in C, for a call that is valid or not by what the device lists."""
    if not (isinstance(target.demand, WrongCode) and last.signature):
        return
    given = dict(zip(last.signature.names, last.arguments, strict=True))
    negation = "!" * target.is_a_mistake
    is_of_the_format = target.demand.accepted in ((CL.IMAGE_FORMAT_NOT_SUPPORTED,), (CL.SUCCESS,))
    if is_of_the_format and last.call.function.startswith("clCreateImage"):
        type = _IMAGE_TYPES.get(last.call.function) or f"({given['image_desc']})->image_type"
        flags = given["flags"] if target.is_a_mistake else "CL_MEM_READ_ONLY"  # they may be 0
        listing = f"{given['context']}, {flags}, {type}"
        yield f"{negation}has_format({listing}, {given['image_format']})"
    for major, minor in re.findall(r"-cl-std=CL(\d)\.(\d)", given.get("options", ""))[-1:]:
        # A source that must not build may be of a version that the device has.
        if not target.is_a_mistake or CL.INVALID_BUILD_OPTIONS in target.demand.accepted:
            yield f"{negation}has_opencl_c({major}, {minor})"


def of_the_work_group(target: Target, last: Statement) -> Iterator[str]:
    """Conditions in C, for a work-group that is too large here, and need not be elsewhere."""
    if not (target.is_a_mistake and last.call.function == "clEnqueueNDRangeKernel"):
        return
    sides = last.arguments[_LOCAL_SIZE]
    if "device_limit" in sides or math.prod(map(int, re.findall(r"\d+", sides))) <= _SMALL_GROUP:
        return
    device = target.process.began.description
    most = device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE]
    yield f"device_limit(CL_DEVICE_MAX_WORK_GROUP_SIZE) == {most}"
    for dimension, most in enumerate(device.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[:3]):
        yield f"work_item_limit({dimension}) == {most}"
