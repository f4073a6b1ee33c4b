"""The table of GL's formats."""

import numpy as np
import pytest

from clcheck.kit.images import random_codes
from clcheck_gl_images.formats import FORMATS


def test_the_table_has_the_specifications_43_rows():
    assert sum(format.required for format in FORMATS.values()) == 43


@pytest.mark.parametrize("format", FORMATS.values(), ids=str)
def test_random_codes_survive_packing(format):
    codes = random_codes(format.model, np.random.default_rng(0), 500)
    assert format.packing.unpack(format.packing.pack(codes)).tobytes() == codes.tobytes()
    assert not format.equivalent(codes).rejects(codes).any()


@pytest.mark.parametrize(
    ("name", "code", "other", "is_same"),
    [
        ("r8_snorm", -128, -127, True),
        ("r8_snorm", -127, -128, True),
        ("r8_snorm", -126, -127, False),
        ("r8i", -128, -127, False),
        ("r32f", 1e-40, 0, True),
        ("r32f", -0.0, 0, False),
        ("r16f", 2**-24, 0, False),
    ],
)
def test_which_codes_gl_may_swap(name, code, other, is_same):
    given, got = np.array([[code], [other]], FORMATS[name].model.code_type)
    assert FORMATS[name].equivalent(given).rejects(got).tolist() == [not is_same]
