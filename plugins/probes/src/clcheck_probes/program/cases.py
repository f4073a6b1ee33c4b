"""From a file to its cases and their requirements."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from clcheck import (
    CL,
    Case,
    Device,
    Requirement,
    Rig,
    UsageError,
    c_version,
    compiler,
    extension,
    images,
    platform_extension,
    predicate,
)
from clcheck.kit.kernels import GUARD_BYTES
from clcheck.kit.types import TYPES

from .arguments import Buffer, Image, Sampler
from .building import check_build
from .naming import case_ids
from .parser import Config, KernelTest, load
from .running import check_kernel
from .syntax import ParseError

# How a device from before OpenCL 3.0, which lists no features, says that it has one.
_OLD_FEATURES: dict[str, Callable[[Device], object]] = {
    "int64": TYPES["long"].is_supported,
    "fp64": TYPES["double"].is_supported,
    "images": lambda device: device.limits[CL.DEVICE_IMAGE_SUPPORT],
    "3d_image_writes": lambda device: "cl_khr_3d_image_writes" in device.extensions,
}


def cases_of(path: Path) -> Iterator[Case]:
    try:
        program = load(path)
    except ParseError as error:
        # As a case it reaches every report, and the other files still run.
        yield Case("parse", partial(_refuse, error.located(path)), f"{path.name} is well formed.")
        return
    config = program.config
    needs = list(_file_needs(config))
    if not program.code.is_binary:
        needs.append(compiler())
    title = config.name or path.name
    if not program.tests:
        outcome = "does not build" if config.expect_build_fail else "builds"
        yield Case(
            "build", partial(check_build, program), f"{title}: the program {outcome}.", needs
        )
    ids = case_ids(test.launch.name or str(test.launch.kernel_name) for test in program.tests)
    for id, test in zip(ids, program.tests, strict=True):
        rule = f"{title}: {test.launch.name or id} ({path.name}, line {test.line})."
        run = partial(check_kernel, program, test)
        yield Case(id, run, rule, [*needs, *_test_needs(test)], group="file")


def _refuse(message: str, rig: Rig) -> None:
    raise UsageError(message)


def _file_needs(config: Config) -> Iterator[Requirement]:
    if config.platform_regex:
        yield _named("platform", config.platform_regex, lambda device: device.platform)
    if config.device_regex:
        yield _named("device", config.device_regex, lambda device: device.name)
    yield from map(platform_extension, config.require_platform_extensions)
    yield from map(extension, config.require_device_extensions)
    yield from map(_feature, config.require_device_features)
    if config.clc_version_min:
        yield c_version("{}.{}".format(*divmod(config.clc_version_min, 10)))
    if config.need_image_support:
        yield images()


def _named(what: str, pattern: re.Pattern[str], name: Callable[[Device], str]) -> Requirement:
    wanted = f"a {what} whose name matches {pattern.pattern}"
    return predicate(wanted, lambda device: pattern.search(name(device)))


def _feature(name: str) -> Requirement:
    """An older device is taken to have the features that it has no way to deny."""
    name = name.removeprefix("__opencl_c_")
    macro, had = f"__opencl_c_{name}", _OLD_FEATURES.get(name, lambda device: True)
    return predicate(macro, lambda d: had(d) if d.version < (3, 0) else macro in d.c_features)


def _test_needs(test: KernelTest) -> Iterator[Requirement]:
    """What a test needs without saying so: a correct device may refuse more than its limits."""
    for argument in (test.inputs | test.outputs).values():
        if isinstance(argument, Image | Sampler):
            yield images()
        if isinstance(argument, Image):
            yield _at_least("IMAGE2D_MAX_WIDTH", argument.width)
            yield _at_least("IMAGE2D_MAX_HEIGHT", argument.height)
        if isinstance(argument, Buffer | Image) and not argument.data.is_null:
            yield _at_least("MAX_MEM_ALLOC_SIZE", argument.data.nbytes + GUARD_BYTES)


@cache
def _at_least(limit: str, amount: int) -> Requirement:
    query = getattr(CL, f"DEVICE_{limit}")
    wanted = f"a CL_DEVICE_{limit} of at least {amount}"
    return predicate(wanted, lambda device: device.limits[query] >= amount)
