"""Files as people save them parse as clean ones do, and mangled ones give only a `ParseError`."""

import codecs
import contextlib
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck_probes.program import EXAMPLES
from clcheck_probes.program.naming import case_ids, file_ids, program_files
from clcheck_probes.program.parser import load, parse
from clcheck_probes.program.syntax import ParseError

FILES = program_files(EXAMPLES)
PIECES = sorted({word for path in FILES for word in path.read_bytes().split()})
PIECES += [b"\n", b"\\\n", b"\xff", b"9" * 5000, b"0x1p99999", "²".encode(), b"\ndevice_regex:"]
VARIANTS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "latin-1": lambda data: data.replace(b"[config]\n", b"[config] # Gr\xf6\xdfe \x85 x\n"),
    "tabs": lambda data: re.sub(rb" +(?=[0-9\\])", b"\t", data),
    "trailing spaces": lambda data: data.replace(b"\n", b" \t \n"),
    "indented": lambda data: data.replace(b"\n", b"\n  "),
    "no last newline": bytes.rstrip,
}
quick = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def meaning(program):
    kernels = program.code.content.rpartition(b"!*/")[2]
    return repr((program.config, program.tests)), kernels.split()


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_variants_mean_the_same(path, variant):
    assert meaning(parse(VARIANTS[variant](path.read_bytes()), path)) == meaning(load(path))


@quick
@given(
    st.sampled_from(FILES),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from(PIECES) | st.binary(max_size=4))),
)
def test_mangled_files_give_a_mistake_with_a_line_or_parse(path, edits):
    words = re.split(rb"(\s+)", path.read_bytes())
    for at, piece in edits:
        words[at % len(words)] = piece
    data = b"".join(words)
    try:
        parse(data, path)
    except ParseError as mistake:
        assert 1 <= (mistake.line or 1) <= len(data.splitlines())
        assert mistake.cause.isprintable()
        assert len(mistake.cause) < 1000


@quick
@given(st.text("[]^\\:(){}*+?|-,19ad", max_size=12))
def test_any_pattern_gives_a_mistake_or_parses(pattern):
    text = f"/*!\n[config]\ndevice_regex: {pattern}\n\n!*/".encode()
    with contextlib.suppress(ParseError):
        assert parse(text, Path("a.cl")).config.device_regex


@quick
@given(st.lists(st.text() | st.sampled_from(["a", "a-2", "a-2-2", "a-3", ""])))
def test_ids_are_safe_and_unique(names):
    ids = case_ids(names)
    assert len(set(ids)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", each) for each in ids)


def test_ids_spell_operators_and_number_repeats():
    names = ["a<b", "a<=b", "a-b", "x 1.5", "", "", "a<b"]
    assert case_ids(names) == ["a_lt_b", "a_le_b", "a-b", "x_1_5", "test", "test-2", "a_lt_b-2"]


def test_files_that_share_a_stem_get_their_paths():
    files = [Path(name) for name in ("/t/a/x.cl", "/t/b/x.cl", "/t/my test-1.0.cl", "/t/a/x.cl")]
    assert file_ids(files) == {"a_x_cl": files[0], "b_x_cl": files[1], "my_test-1_0": files[2]}


def test_an_unreadable_folder_is_reported(tmp_path, monkeypatch):
    (tmp_path / "locked").mkdir(mode=0)
    tmp_path.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root reads everything
    try:
        (found,) = program_files(Path())
        with pytest.raises(ParseError, match="cannot read 'locked': Permission denied"):
            load(found)
    finally:
        os.seteuid(user)
        (tmp_path / "locked").rmdir()


@pytest.mark.parametrize("unit", [b"/*!", b" ", b" \n", b"[", b"*", b"1", b"a", b" 1 \\\n"])
@pytest.mark.parametrize("opening", [b"", b"[", b"arg_in: 0 buffer int[1] repeat "])
def test_long_runs_of_one_thing_end(opening, unit):
    """At this size, a scan that restarts at each character would take hours."""
    text = b"/*!\n[config]\nkernel_name: k\n[test]\n" + opening + unit * (500_000 // len(unit))
    for data in (text, text + b"\n!*/"):
        with contextlib.suppress(ParseError):
            assert parse(data, Path("a.cl")).tests
