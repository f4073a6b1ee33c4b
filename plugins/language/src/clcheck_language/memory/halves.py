"""The loads and stores that keep floats as halves. They need no cl_khr_fp16."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from clcheck import CL, Device, Requirement, Rig, predicate
from clcheck.kit.kernels import GuardedBuffer, most_elements
from clcheck.kit.numerics import Rounding, edge_values, expect_same_bits, is_subnormal
from clcheck.kit.types import DOUBLE, FLOAT, HALF, WIDTHS, Array, Type, is_embedded, pragmas
from clcheck_language.memory.accesses import Access, Draw, check_accesses
from clcheck_language.memory.common import SPACES, family, source, space_needs
from clcheck_language.variants import Variants

_MODES = {"default": None} | {mode.value.lstrip("_"): mode for mode in Rounding}
_FORMS = [(width, False) for width in WIDTHS] + [(width, True) for width in WIDTHS[1:]]
_LOADS = [Access(False, FLOAT.vector(width), True, aligned) for width, aligned in _FORMS]
_WHOLE_VECTORS = 48  # elements, at every width
_QUICK_FRACTIONS = (0, 1, 2, 0x155, 0x1FF, 0x200, 0x2AA, 0x3FE, 0x3FF)
_ROUNDS_TO_NEAREST = predicate(
    "a default rounding to the nearest",
    lambda device: FLOAT.fp_config(device) & CL.FP_ROUND_TO_NEAREST,
)


@cache
def halves(every: bool) -> Array:
    """Every half, or some of each sign and exponent."""
    bits = np.arange(1 << 16, dtype=np.uint16)
    return (bits if every else bits[np.isin(bits & 0x3FF, _QUICK_FRACTIONS)]).view(np.float16)


@cache
def hard_to_round(type: Type, every: bool) -> Array:
    """The `halves`, the tie beyond each, the numbers next to all of those, and the type's edges.

    A double next to a tie is a tie as a float, so it shows a conversion that rounds twice.
    """
    exact = halves(every)[np.isfinite(halves(every))].astype(type.dtype)
    exponents = np.frexp(np.maximum(np.abs(exact), HALF.finfo.tiny))[1]
    ties = exact + np.copysign(np.ldexp(0.5, exponents - HALF.precision), exact)
    marks = np.concatenate([exact, ties.astype(type.dtype)])
    beside = [np.nextafter(marks, type.dtype.type(end)) for end in (-np.inf, np.inf)]
    return np.concatenate([edge_values(type), marks, *beside])


def _inputs(device: Device, type: Type, every: bool = False) -> Array:
    """The values of a type to convert, without those whose result the device may choose."""
    values = halves(every) if type == HALF else hard_to_round(type, every)
    config = (FLOAT if type == HALF else type).fp_config(device)
    is_open = np.zeros(len(values), bool)
    with np.errstate(invalid="ignore"):
        if is_embedded(device):
            is_open |= (values != 0) & (np.abs(values) < HALF.finfo.tiny)
        if type != HALF and not config & CL.FP_DENORM:
            is_open |= is_subnormal(values)
        if not config & CL.FP_INF_NAN:
            is_open |= ~(np.abs(values) <= HALF.finfo.max)
    return np.asarray(values[~is_open])


def _draw(rig: Rig, value: Type) -> Draw:
    inputs = {type: _inputs(rig.device, type) for type in (HALF, value)}
    return lambda type, shape: rig.rng.choice(inputs[type], shape)


def _stores(type: Type, *modes: str) -> list[Access]:
    return [
        Access(True, type.vector(width), True, aligned, _MODES[mode])
        for mode in modes
        for width, aligned in _FORMS
    ]


def _store_needs(type: Type, mode: str, space: str = "global") -> list[Requirement]:
    return [*type.needs, *space_needs(space), *[_ROUNDS_TO_NEAREST] * (mode == "default")]


@family.case("vload_half.{space}", space=SPACES, needs=space_needs, group="vload_half")
def loads_halves(rig: Rig, space: str) -> None:
    """It reads n halves at `p + offset * n`; `vloada_half3` steps by four."""
    check_accesses(rig, _LOADS, _LOADS, space, _draw(rig, FLOAT))


@family.case(
    "vstore_half.{type}.{space}.{mode}",
    type=[FLOAT, DOUBLE],
    space=[space for space in SPACES if space != "constant"],
    mode=list(_MODES),
    needs=_store_needs,
    group="vstore_half.{type}.{space}",
)
def stores_halves(rig: Rig, type: Type, space: str, mode: str) -> None:
    """It writes n rounded halves at `p + offset * n` and no others; `vstorea_half3` steps by 4."""
    check_accesses(rig, _stores(type, *_MODES), _stores(type, mode), space, _draw(rig, type))


@family.case("half_values.load")
def widens_exactly(rig: Rig) -> None:
    """Every half is loaded exactly; outside the embedded profile, the subnormal ones too."""
    _check_values(rig, _LOADS, _LOADS, _inputs(rig.device, HALF, rig.full))


@family.case(
    "half_values.store.{type}.{mode}",
    type=[FLOAT, DOUBLE],
    mode=list(_MODES),
    needs=_store_needs,
    group="half_values.{type}",
)
def rounds_once(rig: Rig, type: Type, mode: str) -> None:
    """A store rounds once, as its suffix says, at ties, overflow and underflow too."""
    inputs = _inputs(rig.device, type, rig.full)
    _check_values(rig, _stores(type, *_MODES), _stores(type, mode), inputs)


def _check_values(
    rig: Rig, built: Sequence[Access], chosen: Sequence[Access], inputs: Array
) -> None:
    scalar = built[0].value.scalar
    bodies = {
        str(access): access.statement(f"((global {access.value} *)values)[offset]", "halves")
        for access in built
    }
    variants = Variants(
        rig.cl, source("stream.cl"), bodies, pragmas=pragmas([scalar]), value=scalar
    )
    room = most_elements(rig.device, 2 * scalar.size, 2 * HALF.size) - _WHOLE_VECTORS
    parts = np.array_split(inputs, -(-len(inputs) // room))
    for access in chosen:
        with rig.subcase(str(access)):
            for part in parts:
                with rig.call.scope():
                    _check_stream(rig, variants, access, part)


def _check_stream(rig: Rig, variants: Variants, access: Access, inputs: Array) -> None:
    width, padded = access.value.width, access.value.padded_width
    items = -(-len(inputs) // (width * _WHOLE_VECTORS)) * _WHOLE_VECTORS
    given_step, result_step = (padded, access.step) if access.stores else (access.step, padded)
    given = np.zeros((items, given_step), inputs.dtype)
    given[:, :width] = np.resize(inputs, (items, width))
    expected = access.converted(given[:, :width])
    padding = (0, 0), (0, result_step - width)
    output = GuardedBuffer.output(rig.cl, np.pad(expected, padding))
    buffers = output.handle, rig.cl.buffer(given)
    kernel = variants.kernel(str(access), *(buffers if access.stores else buffers[::-1]))
    rig.cl.launch(kernel, items)
    expect_same_bits(output.read()[:, :width], expected)
