"""Devices whose arithmetic takes a liberty that the specification allows."""

import numpy as np

from clcheck import CL
from faults.math import tamper, truncate_products
from faults.tools import miscompile
from simulated import device
from simulated.devices import be_1_2, report


@device
def rough_mad(api):
    """OpenCL 1.2, where the rounding of mad's product is undefined: it loses two bits."""
    be_1_2(api)
    truncate_products(api)


@device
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


@device
def least_halves(api):
    """Halves round to zero, and the greatest one stands in for infinity and NaN."""
    report(api, "Device", CL.DEVICE_HALF_FP_CONFIG, np.uint64(CL.FP_ROUND_TO_ZERO))
    for call, terms in _SUMS.items():
        tamper(api, call, _TO_ZERO.format(*terms).replace("\n", ""))
    miscompile(api, _STORE, _FINITE.replace(b"\n", b"") + _STORE)
