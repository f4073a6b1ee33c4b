"""What a failed comparison shows: the pattern of the wrong texels in words, and pictures."""

import io
import itertools
import math
from collections.abc import Iterator

import numpy as np

from clcheck import Array, Rig
from clcheck.kit.images import Allowed
from clcheck_gl_images.targets import Size

CHANNELS = "RGBA"
_AXES = ("column", "row", "slice")
_LARGEST_PICTURE = 512  # texels a side
_SMALLEST_PICTURE = 128  # pixels on the longer side
_MOST_REARRANGED = 1 << 20  # texels


def patterns(got: Array, allowed: Allowed, wrong: Array, size: Size) -> list[str]:
    """What can be seen in the wrong channels."""
    if not got.any():
        return ["all zero"]
    return [
        *_places(np.asarray(wrong.any(1)), size),
        *_contents(got, wrong),
        *_moves(got, allowed, size),
    ]


def _places(wrong: Array, size: Size) -> Iterator[str]:
    if wrong.sum() == 1 < len(wrong):
        yield "one texel only"
        return
    for axis, (name, side) in enumerate(zip(_AXES, size, strict=False)):
        lines = np.moveaxis(wrong.reshape(size[::-1]), -1 - axis, 0).reshape(side, -1)
        hit = np.flatnonzero(lines.any(1)).tolist()
        if side > 1 and len(hit) == 1:
            special = {0: f"first {name}", side - 1: f"last {name}"}
            yield f"{special.get(hit[0], f'{name} {hit[0]}')} only"
        elif len(hit) < side and hit == list(range(hit[0], side)):
            yield f"from {name} {hit[0]} on"


def _contents(got: Array, wrong: Array) -> Iterator[str]:
    channels = np.flatnonzero(wrong.any(0))
    if len(channels) == 1 < got.shape[1]:
        yield f"channel {CHANNELS[channels[0]]} only"
    if not got[wrong].any():
        yield "the wrong ones are all zero"


def _moves(got: Array, allowed: Allowed, size: Size) -> Iterator[str]:
    if len(got) > _MOST_REARRANGED:
        return
    whole = _at(allowed, np.arange(len(got)))
    image = got.reshape(*size[::-1], -1)
    moves = {
        f"channels swapped: got {''.join(CHANNELS[each] for each in order)}": (
            got[:, np.argsort(order)]
        )
        for order in itertools.permutations(range(got.shape[1]))
    }
    moves |= {f"{_AXES[axis]}s reversed": np.flip(image, -2 - axis) for axis in range(len(size))}
    for name, moved in moves.items():
        if not whole.rejects(moved.reshape(got.shape)).any():
            yield name
            return


def attach_pictures(rig: Rig, got: Array, allowed: Allowed, wrong: Array, size: Size) -> str:
    """Keep the texels around the first wrong one, slices one below another; say which they are."""
    width, height = size[0], math.prod(size[1:])
    row, column = divmod(int(wrong.any(1).argmax()), width)
    rows, columns = _around(row, height), _around(column, width)
    window = rows[:, None] * width + columns
    expected, got, wrong = _at(allowed, window).ideal, got[window], wrong[window]
    with np.errstate(all="ignore"):
        difference = np.where(wrong, got.astype(np.float64) - expected, 0)
        views = {
            "expected": (expected, _shades(expected, expected)),
            "got": (got, _shades(got, expected)),
            "difference": (difference, np.where(wrong.any(2, keepdims=True), (255, 0, 0), 32)),
        }
    for name, (numbers, colours) in views.items():
        np.save(file := io.BytesIO(), numbers)
        rig.attach(f"{name}.npy", file.getvalue())
        rig.attach(f"{name}.png", _png(colours))
    return f"columns {columns[0]} to {columns[-1]} and rows {rows[0]} to {rows[-1]}"


def _at(allowed: Allowed, texels: Array) -> Allowed:
    return allowed.map(lambda period: period[texels % len(period)])


def _around(index: int, count: int) -> Array:
    start = index - index % _LARGEST_PICTURE
    return np.arange(start, min(count, start + _LARGEST_PICTURE))


def _shades(texels: Array, scale: Array) -> Array:
    """Brightness is the rank among the expected numbers, which suits every format and range."""
    ranks = np.searchsorted(np.sort(scale.astype(np.float64), axis=None), texels.astype(np.float64))
    shades = ranks * 255 // scale.size
    return np.asarray(shades[..., np.arange(3) % shades.shape[-1]])


def _png(colours: Array) -> bytes:
    from PIL import Image

    zoom = max(1, _SMALLEST_PICTURE // max(colours.shape[:2]))
    pixels = colours.astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
