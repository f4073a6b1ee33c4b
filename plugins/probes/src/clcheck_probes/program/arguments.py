"""What follows `arg_in:` and `arg_out:`."""

import re
from collections.abc import Callable, Collection
from typing import Literal

import attrs
import numpy as np

from clcheck import CL
from clcheck.kit.images import Format
from clcheck.kit.types import Array, Type

from .syntax import ParseError, quoted
from .values import boolean, bounded, is_null, numbers, one_of, real, type_named

MAX_BUFFER_BYTES = 256 << 20

# Those that the file format has names for.
_CHANNEL_ORDERS = (
    "R", "Rx", "A", "INTENSITY", "LUMINANCE", "RG", "RGx", "RA", "RGB", "RGBx", "RGBA", "ARGB",
    "BGRA",
)  # fmt: skip
_CHANNEL_TYPES = (
    "SNORM_INT8", "UNORM_INT8", "SIGNED_INT8", "UNSIGNED_INT8", "SNORM_INT16", "UNORM_INT16",
    "SIGNED_INT16", "UNSIGNED_INT16", "HALF_FLOAT", "SIGNED_INT32", "UNSIGNED_INT32", "FLOAT",
    "UNORM_SHORT_565", "UNORM_SHORT_555", "UNORM_INT_101010",
)  # fmt: skip
_IMAGE_PROPERTIES = (
    "image_type", "image_width", "image_height", "image_channel_order", "image_channel_data_type",
)  # fmt: skip
_SAMPLER_PROPERTIES = ("normalized_coords", "addressing_mode", "filter_mode")
_ADDRESSING_MODES = ("NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT")
_FILTER_MODES = ("NEAREST", "LINEAR")


@attrs.frozen
class Tolerance:
    amount: float = 0
    in_ulp: bool = False


@attrs.frozen
class Data:
    """`count` elements. Only what the file spells out is kept, so a long `repeat` costs nothing."""

    type: Type
    count: int
    fill: Array | Literal["null", "random"]
    tolerance: Tolerance | None = None

    @property
    def nbytes(self) -> int:
        return self.count * self.type.size

    @property
    def is_null(self) -> bool:
        return isinstance(self.fill, str) and self.fill == "null"

    def elements(self) -> Array:
        """One row for each element, without padding."""
        size = self.count * self.type.width
        whole_rounds = np.tile(self.fill, -(-size // len(self.fill)))
        return whole_rounds[:size].reshape(self.count, self.type.width)


@attrs.frozen
class Value:
    data: Data


@attrs.frozen
class Buffer:
    data: Data


@attrs.frozen
class Image:
    data: Data
    width: int
    height: int
    channel_order: str
    channel_type: str


@attrs.frozen
class Sampler:
    normalized: bool
    addressing: str
    filter: str


Argument = Value | Buffer | Image | Sampler
Output = Buffer | Image


def parse_input(text: str) -> tuple[int, Argument]:
    index, argument = _parse(text)
    if not isinstance(argument, Sampler) and argument.data.tolerance:
        raise ParseError("only arg_out takes a tolerance")
    return index, argument


def parse_output(text: str) -> tuple[int, Output]:
    index, argument = _parse(text)
    if not isinstance(argument, Output):
        raise ParseError("arg_out must be a buffer or an image")
    if isinstance(argument.data.fill, str):
        raise ParseError(f"arg_out needs the expected values, so it cannot be {argument.data.fill}")
    return index, argument


def _parse(text: str) -> tuple[int, Argument]:
    words = text.split()
    if len(words) < 3:
        raise ParseError("an argument needs an index, a type and a value")
    index = bounded(words[0], "the argument's index", high=2**32 - 1)
    if parse := _KINDS.get(words[1]):
        return index, parse(words[2:])
    if "[" in words[1]:
        raise ParseError(f"'buffer' is missing before {quoted(words[1])}")
    return index, Value(_data(type_named(words[1]), 1, words[2:], []))


def _buffer(words: list[str]) -> Buffer:
    shape = re.fullmatch(r"(\w++)\[(\w++)\]", words[0])
    if not shape:
        raise ParseError(f"expected a type and a length such as int[4], not {quoted(words[0])}")
    count = bounded(shape[2], "a buffer's length", low=1)
    return Buffer(_data(type_named(shape[1]), count, *_split(words[1:], ["tolerance"])))


def _image(words: list[str]) -> Image:
    element = type_named(words[0])
    described, tolerance = _split(words[1:], ["tolerance"])
    values, properties = _split(described, _IMAGE_PROPERTIES)
    kind, columns, rows, order, channel = _properties(properties, _IMAGE_PROPERTIES)
    if kind.lower() != "2d":
        raise ParseError(f"image_type must be 2d, not {quoted(kind)}: the format has no depth")
    width, height = bounded(columns, "image_width", low=1), bounded(rows, "image_height", low=1)
    order = one_of(order, _CHANNEL_ORDERS, "channel order")
    channel = one_of(channel, _CHANNEL_TYPES, "channel data type")
    texel = Format(getattr(CL, order), getattr(CL, channel)).size
    # The driver would read or write past the data. The padding of an `x` order is its own choice.
    if element.size != texel and not (order.endswith("x") and element.size > texel):
        raise ParseError(
            f"a texel of {order} {channel} has {texel} bytes, but {words[0]} has {element.size}"
        )
    data = _data(element, width * height, values, tolerance)
    if data.is_null:
        raise ParseError("an image cannot be NULL")
    return Image(data, width, height, order, channel)


def _sampler(words: list[str]) -> Sampler:
    normalized, addressing, filtering = _properties(words, _SAMPLER_PROPERTIES)
    return Sampler(
        boolean(normalized),
        one_of(addressing, _ADDRESSING_MODES, "addressing mode"),
        one_of(filtering, _FILTER_MODES, "filter mode"),
    )


_KINDS: dict[str, Callable[[list[str]], Argument]] = {
    "buffer": _buffer,
    "image": _image,
    "sampler": _sampler,
}


def _split(words: list[str], keywords: Collection[str]) -> tuple[list[str], list[str]]:
    """The words before the first of the keywords, and the rest."""
    at = min((words.index(word) for word in keywords if word in words), default=len(words))
    return words[:at], words[at:]


def _properties(words: list[str], names: Collection[str]) -> list[str]:
    """The values of `name value` pairs, in the order of `names`."""
    pairs = zip(words[::2], words[1::2], strict=False)
    given = {one_of(name, names, "property"): value for name, value in pairs}
    if missing := [name for name in names if name not in given]:
        raise ParseError(f"no value for {', '.join(missing)}")
    if len(words) > 2 * len(names):
        raise ParseError(f"unexpected {quoted(words[2 * len(names)])} after the properties")
    return [given[name] for name in names]


def _data(element: Type, count: int, words: list[str], tolerance: list[str]) -> Data:
    if count * element.size > MAX_BUFFER_BYTES:
        raise ParseError(
            f"{count * element.size} bytes are beyond the limit of "
            f"{MAX_BUFFER_BYTES >> 20} MiB for one argument"
        )
    return Data(element, count, _fill(element, count, words), _tolerance(element, tolerance))


def _fill(element: Type, count: int, words: list[str]) -> Array | Literal["null", "random"]:
    if len(words) == 1 and is_null(words[0]):
        return "null"
    if len(words) == 1 and words[0].lower() == "random":
        return "random"
    if words and words[0].lower() == "repeat":
        if len(words) == 1:
            raise ParseError("repeat needs at least one value")
        return numbers(element, words[1:])
    values = numbers(element, words)
    if len(values) != count * element.width:
        raise ParseError(f"expected {count * element.width} values, found {len(values)}")
    return values


def _tolerance(element: Type, words: list[str]) -> Tolerance | None:
    if not words:
        return None
    if len(words) < 2 or words[2:] not in ([], ["ulp"]):
        raise ParseError(
            f"expected 'tolerance N' or 'tolerance N ulp', not {quoted(' '.join(words))}"
        )
    in_ulp = len(words) == 3
    if not element.is_float:
        if in_ulp:
            raise ParseError(
                f"a tolerance in ulp needs a floating-point type, not {element.scalar}"
            )
        return Tolerance(bounded(words[1], "the tolerance"))
    amount = real(words[1])
    if not amount >= 0:
        raise ParseError(f"the tolerance must be at least 0, not {amount}")
    return Tolerance(amount, in_ulp)
