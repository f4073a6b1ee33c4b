"""The table of types, against the specification's."""

from types import SimpleNamespace

import numpy as np
import pytest

from clcheck.kit.types import (
    DOUBLE,
    FLOAT,
    HALF,
    TYPES,
    Type,
    c_std,
    newest_c_std,
    pragmas,
    type_of,
)


def device(profile="FULL_PROFILE", extensions=(), c_version=(1, 2)):
    return SimpleNamespace(profile=profile, extensions=extensions, c_version=c_version)


def test_a_vector_of_three_has_the_size_of_four():
    sizes = {name: TYPES[name].size for name in ("char", "char3", "half2", "float3", "double16")}
    assert sizes == {"char": 1, "char3": 4, "half2": 4, "float3": 16, "double16": 128}


def test_related_types_keep_the_width():
    assert (TYPES["float4"].signed, TYPES["char3"].unsigned) == (TYPES["int4"], TYPES["uchar3"])
    assert (TYPES["uint2"].wider, HALF.wider) == (TYPES["ulong2"], FLOAT)
    assert f"{TYPES['short8'].scalar} {FLOAT.vector(16)}" == "short float16"


def test_ranges():
    assert TYPES["long"].range == (-(2**63), 2**63 - 1)
    assert HALF.range == (-65504, 65504)
    assert (FLOAT.precision, FLOAT.ulp_exponents) == (24, (-149, 104))


def test_names_are_those_of_opencl_c_and_not_of_numpy():
    assert type_of("float16") == FLOAT.vector(16)
    assert (type_of(np.float16), type_of("float"), type_of(np.dtype("f8"))) == (HALF, FLOAT, DOUBLE)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: type_of("float5"),
        lambda: type_of(bool),
        lambda: Type("real"),
        lambda: FLOAT.vector(5),
        lambda: DOUBLE.wider,
    ],
)
def test_a_type_that_does_not_exist_is_refused(mistake):
    with pytest.raises(ValueError):
        mistake()


def test_optional_types():
    def lacking(device):
        return {each.element for each in TYPES.values() if not each.is_supported(device)}

    assert lacking(device()) == {"half", "double"}
    assert lacking(device("EMBEDDED_PROFILE", ["cl_khr_fp16"])) == {"long", "ulong", "double"}
    assert lacking(device("EMBEDDED_PROFILE", ["cles_khr_int64", "cl_khr_fp64"])) == {"half"}


def test_what_a_build_needs():
    assert pragmas([FLOAT, TYPES["long"]]) == ""
    assert pragmas([DOUBLE, TYPES["double2"]]) == "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    assert (c_std((1, 0)), newest_c_std(device(c_version=(3, 0)))) == ("", "-cl-std=CL3.0")
