"""What programs can be made of, and what each theme insists on. Nothing here is slow to import."""

import attrs

from clcheck import CL, Device, Requirement, predicate
from clcheck.kit.types import DOUBLE, FLOAT, TYPES

# Raise it with any change to the programs that the ids stand for; a test holds their digest.
VERSION = 1


def _has_sub_groups(device: Device) -> bool:
    if device.c_version >= (3, 0):
        return "__opencl_c_subgroups" in device.c_features
    return device.c_version >= (2, 0) and "cl_khr_subgroups" in device.extensions


def _has_generic_pointers(device: Device) -> bool:
    has_feature = "__opencl_c_generic_address_space" in device.c_features
    return has_feature or device.c_version == (2, 0)


_ROUNDS_TO_NEAREST = predicate(
    "floats that round to nearest", lambda device: FLOAT.fp_config(device) & CL.FP_ROUND_TO_NEAREST
)
_LITTLE_ENDIAN = predicate("little-endian", lambda device: device.limits[CL.DEVICE_ENDIAN_LITTLE])
_HAS_ATOMICS = predicate(
    "32-bit atomics",
    lambda device: (
        device.profile == "FULL_PROFILE"
        or all(
            f"cl_khr_{space}_int32_{kind}_atomics" in device.extensions
            for space in ("local", "global")
            for kind in ("base", "extended")
        )
    ),
)


@attrs.frozen
class Feature:
    """`chance` is that of a program having it, where its theme does not insist.

    Its code has the features that it `uses`, so it is left out with any of those.
    """

    chance: float
    needs: tuple[Requirement, ...] = ()
    uses: tuple[str, ...] = ()


FEATURES = {
    "branches": Feature(0.7),
    "loops": Feature(0.6),
    "switches": Feature(0.3),
    "jumps": Feature(0.4, uses=("branches",)),
    "functions": Feature(0.4),
    "barriers": Feature(0.12),
    "unreached_barriers": Feature(0.05, uses=("branches",)),
    "exchanges": Feature(0.1),
    "atomics": Feature(0.08, (_HAS_ATOMICS,)),
    "arrays": Feature(0.4),
    "structs": Feature(0.3),
    "unions": Feature(0.2, (_LITTLE_ENDIAN,)),
    "pointers": Feature(0.25),
    "generic": Feature(0.1, (predicate("the generic address space", _has_generic_pointers),)),
    "constants": Feature(0.3),
    "volatile": Feature(0.25),
    "restrict": Feature(0.3),
    "vectors": Feature(0.3),
    "vector_logic": Feature(0.2),
    "narrow": Feature(0.6),
    "long": Feature(0.5, tuple(TYPES["long"].needs)),
    "built_ins": Feature(0.4),
    "floats": Feature(0.1, (_ROUNDS_TO_NEAREST,)),
    "doubles": Feature(0.05, tuple(DOUBLE.needs), uses=("long",)),  # for their bits
    "sub_groups": Feature(0.03, (predicate("sub-groups", _has_sub_groups),)),
    "dimensions": Feature(0.1),
    "unoptimized": Feature(0.25),
}


@attrs.frozen
class Theme:
    """Its programs have all its features that the device has, and cannot do without the first.

    `quick` is how many of them the quick level has, and their weight in a hunt. Nor can they do
    without the features that their fixed shape `uses`.
    """

    features: tuple[str, ...]
    quick: int
    uses: tuple[str, ...] = ()


THEMES = {
    "barriers": Theme(("barriers", "branches", "loops"), 8),
    "control": Theme(("branches", "loops", "switches", "jumps", "functions"), 6),
    "memory": Theme(("exchanges", "atomics"), 5),
    "structs": Theme(("structs", "unions", "arrays", "functions"), 6),
    "pointers": Theme(("pointers", "structs", "constants", "functions"), 6),
    "vectors": Theme(("vectors", "built_ins"), 7),
    "integers": Theme(("narrow", "built_ins"), 7),
    "floats": Theme(("floats",), 4),
    "sub_groups": Theme(("sub_groups", "atomics"), 3),
    "mixed": Theme((), 6),
    "hash": Theme((), 1, uses=("arrays",)),
    "matrix": Theme(("barriers",), 1, uses=("loops", "exchanges")),
}
