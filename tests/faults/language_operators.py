"""Faults in operators and in the optimiser, made by rewriting the kernel's source."""

from faults import fault
from faults.tools import miscompile


@fault("language.operators.basic.uint")
def folder_negates(api):
    """The constant folder takes ~ for -. At run time it is right."""
    miscompile(api, "result = ~a;", "result = __builtin_constant_p(a) ? -a : ~a;")


@fault("language.operators.relationals.float")
def islessgreater_is_unordered(api):
    """islessgreater holds for NaN."""
    miscompile(api, "islessgreater(a, b)", "isnotequal(a, b)")


@fault("language.operators.select.int")
def select_tests_every_bit(api):
    """select of vectors asks whether a component is zero, as that of scalars does."""
    miscompile(api, "select(a, b, c)", "select(a, b, c != 0)")


@fault("language.operators.swizzles.upper_half_of_three.int")
def upper_half_of_three_starts_early(api):
    """.hi of three components starts at the second."""
    miscompile(api, "a.hi.x", "a.y")


@fault("language.operators.shuffle.float")
def shuffle2_masks_as_shuffle(api):
    """shuffle2 ignores the bit of the mask that picks the second vector."""
    miscompile(api, "shuffle2(a, b, c)", "shuffle2(a, a, c)")


@fault("language.operators.with_a_constant.int")
def signed_division_is_a_shift(api):
    """Halving a negative number rounds down."""
    miscompile(api, "a / (int)((int)2)", "a >> 1")


@fault("language.operators.idioms.float")
def selection_becomes_fmin(api):
    """a < b ? a : b is compiled to fmin, which passes over a NaN."""
    miscompile(api, "result = a < b ? a : b", "result = fmin(a, b)")


@fault("language.operators.loops.uchar")
def closed_form_lacks_a_bit(api):
    """A series is summed by its formula, whose product is cut to the type before it is halved."""
    loop = "for (uchar k = 0; k < b; k++) result += k;"
    miscompile(api, loop, "result = (uchar)(b * (b - 1)) / 2;")


@fault("language.operators.reductions.uchar")
def table_has_no_range_check(api):
    """A switch becomes a table of eight, and a larger index wraps."""
    miscompile(api, "switch (a % 11)", "switch (a % 11 & 7)")


@fault("language.operators.division_by_zero.int")
def zero_divisor_spoils_the_vector(api):
    """A zero in the divisor's first component skips the whole division."""
    miscompile(api, "r = a / b;", "r = *(T *)&b ? a / b : a;")
