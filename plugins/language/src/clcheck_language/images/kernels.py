"""The kernels that call one built-in at many places, and the check of what they give."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

import numpy as np

from clcheck import CL, Failure, Handle, Mismatch, Rig, unlike
from clcheck.kit.images import Allowed, expect_allowed
from clcheck.kit.kernels import GroupLimits
from clcheck.kit.types import HALF, Array, pragmas
from clcheck_language.images.samplers import SAMPLERS, Sampler
from clcheck_language.images.targets import READ_ONLY, READ_WRITE, WRITE_ONLY, Access, Image, Target
from clcheck_language.variants import Variants

Symptoms = Callable[[Array], Iterable[str]]  # of a mask of wrong elements

_GROUP = 16  # wide enough for a CPU's vectorised built-ins; one size, since drivers compile each
_IGNORED = 77  # in the components of a coordinate that have no meaning
_COLOURS = {
    "f": "as_float4(colours[i])",
    "i": "as_int4(colours[i])",
    "ui": "colours[i]",
    "h": "convert_half4(as_float4(colours[i]))",
}
# The ways to declare a sampler, each with the template's field for its scope.
_DECLARATIONS = [("prelude", "constant "), ("locals", "const "), ("prelude", "const ")]

_ORDERS = ["A", "R", "RG", "RA", "RGB", "RGBA", "ARGB", "BGRA", "INTENSITY", "LUMINANCE", "RGBx"]
_ORDERS_OF_2_0 = ["ABGR", "sRGB", "sRGBx", "sRGBA", "sBGRA"]
_TYPES = [
    *(f"{kind}_INT{bits}" for kind in ("SNORM", "UNORM") for bits in (8, 16)),
    *(f"{kind}_INT{bits}" for kind in ("SIGNED", "UNSIGNED") for bits in (8, 16, 32)),
    *("UNORM_SHORT_565", "UNORM_SHORT_555", "UNORM_INT_101010", "HALF_FLOAT", "FLOAT"),
]


@cache
def source(name: str) -> str:
    """The text of a kernel's file."""
    return (files(__package__) / name).read_text()


def read_call(target: Target, suffix: str, sampler: str = "", scalar: str = "int") -> str:
    """A read as an expression. The variant that makes it has that for its name."""
    arguments = ["image", sampler, f"as_{scalar}4(places[i]){target.swizzle}"]
    return f"read_image{suffix}({', '.join(filter(None, arguments))})"


def write_call(target: Target, suffix: str) -> str:
    """The same for a write."""
    colour = _COLOURS[suffix] + ".x" * target.depth
    return f"write_image{suffix}(image, as_int4(places[i]){target.swizzle}, {colour})"


def size_queries(target: Target) -> dict[str, list[int | None]]:
    """The functions that give a size, with the axis in each of their components; None is 0."""
    queries: dict[str, list[int | None]] = {
        f"get_image_{name}": [axis] for axis, name in enumerate(target.kind.axes)
    }
    if target.kind.dimensions > 1:
        queries["get_image_dim"] = [0, 1, 2, None] if target.kind.dimensions == 3 else [0, 1]
    return queries


def format_queries(target: Target, access: Access) -> dict[str, dict[int, str]]:
    """The functions that give a format, with the names that the program's OpenCL C has for it."""
    orders = _ORDERS + _ORDERS_OF_2_0 * (access is READ_WRITE)
    names = {"order": ["DEPTH"] if target.depth else orders, "data_type": _TYPES}
    return {
        f"get_image_channel_{part}": {getattr(CL, name): name for name in names[part]}
        for part in names
    }


class Calls:
    """One kernel for many calls on one type of image."""

    def __init__(
        self,
        rig: Rig,
        target: Target,
        access: Access,
        bodies: dict[str, str],
        takes_sampler: bool = False,
        prelude: str = "",
        locals: str = "",
    ) -> None:
        self._rig, self.takes_sampler, self._group = rig, takes_sampler, 0
        self._variants = Variants(
            rig.cl,
            source("access.cl"),
            bodies,
            access.options(rig.device),
            prelude=target.pragmas(access) + prelude,
            parameters=f"{access} {target.c_type} image{', sampler_t sampler' * takes_sampler}",
            locals=locals,
        )

    @classmethod
    def of(cls, rig: Rig, target: Target, access: Access, half: bool = False) -> "Calls":
        """Every built-in that such an image has; those for halves make a kernel of their own."""
        suffixes = ["h"] if half else ["f"] if target.depth else ["f", "i", "ui"]
        takes_sampler = access is READ_ONLY and not target.is_buffer
        ways = [("", "int")] + [("sampler", "int"), ("sampler", "float")] * takes_sampler
        bodies = {} if half else _query_bodies(target, access)
        if access is not WRITE_ONLY:
            reads = (read_call(target, suffix, *way) for suffix in suffixes for way in ways)
            bodies |= _read_bodies(target, reads)
        if access is not READ_ONLY:
            bodies |= {call: f"{call};" for call in (write_call(target, s) for s in suffixes)}
        return cls(rig, target, access, bodies, takes_sampler, pragmas([HALF] if half else []))

    @classmethod
    def declaring(cls, rig: Rig, target: Target, sampler: Sampler) -> "Calls":
        """Reads with samplers that the program declares: this one, and those that may join it."""
        # All the samplers of one image must agree on normalized coordinates.
        together = [each for each in SAMPLERS if each.is_normalized == sampler.is_normalized]
        if rig.device.limits[CL.DEVICE_MAX_SAMPLERS] <= len(together):
            together = [each for each in together if each.filter == sampler.filter]
        scopes = {"prelude": "", "locals": ""}
        literals = {declared_name(each): each.literal for each in together}
        for index, (name, literal) in enumerate(literals.items()):
            scope, qualifier = _DECLARATIONS[index % len(_DECLARATIONS)]
            scopes[scope] += f"{qualifier}sampler_t {name} = {literal};\n"
        reads = (read_call(target, "f", declared_name(each), each.scalar) for each in together)
        return cls(rig, target, READ_ONLY, _read_bodies(target, reads), False, **scopes)

    def read(
        self, call: str, image: Image, places: Array, like: Array, sampler: Handle | None = None
    ) -> Array:
        """The four components that the call gives at each place."""
        return self._rig.cl.read(self.launch(call, image, places, unlike(like), sampler), like)

    def launch(
        self, call: str, image: Image, places: Array, colours: Array, sampler: Handle | None = None
    ) -> Handle:
        """Make the call at each place; return the buffer of the colours."""
        cl, count = self._rig.cl, len(places)
        padded = np.full((count, 4), _IGNORED, places.dtype)
        padded[:, : places.shape[1]] = places
        buffer = cl.buffer(colours)
        samplers = [sampler or cl.sampler()] if self.takes_sampler else []
        handles = [buffer, cl.buffer(padded), image.handle, *samplers]
        kernel = self._variants.kernel(call, np.uint32(count), *handles)
        self._group = self._group or group_size(self._rig, kernel)
        cl.launch(kernel, count + -count % self._group, [self._group])
        return buffer


def group_size(rig: Rig, kernel: Handle) -> int:
    """The local size to launch it with."""
    limits = GroupLimits.of(rig.cl, kernel)
    return min(_GROUP, limits.total, limits.each[0])


def declared_name(sampler: Sampler) -> str:
    """Its identifier in a program."""
    return f"{sampler.addressing}_{sampler.filter}"


def expect_at(
    got: Array,
    allowed: Allowed,
    places: Array,
    what: str,
    symptoms: Symptoms = lambda wrong: ["wrong values"],
) -> None:
    """Check a row for each place, and tell of the first that is wrong.

    :param got: colours or codes.
    :param allowed: of the same shape.
    :param places: the coordinates of each row.
    :param what: begins the message.
    :param symptoms: names what is wrong.
    """
    try:
        expect_allowed(got, allowed)
    except Mismatch:
        wrong = allowed.rejects(got)
        rows = np.flatnonzero(wrong.any(-1))
        at, expected, found = (_shown(each[rows[0]]) for each in (places, allowed.ideal, got))
        message = f"{what}: at {at} expected {expected}, got {found}"
        count = f"{len(rows)} of {len(got)} places are wrong"
        raise Failure(f"{message}; {count}", symptoms=sorted(set(symptoms(wrong)))) from None


def wrong_components(wrong: Array) -> list[str]:
    """Symptoms that tell a wrong alpha alone from the rest."""
    return ["wrong colour" if wrong[:, :3].any() else "wrong alpha"]


def _shown(row: Array) -> str:
    return f"({', '.join(format(value, '.10g') for value in row.tolist())})"


def _read_bodies(target: Target, calls: Iterable[str]) -> dict[str, str]:
    def colour(call: str) -> str:
        if target.depth:
            return f"(float4)({call}, 0.0f, 0.0f, 1.0f)"
        return f"convert_float4({call})" if call.startswith("read_imageh") else call

    return {call: f"colours[i] = as_uint4({colour(call)});" for call in calls}


def _query_bodies(target: Target, access: Access) -> dict[str, str]:
    bodies = {}
    for function, axes in size_queries(target).items():
        part = {1: "x", 2: "xy", 4: "xyzw"}[len(axes)]
        convert = f"convert_uint{len(axes) if len(axes) > 1 else ''}"
        bodies[function] = f"colours[i].{part} = {convert}({function}(image));"
    for function, names in format_queries(target, access).items():
        # A CLK_ constant need not have the value of its CL_ namesake.
        choices = "".join(f"got == CLK_{name} ? {value} : " for value, name in names.items())
        bodies[function] = f"int got = {function}(image); colours[i].x = {choices}0;"
    return bodies
