"""The loads and stores that keep floats as halves. They need no cl_khr_fp16."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from clcheck import CL, Device, Rig, predicate
from clcheck.kit.kernels import GuardedBuffer, launch_or_skip, most_elements
from clcheck.kit.numerics import Rounding, edge_values, expect_same_bits, is_subnormal
from clcheck.kit.types import DOUBLE, FLOAT, HALF, WIDTHS, Array, Type, is_embedded, pragmas
from clcheck_language.memory.accesses import Access, Draw, check_accesses, spaces_built_with
from clcheck_language.memory.common import SPACES, family, group_size, source, space_needs
from clcheck_language.variants import Variants

_SECTION = "C#vector-data-load-and-store-functions"
_MODES = {"default": None} | {mode.value.lstrip("_"): mode for mode in Rounding}
_FORMS = [(width, False) for width in WIDTHS] + [(width, True) for width in WIDTHS[1:]]
_LOADS = [Access(False, FLOAT.vector(width), True, aligned) for width, aligned in _FORMS]
_GROUP = 16  # work-items
_QUICK_FRACTIONS = (0, 1, 2, 0x155, 0x1FF, 0x200, 0x2AA, 0x3FE, 0x3FF)


def _rounds_to_nearest(device: Device) -> bool:
    """If not, the embedded profile lets a store without a suffix round toward zero."""
    return bool(FLOAT.fp_config(device) & CL.FP_ROUND_TO_NEAREST)


_NEAREST = predicate("a default rounding to the nearest", _rounds_to_nearest)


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


def _stores(type: Type, turn: int | None) -> list[Access]:
    """Every store of a type, or a sample that has each form once and the scalar in every mode.

    Some drivers inline a long conversion for each component, and take many seconds over them all.
    """
    return [
        Access(True, type.vector(width), True, aligned, rounding)
        for form, (width, aligned) in enumerate(_FORMS)
        for mode, rounding in enumerate(_MODES.values())
        if turn is None or width == 1 or (form + turn) % len(_MODES) == mode
    ]


@family.case(
    "vload_half.{space}", space=SPACES, needs=space_needs, group="vload_half", section=_SECTION
)
def loads_halves(rig: Rig, space: str) -> None:
    """It reads n halves at `p + offset * n`; `vloada_half3` steps by four."""
    built = dict.fromkeys(spaces_built_with(space), _LOADS)
    check_accesses(rig, built, _LOADS, space, _draw(rig, FLOAT))


@family.case(
    "vstore_half.{type}.{space}",
    type=[FLOAT, DOUBLE],
    space=[space for space in SPACES if space != "constant"],
    needs=lambda type, space: [*type.needs, *space_needs(space)],
    group="vstore_half.{type}",
    section=_SECTION,
)
def stores_halves(rig: Rig, type: Type, space: str) -> None:
    """It writes n rounded halves at `p + offset * n` and no others; `vstorea_half3` steps by 4."""
    if rig.full:
        built = {space: _stores(type, None)}
    else:
        widest = 16 if type == FLOAT else 4
        built = {
            each: [x for x in _stores(type, 1 + SPACES.index(each)) if x.value.width <= widest]
            for each in spaces_built_with(space)
        }
    chosen = [each for each in built[space] if each.rounding or _rounds_to_nearest(rig.device)]
    check_accesses(rig, built, chosen, space, _draw(rig, type))


@family.case("half_values.load", section=_SECTION)
def widens_exactly(rig: Rig) -> None:
    """Every half is loaded exactly; outside the embedded profile, the subnormal ones too."""
    _check_values(rig, _LOADS, _LOADS, _inputs(rig.device, HALF, rig.full))


@family.case(
    "half_values.store.{type}.{mode}",
    type=[FLOAT, DOUBLE],
    mode=list(_MODES),
    needs=lambda type, mode: [*type.needs, *[_NEAREST] * (mode == "default")],
    group="half_values.{type}",
    section=_SECTION,
)
def rounds_once(rig: Rig, type: Type, mode: str) -> None:
    """A store rounds once, as its suffix says, at ties, overflow and underflow too."""
    built = _stores(type, None if rig.full else 0)
    chosen = [access for access in built if access.rounding is _MODES[mode]]
    _check_values(rig, built, chosen, _inputs(rig.device, type, rig.full))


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
    room = most_elements(rig.device, 2 * scalar.size, 2 * HALF.size) - _GROUP * max(WIDTHS)
    parts = np.array_split(inputs, -(-len(inputs) // room))
    for access in chosen:
        with rig.subcase(str(access)):
            for part in parts:
                with rig.call.scope():
                    _check_stream(rig, variants, access, part)


def _check_stream(rig: Rig, variants: Variants, access: Access, inputs: Array) -> None:
    width, padded = access.value.width, access.value.padded_width
    items = -(-len(inputs) // (width * _GROUP)) * _GROUP
    given_step, result_step = (padded, access.step) if access.stores else (access.step, padded)
    given = np.zeros((items, given_step), inputs.dtype)
    given[:, :width] = np.resize(inputs, (items, width))
    expected = access.converted(given[:, :width])
    padding = (0, 0), (0, result_step - width)
    output = GuardedBuffer.output(rig.cl, np.pad(expected, padding))
    buffers = output.handle, rig.cl.buffer(given)
    kernel = variants.kernel(str(access), *(buffers if access.stores else buffers[::-1]))
    # One local size for all, since some drivers compile a kernel again for each.
    launch_or_skip(rig.cl, kernel, items, [math.gcd(_GROUP, group_size(rig.device, _GROUP))])
    expect_same_bits(output.read()[:, :width], expected)
