"""Three cases for each parameter: its size, a buffer that is too small, and its value."""

import ctypes
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from clcheck import (
    CL,
    Answer,
    Array,
    Case,
    Harm,
    Requirement,
    Rig,
    Skip,
    compiler,
    device_version,
    expect,
    expect_code,
    expect_equal,
    images,
    platform_version,
    predicate,
)
from clcheck.kit.errors import warn_only
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures
from clcheck_probes.api.info.facts import ANY, Rule, expect_fact, name_versions
from clcheck_probes.api.info.objects import SUBJECTS
from clcheck_probes.api.info.table import NAME_VERSIONS, QUERIES, Query, Type

family = kit.area("info", smoke=["*"], harm=Harm.QUERY)

_GUARD, _FILL = 64, 0xA5
_NOT_CUSTOM = predicate(
    "a device that is not custom", lambda d: not d.limits[CL.DEVICE_TYPE] & CL.DEVICE_TYPE_CUSTOM
)
# Parameters that may have any value, or whose value the cases of another area check.
_NO_VALUE_CASE = (
    "PLATFORM_HOST_TIMER", "DEVICE_VENDOR_ID", "DEVICE_MAX_CLOCK", "DEVICE_GLOBAL_MEM_CACHELINE",
    "DEVICE_GLOBAL_MEM_CACHE_SIZE", "DEVICE_GLOBAL_MEM_SIZE", "DEVICE_PROFILING_TIMER",
    "DEVICE_PREFERRED_PLATFORM", "DEVICE_PREFERRED_GLOBAL", "DEVICE_PREFERRED_LOCAL",
    "DEVICE_PREFERRED_WORK_GROUP", "DEVICE_GLOBAL_VARIABLE", "DEVICE_LATEST", "DEVICE_UUID",
    "DRIVER_UUID", "DEVICE_NODE_MASK", "DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION", "DEVICE_SPIRV",
    "PROGRAM_BINARIES", "PROGRAM_BUILD_GLOBAL", "KERNEL_PRIVATE", "PROFILING",
)  # fmt: skip


class _Asker:
    """Asks one question of the function's first subject, into a buffer with guard bytes."""

    def __init__(self, rig: Rig, query: Query) -> None:
        self.rig, self.query = rig, query
        self.arguments = next(SUBJECTS[query.function](Fixtures(rig))).arguments
        returned = ctypes.c_size_t(-1)
        expect_code(self.call(0, None, returned), CL.SUCCESS, what="asking for the size")
        self.size = returned.value
        expect(self.size < 1 << 30, f"expected a size in param_value_size_ret, got {self.size:#x}")

    def call(self, *arguments: object) -> int:
        function = getattr(self.rig.raw, self.query.function)
        return int(function(*self.arguments, self.query.code, *arguments))

    def ask(self, room: int, returned: ctypes.c_size_t | None, code: int) -> Array:
        memory = np.full(max(room, self.size) + _GUARD, _FILL, np.uint8)
        if self.query.code == CL.PROGRAM_BINARIES:  # the caller says where the binary goes
            sizes = self.rig.call.info("clGetProgramInfo", *self.arguments, CL.PROGRAM_BINARY_SIZES)
            binary = np.empty(sizes.number, np.uint8)
            memory[:room] = 0
            memory[: len(sizes)].view(np.uintp)[0] = binary.ctypes.data
        beyond = memory[room:].copy()
        expect_code(self.call(room, memory, returned), code, what=f"{room} bytes for {self.size}")
        expect_equal(memory[room:], beyond, f"the bytes after a buffer of {room}")
        return memory[:room]


def has_its_size(rig: Rig, query: Query) -> None:
    """A query returns the size of its type, whatever room it is given, and stays in that room."""
    asker = _Asker(rig, query)
    size, type = asker.size, query.type
    if type.is_array:
        expect(size % type.size == 0, f"expected a multiple of {type.size} bytes, got {size}")
    else:
        expect_equal(size, type.size, "the size")
    value = asker.ask(size, None, CL.SUCCESS)
    if type.is_text:
        expect(
            size and not value[-1], f"expected a final NUL\nit ends in {value.tobytes()[-20:]!r}"
        )
        with warn_only(rig, "padding is not forbidden"):
            expect_equal(size, value.tobytes().index(0) + 1, "the size of the string")
    returned = ctypes.c_size_t(-1)
    asker.ask(size + 24, returned, CL.SUCCESS)
    expect_equal(returned.value, size, "the size returned with a larger buffer")


def refuses_a_short_buffer(rig: Rig, query: Query) -> None:
    """A buffer that is one byte short gives CL_INVALID_VALUE, and nothing is written after it."""
    asker = _Asker(rig, query)
    if not asker.size:
        raise Skip("needs an answer that is not empty")
    rig.set_harm(Harm.INVALID)
    asker.ask(asker.size - 1, None, CL.INVALID_VALUE)


def has_its_value(rig: Rig, query: Query) -> None:
    """The value agrees with how the object was made, with other answers and with the minima."""
    compared = False
    for subject in SUBJECTS[query.function](Fixtures(rig)):
        fact = subject.facts.get(query.name, ANY)
        if fact is not ANY:
            compared = True
            why = fact.warn_only if isinstance(fact, Rule) else ""
            with rig.subcase(subject.label):
                answer = rig.call.info(query.function, *subject.arguments, query.code)
                with warn_only(rig, why) if why else nullcontext():
                    expect_fact(answer, fact, _shown(answer, query.type), _is_number(query.type))
    if not compared:
        raise Skip("needs a device for which the specification limits this value")


def _is_number(type: Type) -> bool:
    return not type.is_array and type.size <= 8


def _shown(answer: Answer, type: Type) -> str:
    if type.is_text:
        return repr(answer.text)
    if type == NAME_VERSIONS:
        return str(name_versions(answer))
    if not _is_number(type):
        return str(answer.array(f"u{min(type.size, 8)}").tolist())
    return f"{answer.signed} ({answer.number:#x})"


def _needs(query: Query) -> list[Requirement]:
    version = platform_version if query.function == "clGetPlatformInfo" else device_version
    needs = [version(query.since)]
    if query.name.startswith(("IMAGE_", "SAMPLER_")):
        needs.append(images())
    if query.name.startswith(("PROGRAM_", "KERNEL_")):
        needs.append(compiler())
    return needs


@family.cases
def _cases() -> Iterator[Case]:
    for query in QUERIES:
        checks = {"size": has_its_size, "short": refuses_a_short_buffer, "value": has_its_value}
        free = query.name in ("DEVICE_LUID", "DEVICE_BUILT_IN_KERNELS")
        if free or query.name.startswith(_NO_VALUE_CASE):
            del checks["value"]
        if query.name == "PROGRAM_IL":  # empty for a program from source
            del checks["short"]
        needs = _needs(query)
        for aspect, check in checks.items():
            limited = aspect == "value" and query.function == "clGetDeviceInfo"
            yield Case(
                f"CL_{query.name}.{aspect}",
                partial(check, query=query),
                check.__doc__ or "",
                [*needs, _NOT_CUSTOM] if limited else needs,
                group="programs" if compiler() in needs else "",
                section=f"API#CL_{query.name}",
            )


@family.case(
    "work_group_info_without_device",
    needs=[compiler()],
    group="programs",
    section="API#clGetKernelWorkGroupInfo",
)
def implies_the_only_device(rig: Rig) -> None:
    """With one device in the context, clGetKernelWorkGroupInfo takes NULL for it."""
    fixtures = Fixtures(rig)
    got = rig.call.info(
        "clGetKernelWorkGroupInfo", fixtures.kernel, None, CL.KERNEL_WORK_GROUP_SIZE
    )
    expect_equal(got.number, fixtures.group_limit(fixtures.kernel), "CL_KERNEL_WORK_GROUP_SIZE")
