"""Faults in conversions, made by rewriting the kernel's source."""

from faults import fault
from faults.tools import miscompile


@fault("language.conversions.convert.long.to_floating")
def rounds_twice(api):
    """A long becomes a float by way of a double."""
    miscompile(api, "convert_float(a)", "convert_float((double)a)")


@fault("language.conversions.implicit.char")
def char_is_unsigned(api):
    """A plain char has no sign, as in C on Arm."""
    miscompile(api, "const char a =", "const uchar a =")


@fault("language.conversions.as_type.32_bits")
def as_int_converts(api):
    """as_int of a float keeps the value, not the bits."""
    miscompile(api, "as_int(a)", "convert_int(a)")


@fault("language.conversions.literals.float")
def literal_is_backwards(api):
    """A literal of two pairs has the second pair first."""
    miscompile(api, "(float4)(a.sfe, b.sdc)", "(float4)(b.sdc, a.sfe)")
