"""Extensions and features that add atomic functions. One work-item calls each."""

from collections.abc import Iterator, Mapping
from functools import partial

from clcheck import CL, Device
from clcheck.kit.types import TYPES, pragmas

from ..probes import Probe
from .names import FLOAT_ATOMICS
from .uses import uses

_OLD = 12
# The operands after the pointer, and what the function leaves of _OLD.
_BASE = {
    "add": ("10", 22),
    "sub": ("10", 2),
    "xchg": ("10", 10),
    "inc": ("", 13),
    "dec": ("", 11),
    "cmpxchg": ("12 10", 10),
}
_EXTENDED = {"min": ("10", 10), "max": ("14", 14), "and": ("10", 8), "or": ("10", 14)}
_EXTENDED["xor"] = ("10", 6)


def _atom(
    functions: Mapping[str, tuple[str, int]], types: str, spaces: str, device: Device
) -> Iterator[Probe]:
    for space in spaces.split():
        for type in types.split():
            for name, (operands, new) in functions.items():
                arguments = ", ".join(["p", *(f"({type}){each}" for each in operands.split())])
                setup = f"volatile {space} {type} *p = ({space} {type} *)OWN_{space};"
                setup += f" *p = {_OLD}; {type} old = atom_{name}({arguments});"
                yield Probe(f"atom_{name}", "100 * old + *p", 100 * _OLD + new, setup)


for _kind, _functions in {"base": _BASE, "extended": _EXTENDED}.items():
    for _space in ("global", "local"):
        uses(f"cl_khr_{_space}_int32_{_kind}_atomics")(
            partial(_atom, _functions, "int uint", _space)
        )
    uses(f"cl_khr_int64_{_kind}_atomics")(partial(_atom, _functions, "long ulong", "global local"))


def _c11(type: str, space: str, function: str, new: int, order: str, scope: str) -> Probe:
    """A read-modify-write with the operand 10, between a relaxed store and a relaxed load."""
    relaxed = f"memory_order_relaxed, memory_scope_{scope}"
    setup = f"volatile {space} atomic_{type} *p = ({space} atomic_{type} *)OWN_{space};"
    setup += f" atomic_store_explicit(p, ({type}){_OLD}, {relaxed});"
    setup += f" int old = {function}(p, ({type})10, memory_order_{order}, memory_scope_{scope});"
    expression = f"100 * old + (int)atomic_load_explicit(p, {relaxed})"
    return Probe(function, expression, 100 * _OLD + new, setup, pragmas([TYPES[type]]))


def _ordered(orders: str, scope: str, device: Device) -> Iterator[Probe]:
    for order in orders.split():
        yield _c11("int", "global", "atomic_fetch_add_explicit", 22, order, scope)
        yield _c11("uint", "global", "atomic_exchange_explicit", 10, order, scope)
        fence = f"(CLK_GLOBAL_MEM_FENCE, memory_order_{order}, memory_scope_{scope});"
        yield Probe("atomic_work_item_fence", "one", 1, f"atomic_work_item_fence{fence}")


uses("__opencl_c_atomic_order_acq_rel")(partial(_ordered, "acquire release acq_rel", "work_group"))
uses("__opencl_c_atomic_order_seq_cst")(partial(_ordered, "seq_cst", "work_group"))
uses("__opencl_c_atomic_scope_device")(partial(_ordered, "relaxed", "device"))

_ALL_SVM = "memory_scope_all_svm_devices"
_ALIAS = f"""#if __OPENCL_C_VERSION__ >= 300
#define ALL_DEVICES memory_scope_all_devices
#else
#define ALL_DEVICES {_ALL_SVM}
#endif"""


@uses("__opencl_c_atomic_scope_all_devices")
def _all_devices(device: Device) -> Iterator[Probe]:
    yield from _ordered("relaxed", "all_svm_devices", device)
    yield Probe("memory_scope_all_devices", f"ALL_DEVICES == {_ALL_SVM}", 1, outside=_ALIAS)


_FLOAT_QUERIES = {
    "half": CL.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT,
    "float": CL.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT,
    "double": CL.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT,
}
_FLOAT_FUNCTIONS = {"ADD": {"add": 22, "sub": 2}, "MIN_MAX": {"min": 10, "max": 12}}
_WIDE_ATOMICS = {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}


@uses("cl_ext_float_atomics")
def _float_atomics(device: Device) -> Iterator[Probe]:
    """Those that the device's capabilities name."""
    for type, query in _FLOAT_QUERIES.items():
        if not TYPES[type].is_supported(device):
            continue
        if type == "double" and not device.extensions >= _WIDE_ATOMICS:  # no atomic_double then
            continue
        for space in ("global", "local"):
            has = {
                kind: device.limits[query]
                & getattr(CL, f"DEVICE_{space.upper()}_FP_ATOMIC_{kind}_EXT")
                for kind in ("LOAD_STORE", *_FLOAT_FUNCTIONS)
            }
            if type == "half" and not has["LOAD_STORE"]:
                continue
            for kind in filter(has.get, _FLOAT_FUNCTIONS):
                yield from _float_functions(type, space, kind, device)


def _float_functions(type: str, space: str, kind: str, device: Device) -> Iterator[Probe]:
    for name, new in _FLOAT_FUNCTIONS[kind].items():
        yield _c11(type, space, f"atomic_fetch_{name}_explicit", new, "relaxed", "work_group")


for _feature, _meaning in FLOAT_ATOMICS.items():
    uses(_feature)(partial(_float_functions, *_meaning))
