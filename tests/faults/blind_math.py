"""Faults in the built-in functions, written from the specification alone."""

from faults import fault
from faults.math import NARROW
from faults.tools import redefine

_WIDTHS = ("", "2", "3", "4", "8", "16")
_INTEGERS = [sign + kind for kind in ("char", "short", "int", "long") for sign in ("", "u")]
_FLOATS = ["half", "float", "double"]
_HALF = "#pragma OPENCL EXTENSION cl_khr_fp16"
_GUARDS = {
    "half": f"#ifdef cl_khr_fp16\n{_HALF} : enable\n%s\n{_HALF} : disable\n#endif",
    "double": "#ifdef cl_khr_fp64\n%s\n#endif",
}


def _overloads(kinds, template):
    """`template(kind, width)` for each type, in which $T is the type and $N its width."""
    return "\n".join(
        _GUARDS.get(kind, "%s")
        % "\n".join(template(kind, n).replace("$T", kind + n).replace("$N", n) for n in _WIDTHS)
        for kind in kinds
    )


def _miscompute(api, name, parameters, kind, wrong, widths=_WIDTHS):
    """The built-in returns `wrong`, an expression of its parameters and right result r."""
    arguments = ", ".join(each.split()[-1] for each in parameters.split(","))

    def template(each, width):
        result = wrong if each == kind and width in widths else "r"
        return f"$T FAULTY({parameters}) {{ $T r = {name}({arguments}); return {result}; }}"

    redefine(api, name, _overloads(_FLOATS if kind in _FLOATS else _INTEGERS, template))


@fault("probes.math.cos.float", driver="intel")
def cos_reduces_huge_arguments_naively(api):
    """Float cos reduces an argument beyond 2^100 by a 2 pi of float precision."""
    naive = "fabs(x) > 0x1p100f ? cos(fmod(x, 2 * M_PI_F)) : r"
    _miscompute(api, "cos", "$T x", "float", naive)


@fault("probes.math.acosh.float", flags=NARROW)
def acosh_past_limit_in_one_binade(api):
    """Float acosh is about 5 ulp too large from 2 up to 4; the limit is 4."""
    wrong = "x >= 2.0f && x < 4.0f ? as_$T(as_int$N(r) + 5) : r"
    _miscompute(api, "acosh", "$T x", "float", wrong)


@fault("probes.math.round.double", flags=NARROW)
def round_adds_a_half(api):
    """Double round adds 0.5 and truncates, so the last double below 0.5 gives 1."""
    wrong = "fabs(x) < 0x1p52 ? trunc(x + copysign(($T)0.5, x)) : r"
    _miscompute(api, "round", "$T x", "double", wrong)


@fault("probes.math.fma.float", flags=NARROW)
def fma_rounds_twice(api):
    """Float fma is computed in double and then rounded again, which is 1 ulp out near a tie."""
    wrong = "convert_$T(convert_double$N(x) * convert_double$N(y) + convert_double$N(z))"
    _miscompute(api, "fma", "$T x, $T y, $T z", "float", wrong)


@fault("probes.math.pown.float", flags=NARROW)
def pown_exponent_through_float(api):
    """Float pown takes n through float: a negative x loses its sign for an odd n beyond 2^24."""
    _miscompute(api, "pown", "$T x, int$N n", "float", "abs(n) > 0x1000000u ? fabs(r) : r")


@fault("probes.math.hypot.half", driver="intel")
def half_hypot_of_infinity_and_nan(api):
    """Half hypot of a NaN and an infinity, in that order, is NaN; it must be infinity."""
    _miscompute(api, "hypot", "$T x, $T y", "half", "isnan(x) ? x : r")


@fault("probes.math.sub_sat.long", driver="intel")
def long8_sub_sat_negates_minimum(api):
    """sub_sat of long8 adds the negated y, which goes wrong for y = LONG_MIN alone."""
    wrong = "y == LONG_MIN ? add_sat(x, y) : r"
    _miscompute(api, "sub_sat", "$T x, $T y", "long", wrong, widths=["8"])


@fault("probes.math.remquo.double", flags=NARROW)
def remquo_keeps_three_bits(api):
    """remquo gives 3 bits of the quotient, as C99 allows; OpenCL C asks for 7."""
    body = "{ int$N q; $T r = remquo(x, y, &q); *quotient = q % 8; return r; }"
    overload = f"$T FAULTY($T x, $T y, SPACE int$N *quotient) {body}"

    def in_space(space):
        return _overloads(_FLOATS, lambda *_: overload.replace("SPACE", space))

    has_generic = "__OPENCL_C_VERSION__ == 200 || defined __opencl_c_generic_address_space"
    named = "\n".join(map(in_space, ("global", "local", "private")))
    redefine(api, "remquo", f"{named}\n#if {has_generic}\n{in_space('generic')}\n#endif")
