"""What the parser makes of good files, and what it says about bad ones."""

import math
import os
import tracemalloc
from pathlib import Path

import pytest

from clcheck_probes.program.arguments import Sampler, Tolerance
from clcheck_probes.program.parser import Code, Launch, load, parse
from clcheck_probes.program.syntax import MAX_FILE_BYTES, ParseError
from clcheck_probes.program.values import posix_pattern

IMAGE = "image_type 2d image_width 2 image_height 1 image_channel_order"
RGBA8 = f"{IMAGE} RGBA image_channel_data_type UNORM_INT8"


def parsed(test="", config=""):
    """The entries of `config` start on line 4, and those of `test` on line 6 if it has one line."""
    text = f"/*!\n[config]\nkernel_name: k\n{config}\n[test]\n{test}\n!*/\nkernel void k() {{}}"
    return parse(text.encode(), Path("a.cl"))


def argument(text):
    return parsed(f"arg_in: 0 {text}").tests[0].inputs[0]


@pytest.mark.parametrize(
    ("text", "elements"),
    [
        ("int -5", [[-5]]),
        ("uint4 +1 0x1F 0XA 010", [[1, 31, 10, 8]]),
        ("char2 0xff 0xdead", [[-1, -83]]),
        ("long -9223372036854775808", [[-(2**63)]]),
        ("ulong 18446744073709551615", [[2**64 - 1]]),
        ("float4 1e2 -0x1.8p1 INF -Infinity", [[100, -3, math.inf, -math.inf]]),
        ("float2 010 1e39", [[10, math.inf]]),
        ("double 0x1p-1074", [[5e-324]]),
        ("half3 0.3 0x1p-24 65520", [[0.300048828125, 2**-24, math.inf]]),
        ("buffer int3[2] 1 2 3 4 5 6", [[1, 2, 3], [4, 5, 6]]),
        ("buffer int3[2] repeat 1 2", [[1, 2, 1], [2, 1, 2]]),
        ("buffer int[2] REPEAT 1 2 3", [[1], [2]]),
        ("buffer int[3] 1 \\ # one\n 2\\\n3 \\\n 4 \\\n", [[1], [23], [4]]),
        (f"image uchar4 repeat 9 {RGBA8}", [[9] * 4] * 2),
    ],
)
def test_values(text, elements):
    assert argument(text).data.elements().tolist() == elements


def test_three_wide_vectors_are_padded():
    assert argument("buffer short3[5] random").data.nbytes == 40


def test_null_and_samplers():
    assert argument("buffer int[4] NULL").data.is_null
    assert argument("int4 null").data.is_null
    sampler = argument("sampler normalized_coords true addressing_mode clamp filter_mode LINEAR")
    assert sampler == Sampler(True, "CLAMP", "LINEAR")


@pytest.mark.parametrize(
    ("text", "tolerance"),
    [
        ("buffer int[1] 0", None),
        ("buffer long[1] 0 tolerance 9007199254740993", Tolerance(2**53 + 1)),
        ("buffer float[1] repeat 0 tolerance 0.5", Tolerance(0.5)),
        ("buffer half[1] 0 tolerance 2 ulp", Tolerance(2, in_ulp=True)),
        (f"image uchar4 repeat 0 {RGBA8} tolerance 1", Tolerance(1)),
    ],
)
def test_tolerances(text, tolerance):
    assert parsed(f"arg_out: 0 {text}").tests[0].outputs[0].data.tolerance == tolerance


def test_a_test_overrides_the_defaults_of_config():
    config = "name: file\ndimensions: 2\nglobal_size: 4 6 0\nglobal_offset: 1 2 0"
    first, second = parsed("local_size: NULL\nglobal_offset: null\n[test]\nname: b", config).tests
    assert first.launch == Launch("k", False, 2, (4, 6, 0), None, None, "")
    assert second.launch == Launch("k", False, 2, (4, 6, 0), (1, 1, 1), (1, 2, 0), "b")


@pytest.mark.parametrize("comment", ["", "/*! Doxygen. */", "/*!!*/"])
def test_plain_source_is_a_build_test(comment):
    source = f"{comment}\nkernel void k() {{}}".encode()
    program = parse(source, Path("a.cl"))
    assert (program.tests, program.code) == ([], Code(source))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[ program  source ]\n#define A \\\n 1\n[config]", Code(b"#define A \\\n 1")),
        ("[config]\n[program binary]\nabc", Code(b"abc", is_binary=True)),
        ('[config]\nprogram_source_file: "my file.inc"', Code(b"a\nb")),
        ("[config]\nprogram_binary_file: my file.inc", Code(b"a\r\nb", is_binary=True)),
    ],
)
def test_the_four_places_of_a_program(tmp_path, text, code):
    (tmp_path / "my file.inc").write_bytes(b"a\r\nb")
    assert parse(text.encode(), tmp_path / "a.program_test").code == code


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("gfx[[:digit:]]+$", "AMD gfx900", "gfx90a"),
        (r"^a[\d]$", "a\\", "a1"),
        (r"\[[^]x]", "[y", "[]"),
    ],
)
def test_patterns_are_posix(pattern, matching, other):
    assert posix_pattern(pattern).search(matching)
    assert not posix_pattern(pattern).search(other)


def assert_mistake(line, cause, function, *arguments):
    with pytest.raises(ParseError) as caught:
        function(*arguments)
    message = caught.value.located(Path("a.cl"))
    assert message.startswith(f"a.cl:{line}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("test", "line", "cause"),
    [
        ("global_sise: 1 1 1", 6, "did you mean global_size?"),
        ("build_options: -w", 6, "unknown [test] key"),
        ("just words", 6, "expected 'key: value'"),
        ("name:  # none", 6, "has no value"),
        ("dimensions: 4", 6, "at most 3"),
        ("dimensions: 2\nglobal_size: 4 0 0", 5, "global_size needs"),
        ("dimensions: 2\nglobal_offset: 4", 5, "global_offset needs"),
        ("local_size: 1 1 1 1", 6, "at most three"),
        ("kernel_name: NULL", 5, "kernel_name"),
        ("expect_test_fail: maybe", 6, "truth value 'maybe'"),
        ("arg_in: 0 int", 6, "an index, a type and a value"),
        ("arg_in: 0 flaot 1", 6, "did you mean float?"),
        ("arg_in: 0 int[1] 1", 6, "'buffer' is missing"),
        ("arg_in: 0 int 1.5", 6, "'1.5' is not an integer"),
        ("arg_in: 0 int 08", 6, "'08' is not an integer"),
        ("arg_in: 0 ulong 18446744073709551616", 6, "at most"),
        ("arg_in: 0 float 1,5", 6, "'1,5' is not a floating-point number"),
        ("arg_in: 0 buffer int 1", 6, "such as int[4]"),
        ("arg_in: 0 buffer int[0] random", 6, "at least 1"),
        ("arg_in: 0 buffer int2[2] 1 \\\n 2 3", 6, "expected 4 values, found 3"),
        ("arg_in: 0 buffer int[1] repeat", 6, "at least one value"),
        ("arg_in: 0 buffer int[1] 1 tolerance 1", 6, "only arg_out"),
        ("arg_in: 0 int 1\narg_in: 0 int 1", 7, "a second arg_in"),
        ("arg_out: 0 int 1", 6, "a buffer or an image"),
        ("arg_out: 0 buffer int[1] random", 6, "cannot be random"),
        ("arg_out: 0 buffer int[1] NULL", 6, "cannot be null"),
        ("arg_out: 0 buffer int[1] 1 tolerance 1 ulp", 6, "floating-point type"),
        ("arg_out: 0 buffer float[1] 1 tolerance nan", 6, "at least 0"),
        ("arg_out: 0 buffer float[1] 1 tolerance 1 ulps", 6, "'tolerance N ulp'"),
        ("arg_in: 0 buffer int[2] 1 2\narg_out: 0 buffer int[1] 1", 7, "8 bytes in arg_in"),
        ("arg_in: 0 int 1\narg_out: 0 buffer int[1] 1", 7, "both in and out"),
        (f"arg_in: 0 image uchar repeat 1 {RGBA8}", 6, "has 4 bytes, but uchar has 1"),
        (f"arg_in: 0 image uchar4 NULL {RGBA8}", 6, "cannot be NULL"),
        (f"arg_in: 0 image uchar4 random {RGBA8} more", 6, "unexpected 'more'"),
        (f"arg_in: 0 image uchar4 random {RGBA8.replace('2d', '3d')}", 6, "must be 2d"),
        (f"arg_in: 0 image uchar4 random {IMAGE} RGBA", 6, "no value for image_channel_data_type"),
        ("arg_in: 0 buffer long16[999999999999] repeat 0", 6, "limit of 256 MiB"),
        ("".join(f"arg_in: {n} buffer int[67108864] random\n" for n in range(5)), 5, "1 GiB"),
        ("[tset]", 6, "unknown section 'tset'"),
        ("[config]", 6, "a second [config]"),
        ("[program source]\nx", 6, "a second program"),
        ("name: a\nname: b", 7, "is a [test] line missing?"),
        ("name: a \\\n[test]", 7, "would swallow this section"),
        ("!*/\n/*!", 7, "a second /*!"),
        ("\0", 6, "UTF-16"),
    ],
)
def test_mistakes_in_a_test(test, line, cause):
    assert_mistake(line, cause, parsed, test)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no [config]"),
        ("name: a", 1, "before the [config]"),
        ("\n[test]", 2, "[config] must come before"),
        ("[config]", 1, "no program"),
        ("[config]\n[program source]\n ", 2, "empty"),
        ("[config]\nprogram_source_file: gone.cl", 2, "cannot read 'gone.cl'"),
        ("[config]\nclc_version_min: 1.2", 2, "12 for 1.2"),
        ("[config]\nclc_version_min: 12\nclc_version_max: 11", 1, "below"),
        ("[config]\ndevice_regex: (", 2, "not a regular expression"),
        ("[config]\nexpect_build_fail: true\n[test]", 3, "cannot have a [test]"),
        ("[config]\nexpect_build_fail: true\nkernel_name: k", 1, "cannot have a kernel_name"),
    ],
)
def test_mistakes_in_a_file(tmp_path, text, line, cause):
    assert_mistake(line, cause, parse, text.encode(), tmp_path / "a.program_test")


@pytest.mark.parametrize(
    "text",
    [
        "/*\n[config]\n*/",
        "/*!\n[config]\n*/",
        "\n/*! [config]\n",
        "/*!\n * [config]\n */",
        "/**\n ** [Config]\n !*/",
        "\n// [ config ]\n",
        "\n//! [test]  # the first\n",
        "\n/* [test] */",
        "/*! [config] kernel_name: k\n[test] arg_out: 0 buffer int[1] 7 */",
        "/*! [config] !*/\n/* [test]\n*/",
        "/*\n[test] */ /*! [config] !*/",
    ],
)
def test_a_badly_marked_comment_does_not_pass_as_a_build_test(text):
    assert_mistake(2, "not between /*! and !*/", parse, text.encode(), Path("a.cl"))


@pytest.mark.parametrize("code", ["a[test] = 1;", "x = c ? arg_in : 0;", " * arg_out: the sum"])
def test_code_is_not_taken_for_a_stray_test(code):
    assert parse(f"\n{code}\n".encode(), Path("a.cl")).tests == []


@pytest.mark.parametrize("end", [" !*/", " * !*/"])
def test_a_header_may_have_a_margin_of_stars(end):
    lines = ["[config]", "kernel_name: k", "", "[test]", "arg_out: 0 buffer int[2] 7 \\", "8"]
    text = "/*!\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + end
    (test,) = parse(text.encode(), Path("a.cl")).tests
    assert (test.line, test.outputs[0].data.elements().tolist()) == (5, [[7], [8]])


def test_files_that_cannot_be_read_whole_are_refused(tmp_path):
    with (tmp_path / "huge.cl").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.cl")
    assert_mistake(1, "limit of 16 MiB", load, tmp_path / "huge.cl")
    assert_mistake(1, "not a regular file", load, tmp_path / "pipe.cl")


def test_parsing_does_not_expand_repeats():
    tracemalloc.start()
    try:
        argument("buffer int[67108864] repeat 1 2")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1 << 20
