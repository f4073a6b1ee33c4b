"""The generated tables against Khronos's C headers, with a C compiler as the judge.

The installed headers are older than the registry, so only what both have is compared.
"""

import ctypes
import math
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from clcheck import ImageDesc, ImageFormat
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.signatures import signatures_of
from harness import need

HEADERS = ("cl.h", "cl_ext.h", "cl_gl.h", "cl_egl.h")
PRELUDE = "#define CL_TARGET_OPENCL_VERSION 300\n#define CL_ENABLE_BETA_EXTENSIONS\n" + "".join(
    f"#include <{name}>\n" for name in ("stddef.h", *(f"CL/{each}" for each in HEADERS))
)
# These have changed between revisions; drivers' tests cover them.
PROVISIONAL = re.compile("command_?buffer|mutable|^clCommand", re.IGNORECASE)


def clang(source, *flags):
    need("cl-headers", Path("/usr/include/CL/cl.h").exists())
    need("clang", shutil.which("clang"))
    command = ["clang", "-xc", "-w", "-ferror-limit=0", *flags, "-"]
    return subprocess.run(command, input=PRELUDE + source, capture_output=True, text=True)


@pytest.fixture(scope="module")
def declared():
    """Every word of the headers' macros and declarations."""
    macros = re.findall(r"^#define (\w+)", clang("", "-E", "-dM").stdout, re.MULTILINE)
    words = {*macros, *re.findall(r"\w+", clang("", "-E").stdout)}
    return {word for word in words if not PROVISIONAL.search(word)}


def refuted(claims):
    """Of constant expressions, those that are false."""
    source = "".join(f'_Static_assert({claim}, "<<{claim}>>");\n' for claim in claims)
    said = clang(source, "-fsyntax-only").stderr
    errors = [line for line in said.splitlines() if " error: " in line]
    return [(re.findall("<<(.*)>>", line) or [line])[0] for line in errors]


def test_the_compiler_refutes_what_is_false():
    assert refuted(["CL_TRUE == 1", "CL_TRUE == 2"]) == ["CL_TRUE == 2"]


def test_constants(declared):
    def claim(name, value):
        if isinstance(value, int):
            return f"({name}) == (__typeof__({name})) {value}{'ULL' if value > 0 else 'LL'}"
        return f"__builtin_constant_p(1) ? ({name}) == {value.hex()} : 0"  # has clang fold it

    both = {n: v for n, v in KHRONOS.constants.items() if n in declared and math.isfinite(v)}
    assert len(both) > 900
    assert refuted(claim(*each) for each in both.items()) == []


def test_types_and_structs(declared):
    claims = []
    for name in declared & {*KHRONOS.types, *KHRONOS.structs}:
        if c_type := KHRONOS.c_type(name):
            claims.append(f"sizeof({name}) == {ctypes.sizeof(c_type)}")
        for member in KHRONOS.members_of(name) if name in KHRONOS.structs else ():
            claims.append(f"offsetof({name}, {member}) == {getattr(c_type, member).offset}")
    assert len(claims) > 150
    assert refuted(claims) == []


def test_the_released_structs_have_the_registrys_layout():
    for ours, name in ((ImageFormat, "cl_image_format"), (ImageDesc, "cl_image_desc")):
        offsets = [
            [getattr(struct, field).offset for field, _ in struct._fields_]
            for struct in (ours, KHRONOS.c_type(name))
        ]
        assert offsets[0] == offsets[1]


def test_prototypes_and_the_widths_that_are_passed(declared):
    names = sorted(declared & KHRONOS.functions.keys())
    claims = []
    for name, signature in signatures_of(KHRONOS, names).items():
        function = KHRONOS.functions[name]
        ours = f"{function.result} ({', '.join(function.parameters.values()) or 'void'})"
        claims.append(f"__builtin_types_compatible_p(__typeof__({name}), {ours})")
        for type, passed in zip(signature.types, signature.prototype()._argtypes_, strict=False):
            claims.append(f"sizeof({type}) == {ctypes.sizeof(passed)}")
    assert len(names) > 170
    assert refuted(dict.fromkeys(claims)) == []
