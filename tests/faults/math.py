"""Faults in the built-in functions, made by rewriting the kernel's source."""

from faults import fault
from faults.tools import miscompile

# On some processors with AVX-512, the embedded driver hangs on a built-in of 512-bit vectors.
NARROW = [f"--math-width={width}" for width in (1, 2, 3, 4)]


def tamper(api, call, statement):
    """After `r = call`, run the statement on each lane's arguments x, y, z and result `out`."""
    lanes = {"a": "x", "b": "y", "c": "z"}
    arguments = call.partition("(")[2] or call
    values = "".join(f"T {x} = ((T *)&{a})[lane];" for a, x in lanes.items() if a in arguments)
    body = f"{values} T out = ((T *)&r)[lane]; {statement}; ((T *)&r)[lane] = out;"
    old = f"r = {call};"
    miscompile(api, old.encode(), f"{old} for (int lane = 0; lane < N; lane++) {{{body}}}".encode())


def sqrt_off_by_up_to(api, most):
    """Move float results in [1, 2) up by as many ulps as keep the error below `most`."""
    steps = f"floor((sqrt((double)x) - out) * 0x1p23 + {most})"
    tamper(api, "sqrt(a)", f"if (sizeof x == 4 && out > 1 && out < 1.9f) out += {steps} * 0x1p-23")


def truncate_products(api):
    """Have mad keep 22 bits of its product."""
    tamper(api, "mad(a, b, c)", "out = as_float(as_uint(x * y) & ~3u) + z")


@fault("probes.math.sqrt.float", flags=NARROW)
def error_just_past_the_limit(api):
    """sqrt is off by up to 3.02 ulp, and the limit is 3."""
    sqrt_off_by_up_to(api, 3.02)


@fault("probes.math.powr.double", flags=NARROW)
def wrong_at_one_special_input(api):
    """powr(2, 3) is infinite."""
    tamper(api, "powr(a, b)", "if (x == 2 && y == 3) out = INFINITY")


@fault("probes.math.ceil.float", flags=NARROW)
def wrong_sign_of_zero(api):
    """ceil gives +0 between -1 and 0."""
    tamper(api, "ceil(a)", "if (x < 0) out += 0")


@fault("probes.math.multiply.float", flags=NARROW)
def results_flushed(api):
    """Subnormal products are flushed on a device that declares CL_FP_DENORM."""
    tamper(api, "a * b", "if (sizeof x == 4 && fabs(out) < FLT_MIN) out *= 0")


@fault("probes.math.log2.float", flags=NARROW)
def arguments_flushed(api):
    """log2 takes a subnormal for zero on a device that declares CL_FP_DENORM."""
    tamper(api, "log2(a)", "if (sizeof x == 4 && fabs(x) < FLT_MIN) out = -INFINITY")


@fault("probes.math.fabs.double", flags=NARROW)
def wrong_at_width_3_only(api):
    """fabs leaves the last of three lanes as it was."""
    tamper(api, "fabs(a)", "if (N == 3 && lane == 2) out = x")


@fault("probes.math.fma.float", flags=NARROW)
def fma_through_double(api):
    """fma of floats is computed in double, and so rounded twice."""
    tamper(api, "fma(a, b, c)", "out = (double)x * y + z")


@fault("probes.math.remquo.float", flags=NARROW)
def quotient_of_three_bits(api):
    """remquo gives the three bits of the quotient that C99 asks for, not seven."""
    miscompile(api, b"remquo(a, b, &s);", b"remquo(a, b, &s); s %= 8;")


@fault("probes.math.mad_sat.long", flags=NARROW)
def mad_sat_saturates_too_soon(api):
    """mad_sat(1L, -1L, 0L) saturates."""
    tamper(api, "mad_sat(a, b, c)", "if (sizeof x == 8 && x == 1 && y == -1 && !z) out = 0")


@fault("probes.math.cosh.half", driver="intel")
def half_overflows_too_soon(api):
    """cosh of a half overflows where exp does."""
    tamper(api, "cosh(a)", "if (sizeof x == 2 && isinf(exp(x))) out = INFINITY")


@fault("probes.math.length.double", flags=NARROW)
def length_of_infinity_is_nan(api):
    """length scales by the largest component, which makes NaN of an infinite one."""
    tamper(api, "length(a)", "if (isinf(x)) ((T *)&r)[0] = out = NAN")


@fault("probes.math.distance.double", flags=NARROW)
def distance_ignores_nan(api):
    """distance takes a NaN difference for zero."""
    miscompile(api, b"r = distance(a, b);", b"r = length(isnan(a - b) ? 0 : a - b);")


@fault("probes.math.sign.float", flags=NARROW)
def sign_of_negative_nan(api):
    """sign of a NaN whose sign bit is set is -1."""
    tamper(api, "sign(a)", "if (isnan(x) && signbit(x)) out = -1")


@fault("probes.math.mad.float", flags=NARROW)
def mad_truncates(api):
    """mad drops the last bits of the product, which only OpenCL 1.x allows."""
    truncate_products(api)
