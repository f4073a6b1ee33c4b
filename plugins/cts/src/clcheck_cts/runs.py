"""The runs of each suite: its sub-tests, with the words of Khronos's own list of runs."""

import itertools
from collections.abc import Iterator, Sequence

import attrs

from clcheck import CL, Requirement, extension, predicate

from .build import Suite

# The others ignore wimpy mode, and so do all their work at any level.
WIMPY = {
    "bruteforce",
    "conversions",
    "device_execution",
    "half",
    "integer_ops",
    "thread_dimensions",
    "vectors",
}
_ALWAYS = {
    "image_streams": "CL_FILTER_NEAREST",
    # It takes its first word for its own name. Were that the sub-test's, it would run them all.
    "non_uniform_work_group": "test_non_uniform_work_group",
}
# What opencl_conformance_tests_full.csv runs besides, by the end of the id.
_PITCHES, _LARGEST = {"use_pitches": "use_pitches"}, {"max_images": "max_images"}
_MIPMAPS = {"test_mipmaps": "test_mipmaps"}
_EXTRA = {
    "allocations": {"single": "single 5", "multiple": "multiple 5"},
    "cl_copy_images": {"small_images": "small_images", **_LARGEST, **_MIPMAPS},
    "cl_fill_images": _PITCHES | _LARGEST,
    "cl_read_write_images": _PITCHES | _LARGEST | _MIPMAPS,
    "samplerless_reads": _PITCHES | _LARGEST,
    "image_streams": {
        "use_pitches": "use_pitches CL_FILTER_NEAREST",
        "max_images": "max_images CL_FILTER_NEAREST",
        "test_mipmaps": "test_mipmaps CL_FILTER_NEAREST",
        "linear": "CL_FILTER_LINEAR",
        "linear-use_pitches": "use_pitches CL_FILTER_LINEAR",
        "linear-max_images": "max_images CL_FILTER_LINEAR",
    },
}
_READS_SPIRV = {"compiler", "spirv_new"}
_A_CPU = predicate(
    "a CPU, as Khronos tests linear filtering on no other device",
    lambda device: device.limits[CL.DEVICE_TYPE] & CL.DEVICE_TYPE_CPU,
)

_INTEGERS = ("uchar", "char", "ushort", "short", "uint", "int", "ulong", "long")
_TYPES = (*_INTEGERS, "half", "float", "double")
_ROUNDINGS = ("", "_rte", "_rtp", "_rtn", "_rtz")
_EXTENSIONS = {"half": "cl_khr_fp16", "double": "cl_khr_fp64"}


@attrs.frozen
class Run:
    """One process. `name` selects the sub-test, and `options` come before it."""

    suite: Suite
    name: str
    options: Sequence[str] = ()
    variant: str = ""
    needs: Sequence[Requirement] = ()

    @property
    def reported(self) -> str:
        """The name under which the binary reports it."""
        return "conversions" if self.suite.name == "conversions" else self.name

    @property
    def is_full(self) -> bool:
        """Whether only the full level has it."""
        is_long = self.suite.name == "thread_dimensions" and self.name.startswith("full_")
        return is_long or bool(self.variant)

    @property
    def takes_all_memory(self) -> bool:
        """Whether it would starve a case beside it."""
        return self.suite.name == "allocations" or "max_images" in self.options


def runs_of(suite: Suite) -> Iterator[Run]:
    """At any level."""
    if suite.name == "conversions":
        yield from _conversions(suite)
        return
    modules = ["--spirv-binaries-path", str(suite.binary.with_name("spirv_bin"))]
    variants = {"": _ALWAYS.get(suite.name, ""), **_EXTRA.get(suite.name, {})}
    for name, (variant, words) in itertools.product(suite.listing.names, variants.items()):
        options = modules if suite.name in _READS_SPIRV else words.split()
        yield Run(suite, name, options, variant, [_A_CPU] * ("CL_FILTER_LINEAR" in options))


def _conversions(suite: Suite) -> Iterator[Run]:
    """The binary lists one name, and passes that without testing anything."""
    for to, saturation, rounding, source in itertools.product(
        _TYPES, ("", "_sat"), _ROUNDINGS, _TYPES
    ):
        if to in _INTEGERS or not saturation:
            needs = [extension(name) for kind, name in _EXTENSIONS.items() if kind in (to, source)]
            yield Run(suite, f"{to}{saturation}{rounding}_{source}", needs=needs)
