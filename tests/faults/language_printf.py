"""Faults in printf."""

from faults import fault
from faults.tools import miscompile


@fault("language.printf.scalar.short")
def short_is_narrowed_too_far(api):
    """%hd takes its argument for a char."""
    miscompile(api, "%hd|", "%hhd|")


@fault("language.printf.vector.char")
def vector_ignores_the_minus_flag(api):
    """The components of a vector are never left-justified."""
    miscompile(api, "%-9v", "%9v")


@fault("language.printf.mixed.many")
def argument_is_misplaced(api):
    """A conversion in a long format takes the argument of another."""
    miscompile(api, "SLOT(int, 9)", "SLOT(int, 16)")


@fault("language.printf.text.percent")
def percent_is_doubled(api):
    """%% prints two characters."""
    miscompile(api, "%%", "%%%%")


@fault("language.printf.items.many_groups")
def only_the_first_group_prints(api):
    """The output of every work-group but the first is lost."""
    miscompile(api, "if (id % every == 0)", "if (id % every == 0 && get_group_id(0) == 0)")
