"""The models behind the expected values, against definitions that are written another way."""

import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL, Answer
from clcheck_probes.api import kit
from clcheck_probes.api.images.formats import PLAIN_TYPES, Format
from clcheck_probes.api.images.samplers import sample
from clcheck_probes.api.info.device import VERSION
from clcheck_probes.api.info.table import QUERIES
from clcheck_probes.api.ranges import work_items
from harness import need


def triples(least, most):
    return st.lists(st.integers(least, most), min_size=3, max_size=3)


@given(triples(0, 3), triples(1, 4), st.integers(0, 3), st.integers(0, 3))
def test_a_box_has_the_specified_offsets(origin, region, row_gap, slice_gap):
    row = region[0] + row_gap
    layer = row * (region[1] + slice_gap)
    view = kit.box(
        np.arange(512).astype(np.uint8), origin, region, row_gap and row, slice_gap and layer
    )
    for at in itertools.product(*map(range, region)):
        x, y, z = np.add(at, origin)
        assert view[at[::-1]] == (z * layer + y * row + x) % 256


@given(triples(1, 7), triples(1, 4), triples(0, 9))
def test_work_items_obey_the_execution_model(size, local, offset):
    items = work_items(size, local, offset)
    assert len({*map(tuple, items["global_id"])}) == math.prod(size)
    assert (items["global_id"] == items["group_id"] * local + items["local_id"] + offset).all()
    assert (items["group_id"].max(0) + 1 == items["num_groups"]).all()
    _, group, members = np.unique(
        items["group_id"], axis=0, return_inverse=True, return_counts=True
    )
    assert (members[group.ravel()] == items["local_size"].prod(1)).all()


@given(st.integers(-100, 100))
def test_repeating_samplers_follow_the_specification(eighths):
    width, s = 4, (2 * eighths + 1) / 32
    texels = np.arange(width).repeat(4).reshape(1, width, 4)
    for mode, folded in (
        ("repeat", s - math.floor(s)),
        ("mirrored_repeat", abs(s - 2 * round(s / 2))),
    ):
        got = sample(texels, np.array([[s * width, 0.5]]), mode, "nearest")
        assert got[0, 0] == math.floor(folded * width)


FORMATS = [
    *(Format(order, type) for order in (CL.A, CL.RG, CL.ARGB) for type in PLAIN_TYPES),
    Format(CL.RGB, CL.UNORM_SHORT_565),
    Format(CL.RGBx, CL.UNORM_SHORT_555),
    Format(CL.RGBA, CL.UNORM_INT_101010_2),
]


@given(st.sampled_from(FORMATS), st.integers(0, 999))
def test_codes_survive_packing(format, seed):
    codes = format.random_codes(np.random.default_rng(seed), (5,))
    assert format.pack(codes).shape == (5, format.size)
    assert (format.unpack(format.pack(codes)) == codes).all()


@given(
    st.sampled_from([CL.UNORM_INT8, CL.UNORM_INT16, CL.SNORM_INT8, CL.SNORM_INT16]),
    st.integers(0, 999),
)
def test_a_colour_to_store_has_one_right_code(type, seed):
    colours, codes = Format(CL.RGBA, type).to_store(np.random.default_rng(seed), (16,))
    limits = np.iinfo(PLAIN_TYPES[type])
    scaled = (colours.astype(float) * limits.max).clip(limits.min, limits.max)
    assert np.abs(scaled - codes).max() < 0.4


@pytest.mark.parametrize(
    ("order", "type", "data", "colour"),
    [
        (CL.BGRA, CL.UNORM_INT8, "ff003300", (0.2, 0, 1, 0)),
        (CL.RA, CL.SNORM_INT8, "807f", (-1, 0, 0, 1)),
        (CL.LUMINANCE, CL.UNORM_INT8, "33", (0.2, 0.2, 0.2, 1)),
        (CL.INTENSITY, CL.HALF_FLOAT, "0038", (0.5, 0.5, 0.5, 0.5)),
        (CL.RGB, CL.UNORM_SHORT_565, "e007", (0, 1, 0, 1)),
        (CL.RGB, CL.UNORM_SHORT_555, "00fc", (1, 0, 0, 1)),
        (CL.RGBA, CL.UNORM_INT_101010_2, "fd0f0000", (0, 0, 1, 1 / 3)),
        (CL.sRGBA, CL.UNORM_INT8, "bc00ff33", (0.502886, 0, 1, 0.2)),
    ],
)
def test_known_texels(order, type, data, colour):
    format = Format(order, type)
    codes = format.unpack(np.frombuffer(bytes.fromhex(data), np.uint8))
    assert format.colours(codes) == pytest.approx(colour, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("OpenCL 1.2 ", True),
        ("OpenCL 3.1 (Build 0)", True),
        ("OpenCL 3.0", False),
        ("OpenCL  3.0 x", False),
        ("OpenCL 3.0.1 x", False),
        ("OpenCL C 1.2 x", False),
    ],
)
def test_version_grammar(text, holds):
    assert bool(VERSION.holds(Answer(text.encode() + b"\0"))) == holds


def test_the_table_has_every_parameter_of_the_header():
    header = Path("/usr/include/CL/cl.h")
    need("cl-headers", header.exists())
    sections = re.findall(
        r"/\* (cl_\w+_info) \*/(.*?)(?=\n/\* cl_|\n/\*\*\*)", header.read_text(), re.S
    )
    others = ("cl_pipe_info", "cl_kernel_exec_info", "cl_kernel_sub_group_info")
    bodies = "".join(body for name, body in sections if name not in others)
    codes = {int(code, 16) for code in re.findall(r"#define CL_\w+ +(0x\w+)", bodies)}
    errors = {CL.QUEUE_SIZE, CL.KERNEL_GLOBAL_WORK_SIZE}  # for a host queue, a kernel from source
    mipmaps = {CL.SAMPLER_MIP_FILTER_MODE, CL.SAMPLER_LOD_MIN, CL.SAMPLER_LOD_MAX}  # an extension
    assert codes - {query.code for query in QUERIES} - mipmaps == errors
