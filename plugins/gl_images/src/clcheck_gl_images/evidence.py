"""What a failed comparison shows: the pattern of the wrong texels in words."""

import itertools
from collections.abc import Iterator

import numpy as np

from clcheck import Array
from clcheck.kit.images import Allowed
from clcheck_gl_images.targets import Size

CHANNELS = "RGBA"
AXES = ("column", "row", "slice")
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
    for axis, (name, side) in enumerate(zip(AXES, size, strict=False)):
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
    whole = allowed_at(allowed, np.arange(len(got)))
    image = got.reshape(*size[::-1], -1)
    moves = {
        f"channels swapped: got {''.join(CHANNELS[each] for each in order)}": (
            got[:, np.argsort(order)]
        )
        for order in itertools.permutations(range(got.shape[1]))
    }
    moves |= {f"{AXES[axis]}s reversed": np.flip(image, -2 - axis) for axis in range(len(size))}
    for name, moved in moves.items():
        if not whole.rejects(moved.reshape(got.shape)).any():
            yield name
            return


def allowed_at(allowed: Allowed, texels: Array) -> Allowed:
    """What one period allows for the texels of these numbers."""
    return allowed.map(lambda period: period[texels % len(period)])
