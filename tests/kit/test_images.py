"""The image model's layouts, kinds and samplers, against the specification and a real driver."""

import itertools
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import CL
from clcheck.kit.images import KINDS, Format, image_needs, random_codes, sample
from clcheck.kit.images.formats import ORDERS, TYPES, check_room

KNOWN = [each for each in map(Format._make, itertools.product(ORDERS, TYPES)) if each.is_known]
RED = Format(CL.R, CL.FLOAT)


@given(st.sampled_from(KNOWN), st.integers(0, 999))
def test_codes_survive_packing(format, seed):
    codes = random_codes(format, np.random.default_rng(seed), 40)
    assert format.pack(codes).shape == (40, format.size)
    assert format.unpack(format.pack(codes)).tobytes() == codes.tobytes()


@pytest.mark.parametrize(
    ("order", "type", "data", "colour"),
    [
        (CL.BGRA, CL.UNORM_INT8, "ff003300", (0.2, 0, 1, 0)),
        (CL.ARGB, CL.UNSIGNED_INT8, "01020304", (2, 3, 4, 1)),
        (CL.A, CL.SIGNED_INT16, "feff", (0, 0, 0, -2)),
        (CL.RA, CL.SNORM_INT8, "807f", (-1, 0, 0, 1)),
        (CL.LUMINANCE, CL.UNORM_INT8, "33", (0.2, 0.2, 0.2, 1)),
        (CL.INTENSITY, CL.HALF_FLOAT, "0038", (0.5, 0.5, 0.5, 0.5)),
        (CL.RGB, CL.UNORM_SHORT_565, "e007", (0, 1, 0, 1)),
        (CL.RGB, CL.UNORM_SHORT_555, "00fc", (1, 0, 0, 1)),
        (CL.RGBx, CL.UNORM_INT_101010, "ff0300c0", (0, 0, 1, 1)),
        (CL.RGBA, CL.UNORM_INT_101010_2, "fd0f0000", (0, 0, 1, 1 / 3)),
        (CL.sRGBA, CL.UNORM_INT8, "bc00ff33", (0.502886, 0, 1, 0.2)),
        (CL.sRGBx, CL.UNORM_INT8, "bc00ff33", (0.502886, 0, 1, 1)),
    ],
)
def test_known_texels(order, type, data, colour):
    format, texel = Format(order, type), np.frombuffer(bytes.fromhex(data), np.uint8)
    assert format.size == len(texel)
    assert format.colours(format.unpack(texel)) == pytest.approx(colour, abs=1e-6)


def test_a_format_that_the_model_lacks_can_be_named_and_no_more():
    format = Format(0x4076, CL.UNORM_INT8)
    assert not (format.is_known or format.is_depth or format.is_srgb)
    with pytest.raises(ValueError, match="lacks the channel order"):
        _ = format.size


@pytest.mark.parametrize(
    ("format", "size"),
    [
        ((CL.RGB, CL.UNORM_SHORT_565), 2),
        ((CL.RGBx, CL.UNORM_INT_101010), 4),
        ((CL.sRGB, CL.UNORM_INT8), 3),
        ((CL.RGx, CL.FLOAT), 8),
        ((0x4076, CL.FLOAT), 4),
        ((CL.RG, 0x4076), 2),
    ],
)
def test_an_array_must_have_room_for_its_texels(format, size):
    check_room(np.zeros(6 * size, np.uint8), format, (3, 2))
    with pytest.raises(ValueError, match=f"take {6 * size} bytes"):
        check_room(np.zeros(6 * size - 1, np.uint8), format, (3, 2))


def test_layers_do_not_shrink():
    sizes = [KINDS[name].level_size((9, 2, 6), 2) for name in ("2d_array", "3d")]
    assert sizes == [(2, 1, 6), (2, 1, 1)]


@pytest.mark.parametrize(
    ("name", "region", "pitches", "last"),
    [
        ("3d", (3, 2, 2), (0, 0), 4 + 6 + 12),
        ("3d", (3, 2, 2), (10, 0), 4 + 10 + 20),
        ("2d_array", (3, 2, 2), (10, 50), 4 + 10 + 50),
        ("1d_array", (3, 2), (10, 0), 4 + 10),
        ("1d_array", (3, 2), (10, 50), 4 + 50),
    ],
)
def test_where_the_last_texel_lies(name, region, pitches, last):
    view = KINDS[name].view(np.arange(99, dtype=np.uint8), region, 2, *pitches)
    assert view[-1, -1, -1].tolist() == [last, last + 1]


@pytest.mark.parametrize(
    ("profile", "version", "name", "format", "writes", "lacks"),
    [
        ("EMBEDDED", (1, 2), "3d", None, False, "3D images"),
        ("EMBEDDED", (2, 0), "3d", None, False, None),
        ("FULL", (1, 2), "3d", None, False, None),
        ("FULL", (3, 0), "3d", None, True, "cl_khr_3d_image_writes"),
        ("EMBEDDED", (1, 2), "2d_array", None, False, None),
        ("EMBEDDED", (1, 2), "2d_array", None, True, "cles_khr_2d_image_array_writes"),
        ("EMBEDDED", (3, 0), "2d_array", None, True, None),
        ("FULL", (1, 2), "2d_array", None, True, None),
        ("FULL", (3, 0), "2d", Format(CL.DEPTH, CL.FLOAT), False, "cl_khr_depth_images"),
        ("FULL", (2, 0), "2d", Format(CL.sRGBA, CL.UNORM_INT8), False, None),
        ("FULL", (2, 0), "2d", Format(CL.sRGBA, CL.UNORM_INT8), True, "cl_khr_srgb_image_writes"),
    ],
)
def test_what_a_bare_device_may_lack(profile, version, name, format, writes, lacks):
    limits = {CL.DEVICE_IMAGE_SUPPORT: 1} | dict.fromkeys(KINDS["3d"].limits, 0)
    device = SimpleNamespace(
        profile=f"{profile}_PROFILE", version=version, extensions=set(), limits=limits
    )
    reasons = (need.missing(device) for need in image_needs(KINDS[name], format, writes=writes))
    assert next(filter(None, reasons), None) == (lacks and f"needs {lacks}")


@given(st.integers(-100, 100), st.integers(1, 7))
def test_repeating_samplers_follow_the_specifications_formulae(step, width):
    s, codes = (2 * step + 1) / 32, np.arange(width).reshape(width, 1) ** 2

    def red(*state):
        return sample(KINDS["1d"], RED, codes, np.array([[s]]), True, *state)[0, 0]

    for mode, folded, wrap in (
        (CL.ADDRESS_REPEAT, s - math.floor(s), lambda i: i % width),
        (CL.ADDRESS_MIRRORED_REPEAT, abs(s - 2 * round(s / 2)), lambda i: np.clip(i, 0, width - 1)),
    ):
        u = folded * width
        first, a = divmod(u - 0.5, 1)
        assert red(mode, CL.FILTER_NEAREST) == math.floor(u) ** 2
        blend = (1 - a) * wrap(first) ** 2 + a * wrap(first + 1) ** 2
        assert red(mode, CL.FILTER_LINEAR) == pytest.approx(blend)


def test_an_edge_between_texels_is_mirrored_as_a_coordinate():
    at = np.array([[-0.25], [0.25], [1], [1.25], [2]])
    got = sample(KINDS["1d"], RED, np.arange(4)[:, None], at, True, CL.ADDRESS_MIRRORED_REPEAT)
    assert got[:, 0].tolist() == [1, 1, 3, 3, 0]


@pytest.mark.parametrize(
    ("order", "alpha"), [(CL.R, 1), (CL.LUMINANCE, 1), (CL.Rx, 0), (CL.A, 0), (CL.INTENSITY, 0)]
)
def test_the_border_colour_depends_on_the_order(order, alpha):
    where = (KINDS["1d"], Format(order, CL.FLOAT), np.ones((2, 1)), np.array([[-0.5]]), False)
    assert sample(*where, CL.ADDRESS_CLAMP).tolist() == [[0, 0, 0, alpha]]
    assert np.isnan(sample(*where, CL.ADDRESS_NONE)).all()


def test_a_layer_is_rounded_to_even_and_clamped_and_never_normalized_or_filtered():
    codes = np.arange(4).reshape(4, 1, 1)
    at = np.array([[0.5, layer] for layer in (-3, 0.5, 1.5, 0.6, 9)])
    got = sample(KINDS["1d_array"], RED, codes, at, True, CL.ADDRESS_REPEAT, CL.FILTER_LINEAR)
    assert got[:, 0].tolist() == [0, 0, 2, 1, 3]


SAMPLING = """
    import numpy as np
    from clcheck import CL, Family, expect_close
    from clcheck.kit.images import KINDS, Format, image_needs, random_codes, sample

    family = Family("model")
    SOURCE = '''
        kernel void test(global float4 *out, read_only IMAGE image, sampler_t sampler,
                         global const float *at) {
            at += 3 * get_global_id(0);
            float x = at[0], y = at[1], z = at[2];
            out[get_global_id(0)] = read_imagef(image, sampler, AT);
        }'''

    @family.case(
        "{kind}", kind=[each for each in KINDS.values() if each.name != "1d_buffer"],
        needs=image_needs,
    )
    def samples(rig, kind):
        size, format = (8, 4, 2)[: len(kind.axes)], Format(CL.BGRA, CL.UNORM_INT8)
        codes = random_codes(format, rig.rng, np.prod(size)).reshape(*size[::-1], 4)
        image = rig.cl.image(kind.mem_type, format, size, format.pack(codes))
        program = rig.cl.build(
            SOURCE, defines={"IMAGE": kind.c_type(), "AT": kind.coordinate("float")}
        )
        at = ((2 * rig.rng.integers(-96, 96, (200, 3)) + 1) / 64).astype(np.float32)
        for mode in ("CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"):
            for filter in (CL.FILTER_NEAREST, CL.FILTER_LINEAR):
                with rig.subcase(f"{mode} {filter}"):
                    state = (True, getattr(CL, f"ADDRESS_{mode}"), filter)
                    exact = sample(kind, format, codes, at[:, : len(size)], *state).astype("f4")
                    out = rig.cl.output(exact)
                    arguments = (out, image, rig.cl.sampler(*state), rig.cl.buffer(at))
                    rig.cl.launch(rig.cl.kernel(program, "test", *arguments), len(at))
                    expect_close(rig.cl.read(out, exact), exact, 1e-4)

    def clcheck_families():
        return [family]
"""


def test_a_real_driver_samples_every_kind_as_the_model_does(clcheck):
    run = clcheck.install("model", SAMPLING).run("model", "-j", 1, driver="intel")
    assert list(run.statuses.values()) == ["pass"] * 5, run.text


def test_the_manuals_example_passes_and_catches_a_wrong_channel(clcheck):
    page = (Path(__file__).parents[2] / "docs/kit-images.md").read_text()
    example = page.split("```python\n")[1].split("```")[0]
    example += "\ndef clcheck_families():\n    return [family]\n"
    swapped = example.replace("AT));", "AT).zyxw);").replace("acme.images", "swapped")
    clcheck.install("example", example).install("swapped", swapped)
    run = clcheck.run("acme.images", "swapped.read.3d", "-j", 1, driver="intel")
    assert run.statuses == {
        "acme.images.read.1d_array": "pass",
        "acme.images.read.3d": "pass",
        "swapped.read.3d": "fail",
    }, run.text
