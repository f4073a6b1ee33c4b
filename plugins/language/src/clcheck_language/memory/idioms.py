"""What is done with pointers. The names in the statements are those of `pointers.cl`."""

from collections.abc import Callable

from attrs import frozen

from clcheck_language.memory.common import WRITABLE_SPACES

Words = list[int]


@frozen
class Inputs:
    """What one work-item has.

    :param m: its sixteen words.
    :param x: from 0 to 7, like `y`.
    :param space: 0, 1 or 2 if the words are global, local or private.
    """

    m: Words
    x: int
    y: int
    space: int

    def byte(self, index: int) -> int:
        """A byte of the words, on a little-endian device."""
        return self.m[index // 4] >> 8 * (index % 4) & 0xFF


@frozen
class Idiom:
    """Statements that set `r`.

    :param result: gives `r`, modulo 2 ** 32.
    :param stores: gives the words that they change, by index.
    """

    statements: str
    result: Callable[[Inputs], int]
    stores: Callable[[Inputs], dict[int, int]] | None = None


def _chased(i: Inputs) -> int:
    at = i.x
    for _ in range(i.y):
        at = i.m[at] & 15
    return at


def _with_byte(word: int, byte: int, value: int) -> int:
    return word & ~(0xFF << 8 * byte) | value << 8 * byte


CASTS = {
    "to bytes": Idiom("r = ((SPACE uchar *)m)[8 * x + y];", lambda i: i.byte(8 * i.x + i.y)),
    "to bytes, stored": Idiom(
        "r = m[x]; ((SPACE uchar *)(m + x))[y & 3] = 7; r ^= m[x];",
        lambda i: i.m[i.x] ^ _with_byte(i.m[i.x], i.y & 3, 7),
        lambda i: {i.x: _with_byte(i.m[i.x], i.y & 3, 7)},
    ),
    "to signed": Idiom("r = ((SPACE int *)m)[x] < 0;", lambda i: i.m[i.x] >> 31),
    "to vectors": Idiom(
        "uint4 v = ((SPACE uint4 *)m)[x & 3]; r = v.y - v.w + ((SPACE uint3 *)m)[y & 3].z;",
        lambda i: i.m[i.x % 4 * 4 + 1] - i.m[i.x % 4 * 4 + 3] + i.m[i.y % 4 * 4 + 2],
    ),
    "to vectors, stored": Idiom(
        "m[2 * x] = 5; ((SPACE uint2 *)m)[x] = (uint2)(y, 9); r = m[2 * x];",
        lambda i: i.y,
        lambda i: {2 * i.x: i.y, 2 * i.x + 1: 9},
    ),
    "to components, stored": Idiom(
        "((SPACE uint4 *)m)[x & 3].wy = (uint2)(y, 9);",
        lambda i: 0,
        lambda i: {i.x % 4 * 4 + 3: i.y, i.x % 4 * 4 + 1: 9},
    ),
    "to structs": Idiom(
        "r = ((SPACE record *)m)[x & 3].values[y % 3];", lambda i: i.m[i.x % 4 * 4 + 1 + i.y % 3]
    ),
    "to arrays": Idiom("r = ((SPACE uint (*)[2])m)[x][y & 1];", lambda i: i.m[2 * i.x + i.y % 2]),
    "through void": Idiom(
        "SPACE void *p = m + x; r = ((SPACE uint *)p)[y];", lambda i: i.m[i.x + i.y]
    ),
    "through uintptr_t": Idiom(
        "volatile uintptr_t n = (uintptr_t)(m + x); r = ((SPACE uint *)n)[y];",
        lambda i: i.m[i.x + i.y],
    ),
    "to volatile": Idiom(
        "SPACE volatile uint *p = m + x; *p = y; *p += 1; r = m[x];",
        lambda i: i.y + 1,
        lambda i: {i.x: i.y + 1},
    ),
}

SELECTIONS = {
    "conditional": Idiom(
        "r = *(x < y ? m + x : m + 8 + y);", lambda i: i.m[i.x if i.x < i.y else 8 + i.y]
    ),
    "conditional, stored": Idiom(
        "*(x & 1 ? m + y : m + 15) = x; r = m[15];",
        lambda i: i.m[15] if i.x & 1 else i.x,
        lambda i: {i.y if i.x & 1 else 15: i.x},
    ),
    "or null": Idiom(
        "SPACE uint *volatile p = x & 1 ? m + y : 0; r = p ? *p : 7;",
        lambda i: i.m[i.y] if i.x & 1 else 7,
    ),
    "first is not null": Idiom("SPACE uint *volatile p = m; r = p != 0;", lambda i: 1),
    "from an array": Idiom(
        "SPACE uint *p[4] = {m + 9, m, m + y, m + 3}; r = *p[x & 3];",
        lambda i: i.m[(9, 0, i.y, 3)[i.x & 3]],
    ),
    "returned": Idiom("r = *larger(m + x, m + 8 + y);", lambda i: max(i.m[i.x], i.m[8 + i.y])),
    "swapped in a loop": Idiom(
        "SPACE uint *p = m, *q = m + 8;"
        "for (uint n = 0; n < x; n++) { SPACE uint *t = p + 1; p = q; q = t; } r = *p;",
        lambda i: i.m[i.x // 2 + 8 * (i.x & 1)],
    ),
    "chased": Idiom(
        "SPACE uint *p = m + x; for (uint n = 0; n < y; n++) p = m + (*p & 15); r = p - m;", _chased
    ),
}

ARITHMETIC = {
    "negative index": Idiom("r = (m + 8 + x)[-(int)y];", lambda i: i.m[8 + i.x - i.y]),
    "negative char index": Idiom("char n = -(int)y; r = n[m + 8];", lambda i: i.m[8 - i.y]),
    "index that wraps": Idiom("uint n = x - 8; r = m[n + 9 + y];", lambda i: i.m[i.x + 1 + i.y]),
    "difference": Idiom("r = (m + x) - (m + y);", lambda i: i.x - i.y),
    "order": Idiom(
        "SPACE uint *p = m + x, *q = m + y; r = (p < q) + 2 * (p == q) + 4 * (p >= q);",
        lambda i: (i.x < i.y) + 2 * (i.x == i.y) + 4 * (i.x >= i.y),
    ),
    "to the end": Idiom("r = sum(m + x, m + 16);", lambda i: sum(i.m[i.x :])),
    "pointer to pointer": Idiom(
        "SPACE uint *p = m + x; advance(&p, y); r = *p;", lambda i: i.m[i.x + i.y]
    ),
    "may alias": Idiom(
        "r = store_both(m + x % 2, m + y % 2);",
        lambda i: 2 if i.x % 2 == i.y % 2 else 1,
        lambda i: {i.x % 2: 1, i.y % 2: 2},
    ),
    "overlapping up": Idiom(
        "for (uint n = 0; n < 8; n++) m[n + 1 + x] = m[n];",
        lambda i: 0,
        lambda i: {n + 1 + i.x: i.m[n % (1 + i.x)] for n in range(8)},
    ),
    "overlapping down": Idiom(
        "for (uint n = 0; n < 8; n++) m[n] = m[n + 1 + x];",
        lambda i: 0,
        lambda i: {n: i.m[n + 1 + i.x] for n in range(8)},
    ),
}

TOPICS = {"cast": CASTS, "select": SELECTIONS, "arithmetic": ARITHMETIC}

RESTRICT = Idiom(
    "add_to(m + x, m + 8 + y); r = m[x];",
    lambda i: i.m[i.x] + 2 * i.m[8 + i.y],
    lambda i: {i.x: i.m[i.x] + 2 * i.m[8 + i.y]},
)


def _cast_to(space: str, number: int) -> Idiom:
    """A pointer from another space may give null, or be cast where the device has one memory."""
    return Idiom(
        f"{space} uint *p = to_{space}(m); r = p ? p[x] : space == {number} ? ~m[x] : m[x];",
        lambda i: i.m[i.x],
    )


GENERIC = {
    **{f"to_{space}": _cast_to(space, number) for number, space in enumerate(WRITABLE_SPACES)},
    "get_fence": Idiom(
        "r = get_fence(m) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);", lambda i: 0
    ),
    "cast_back": Idiom(
        "r = space == 0 ? ((global uint *)m)[x] : space == 1 ? ((local uint *)m)[x]"
        " : ((private uint *)m)[x];",
        lambda i: i.m[i.x],
    ),
    "equality": Idiom(
        "r = (m == in_global) + 2 * (m == in_local) + 4 * (m == in_private);",
        lambda i: 1 << i.space,
    ),
    "null": Idiom(
        "global uint *volatile g = 0; local uint *volatile l = 0; private uint *volatile p = 0;"
        "uint *a = g, *b = l, *c = p, *volatile none = 0;"
        "r = !a + !b + !c + (a == b) + !(local uint *)none + !(private uint *)none;",
        lambda i: 6,
    ),
    "array": Idiom(
        "uint *p[3] = {in_global, in_local, in_private}; r = p[x % 3][y];",
        lambda i: i.m[i.y] if i.x % 3 == i.space else ~i.m[i.y],
    ),
    "loop": Idiom(
        "uint *p = in_global, *q = in_local, *s = in_private;"
        "for (uint n = 0; n < x; n++) { uint *t = p; p = q; q = s; s = t; } r = p[y];",
        lambda i: i.m[i.y] if i.x % 3 == i.space else ~i.m[i.y],
    ),
    "call": Idiom(
        "r = *larger(in_global + x, in_local + x) - *larger(m + y, in_private + y);",
        lambda i: _larger(i, i.x, 0, 1) - _larger(i, i.y, i.space, 2),
    ),
    "aliases_named": Idiom(
        "in_global[x] = 1; in_local[x] = 2; in_private[x] = 4; m[x] = 8;"
        "r = in_global[x] + in_local[x] + in_private[x];",
        lambda i: 15 - (1 << i.space),
        lambda i: {i.x: 8},
    ),
    "frexp": Idiom(
        "r = 4 * frexp((float)(3 << y), (int *)m + x);", lambda i: 3, lambda i: {i.x: i.y + 2}
    ),
    "remquo": Idiom(
        "r = remquo(4.0f * y + 1, 4.0f, (int *)m + x);", lambda i: 1, lambda i: {i.x: i.y}
    ),
}


def _larger(i: Inputs, index: int, *spaces: int) -> int:
    return max(i.m[index] if space == i.space else i.m[index] ^ 0xFFFF_FFFF for space in spaces)
