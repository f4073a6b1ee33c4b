"""What is done with a struct or a union. The macros and functions are those of `struct.cl`."""

from attrs import frozen

A, B, FIXED, ZERO, A_THEN_B, A_THEN_ZERO = "A", "B", "fixed", "zero", "A then B", "A then zero"
"""What an output may hold. In "A then B" the first leaf is A's and the others are B's."""


@frozen
class Use:
    """Statements that end with two objects written out.

    :param gives: what those two must hold.
    :param takes_pointers: false if it cannot be done with a record that has pointers.
    """

    statements: str
    gives: tuple[str, str]
    takes_pointers: bool = True


def _through(space: str) -> Use:
    slots = f"{space}_slots"
    return Use(
        f"S s; SET(s, A); {slots}[one] = s; SET({slots}[zero], B); S t = {slots}[zero];"
        f"{slots}[zero] = {slots}[one]; PUT({slots}[0], 0); PUT(t, 1);",
        (A, B),
    )


def _passed_from(space: str) -> Use:
    slot = f"{space}_slots[one]"
    return Use(f"SET({slot}, A); put_and_change({slot}, WITH); PUT({slot}, 1);", (A, A))


_SPACES = ("global", "local", "private")
_BOTH = "S s, t; SET(s, A); SET(t, B);"
_PUT_BOTH = "PUT(s, 0); PUT(t, 1);"

COPIES = {
    "assigned": Use(f"S s, t; SET(s, A); t = s; SET(s, B); {_PUT_BOTH}", (B, A)),
    "swapped": Use(f"{_BOTH} S u = s; s = t; t = u; {_PUT_BOTH}", (B, A)),
    "chosen": Use(f"{_BOTH} S u = odd ? s : t; t = odd ? t : s; s = odd ? u : t;"
                  f"t = odd ? t : u; {_PUT_BOTH}", (A, B)),
    "onto itself": Use(f"{_BOTH} S *p = one ? &s : &t; *p = s; {_PUT_BOTH}", (A, B)),
    "chained": Use(f"{_BOTH} S u; t = u = s; SET(u, B); s = (SET_FIRST(s, A), u);"
                   f"{_PUT_BOTH}", (B, A)),
    "volatile": Use(f"S s; SET(s, A); volatile S v = s; SET(s, B); S t = v; {_PUT_BOTH}", (B, A)),
    "as a member": Use("struct { char before; S s; char after; } x, y; SET(x.s, A);"
                       "x.before = x.after = 1; y = x; SET(x.s, B); S s = x.s;"
                       "PUT(s, 0); PUT(y.s, 1);", (B, A)),
    **{f"through {space}": _through(space) for space in _SPACES},
}  # fmt: skip

CALLS = {
    "changed whole": Use("S s; SET(s, A); change_and_put(s, WITH); PUT(s, 1);", (B, A)),
    "changed in part": Use("S s; SET(s, B); change_first(s, WITH); PUT(s, 1);", (A_THEN_B, B)),
    "returned": Use(f"S s = made(WITH), t = made(WITH); SET(t, B); {_PUT_BOTH}", (A, B)),
    "returned onto its source": Use(
        f"{_BOTH} s = exchanged(&s, &t); {_PUT_BOTH}", (B, A)
    ),
    "passed twice": Use("S s; SET(s, A); change_one_of(s, s, WITH); PUT(s, 1);", (A, A)),
    "passed with its address": Use(
        "S s; SET(s, A); change_source(s, &s, WITH); PUT(s, 1);", (A, B)
    ),
    "passed on": Use("S s; SET(s, A); pass_on(s, WITH);", (B, A)),
    **{f"passed from {space}": _passed_from(space) for space in _SPACES[:2]},
}  # fmt: skip

INITIALIZERS = {
    "from variables": Use(f"S s = BRACES_A, t; t = s; SET(s, B); {_PUT_BOTH}", (B, A)),
    "from constants": Use(f"S s = BRACES_FIXED, t; t = s; SET(s, B); {_PUT_BOTH}", (B, FIXED)),
    "in an array": Use(
        "S s[2] = {BRACES_FIXED, BRACES_A}; PUT(s[one], 0); PUT(s[zero], 1);", (A, FIXED)
    ),
    "designated": Use(f"S s = DESIGNATED_A, t = s; {_PUT_BOTH}", (A, A)),
    "compound literal": Use(
        f"{_BOTH} t = (S)BRACES_FIXED; s = (S)BRACES_A; {_PUT_BOTH}", (A, FIXED)
    ),
    "in part": Use(f"S s = FIRST_A, t = {{0}}; {_PUT_BOTH}", (A_THEN_ZERO, ZERO), False),
    "in constant memory": Use(
        f"S s = constants[one], t = constants[zero]; {_PUT_BOTH}", (FIXED, ZERO), False
    ),
}  # fmt: skip

LOOPS = {
    "in a loop": Use(f"{_BOTH} for (uint n = 0; n < 3 * one; n++) {{ S u = s; s = t; t = u; }}"
                     f"{_PUT_BOTH}", (B, A)),
    "as bytes": Use("S s, t; SET(s, A); for (uint n = 0; n < sizeof s; n++)"
                    f"((uchar *)&t)[n] = ((uchar *)&s)[n]; SET(s, B); {_PUT_BOTH}", (B, A)),
    "each turn": Use("for (uint n = zero; n <= one; n++) {"
                     "S s = BRACES_FIXED; PUT(s, n); SET(s, A); if (zero) PUT(s, 0); }",
                     (FIXED, FIXED)),
}  # fmt: skip

TOPICS = {"copy": COPIES, "call": CALLS, "initialize": INITIALIZERS, "loop": LOOPS}
