"""Faults of a compiler that random kernels meet. Oclgrind builds them the quickest."""

import ctypes
import os

from faults import fault
from faults.tools import miscompile

UNREDUCED = {"driver": "oclgrind", "flags": ["--fuzz-reduce=0"]}


def when_building(api, word, act):
    """Call `act()` before each build of a source that has the word."""

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        if word in ctypes.c_char_p.from_address(strings).value:
            act()
        return inner(context, count, strings, lengths)


@fault("fuzz.memory.2", **UNREDUCED)
def barriers_are_dropped(api):
    """The optimizer takes barriers for calls without an effect."""
    miscompile(api, "barrier(", "(void)(")


@fault("fuzz.structs.2", **UNREDUCED)
def members_of_a_union_do_not_overlap(api):
    """A union is laid out as a struct."""
    miscompile(api, "typedef union", "typedef struct")


@fault("fuzz.vectors.3", **UNREDUCED)
def loops_run_once_too_often(api):
    """The test at the top of a for loop is off by one."""
    miscompile(api, "_end; i", "_end + 1; i")


@fault("fuzz.memory.2", **UNREDUCED, needs_worker=True)
def compiler_aborts_on_atomics(api):
    """An assertion fails in the compiler."""

    def abort():
        os.write(2, b"/src/lower.cpp:41: Assertion `isLegal(atomic)' failed.\n")
        os.abort()

    when_building(api, b"atomic_", abort)
