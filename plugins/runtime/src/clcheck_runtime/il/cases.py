"""Building, specialising and linking SPIR-V."""

import ctypes
import re

import numpy as np

from clcheck import (
    CL,
    Device,
    Handle,
    Harm,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect,
    extension,
    predicate,
)
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck.kit.types import TYPES, Type
from clcheck_runtime.common import area, expect_answers, expect_holds, has, launch, source
from clcheck_runtime.il.modules import CAPABILITIES, SPEC_ID, storing, with_function
from clcheck_runtime.tables import add_table


def _versions(device: Device) -> list[tuple[int, int]]:
    found = re.findall(r"SPIR-V_(\d+)\.(\d+)", device.info(CL.DEVICE_IL_VERSION).text)
    return sorted((int(major), int(minor)) for major, minor in found)


family = area(
    "il",
    predicate("SPIR-V 1.0", lambda d: (1, 0) in _versions(d)),
    compiler(),
    section="API#clCreateProgramWithIL",
)
FAMILIES = [family]
_KHR, _SPECIALISES = extension("cl_khr_il_program"), device_version("2.2")
_LINKER = has("a linker", CL.DEVICE_LINKER_AVAILABLE)
_FUNCTIONS = {"clCreateProgramWithIL": device_version("2.1"), "clCreateProgramWithILKHR": _KHR}
_DEFAULT = np.uint32(5)


def _bits(device: Device) -> int:
    return device.limits[CL.DEVICE_ADDRESS_BITS]


def _program(rig: Rig, module: bytes, function: str = "") -> Handle:
    function = function or "clCreateProgramWithIL" + "KHR" * (rig.device.version < (2, 1))
    made: Handle = getattr(rig.call, function)(rig.cl.handle, module, len(module))
    return made


def _build(rig: Rig, program: Handle) -> Handle:
    rig.call.clBuildProgram(program, 0, None, None, None, None)
    return program


def _specialise(rig: Rig, program: int, value: np.generic) -> None:
    given = np.array([value])
    rig.call.clSetProgramSpecializationConstant(program, SPEC_ID, given.nbytes, given)
    given[0] = 0  # the driver has its own copy


def _expect_stores(rig: Rig, program: int, value: np.generic, what: str = "the value") -> None:
    with rig.call.scope():  # a program with a kernel cannot be built again
        out = rig.cl.output(expected := np.array([value]))
        launch(rig.cl, rig.cl.kernel(program, "store", out), 1)
        expect_holds(rig.cl, out, expected, what)


@family.case(
    "create.{function}", function=_FUNCTIONS, needs=lambda function: [_FUNCTIONS[function]]
)
def runs_a_module(rig: Rig, function: str) -> None:
    """A module is built and run, and its program tells the module."""
    module = storing(_DEFAULT, _bits(rig.device))
    program = _program(rig, module, function)
    expect_answers(
        rig, "clGetProgramInfo", [program], {"PROGRAM_IL": np.frombuffer(module, np.uint8)}
    )
    _expect_stores(rig, _build(rig, program), _DEFAULT)


@family.case("versions")
def takes_each_version(rig: Rig) -> None:
    """Each version of SPIR-V that the device lists is built and run."""
    for version in _versions(rig.device):
        with rig.subcase("SPIR-V {}.{}".format(*version)):
            program = _program(rig, storing(_DEFAULT, _bits(rig.device), version))
            _expect_stores(rig, _build(rig, program), _DEFAULT)


@family.case("binary")
def has_a_binary(rig: Rig) -> None:
    """The binary of a program from a module can be loaded again."""
    program = _build(rig, _program(rig, storing(_DEFAULT, _bits(rig.device))))
    _expect_stores(rig, rig.cl.build_binary(rig.cl.binary(program)), _DEFAULT)


@family.case(
    "specialised.{type}",
    type=[TYPES[name] for name in ("uchar", "ushort", "uint", "ulong", "half", "float", "double")],
    needs=lambda type: [_SPECIALISES, *type.needs],
    section="API#clSetProgramSpecializationConstant",
)
def takes_a_constant(rig: Rig, type: Type) -> None:
    """A constant has the value that it was given, and in a second program its default."""
    default = type.dtype.type(5)
    value = type.dtype.type(-1.25) if type.is_float else ~type.dtype.type(rig.rng.integers(99))
    module = storing(default, _bits(rig.device))
    _specialise(rig, program := _program(rig, module), value)
    _expect_stores(rig, _build(rig, program), value)
    _expect_stores(rig, _build(rig, _program(rig, module)), default, "the default")


@family.case(
    "specialised.bool", needs=[_SPECIALISES], section="API#clSetProgramSpecializationConstant"
)
def takes_a_boolean(rig: Rig) -> None:
    """A boolean is one byte, and any but 0 is true."""
    for byte in (0, 1, 2):
        with rig.subcase(f"the byte {byte}"):
            program = _program(rig, storing(np.True_, _bits(rig.device)))
            _specialise(rig, program, np.uint8(byte))
            _expect_stores(rig, _build(rig, program), np.uint32(bool(byte)))


@family.case(
    "specialised.again", needs=[_SPECIALISES], section="API#clSetProgramSpecializationConstant"
)
def takes_the_last_value(rig: Rig) -> None:
    """The last value counts, for each build from then on."""
    program = _program(rig, storing(_DEFAULT, _bits(rig.device)))
    for label, values in {"set twice": (1, 2), "built again": (3,)}.items():
        for value in values:
            _specialise(rig, program, np.uint32(value))
        _expect_stores(rig, _build(rig, program), np.uint32(values[-1]), label)


# The linkage of `answer` in the module with the kernel and in the other, and what that needs.
_LINKS: dict[str, tuple[str, str, list[Requirement]]] = {
    "import": ("Import", "Export", []),
    "once": ("LinkOnceODR", "LinkOnceODR", [extension("cl_khr_spirv_linkonce_odr")]),
}


@family.case(
    "link.{name}",
    name=_LINKS,
    needs=lambda name: [_LINKER, *_LINKS[name][2]],
    section="API#clLinkProgram",
)
def links(rig: Rig, name: str) -> None:
    """Two modules are linked: one imports a function, or both define it to be linked once."""
    objects = []
    for linkage, has_kernel in zip(_LINKS[name][:2], (True, False), strict=True):
        objects.append(_program(rig, with_function(_bits(rig.device), linkage, has_kernel)))
        rig.call.clCompileProgram(objects[-1], 0, None, None, 0, None, None, None, None)
    linked = rig.call.clLinkProgram(rig.cl.handle, 0, None, None, 2, objects, None, None)
    _expect_stores(rig, linked, np.uint32(42))


def _texts(rig: Rig, query: int) -> list[str]:
    return [
        ctypes.string_at(int(each)).decode(errors="replace") for each in rig.info(query).array()
    ]


@family.case(
    "queries",
    needs=[extension("cl_khr_spirv_queries")],
    harm=Harm.QUERY,
    section="API#cl_khr_spirv_queries",
)
def lists_what_it_takes(rig: Rig) -> None:
    """The lists of capabilities, extensions and instruction sets agree with the other queries."""
    device, listed = rig.device, rig.info(CL.DEVICE_SPIRV_CAPABILITIES_KHR).array(np.uint32)
    owed = ["Addresses", "Float16Buffer", "Int8", "Int16", "Kernel", "Linkage", "Vector16"]
    optional = {"Int64": "long", "Float16": "half", "Float64": "double"}
    owed += [name for name, type in optional.items() if TYPES[type].is_supported(device)]
    owed += ["ImageBasic"] * bool(device.limits[CL.DEVICE_IMAGE_SUPPORT])
    missing = [name for name in owed if CAPABILITIES[name] not in listed]
    if "OpenCL.std" not in _texts(rig, CL.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR):
        missing.append("OpenCL.std")
    extensions = _texts(rig, CL.DEVICE_SPIRV_EXTENSIONS_KHR)
    for name in ("linkonce_odr", "no_integer_wrap_decoration"):
        if f"cl_khr_spirv_{name}" in device.extensions and f"SPV_KHR_{name}" not in extensions:
            missing.append(f"SPV_KHR_{name}")
    expect(not missing, f"expected the lists to have {', '.join(missing)}", symptoms=missing)


@fixture
def _module(fixtures: Fixtures) -> bytes:
    return storing(_DEFAULT, _bits(fixtures.rig.device))


_length = fixture(lambda fixtures: len(fixtures.get(_module)))
_from_il = fixture(lambda f: _program(f.rig, f.get(_module)), null=CL.INVALID_PROGRAM)
_from_source = fixture(lambda fixtures: fixtures.cl.build(source("common.cl")))

_table = CallTable()
for _function, _need in _FUNCTIONS.items():
    _call = _table.call(_function, _need, context=Fixtures.context, module=_module, length=_length)
    _call.refuses("null_module", CL.INVALID_VALUE, module=None)
    _call.refuses("zero_length", CL.INVALID_VALUE, length=0)
    _call.refuses("no_module", CL.INVALID_VALUE, module=Fixtures.host)

_call = _table.call(
    "clSetProgramSpecializationConstant",
    _SPECIALISES,
    program=_from_il,
    id=SPEC_ID,
    size=4,
    value=Fixtures.host,
)
_call.refuses("from_source", CL.INVALID_PROGRAM, program=_from_source)
_call.refuses("unknown_id", CL.INVALID_SPEC_ID, id=SPEC_ID + 1)
_call.refuses("wrong_size", CL.INVALID_VALUE, size=2)
_call.refuses("null_value", CL.INVALID_VALUE, value=None)
add_table(family, _table)
