"""Pictures of a failed comparison: which image of a case, which part of it, and how it is drawn."""

import io
import json
import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from clcheck import Array, Rig
from clcheck.kit.images import Allowed
from clcheck_gl_images.evidence import AXES, CHANNELS, allowed_at
from clcheck_gl_images.targets import Size, padded, size_text

_ENOUGH = 256  # texels, for a pattern to show
_WINDOW = 64  # texels a side
_FOLD = 32  # texels in each row of an image that is one line
_WIDEST = 320  # pixels; three pictures then stand side by side
_THINNEST = 24  # pixels
_GAP = -1  # in a layout: no texel
_WRONG, _RIGHT, _IN_WINDOW = (255, 0, 0), (32, 32, 32), (70, 110, 200)

_best: WeakKeyDictionary[Rig, int] = WeakKeyDictionary()  # how telling each case's pictures are


def attach_pictures(rig: Rig, got: Array, allowed: Allowed, wrong: Array, size: Size) -> str:
    """Keep pictures of an image, unless the case has some that tell as much.

    Return what they show if they are final, and nothing if a larger image may yet replace them.
    """
    wrong_texels = np.asarray(wrong.any(1))
    spans = _spans(size, int(wrong_texels.argmax()))
    window = np.ravel_multi_index(np.ix_(*spans[::-1]), size[::-1])
    is_part = window.size < len(got)
    telling = _ENOUGH if is_part else min(len(got), _ENOUGH)
    if telling <= _best.get(rig, 0):
        return ""
    _best[rig] = telling

    ranges = (f"{axis}s {span[0]} to {span[-1]}" for axis, span in zip(AXES, spans, strict=False))
    shown = f"{', '.join(ranges) if is_part else 'all'} of an image of {size_text(size)} texels"
    _attach_window(rig, got[window], allowed_at(allowed, window).ideal, wrong[window], spans, shown)
    if is_part:
        rig.attach("map.png", _map(wrong_texels, window, size))
    return shown if telling == _ENOUGH else ""


def _is_line(size: Sequence[int]) -> bool:
    return math.prod(size) == max(size)


def _tiles(side: int) -> int:
    """How many slices fit along the window, with a gap between each two."""
    return (_WINDOW + 1) // (min(side, _WINDOW) + 1)


def _spans(size: Size, texel: int) -> list[range]:
    """For each axis, the stretch around a texel that the pictures have room for."""
    width, height, _ = padded(size, 1)
    most = [_FOLD**2] * 3 if _is_line(size) else [_WINDOW, _WINDOW, _tiles(width) * _tiles(height)]
    spans = []
    for at, side, room in zip(np.unravel_index(texel, size, order="F"), size, most, strict=False):
        start = max(0, min(int(at) - room // 2, side - room))
        spans.append(range(start, min(side, start + room)))
    return spans


def _layout(size: Size) -> tuple[Array, str]:
    """The number of the texel in each cell of a picture, and that order in words."""
    count = math.prod(size)
    if _is_line(size):
        columns = min(count, _FOLD)
        cells = np.pad(np.arange(count), (0, -count % columns), constant_values=_GAP)
        return cells.reshape(-1, columns), f", in rows of {_FOLD}" * (count > _FOLD)
    width, height, depth = padded(size, 1)
    across = min(depth, _tiles(width))
    margins = (0, -depth % across), (0, 1), (0, 1)
    slices = np.pad(np.arange(count).reshape(depth, height, width), margins, constant_values=_GAP)
    cells = np.vstack([np.hstack([*slices[at : at + across]]) for at in range(0, depth, across)])
    return cells[:-1, :-1], ", slice after slice" * (depth > 1)


def _attach_window(
    rig: Rig, got: Array, expected: Array, wrong: Array, spans: list[range], shown: str
) -> None:
    with np.errstate(all="ignore"):
        difference = np.where(wrong, got.astype(np.float64) - expected, 0)
    for name, numbers in {"expected": expected, "got": got, "difference": difference}.items():
        np.save(file := io.BytesIO(), numbers)
        rig.attach(f"{name}.npy", file.getvalue())

    size, channels = tuple(map(len, spans)), got.shape[-1]
    got, expected, wrong = (each.reshape(-1, channels) for each in (got, expected, wrong))
    cells, order = _layout(size)
    # As transparency, alpha would hide the colours. So it has a panel of its own.
    panels = [slice(0, 3), slice(3, 4)][: 1 + (channels == 4)]
    expected_shades, got_shades = _shades(expected, got, wrong)
    views = {
        "expected": (
            [_rgb(expected_shades[:, panel]) for panel in panels],
            f"Shows {shown}{order}." + " Colours above, alpha below." * (channels == 4),
            _numbers(expected),
        ),
        "got": (
            [_rgb(got_shades[:, panel]) for panel in panels],
            "Brightness is a value's rank among all that are shown, so NaN and infinity have one.",
            _numbers(got),
        ),
        "difference": (
            [np.where(wrong[:, panel].any(1, keepdims=True), _WRONG, _RIGHT) for panel in panels],
            "Red is wrong; dark grey is within the tolerance.",
            _verdicts(wrong, spans),
        ),
    }
    gap = np.full_like(cells[:1], _GAP)
    grid = np.vstack([cells, gap, cells]) if channels == 4 else cells
    for name, (colours, legend, texts) in views.items():
        rows = [row for each in colours for row in (_paint(gap, each), _paint(cells, each))][1:]
        values = json.dumps({"cells": grid.tolist(), "texts": texts}, separators=(",", ":"))
        rig.attach(f"{name}.png", _png(np.vstack(rows), max(cells.shape), legend, values))


def _shades(expected: Array, got: Array, wrong: Array) -> Array:
    """Ranks suit every format and range. A value within the tolerance looks as the expected one."""
    with np.errstate(invalid="ignore"):
        both = np.stack([expected, np.where(wrong, got, expected)]).astype(np.float64)
    # In the order of their bits, -0 comes before +0, and NaN has a place.
    bits = both.view(np.int64)
    keys = np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)
    distinct = np.unique(keys)
    return np.asarray(np.searchsorted(distinct, keys) * 255 // max(1, len(distinct) - 1))


def _rgb(shades: Array) -> Array:
    """One channel is grey, and two are red and green."""
    channels = shades.shape[1]
    return shades.repeat(3, 1) if channels == 1 else np.pad(shades, ((0, 0), (0, 3 - channels)))


def _paint(cells: Array, colours: Array) -> Array:
    """With a fourth component, by which the gaps are transparent."""
    opaque = np.dstack([colours[cells], np.full_like(cells, 255)])
    return np.where(cells[..., None] == _GAP, 0, opaque)


def _numbers(texels: Array) -> list[str]:
    """Nine digits tell any two floats apart."""
    form = "{:.9g}" if texels.dtype.kind == "f" else "{}"
    return [", ".join(map(form.format, texel)) for texel in texels.tolist()]


def _verdicts(wrong: Array, spans: list[range]) -> list[str]:
    places = np.ndindex(*map(len, spans[::-1]))
    verdicts = []
    for place, channels in zip(places, wrong.tolist(), strict=True):
        at = [span[index] for span, index in zip(spans, place[::-1], strict=True)]
        names = "".join(
            name for name, is_wrong in zip(CHANNELS, channels, strict=False) if is_wrong
        )
        verdicts.append(f"{names} wrong at {at}" if names else f"right at {at}")
    return verdicts


def _map(wrong: Array, window: Array, size: Size) -> bytes:
    """The whole image. A block is red if any of its texels is wrong, so shrinking loses none."""
    in_window = np.zeros_like(wrong)
    in_window[window] = True
    width, height = size[0], math.prod(size[1:])
    across, down = (-(-side // _WINDOW) for side in (width, height))

    def blocks(mask: Array) -> Array:
        rows = np.logical_or.reduceat(mask.reshape(height, width), range(0, width, across), axis=1)
        return np.logical_or.reduceat(rows, range(0, height, down), axis=0)[..., None]

    colours = np.where(blocks(wrong), _WRONG, np.where(blocks(in_window), _IN_WINDOW, _RIGHT))
    legend = (
        f"The whole image{', slices one below another' * (len(size) == 3)}, in blocks of "
        f"{across}x{down}. Red has a wrong texel; blue is the rest of the part that is shown."
    )
    return _png(colours, max(colours.shape[:2]), legend)


def _png(colours: Array, longest: int, legend: str, values: str = "") -> bytes:
    """Enlarged so that `longest` cells fill the width. docs/ci.md describes the two texts."""
    from PIL import Image, PngImagePlugin

    pixels = colours.astype(np.uint8)
    for axis, side in enumerate(colours.shape[:2]):
        zoom = max(min(_WIDEST // longest, 2 * _THINNEST), -(-_THINNEST // side))
        pixels = pixels.repeat(zoom, axis)
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Description", legend)
    if values:
        texts.add_text("clcheck.values", values, zip=True)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", pnginfo=texts)
    return file.getvalue()
