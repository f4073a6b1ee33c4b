"""Extensions and features that one work-item uses alone."""

from collections.abc import Iterator
from functools import partial

from clcheck import Device
from clcheck.kit.types import INTEGER_TYPES, TYPES

from ..probes import Probe
from .uses import call, typed, uses


@uses("cl_khr_byte_addressable_store")
def _small_stores(device: Device) -> Iterator[Probe]:
    for space in ("global", "local"):
        setup = f"volatile {space} T *p = (volatile {space} T *)OWN_{space};"
        setup += " p[0] = (T)1; p[2] = (T)2; p[1] = x;"
        probe = Probe(f"{space} stores", "p[0] + p[1] * (T)4 + p[2] * (T)32", 93, setup)
        yield from typed(device, ["char", "uchar", "char2", "uchar2", "short", "ushort"], [probe])


def _floats(name: str, device: Device) -> Iterator[Probe]:
    """One function of each sort, with results that are exact."""
    probes = [
        Probe("arithmetic", "x * x - x / (T)0.5f + (T)0.5f", 35),
        call("fma(x, x, x)", 56),
        call("rint(sqrt(x * x))", 7),
        call("rint(exp2(x))", 128),
        call("floor(x * (T)0.5f)", 3),
        call("clamp(x, (T)1, (T)5)", 5),
        call("copysign(x, -x)", -7),
    ]
    yield from typed(device, [name, f"{name}3", f"{name}16"], probes)
    scalars = [
        Probe("size", "sizeof x", TYPES[name].size),
        call("isless(x, x + x)", 1),
        call("convert_int_rtp(x * (T)0.5f)", 4),
        call("vload2(1, four).y", 14, "T four[] = {x, x, x, x + x};"),
    ]
    yield from typed(device, [name], scalars)


uses("cl_khr_fp16")(partial(_floats, "half"))
uses("cl_khr_fp64", "__opencl_c_fp64")(partial(_floats, "double"))


@uses("__opencl_c_int64")
def _longs(device: Device) -> Iterator[Probe]:
    probes = [
        Probe("arithmetic", "((x << 40) * 3 + x) / (x << 36)", 48),
        call("mul_hi(x << 40, x << 30)", 49 << 6),
        call("clz(x)", 61),
        call("rotate(x << 60, (T)4)", 7),
    ]
    return typed(device, ["long", "ulong", "long3", "ulong16"], probes)


@uses("cl_khr_extended_bit_ops")
def _bit_operations(device: Device) -> Iterator[Probe]:
    probes = [
        call("bitfield_insert(x, x, 4, 2)", 0x37),
        call("bitfield_extract_signed(x, 1, 2)", -1),
        call("bitfield_extract_unsigned(x, 1, 2)", 3),
    ]
    for type in INTEGER_TYPES:
        # The top three bits, moved to where a signed type does not extend them.
        reverse = call(f"bit_reverse(x) >> (T){type.bits - 4} & (T)15", 14)
        yield from typed(device, [type.name, f"{type}4"], [*probes, reverse])


_SIGNS = {"uu": ("uchar4", "uchar4"), "ss": ("char4", "char4"), "us": ("uchar4", "char4")}
_SIGNS["su"] = ("char4", "uchar4")


def _dot_operands(signs: str) -> tuple[str, int]:
    """Two vectors whose top components are 255 or -1 by their sign, and their dot product."""
    left, right = _SIGNS[signs]
    setup = f"{left} a = as_{left}(0xff030201u * one); {right} b = as_{right}(0xff060504u * one);"
    tops = [255 if sign == "u" else -1 for sign in signs]
    return setup, 4 + 10 + 18 + tops[0] * tops[1]


@uses("__opencl_c_integer_dot_product_input_4x8bit")
def _dot_products(device: Device) -> Iterator[Probe]:
    for signs in _SIGNS:
        setup, product = _dot_operands(signs)
        yield call("dot(a, b)", product, setup)
        yield call(f"dot_acc_sat(a, b, 5{'u' * (signs == 'uu')})", product + 5, setup)


@uses("cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit_packed")
def _packed_dot_products(device: Device) -> Iterator[Probe]:
    for signs in _SIGNS:
        setup, product = _dot_operands(signs)
        name = f"4x8packed_{signs}_{'uint' if signs == 'uu' else 'int'}"
        yield call(f"dot_{name}(as_uint(a), as_uint(b))", product, setup)
        yield call(f"dot_acc_sat_{name}(as_uint(a), as_uint(b), 5)", product + 5, setup)


def _clock(scope: str, device: Device) -> Iterator[Probe]:
    """A clock may have any rate and may wrap, so only the use is checked: its value is stored."""
    readings = {f"clock_read_hilo_{scope}": "uint2", f"clock_read_{scope}": "ulong"}
    for name, type in readings.items():
        if TYPES[type].is_supported(device):
            setup = f"*(global {type} *)OWN_global = {name}();"
            yield Probe(name, f"sizeof {name}()", 8, setup)


for _scope in ("device", "work_group", "sub_group"):
    uses(f"__opencl_c_kernel_clock_scope_{_scope}")(partial(_clock, _scope))


@uses("__opencl_c_generic_address_space")
def _generic_pointers(device: Device) -> Iterator[Probe]:
    places = {
        "global": "(global int *)OWN_global",
        "local": "(local int *)OWN_local",
        "private": "&own",
    }
    for space, place in places.items():
        setup = f"int own; int *p = {place}; *p = 7 * one;"
        yield call(f"*to_{space}(p)", 7, setup)
        yield call("(get_fence(p) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)) == 0", 1, setup)
        yield Probe("frexp", "*p", 4, f"{setup} frexp(8.0f * one, p);")


@uses("__opencl_c_program_scope_global_variables")
def _global_variables(device: Device) -> Iterator[Probe]:
    # A built program is kept, and may run again: each probe puts back what it changed.
    outside = "global int given = 5, zeroed; global int *global pointer = &given;"
    yield Probe("initial values", "10 * given + zeroed", 50, outside=outside)
    setup = "*pointer += one; int seen = given; given = 5;"
    yield Probe("pointer", "seen", 6, setup, outside)
    setup = "static global int kept = 3; int seen = kept += one; kept = 3;"
    yield Probe("static", "seen", 4, setup)
