"""Comparing images, and what a failure says and keeps."""

import io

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
    assert f"\npattern: {pattern}\n" in complaint(got, Allowed.exactly(TEXELS), SIZE)


@given(st.integers(0, 299), st.integers(0, 199), st.integers(0, 3))
def test_one_wrong_channel_is_found_in_any_period(x, y, channel):
    period = np.random.default_rng(1).integers(0, 250, (PERIOD, 4), np.uint8)
    got = repeated(period, (300, 200))
    assert expect_texels(Files(), got, Allowed.exactly(period), (300, 200), "") == 60_000
    got[y * 300 + x, channel] += 1
    with pytest.raises(Failure, match=rf"1 of 60000 texels wrong\nfirst at \[{x}, {y}\]"):
        expect_texels(PICTURED, got, Allowed.exactly(period), (300, 200), "")


PICTURED = Files()  # only its first failure draws


def test_periods_may_differ_within_the_tolerance():
    ideal = np.full((10, 1), 5)
    got = np.array([5] * 10 + [6] * 10 + [4] * 3).reshape(-1, 1)
    assert (
        expect_texels(Files(), got, Allowed.between(ideal, ideal - 1, ideal + 1), (23,), "") == 23
    )


def test_pictures_show_the_part_that_is_wrong():
    period, files = np.linspace(0, 1, 101, dtype=np.float32).reshape(-1, 1), Files()
    got = repeated(period, (600, 600))
    got[590 * 600 + 20] = np.nan
    message = complaint(got, Allowed.exactly(period), (600, 600), files)
    assert "columns 0 to 511 and rows 512 to 599" in message
    arrays = {name: np.load(io.BytesIO(files[f"{name}.npy"])) for name in ("expected", "got")}
    assert np.argwhere(arrays["got"] != arrays["expected"]).tolist() == [[78, 20, 0]]
    red = np.asarray(Image.open(io.BytesIO(files["difference.png"])))[..., 0] == 255
    assert np.argwhere(red).tolist() == [[78, 20]]
