"""Ordinary characters, %c, %s, %p and %%, and calls that compilers rewrite or fold."""

import re

import attrs
import numpy as np

from clcheck import CL, Family, Rig, expect
from clcheck_language.printf.capture import printed_between_marks, source, witness_between_marks
from clcheck_language.variants import Variants

_POINTER = "ADDRESS"  # in an expected text: any printing characters
_LONG = "0123456789" * 30


@attrs.frozen
class Text:
    """Statements in which `n` is 5, and what they print."""

    statements: str
    expected: str


def _call(arguments: str, expected: str) -> Text:
    return Text(f"printf({arguments});", expected)


def _pointer(address: str) -> Text:
    return _call(f'"%d|%p|%d", n, {address}, n + 1', f"5|{_POINTER}|6")


_TEXTS = {
    "plain.empty": _call('""', ""),
    "plain.one_character": _call('"x"', "x"),
    "plain.line": _call(r'"a line\n"', "a line\n"),
    "plain.escapes": _call(r'"\t\"\\\'\?\a\b\f\r\v\101\x42"', "\t\"\\'?\a\b\f\r\vAB"),
    "plain.backslash_n": _call(r'"a\\nb\\101"', r"a\nb\101"),
    "plain.punctuation": _call('"a:b;c,d|{0}$e"', "a:b;c,d|{0}$e"),
    "plain.high_bytes": _call(r'"\303\251"', "\xc3\xa9"),
    "plain.early_end": _call(r'"ab\0cd"', "ab"),
    "plain.long": _call(f'"{_LONG}%d", n', f"{_LONG}5"),
    "plain.named_format": _call("named_format, n", "named 5"),
    "plain.like_a_conversion": _call('"%dv4hld %ul", n, 6u', "5v4hld 6l"),
    "percent.alone": _call('"%%"', "%"),
    "percent.in_a_line": _call(r'"100%%\n"', "100%\n"),
    "percent.before_a_letter": _call('"%%d %%s %d", n', "%d %s 5"),
    "percent.around_a_conversion": _call('"%%%d%%%%%d%%", n, n + 1', "%5%%6%"),
    "percent.before_a_vector": _call('"%%v2hld %v2hld", (int2)(n, 6)', "%v2hld 5,6"),
    "character.alone": _call("\"%c\", 'a' + n", "f"),
    "character.constant": _call("\"%c%c\", 'o', 'k'", "ok"),
    "character.width": _call("\"%4c|%-4c|%1c\", 'a' + n, 'b', 'c'", "   f|b   |c"),
    "character.narrowed": _call("\"%c\", 0x1200 + 'a' + n", "f"),
    "character.high": _call('"%c", 0xE0 + n', "\xe5"),
    "character.percent": _call("\"%cd %d\", ' ' + n, n", "%d 5"),
    "character.null": _call('"a%cb", n - 5', "a\0b"),
    "string.alone": _call('"%s", "text"', "text"),
    "string.line": _call(r'"%s\n", "text"', "text\n"),
    "string.empty": _call('"[%s][%3s]%d", "", "", n', "[][   ]5"),
    "string.width": _call('"%6s|%-6s|%2s", "abc", "abc", "abc"', "   abc|abc   |abc"),
    "string.precision": _call(
        '"%.2s|%.9s|%5.1s|%-5.1s|", "abc", "abc", "abc", "abc"', "ab|abc|    a|a    |"
    ),
    "string.no_precision": _call('"[%.0s][%.s]%d", "abc", "abc", n', "[][]5"),
    "string.percent": _call('"%s %d", "%d%%%s", n', "%d%%%s 5"),
    "string.escapes": _call(r'"%s", "\t\"\\n\n"', '\t"\\n\n'),
    "string.early_end": _call(r'"%s|%d", "ab\0cd", n', "ab|5"),
    "string.each_length": _call(
        '"%s%d%s%d%s%d%s%d", "a", n, "ab", n, "abc", n, "abcd", n', "a5ab5abc5abcd5"
    ),
    "string.same_as_format": _call('"%s", "%s"', "%s"),
    "string.long": _call(f'"%s%d", "{_LONG}", n', f"{_LONG}5"),
    "pointer.global": _pointer("(global void *)in_global"),
    "pointer.constant": _pointer("(constant void *)in_constant"),
    "pointer.local": _pointer("(local void *)in_local"),
    "pointer.private": _pointer("(private void *)in_private"),
    "pointer.null": _pointer("(global void *)0"),
    "vector.within_text": _call('"v = %v2hld;", (int2)(n, 6)', "v = 5,6;"),
    "vector.after_an_int": _call('"%d%v2hld", n, (int2)(6, 7)', "56,7"),
    "constant.integers": _call(
        '"%d %u %#x %hd", -7, 4000000000u, 255, (short)-3', "-7 4000000000 0xff -3"
    ),
    "constant.floats": _call('"%.2f %.1e %g", 1.25f, -250.0f, 0.5f', "1.25 -2.5e+02 0.5"),
    "constant.vectors": _call(
        '"%v3hld %.1v2hlf", (int3)(1, -2, 3), (float2)(0.5f)', "1,-2,3 0.5,0.5"
    ),
    "constant.zero_vector": _call('"%v4hhu", (uchar4)(0)', "0,0,0,0"),
    "argument.narrowed": _call(
        '"%hhd %hhu %hd %hu", n + 250, -n, n + 65530, -n', "-1 251 -1 65531"
    ),
    "argument.promoted": _call(
        '"%d %d %d %d", (char)-n, (uchar)-n, (short)-n, n > 1', "-5 251 -5 1"
    ),
    "argument.swizzled": _call('"%v3hld %d", (int4)(n, 6, 7, 8).wzx, (int2)(n, 6).y', "8,7,5 6"),
    "argument.excess": Text('printf("%d;", 1, n++, 2.0f); printf("%d", n);', "1;6"),
    "wide.field": _call('"%300d|%-300d|", n, n', f"{5:300}|{5:<300}|"),
    "wide.precision": _call('"%.200d", n', f"{5:0200}"),
    "flow.helper": Text("helper(n); helper(n + 1);", "helper 5;helper 6;"),
    "flow.loop": Text('for (int i = 0; i < n; i++) printf("%d;", i);', "0;1;2;3;4;"),
    "flow.branches": Text('if (n > 4) printf("a%d", n); else printf("b%d", n);', "a5"),
    "flow.other_branch": Text('if (n > 5) printf("%s", "a"); else printf("%s", "b");', "b"),
    "flow.short_circuit": Text('n = n > 9 && printf("never"); printf("%d", n);', "0"),
    "result.plain": Text(r'n = printf("abc\n"); printf("%d", n);', "abc\n0"),
    "result.conversions": Text('n = printf("%d %s;", n, "a"); printf("%d", n);', "5 a;0"),
    "result.nested": _call('"%d", printf("%d;", n)', "5;0"),
}

_TOPICS = list(dict.fromkeys(name.partition(".")[0] for name in _TEXTS))


def add_cases(family: Family) -> None:
    """Add them to the family."""

    @family.case("text.{topic}", topic=_TOPICS, group="text")
    def prints_the_text(rig: Rig, topic: str) -> None:
        """Characters are copied, %c, %s, %p and %% follow C99, and a call that works gives 0."""
        # A compiler that gets a branch or a loop wrong may spoil the whole kernel.
        together = [name for name in _TEXTS if name.startswith("flow.") == (topic == "flow")]
        bodies = {name: _TEXTS[name].statements for name in together}
        variants = Variants(rig.cl, source("texts.cl"), bodies)
        buffers = [rig.cl.buffer(np.zeros(2, np.int32), CL.MEM_READ_ONLY) for _ in range(2)]
        for name, text in _TEXTS.items():
            if name.startswith(f"{topic}."):
                with rig.subcase(name.partition(".")[2]):
                    got = printed_between_marks(rig, variants.kernel(name, np.int32(5), *buffers))
                    pattern = re.escape(text.expected).replace(_POINTER, "[ -~]+")
                    found = f"expected {text.expected!r}, got {got[:600]!r}"
                    message = f"{text.statements[:200]} {found}"
                    if not (is_right := re.fullmatch(pattern, got)):
                        witness_between_marks(
                            got, None if _POINTER in text.expected else text.expected
                        )
                    expect(is_right, message, symptoms=["wrong text"])
