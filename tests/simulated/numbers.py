"""Devices whose arithmetic takes a liberty that the specification allows."""

import numpy as np

from clcheck import CL
from clcheck.testing import SIMULATED_DEVICES, miscompile, replace_answer
from clcheck.testing.devices import be_1_2
from faults.math import tamper, truncate_products


def rough_mad(api):
    """OpenCL 1.2, where the rounding of mad's product is undefined: it loses two bits."""
    be_1_2(api)
    truncate_products(api)


def negative_sign_of_nan(api):
    """sign copies the sign bit of its argument, so it is -0 for a negative NaN."""
    tamper(api, "sign(a)", "if (isnan(x)) out = signbit(x) ? -(T)0 : (T)0")


# The exact result of each operation on halves, as `product + addend` in doubles.
_SUMS = {
    "a + b": ("x", "y"),
    "a - b": ("x", "-y"),
    "a * b": ("(double)x * y", "-0.0"),
    "fma(a, b, c)": ("(double)x * y", "z"),
    "fdim(a, b)": ("x > y ? x : 0", "x > y ? -y : 0"),
}
# What the sum of doubles lost says on which side of it the exact one lies.
_TO_ZERO = """if (sizeof x == 2) {{
    double p = {}, q = {}, sum = p + q, kept = sum - p, lost = (p - (sum - kept)) + (q - kept);
    vstore_half_rtz(lost * sum < 0 ? nextafter(sum, 0.0) : sum, 0, (half *)&out); }}"""
_STORE = b"STORE(N, r, all_r + plane + i);"
_FINITE = b"""if (sizeof(T) == 2 && (T)0.5f && sizeof *all_r == 2)
for (int lane = 0; lane < N; lane++) {
    ushort *bits = (ushort *)&r + lane;
    if ((*bits & 0x7c00) == 0x7c00) *bits = *bits & 0x8000 | 0x7bff; }"""


def least_halves(api):
    """Halves round to zero, and the greatest one stands in for infinity and NaN."""
    replace_answer(api, "Device", CL.DEVICE_HALF_FP_CONFIG, np.uint64(CL.FP_ROUND_TO_ZERO))
    for call, terms in _SUMS.items():
        tamper(api, call, _TO_ZERO.format(*terms).replace("\n", ""))
    miscompile(api, _STORE, _FINITE.replace(b"\n", b"") + _STORE)


EVERY_DEVICE = {
    **SIMULATED_DEVICES,
    **{device.__name__: device for device in (rough_mad, negative_sign_of_nan, least_halves)},
}
