"""A vendor's extension, as a C header and as a fragment of the registry."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck import Api, Calls, Made, name_of, read_declarations
from clcheck.cl.declarations.c_header import read_c
from clcheck.cl.khronos import KHRONOS, load_tables
from drivers import ROOT
from harness import need

HEADER = """
#ifndef CL_ACME_H
#define CL_ACME_H
#include <CL/cl.h>
#ifdef __cplusplus
extern "C" {
#endif

#define cl_acme_counters 1
#define CL_ACME_COUNTERS_EXTENSION_NAME "cl_acme_counters // a string"
#define ACME_API

typedef struct _cl_counter_acme *cl_counter_acme;
typedef cl_bitfield cl_counter_flags_acme;
typedef struct _cl_sample_acme {
    cl_uint id;
    cl_ulong values[2 * CL_UUID_SIZE];
} cl_sample_acme;

/* cl_counter_flags_acme - bitfield */
#define CL_COUNTER_CYCLES_ACME (1 << 0)  /* not cl_mem_flags */
#define CL_COUNTER_STALLS_ACME \\
    (CL_COUNTER_CYCLES_ACME << 1)

/* Error codes */
#define CL_INVALID_COUNTER_ACME -7001

extern CL_API_ENTRY cl_counter_acme CL_API_CALL
clCreateCounterACME(cl_context context, cl_counter_flags_acme flags,
                    cl_int *errcode_ret) CL_API_SUFFIX__VERSION_1_2;
ACME_API cl_int clReleaseCounterACME(cl_counter_acme counter);

#ifdef __cplusplus
}
#endif
#endif
"""
FRAGMENT = """
<?xml version="1.0" encoding="UTF-8"?>
<registry>
  <comment>
Copyright 2026 Acme
  </comment>
  <types>
    <type category="struct" name="cl_sample_acme">
      <member><type>cl_uint</type> <name>id</name></member>
      <member><type>cl_ulong</type> <name>values</name>[2 * <enum>CL_UUID_SIZE</enum>]</member>
    </type>
    <type category="define">typedef struct _cl_counter_acme* <name>cl_counter_acme</name>;</type>
    <type category="define">typedef <type>cl_bitfield</type> <name>cl_counter_flags_acme</name>;
    </type>
  </types>
  <enums name="cl_counter_flags_acme" type="bitmask">
    <enum bitpos="0" name="CL_COUNTER_CYCLES_ACME"/>
    <enum bitpos="1" name="CL_COUNTER_STALLS_ACME"/>
  </enums>
  <enums name="ErrorCodes.7001"><enum value="-7001" name="CL_INVALID_COUNTER_ACME"/></enums>
  <commands>
    <command>
      <proto><type>cl_counter_acme</type> <name>clCreateCounterACME</name></proto>
      <param><type>cl_context</type> <name>context</name></param>
      <param><type>cl_counter_flags_acme</type> <name>flags</name></param>
      <param><type>cl_int</type>* <name>errcode_ret</name></param>
    </command>
    <command>
      <proto><type>cl_int</type> <name>clReleaseCounterACME</name></proto>
      <param><type>cl_counter_acme</type> <name>counter</name></param>
    </command>
  </commands>
  <extensions>
    <extension name="cl_acme_counters" revision="0.3.0">
      <require><command name="clCreateCounterACME"/></require>
    </extension>
  </extensions>
</registry>
"""


def test_both_forms_declare_the_same():
    header, fragment = read_declarations(HEADER), read_declarations(FRAGMENT)
    for table in ("functions", "structs", "constants", "groups"):
        assert getattr(header, table) == getattr(fragment, table)
    assert header.extensions.keys() == fragment.extensions.keys() == {"cl_acme_counters"}
    assert header.CL.COUNTER_STALLS_ACME == 2


@pytest.mark.parametrize("source", [HEADER, FRAGMENT], ids=["header", "fragment"])
def test_its_objects_are_released_and_its_constants_named(source, tmp_path):
    (tmp_path / "acme").write_text(source)
    api, released = Api(None), []
    api.include(read_declarations(tmp_path / "acme"))
    api.wraps("clCreateCounterACME")(lambda *_: Made(0x1234, 0))
    api.wraps("clReleaseCounterACME")(lambda inner, counter: released.append(counter) or 0)
    call = Calls(api)
    with call.scope():
        assert call.clCreateCounterACME(1, 3).kind == "CounterACME"
    assert released == [0x1234]
    assert name_of(3, "cl_counter_flags_acme") == "CL_COUNTER_CYCLES_ACME | CL_COUNTER_STALLS_ACME"
    assert (name_of(-7001, "error_code"), name_of(-7001)) == ("CL_INVALID_COUNTER_ACME", "-7001")
    assert ctypes.sizeof(api.struct("cl_sample_acme", values=[1, 2])) == 8 + 32 * 8


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ncl_int clA(cl_nonsense x);", r"<declarations>:2:.*a type or a macro"),
        ("cl_int clA(cl_nonsense);", ":1: each parameter needs a type"),
        ("cl_int clA(cl_uint x, ...);", ":1: each parameter needs a type"),
        ("cl_int clA(cl_image_desc x);", "clA: only numbers and pointers"),
        ("#if A\n#define N 1\n#else\n#define N 2\n#endif", ":4: N is defined twice"),
        ("typedef struct { int a : 3; } s;", "a is a bit field"),
        ("typedef struct { int a[N]; } s;", "there is no constant N"),
        ("#pragma pack(1)", "only C's natural layout"),
        ("<registry>", "no element found"),
        ("<types/>", "expected <registry>"),
        ("<registry><enums><enum name='A'/></enums></registry>", "needs a name, and a value"),
        (FRAGMENT.replace(">cl_context<", ">cl_contxt<"), "in `cl_counter_acme clCreateCounter"),
        (FRAGMENT.replace('name="clCreate', 'name="clMake'), "requires clMakeCounterACME"),
    ],
    ids=range(13),
)
def test_a_mistake_is_explained(source, message):
    with pytest.raises(ValueError, match=message):
        read_declarations(source)


def test_enums_callbacks_and_unions():
    declared = read_declarations("""
        typedef enum { A = 4, B } letter;
        typedef void (CL_CALLBACK *notify)(cl_event, void *);
        struct tagged { char kind; union { unsigned short int s; double d; }; int grid[2][3]; };
        void clAllACME(letter, notify, const struct tagged *list, void *rows[]);
    """)
    api = Api(None)
    api.include(declared)
    assert name_of(5, "letter") == "B"
    assert api.signatures["clAllACME"].parameters == "ippp"
    tagged = api.struct("struct tagged", d=0.5, grid=[(1, 2, 3), (4, 5, 6)])
    assert (tagged.d, tagged.grid[1][0], ctypes.sizeof(tagged)) == (0.5, 4, 40)


LITERALS = st.builds(
    lambda value, form, suffix: format(value, form) + suffix,
    st.sampled_from([0, 1, 7, 255, 2**31 - 1, 2**31, 2**32 - 1, 2**40]),
    st.sampled_from(["d", "#x"]),
    st.sampled_from(["", "u", "L", "ULL"]),
)
EXPRESSIONS = st.recursive(
    LITERALS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("|&^+-*"), inner)
        | st.builds("({}{})".format, st.sampled_from(["~", "-", "(cl_uint)", "(cl_short)"]), inner)
        | st.builds("({} >> 3)".format, inner)
    ),
    max_leaves=4,
)


@settings(max_examples=5)
@given(st.lists(EXPRESSIONS, min_size=30, max_size=30))
def test_a_macro_has_the_value_that_a_compiler_gives_it(expressions):
    need("clang", shutil.which("clang"))
    macros = "".join(f"#define M{n} {text}\n" for n, text in enumerate(expressions))
    values = read_declarations(macros).constants
    claims = [
        f'_Static_assert({name} == {value % 2**64}ULL && ({name} < 0) == {value < 0:d}, "");'
        for name, value in values.items()
    ]
    source = f"typedef unsigned cl_uint; typedef short cl_short;\n{macros}{''.join(claims)}"
    command = ["clang", "-xc", "-w", "-fwrapv", "-fsyntax-only", "-"]
    assert len(values) == len(expressions)
    assert not subprocess.run(command, input=source, capture_output=True, text=True).stderr


def test_the_manuals_extension_is_read():
    manual = (ROOT / "docs/entry-points.md").read_text()
    declared = read_declarations(re.search(r'read_declarations\("""(.*?)"""', manual, re.S)[1])
    assert declared.groups == {"cl_device_info": ("CL_DEVICE_NUM_COUNTERS_ACME",)}
    assert len(declared.extensions["cl_acme_counters"].members) == 3


def test_khronos_own_header_is_read():
    header = Path("/usr/include/CL/cl_egl.h")
    need("cl-headers", header.exists())
    declared = read_c(header.read_text(), header.name, KHRONOS)
    ours, theirs = (each.functions["clCreateFromEGLImageKHR"] for each in (KHRONOS, declared))
    assert list(ours.parameters.values()) == list(theirs.parameters.values())


def test_the_generator_writes_what_the_reader_read(tmp_path):
    types = "".join(
        f'<type category="define">typedef {meaning} <name>{name}</name>;</type>'
        for name, meaning in {
            "cl_int": "int32_t",
            "cl_uint": "uint32_t",
            "cl_ulong": "uint64_t",
            "cl_bitfield": "cl_ulong",
            "cl_context": "struct _cl_context *",
        }.items()
    )
    version = """<feature name="CL_VERSION_1_0" number="1.0">
        <require><command name="clReleaseCounterACME"/></require></feature>"""
    whole = FRAGMENT.replace("<types>", f"{version}<types>{types}")
    (tmp_path / "cl.xml").write_text(whole.replace("<enum>CL_UUID_SIZE</enum>", "16"))
    script = ROOT / "scripts/generate_registry.py"
    subprocess.run([sys.executable, script, tmp_path / "cl.xml", "--out", tmp_path], check=True)
    written = {}
    exec((tmp_path / "constants.py").read_text(), written)
    assert load_tables(tmp_path).functions == read_declarations(FRAGMENT).functions
    assert written["CL"].INVALID_COUNTER_ACME == -7001
    assert "# Copyright 2026 Acme" in (tmp_path / "entry_points.pyi").read_text()
