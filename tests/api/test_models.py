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
from clcheck.kit.images import Format, allowed_writes
from clcheck_probes.api import kit
from clcheck_probes.api.images.formats import plain_colours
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


@given(
    st.sampled_from([CL.UNORM_INT8, CL.UNORM_INT16, CL.SNORM_INT8, CL.SNORM_INT16]),
    st.integers(0, 999),
)
def test_a_colour_to_store_has_one_right_code(type, seed):
    format = Format(CL.RGBA, type)
    allowed = allowed_writes(format, plain_colours(format, np.random.default_rng(seed), (16,)))
    assert (allowed.low == allowed.high).all()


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
