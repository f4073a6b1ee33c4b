"""Faults in what a compiler promises: macros, advertised functions, options and limits."""

import ctypes

import numpy as np

from clcheck.testing import change_extensions, predefine
from faults import fault
from faults.tools import alter_arguments, miscompile, redefine

AREA = "language.compiler"


def _change_options(api, old, new):
    def change(call):
        return call["options"] and {"options": ctypes.string_at(call["options"]).replace(old, new)}

    alter_arguments(api, "clBuildProgram", change)


@fault(f"{AREA}.macros.device.1_2", driver="oclgrind")
def image_macro_is_missing(api):
    """A device with images does not define __IMAGE_SUPPORT__."""
    predefine(api, "__IMAGE_SUPPORT__", None)


@fault(f"{AREA}.advertised.cl_intel_subgroups_long", driver="oclgrind")
def extension_is_only_listed(api):
    """The device lists an extension that its compiler does not have."""
    change_extensions(api, add=["cl_intel_subgroups_long"])


@fault(f"{AREA}.advertised.cl_khr_fp64", driver="oclgrind")
def advertised_function_is_a_stub(api):
    """copysign of doubles returns its first argument."""
    stubs = (f"double{n} FAULTY(double{n} x, double{n} y) {{ return x; }}" for n in ("", 3, 16))
    redefine(api, "copysign", "\n".join(stubs))


@fault(f"{AREA}.options.include.quoted_with_spaces", driver="oclgrind")
def spaces_in_a_path_are_merged(api):
    """The options are split into words and joined again, within quotes too."""
    _change_options(api, b"  ", b" ")


@fault(f"{AREA}.attributes.packed", driver="oclgrind")
def packed_is_ignored(api):
    """The attribute packed does nothing."""
    miscompile(api, "((packed))", "(())")


@fault(f"{AREA}.contraction.file.float", driver="oclgrind")
def fuses_despite_the_pragma(api):
    """A product and a sum are fused whatever FP_CONTRACT says."""
    miscompile(api, "r += a * b", "r = fma(a, b, r)")


@fault(f"{AREA}.limits.parameters.bytes", driver="oclgrind")
def large_argument_is_cut(api):
    """Only the first 512 bytes of an argument are copied."""

    def change(call):
        if call["arg_value"] and call["arg_size"] > 512:
            kept = ctypes.string_at(call["arg_value"], 512)
            return {"arg_value": kept.ljust(call["arg_size"], b"\0")}
        return None

    alter_arguments(api, "clSetKernelArg", change)


@fault(f"{AREA}.limits.translation.significant_characters", driver="oclgrind")
def identifiers_are_cut(api):
    """The 63rd character of a macro's name is not significant."""
    miscompile(api, "n" * 62 + "d", "n" * 62 + "c")


@fault(f"{AREA}.preprocessor.trigraphs", driver="oclgrind")
def trigraphs_are_unknown(api):
    """The lexer leaves trigraphs as they are."""
    miscompile(api, "??!", "? ?!")


@fault(f"{AREA}.contraction.file.float", driver="intel", flags=["--via-spirv"])
def spirv_subtraction_adds(api):
    """The reader of SPIR-V takes OpFSub for OpFAdd. Programs from source are right."""

    def change(call):
        words = np.frombuffer(ctypes.string_at(call["il"], call["length"]), np.uint32).copy()
        words[words == (5 << 16 | 131)] = 5 << 16 | 129
        return {"il": words}

    alter_arguments(api, "clCreateProgramWithIL", change)
