"""The language side of the emulated extensions: lines that go before a program that uses them."""

import ctypes
import re
from pathlib import Path
from typing import Any

from clcheck import CL, Entry
from clcheck_soft_sharing.answers import handles_at
from clcheck_soft_sharing.layer import Layer
from clcheck_soft_sharing.multisample import STRIDE
from clcheck_soft_sharing.objects import depth_order

_MACROS = ("cl_khr_gl_msaa_sharing", "cl_khr_srgb_image_writes")
_IMAGE_TYPE = re.compile(r"\bimage[123]d\w*_t\b")


def install(layer: Layer) -> None:
    """Wrap clCreateProgramWithSource. A program that names nothing emulated passes unchanged."""

    @layer.wraps("clCreateProgramWithSource")
    def create(inner: Entry, context: int, count: int, strings: int, lengths: int) -> Any:
        addresses = handles_at(strings, count) if strings else []
        if not addresses or not all(addresses):  # for the driver to refuse
            return inner(context, count, strings, lengths)
        sizes = handles_at(lengths, count) if lengths else [0] * count
        source = b"".join(map(ctypes.string_at, addresses, (size or -1 for size in sizes)))
        text = source.decode("latin-1")
        lines = macros_for(text)
        if context in layer.contexts and _IMAGE_TYPE.search(text):
            lacks_depth = depth_order(layer, context, CL.MEM_OBJECT_IMAGE2D) != CL.DEPTH
            lines += image_types_for(text, lacks_depth)
        if not lines:
            return inner(context, count, strings, lengths)
        whole = f"{lines}#line 1\n".encode() + source
        return inner(context, 1, [whole], [len(whole)])


def macros_for(source: str) -> str:
    """A device that lists an extension of the language defines its macro, in any context."""
    return "".join(
        f"#ifndef {name}\n#define {name} 1\n#endif\n" for name in _MACROS if name in source
    )


def image_types_for(source: str, lacks_depth: bool) -> str:
    """Defines the multisample or depth type that the source names, and its built-in functions."""
    named = sorted(set(_IMAGE_TYPE.findall(source)))
    missing = [each for each in named if "msaa" in each or ("depth" in each and lacks_depth)]
    if not missing or "SOFT_IMAGE" in source:  # as in one that was read back from a program
        return ""
    name, is_array = missing[0], "array" in missing[0]
    if len(named) > 1:  # once it is the type that stands in, no overload can tell them apart
        return f"#error --soft-sharing takes no other image type in a program with {name}\n"
    defines = {
        "SOFT_IMAGE": "image2d_array_t" if is_array or "msaa" in name else "image2d_t",
        "SOFT_PLACE": "int4" if is_array else "int2",
        "SOFT_DEPTH": int("depth" in name),
        "SOFT_STRIDE": STRIDE * ("msaa" in name),
        name: "SOFT_IMAGE",
    }
    lines = "".join(f"#define {macro} {value}\n" for macro, value in defines.items())
    return lines + (Path(__file__).parent / "sources/images.cl").read_text()
