"""Comparing images, and what a failure says and keeps."""

import io
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from clcheck import Failure
from clcheck.kit.images import Allowed
from clcheck_gl_images.texels import PERIOD
from clcheck_gl_images.verify import expect_texels

SIZE = (7, 5, 3)
TEXELS = np.random.default_rng(0).integers(1, 250, (7 * 5 * 3, 4), np.uint8)


class Files(dict):
    """Stands for the rig."""

    attach = dict.__setitem__
    __hash__ = object.__hash__


def repeated(period, size):
    return np.resize(period, (size[0] * size[1], period.shape[1]))


def complaint(got, allowed, size, files=None):
    with pytest.raises(Failure) as failure:
        expect_texels(Files() if files is None else files, got, allowed, size, "image")
    return str(failure.value)


def spoilt(where):
    image = TEXELS.reshape(3, 5, 7, 4).copy()
    image[where] += 1
    return image


@pytest.mark.parametrize(
    ("got", "pattern"),
    [
        (TEXELS * 0, "all zero"),
        (spoilt(np.s_[:, -1]), "last row only"),
        (spoilt(np.s_[:, :, 0]), "first column only"),
        (spoilt(np.s_[1:]), "from slice 1 on"),
        (spoilt(np.s_[1, 2, 3]), "one texel only"),
        (spoilt(np.s_[..., 3]), "channel A only"),
        (TEXELS[:, [2, 1, 0, 3]], "channels swapped: got BGRA"),
        (TEXELS[:, [3, 0, 1, 2]], "channels swapped: got ARGB"),
        (TEXELS.reshape(3, 5, 7, 4)[:, ::-1], "rows reversed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_patterns_are_named(got, pattern):
    got = np.ascontiguousarray(got).reshape(-1, 4)
    assert f"pattern: {pattern}" in complaint(got, Allowed.exactly(TEXELS), SIZE).splitlines()


@given(st.integers(0, 299), st.integers(0, 199), st.integers(0, 3))
@pytest.mark.slow
def test_one_wrong_channel_is_found_in_any_period(x, y, channel):
    period = np.random.default_rng(1).integers(0, 250, (PERIOD, 4), np.uint8)
    got = repeated(period, (300, 200))
    assert expect_texels(Files(), got, Allowed.exactly(period), (300, 200), "") == 60_000
    got[y * 300 + x, channel] += 1
    with pytest.raises(Failure, match=rf"1 of 60000 texels wrong\nfirst at \[{x}, {y}\]"):
        expect_texels(PICTURED, got, Allowed.exactly(period), (300, 200), "")


PICTURED = Files()  # only its first failure draws: no later one tells more


def test_periods_may_differ_within_the_tolerance():
    ideal = np.full((10, 1), 5)
    got = np.array([5] * 10 + [6] * 10 + [4] * 3).reshape(-1, 1)
    assert (
        expect_texels(Files(), got, Allowed.between(ideal, ideal - 1, ideal + 1), (23,), "") == 23
    )


def picture(files, name):
    return Image.open(io.BytesIO(files[f"{name}.png"]))


def red(files, name):
    return (np.asarray(picture(files, name))[..., :3] == (255, 0, 0)).all(2)


def pictured(size, channels, wrong, files=None):
    """The files for an image whose elements at `wrong` are one too high."""
    files = Files() if files is None else files
    period = np.random.default_rng(2).integers(0, 250, (101, channels), np.uint8)
    got = np.resize(period, (*size[::-1], channels))
    got[wrong] += 1
    complaint(got.reshape(-1, channels), Allowed.exactly(period), size, files)
    return files


def test_pictures_show_the_part_that_is_wrong():
    period, files = np.linspace(0, 1, 101, dtype=np.float32).reshape(-1, 1), Files()
    got = repeated(period, (600, 600))
    got[590 * 600 + 20] = np.nan
    message = complaint(got, Allowed.exactly(period), (600, 600), files)
    assert "columns 0 to 63, rows 536 to 599 of an image of 600x600 texels" in message
    arrays = {name: np.load(io.BytesIO(files[f"{name}.npy"])) for name in ("expected", "got")}
    assert np.argwhere(arrays["got"] != arrays["expected"]).tolist() == [[54, 20, 0]]
    assert np.argwhere(red(files, "difference")[::5, ::5]).tolist() == [[54, 20]]


def test_the_pictures_are_of_the_first_size_that_can_show_a_pattern():
    files = Files()
    sizes = {(1, 1): "1x1", (5, 3): "5x3", (2, 2): "5x3", (31, 17): "31x17", (99, 99): "31x17"}
    for size, shown in sizes.items():
        pictured(size, 1, ..., files)
        assert f" {shown} " in picture(files, "expected").text["Description"]


@pytest.mark.parametrize(("expected", "got"), [(7.0, 3.0), (0.0, -0.0), (np.inf, np.nan)])
def test_a_lone_wrong_texel_does_not_look_like_the_expected_one(expected, got):
    files, allowed = Files(), Allowed.exactly(np.array([[expected]])).with_signed_zeros(True)
    complaint(np.array([[got]]), allowed, (1, 1), files)
    assert picture(files, "expected").tobytes() != picture(files, "got").tobytes()


def test_alpha_has_a_panel_of_its_own():
    files = pictured((5, 3), 4, np.s_[..., 3])
    differs = np.asarray(picture(files, "expected")) != np.asarray(picture(files, "got"))
    for marked in (differs.any(2), red(files, "difference")):
        assert marked[len(marked) // 2 :].any()
        assert not marked[: len(marked) // 2].any()


SHAPES = [(1,), (257,), (70_001,), (1, 300), (2, 5000), (4097, 2), (433, 433), (7, 9, 5)]


@pytest.mark.parametrize("size", [*SHAPES, (1, 1, 90), (3, 3, 700), (70, 70, 3)], ids=str)
def test_every_shape_shows_its_last_texel_with_its_place_and_is_no_hairline(size):
    files = pictured(size, 2, (*[-1] * len(size), 1))
    for name in ("expected", "got", "difference"):
        assert 24 <= min(picture(files, name).size) <= max(picture(files, name).size) <= 320
    values = json.loads(picture(files, "difference").text["clcheck.values"])
    cells, marked = np.array(values["cells"]), red(files, "difference")
    down, across = np.array(marked.shape) // cells.shape
    (texel,) = cells[marked[::down, ::across]]
    assert values["texts"][texel] == f"G wrong at {[side - 1 for side in size]}"
    assert ("map.png" in files) == (len(values["texts"]) < math.prod(size))


def test_the_map_loses_no_wrong_texel_however_far_from_the_first():
    marked = red(pictured((4099, 433), 1, ([0, 432, 200], [0, 4098, 2001])), "map")
    assert marked[0, 0] and marked[-1, -1]
    assert marked.sum() == 3 * 5 * 5
