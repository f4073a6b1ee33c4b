"""Faults in building programs and in passing arguments to their kernels."""

import ctypes

from clcheck import CL
from faults import fault
from faults.tools import miscompile


def _shadow_built_in(api, name, definition):
    """Below a test's header comment, put a faulty float function in the place of a built-in."""
    faulty = f"float faulty{definition}\n#undef {name}\n#define {name} faulty\n"
    miscompile(api, b"!*/\n", b"!*/\n" + faulty.encode())


@fault("probes.program.floats.infinity_and_NaN")
def overflow_saturates(api):
    """exp gives the largest float where it should give infinity."""
    _shadow_built_in(api, "exp", "(float x) { return exp(x) > MAXFLOAT ? MAXFLOAT : exp(x); }")


@fault("probes.program.floats.ulp_tolerance")
def exp_is_imprecise(api):
    """exp is 6 ulp off at one input."""
    _shadow_built_in(
        api, "exp", "(float x) { return as_float(as_int(exp(x)) + (x == 1 ? 6 : 0)); }"
    )


@fault("probes.program.floats.absolute_tolerance")
def mix_has_an_8_bit_weight(api):
    """mix rounds its weight as a texture unit would."""
    _shadow_built_in(
        api, "mix", "(float a, float b, float t) { return mix(a, b, floor(t * 256) / 256); }"
    )


@fault("probes.program.doubles.fma_rounds_once")
def fma_rounds_twice(api):
    """fma of doubles is a multiplication and an addition."""
    unfused = b"#pragma OPENCL FP_CONTRACT OFF\n#undef fma\n#define fma(a, b, c) (a * b + c)\n"
    miscompile(api, b"kernel void fused", unfused + b"kernel void fused")


@fault("probes.program.constant_is_read_only.build")
def constant_is_writable(api):
    """The compiler takes constant pointers for global ones."""
    miscompile(api, b"(constant int", b"(global int")


@fault("probes.program.integers.three-wide_vectors")
def wide_argument_cut(api):
    """Only the first half of a 16-byte argument is copied."""

    @api.wraps("clSetKernelArg")
    def set_argument(inner, kernel, index, size, value):
        if size == 16 and value:
            value = ctypes.string_at(value, 8) + bytes(8)
        return inner(kernel, index, size, value)


@fault("probes.program.images.repeat_addressing")
def repeat_clamps(api):
    """A sampler with CL_ADDRESS_REPEAT clamps to the edge."""

    @api.wraps("clCreateSampler")
    def create(inner, context, normalized, addressing, filter):
        if addressing == CL.ADDRESS_REPEAT:
            addressing = CL.ADDRESS_CLAMP_TO_EDGE
        return inner(context, normalized, addressing, filter)
