"""The predefined macros, against the device's queries, under each version of OpenCL C."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from clcheck import CL, Array, Case, Device, Requirement, Rig
from clcheck.kit.types import DOUBLE, FLOAT, HALF, TYPES, Type, c_std, pragmas

from .advertised.names import EXTENSIONS, FEATURES, FLOAT_ATOMICS
from .common import STANDARDS, Version, family, standard
from .probes import Probe, at_least, expect_probes

_UNDEFINED = -1
_MATH_CONSTANTS = {
    "M_E": math.e,
    "M_LOG2E": 1.4426950408889634,
    "M_LOG10E": 0.4342944819032518,
    "M_LN2": 0.6931471805599453,
    "M_LN10": 2.302585092994046,
    "M_PI": math.pi,
    "M_PI_2": math.pi / 2,
    "M_PI_4": math.pi / 4,
    "M_1_PI": 0.3183098861837907,
    "M_2_PI": 0.6366197723675814,
    "M_2_SQRTPI": 1.1283791670955126,
    "M_SQRT2": 1.4142135623730951,
    "M_SQRT1_2": 0.7071067811865476,
}
# The prefix of a type's limits, and the suffix of its mathematical constants.
_AFFIXES = {HALF: ("HALF", "_H"), FLOAT: ("FLT", "_F"), DOUBLE: ("DBL", "")}
_INTEGER_LIMITS = {
    "CHAR": "char",
    "SCHAR": "char",
    "UCHAR": "uchar",
    "SHRT": "short",
    "USHRT": "ushort",
    "INT": "int",
    "UINT": "uint",
    "LONG": "long",
    "ULONG": "ulong",
}


def value_of(macro: str, expected: int | range | None) -> Probe:
    """A macro has this value in the program, or for None is not defined."""
    if expected is None:
        return is_defined(macro, False)
    setup = f"int value = {_UNDEFINED};\n#ifdef {macro}\nvalue = {macro};\n#endif"
    return Probe(macro, "value", expected, setup, shown=f"{macro} ({_UNDEFINED} if undefined)")


def is_defined(macro: str, expected: bool) -> Probe:
    """A macro is defined, or is not."""
    setup = f"int value = 0;\n#ifdef {macro}\nvalue = 1;\n#endif"
    label = f"{macro} is {'not ' * expected}defined"
    return Probe(label, "value", int(expected), setup, shown=f"defined({macro})")


def _versions(device: Device, version: Version) -> Iterator[Probe]:
    """The macros of versions have their numbers."""
    major, minor = device.version
    own = 100 * major + 10 * minor
    yield value_of("__OPENCL_VERSION__", own if own <= 200 else at_least(201))
    for major, minor in [(1, 0), *STANDARDS]:
        if (major, minor) <= version:
            yield value_of(f"CL_VERSION_{major}_{minor}", 100 * major + 10 * minor)


def _device(device: Device, version: Version) -> Iterator[Probe]:
    """Byte order, image support and the width of addresses are the device's."""
    limits = device.limits
    is_little = bool(limits[CL.DEVICE_ENDIAN_LITTLE])
    yield value_of("__ENDIAN_LITTLE__", 1 if is_little else None)
    yield Probe("byte order", "*(private uchar *)&word", int(is_little), "int word = one;")
    yield value_of("__IMAGE_SUPPORT__", 1 if limits[CL.DEVICE_IMAGE_SUPPORT] else None)
    yield value_of("__FAST_RELAXED_MATH__", None)
    for type in ("size_t", "ptrdiff_t", "intptr_t", "uintptr_t"):
        yield Probe(type, f"8 * sizeof({type})", limits[CL.DEVICE_ADDRESS_BITS])


def _extensions(device: Device, version: Version) -> Iterator[Probe]:
    """An extension of the language has its macro if, and only if, the device lists it."""
    for name, since in EXTENSIONS.items():
        if name not in device.extensions:
            yield is_defined(name, False)
        elif since <= version and name not in device.assumed:
            yield is_defined(name, True)


def _features(device: Device, version: Version) -> Iterator[Probe]:
    """An optional feature's macro is 1 if the device lists it, and else not defined."""
    if version >= (3, 0):
        # The macros of cl_ext_float_atomics follow its own queries, and need not be listed.
        for name in sorted(device.c_features.union(FEATURES - FLOAT_ATOMICS.keys())):
            if name.isidentifier():
                yield value_of(name, at_least(1) if name in device.c_features else None)


def _integer_literals(device: Device) -> Iterator[tuple[str, str, Type]]:
    """Each limit's macro, its value as a literal, and the type that it is the limit of."""
    for prefix, name in _INTEGER_LIMITS.items():
        type = TYPES[name]
        if not type.is_supported(device):
            continue
        least, most = type.range
        suffix = "" if type.bits < 32 else "U" * (not type.is_signed) + "L" * (type.bits == 64)
        yield f"{prefix}_MAX", f"{most}{suffix}", type
        if type.is_signed:
            yield f"{prefix}_MIN", f"({least + 1}{suffix} - 1)", type


def _integer_limits(device: Device, version: Version) -> Iterator[Probe]:
    """The limits of the integer types have their values and sizes."""
    yield value_of("CHAR_BIT", 8)
    for macro, literal, type in _integer_literals(device):
        yield Probe(macro, f"{macro} == {literal}", 1)
        yield Probe(macro, f"sizeof({macro})", max(type.size, 4))


def _limits_in_if(device: Device, version: Version) -> Iterator[Probe]:
    """The limits of the integer types can be used in #if."""
    for macro, literal, _ in _integer_literals(device):
        setup = f"int holds = 0;\n#if {macro} == {literal}\nholds = 1;\n#endif"
        yield Probe(macro, "holds", 1, setup, shown=f"#if {macro} == {literal}")


def _float_limits(type: Type, device: Device, version: Version) -> Iterator[Probe]:
    """The limits and mathematical constants of a floating-point type have their values."""
    if not type.is_supported(device):
        return
    (prefix, suffix), finfo = _AFFIXES[type], type.finfo
    integers = {
        "DIG": finfo.precision,
        "MANT_DIG": type.precision,
        "MAX_10_EXP": math.floor(math.log10(finfo.max)),
        "MAX_EXP": finfo.maxexp,
        "MIN_10_EXP": math.ceil(math.log10(finfo.tiny)),
        "MIN_EXP": finfo.minexp + 1,
        **({} if type == DOUBLE else {"RADIX": 2}),
    }
    for name, number in integers.items():
        yield Probe(f"{prefix}_{name}", f"{prefix}_{name}", int(number), outside=pragmas([type]))
    reals = {f"{prefix}_MAX": finfo.max, f"{prefix}_MIN": finfo.tiny}
    reals |= {f"{prefix}_EPSILON": finfo.eps}
    reals |= {f"{name}{suffix}": value for name, value in _MATH_CONSTANTS.items()}
    if type == FLOAT:
        reals["MAXFLOAT"] = finfo.max
    if type != HALF and type.fp_config(device) & CL.FP_INF_NAN:
        infinities = ["HUGE_VALF", "INFINITY"] if type == FLOAT else ["HUGE_VAL"]
        reals |= dict.fromkeys(infinities, math.inf)
        yield Probe("NAN", "isnan(NAN)", 1)
    for macro, value in reals.items():
        yield from _bits(macro, np.array([value], type.dtype), type)


def _bits(macro: str, value: Array, type: Type) -> Iterator[Probe]:
    """By 16 bits at a time, which every device can pick out."""
    outside = pragmas([type])
    for part, word in enumerate(value.view(np.uint16).tolist()):
        setup = f"union {{ {type} value; ushort words[4]; }} both = {{{macro}}};"
        shown = f"16-bit word {part} of {macro}, which is {value[0]}"
        yield Probe(macro, f"both.words[{part}]", word, setup, outside, shown)


_Topic = Callable[[Device, Version], Iterator[Probe]]
_TOPICS: dict[str, tuple[_Topic, list[Requirement]]] = {
    "versions": (_versions, []),
    "device": (_device, []),
    "extensions": (_extensions, []),
    "features": (_features, []),
    "integer_limits": (_integer_limits, []),
    "limits_in_if": (_limits_in_if, []),
    **{f"{t}_limits": (partial(_float_limits, t), list(t.needs)) for t in _AFFIXES},
}


def _check(topic: _Topic, version: Version | None, rig: Rig) -> None:
    language = version or min(rig.device.c_version, (1, 2))
    every = [probe for each, _ in _TOPICS.values() for probe in each(rig.device, language)]
    options = c_std(version) if version else ""
    expect_probes(rig, topic(rig.device, language), options, built_with=every)


@family.cases
def _cases() -> Iterator[Case]:
    for version in [None, *STANDARDS]:
        name = "{}_{}".format(*version) if version else "default"
        for id, (topic, needs) in _TOPICS.items():
            if topic is not _features or (version and version >= (3, 0)):
                yield Case(
                    f"macros.{id}.{name}",
                    partial(_check, topic, version),
                    getattr(topic, "func", topic).__doc__ or "",
                    [*needs, standard(version)] if version else needs,
                    "full" if version == (1, 1) else "quick",
                    group=f"macros.{name}",
                    cell=("Predefined macros", id, name),
                    section="C#preprocessor-directives-and-macros",
                )
