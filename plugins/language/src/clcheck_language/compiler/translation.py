"""C99's translation limits and preprocessor, and names that a program is free to use."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext

import numpy as np

from clcheck import CL, Rig, Skip, c_version
from clcheck.kit.kernels import Batch, GuardedBuffer
from clcheck.kit.types import newest_c_std

from .common import family, left_open
from .probes import Probe, expect_probes

_Row = tuple[str, int, str, str]  # the expression, its value, the set-up and what is outside


def _each(template: str, numbers: int | Iterable[int], separator: str = " ") -> str:
    listed = range(numbers) if isinstance(numbers, int) else numbers
    return separator.join(template.format(n=n, next=n + 1) for n in listed)


_LONG = "n" * 62
# Section 5.2.4.1 of C99, and some depths for which it has no limit.
# The kernel's body and the probe's own block are two levels of nesting.
_LIMITS: dict[str, Callable[[], _Row]] = {
    "nested_blocks": lambda: (
        "sum",
        125,
        "int sum = 0;" + "{ sum += one; " * 125 + "}" * 125,
        "",
    ),
    "nested_branches": lambda: (
        "sum",
        40,
        "int sum = 0;" + _each("if (40 * one > {n}) {{ sum++;", 41) + "}" * 41,
        "",
    ),
    "nested_conditionals": lambda: (
        "INNERMOST",
        63,
        "",
        "#if 1\n" * 63 + "#define INNERMOST 63\n" + "#else\n#error skipped\n#endif\n" * 63,
    ),
    "declarators": lambda: (
        f"{'*' * 12}p12",
        7,
        "int p0 = 7 * one;" + "".join(f" int {'*' * n}p{n} = &p{n - 1};" for n in range(1, 13)),
        "",
    ),
    "nested_declarators": lambda: ("inner", 1, f"int {'(' * 63}inner{')' * 63} = one;", ""),
    "nested_parentheses": lambda: ("sum", 64, f"int sum = {'(one + ' * 63}one{')' * 63};", ""),
    "significant_characters": lambda: (
        f"{_LONG}a - {_LONG}b + {_LONG}c - {_LONG}d",
        22,
        f"int {_LONG}a = 3 * one, {_LONG}b = one;",
        f"#define {_LONG}c 30\n#define {_LONG}d 10",
    ),
    "external_identifiers": lambda: (
        "external3999(one)",
        2,
        "",
        _each("int external{n}(int);", 4000, "\n") + "\nint external3999(int x) { return 2 * x; }",
    ),
    "block_identifiers": lambda: (
        "v510",
        511,
        "int v0 = one;\n" + _each("int v{next} = v{n} + one;", 510, "\n"),
        "",
    ),
    "macros": lambda: ("M0 + M3999", 3999, "", _each("#define M{n} {n}", 4000, "\n")),
    "parameters": lambda: (
        f"weighted({_each('one + {n}', 127, ', ')})",
        sum(n * (n + 1) for n in range(127)),
        "",
        f"int weighted({_each('int p{n}', 127, ', ')})\n"
        f"{{ return {_each('{n} * p{n}', 127, ' + ')}; }}",
    ),
    "macro_parameters": lambda: (
        f"ENDS({_each('{next}', 127, ', ')})",
        1127,
        "",
        f"#define ENDS({_each('p{n}', 127, ', ')}) (1000 * p0 + p126)",
    ),
    "line_length": lambda: ("sum", 818, "int sum =\n" + "+ one" * 818 + "    ;", ""),
    "string_length": lambda: (
        "sizeof text + text[4094 * one]",
        4096 + ord("z"),
        "",
        "constant char text[] =\n" + f'"{"a" * 2047}"\n' * 2 + '"z";',
    ),
    "case_labels": lambda: (
        "10000 * pick(1022 * one) + pick(500 * one)",
        10000 * (1022**2 % 1031) + 500**2 % 1031,
        "",
        "int pick(int n) { switch (n) {\n"
        + "".join(f"case {n}: return {n * n % 1031};\n" for n in range(1023))
        + "} return -1; }",
    ),
    "members": lambda: (
        "sizeof wide + wide.m1022",
        1023 + 9,
        "",
        "constant struct {\n" + _each("char m{n};", 1023, "\n") + "} wide = {.m1022 = 9};",
    ),
    "enumerators": lambda: ("E1022", 1022, "", "enum {\n" + _each("E{n}", 1023, ",\n") + "};"),
    "nested_structs": lambda: (
        f"copy{'.s' * 62}.leaf",
        5,
        f"struct outer nest, copy; nest{'.s' * 62}.leaf = 5 * one; copy = nest;",
        "struct outer { " + "struct { " * 62 + "int leaf; " + "} s; " * 62 + "};",
    ),
    "call_depth": lambda: (
        "level0(one)",
        65,
        "",
        "int level64(int x) { return x; }\n"
        + _each("int level{n}(int x) {{ return level{next}(x) + x; }}", range(63, -1, -1), "\n"),
    ),
}

_PASTE = "#define PASTE(a, b) a ## b\n#define GLUE(a, b) PASTE(a, b)"
_TEXT = "#define TEXT(x) #x\n#define EXPANDED(x) TEXT(x)\n#define SIX 123456"


def _holds(condition: str) -> _Row:
    return ("holds", 1, f"int holds = 0;\n#if {condition}\nholds = 1;\n#endif", "")


_PREPROCESSOR: dict[str, _Row] = {
    "paste": ("PASTE(o, ne) + GLUE(PASTE(1, 2), 3) PASTE(<, <) 1", 248, "", _PASTE),
    "empty_arguments": ("PASTE(, 4) + PASTE(5, ) PASTE(, )", 9, "", _PASTE),
    "stringify": ('100 * sizeof TEXT( a  +  "\\n" ) + sizeof EXPANDED(SIX)', 907, "", _TEXT),
    "self_reference": ("again", 5, "int again = 4;\n#define again (again + 1)", ""),
    "rescan": ("CHOOSE(1)(20)", 40, "", "#define TWICE(x) (2 * x)\n#define CHOOSE(x) TWICE"),
    "name_without_call": ("bare + bare(3)", 34, "int bare = 4;\n#define bare(x) (10 * x)", ""),
    "undef": ("GONE", 2, "", "#define GONE 1\n#undef GONE\n#define GONE 2"),
    "arithmetic": _holds("-7 / 2 == -3 && -7 % 2 == -1 && (1 << 4 | 010) == 0x18 && !UNKNOWN"),
    "unsigned": _holds("-1 > 0u && (1 ? -1 : 0u) > 0"),
    "short_circuit": _holds("(1 || 1 / 0) && !(0 && 1 / 0)"),
    "defined": _holds("defined __LINE__ && defined(__FILE__) && !defined UNKNOWN"),
    "elif": ("n", 2, "#if 0\n#junk\n#elif 1\nint n = 2;\n#elif 1\n#else\n#error no\n#endif", ""),
    "line": ("line", 1001, "#line 1000\n\nint line = __LINE__;", ""),
    "file": ("size", 10, '#line 1 "virtual.c"\nint size = sizeof __FILE__;', ""),
    "func": ("sizeof __func__ + __func__[one]", 5 + ord("e"), "", ""),
    "splices": ("spliced", 12, "int spl\\\niced = 1\\\n2; // \\\nspliced = 0;", ""),
    "comments": ('n + sizeof "/*//*/"', 10, "int/**/n = 6 /* // \u00e9 *// 2; // /*", ""),
    "carriage_returns": ("CRLF", 3, "", "#define CRLF (1 + \\\r\n 2)\r\n"),
    "digraphs": ("list<:1:> + DI", 11, "%:define DI 9\nint list<:2:> = <%1, 2%>;", ""),
    "trigraphs": ("(5 ??! 2) ??' 1", 6, "", ""),
    "escapes": ("'\\x41' + '\\101' + '\\n' + '\\'' + \"a\" \"b\"[one]", 277, "", ""),
    "unknown_pragma": ("one", 1, "#pragma clcheck_knows_no_such_thing\n#", ""),
    "shadowed_built_ins": ("step * length + dot", 7, "int step = 2, length = 3, dot = one;", ""),
}


_PREPROCESSOR_PROBES = {name: Probe(name, *row) for name, row in _PREPROCESSOR.items()}


@family.case(
    "limits.translation.{name}",
    name=_LIMITS,
    timeout=180,
    section="C#the-opencl-c-programming-language",
)
def translates_at_the_limit(rig: Rig, name: str) -> None:
    """A program at one of C99's translation limits builds and runs."""
    if name == "string_length" and rig.device.limits[CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE] < 4096:
        raise Skip("needs 4096 bytes of constant memory")
    # No shared build: one limit often crashes a compiler, and the others would share the blame.
    expect_probes(rig, [Probe(name, *_LIMITS[name](), shown=name)])


@family.case(
    "preprocessor.{name}",
    name=_PREPROCESSOR,
    needs=[c_version("1.2")],
    group="cpp",
    section="C#preprocessor-directives-and-macros",
)
def preprocesses(rig: Rig, name: str) -> None:
    """The preprocessor and the lexer are C99's."""
    is_open = name == "carriage_returns"  # what ends a line is implementation-defined
    with left_open(rig, "CR LF does not end a line") if is_open else nullcontext():
        expect_probes(rig, [_PREPROCESSOR_PROBES[name]], built_with=_PREPROCESSOR_PROBES.values())


@family.case(
    "preprocessor.variadic",
    needs=[c_version("3.0")],
    section="C#preprocessor-directives-and-macros",
)
def has_variadic_macros(rig: Rig) -> None:
    """From OpenCL C 3.0 on, a macro may take any number of arguments."""
    outside = "#define CALL(f, ...) f(__VA_ARGS__)\n#define TEXT(...) #__VA_ARGS__"
    probe = Probe("variadic", "CALL(clamp, 9, one, 4) + sizeof TEXT(a, b)", 9, "", outside)
    expect_probes(rig, [probe], newest_c_std(rig.device))


# Kernels' names. A CPU's driver may make a file, or a symbol of the host, of each.
_NAMES = {
    "significant": [f"{'k' * 30}a", f"{'k' * 30}b"],
    "letter_case": ["same", "SAME"],
    "like_the_hosts": ["read", "index"],
    "many": [f"kernel{n}" for n in range(256)],
    "long": ["k" * 1100],
}


@family.case("limits.kernel_names.{kind}", kind=_NAMES, group="names", section="API#clCreateKernel")
def finds_kernels_by_name(rig: Rig, kind: str) -> None:
    """A name leads to its own kernel, however long the names are, or alike, or many."""
    # The long name has a program of its own, since it may crash a compiler.
    kinds = [other for other in _NAMES if (other == "long") == (kind == "long")]
    names = [name for other in kinds for name in _NAMES[other]]
    kernel = "kernel void {}(global int *out) {{ *out = {}; }}"
    batch = Batch(rig.cl, {name: kernel.format(name, n) for n, name in enumerate(names)})
    for name in _NAMES[kind][-2:] if rig.full or kind == "letter_case" else _NAMES[kind][-1:]:
        expected = np.array([names.index(name)], np.int32)
        output = GuardedBuffer.output(rig.cl, expected)
        rig.cl.launch(batch.kernel(name, output.handle), 1, [1])
        output.expect(expected, "the kernel's number")
