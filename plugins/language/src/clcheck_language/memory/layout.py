"""Structs, unions and arrays: their declarations, and where their members lie."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from clcheck.kit.types import TYPES, Type

INT = TYPES["int"]


@frozen
class Member:
    """A member, or an array of such.

    :param type: a scalar, a vector or a record. For a pointer, that of what it points to.
    :param lengths: those of an array, the outermost first.
    :param points_to: the address space, if it is a pointer.
    :param aligned: the value of an `aligned` attribute.
    """

    type: "Type | Record"
    lengths: tuple[int, ...] = ()
    points_to: str = ""
    volatile: bool = False
    packed: bool = False
    aligned: int = 0

    @property
    def element(self) -> "Member":
        """One element of an array."""
        return evolve(self, lengths=self.lengths[1:])

    @property
    def size(self) -> int:
        """Its `sizeof`. A pointer counts as the largest that it can be."""
        if self.lengths:
            return self.lengths[0] * self.element.size
        return 8 if self.points_to else self.type.size

    @property
    def natural_alignment(self) -> int:
        """That of its type, whatever its attributes."""
        if isinstance(self.type, Record):
            return self.type.alignment
        return 8 if self.points_to else self.type.size

    def declaration(self, name: str) -> str:
        """Its line in a record."""
        type = self.type.specifier if isinstance(self.type, Record) else self.type.name
        words = [self.points_to, type, "*" * bool(self.points_to), "volatile" * self.volatile]
        words.append(name + "".join(f"[{length}]" for length in self.lengths))
        return " ".join(filter(None, [*words, _attributes(self.packed, self.aligned)])) + ";"

    def leaves(self, path: str, offset: int, is_set: bool) -> Iterator["Leaf"]:
        """Its scalars, vectors and pointers, if it lies at this path and offset."""
        if self.lengths:
            for index in range(self.lengths[0]):
                start = offset + index * self.element.size
                yield from self.element.leaves(f"{path}[{index}]", start, is_set)
        elif isinstance(self.type, Record):
            yield from self.type.leaves(path, offset, is_set)
        else:
            yield Leaf(path, offset, self.type, self.points_to, is_set)

    def braces(self, values: Iterator[str]) -> str:
        """Its initializer, with the next values for the leaves that are set."""
        if self.lengths:
            return _braced([self.element.braces(values) for _ in range(self.lengths[0])])
        return self.type.braces(values) if isinstance(self.type, Record) else next(values)


@frozen
class Leaf:
    """A scalar, a vector or a pointer somewhere in a record.

    :param path: such as `.m1[2].m0`.
    :param offset: in bytes from the start of the record.
    :param is_set: false in a union's later members, which are only read.
    """

    path: str
    offset: int
    type: Type
    points_to: str
    is_set: bool

    @property
    def size(self) -> int:
        """The bytes of its value, without the padding of a vector of three."""
        return self.type.width * self.type.scalar.size

    @property
    def bytes(self) -> range:
        """Where those lie in the record."""
        return range(self.offset, self.offset + self.size)


@frozen
class Record:
    """A struct or a union. Its members are named `m0`, `m1` and so on."""

    members: tuple[Member, ...]
    is_union: bool = False
    packed: bool = False
    aligned: int = 0

    @property
    def specifier(self) -> str:
        """As it stands in a declaration."""
        keyword = "union" if self.is_union else "struct"
        body = " ".join(member.declaration(f"m{n}") for n, member in enumerate(self.members))
        words = keyword, _attributes(self.packed, self.aligned), f"{{ {body} }}"
        return " ".join(filter(None, words))

    @property
    def alignment(self) -> int:
        """That of its most aligned member, or its own attribute's."""
        return max(self.aligned, *map(self._alignment_of, self.members))

    @property
    def offsets(self) -> list[int]:
        """Each member is as early as its alignment allows."""
        offsets, end = [], 0
        for member in self.members:
            offsets.append(0 if self.is_union else _round_up(end, self._alignment_of(member)))
            end = offsets[-1] + member.size
        return offsets

    @property
    def size(self) -> int:
        """Its `sizeof`."""
        ends = (at + member.size for at, member in zip(self.offsets, self.members, strict=True))
        return _round_up(max(ends), self.alignment)

    def leaves(self, path: str = "", offset: int = 0, is_set: bool = True) -> list[Leaf]:
        """All of its scalars, vectors and pointers, in the order of their declarations."""
        return [
            leaf
            for n, (at, member) in enumerate(zip(self.offsets, self.members, strict=True))
            for leaf in member.leaves(
                f"{path}.m{n}", offset + at, is_set and not (self.is_union and n)
            )
        ]

    def braces(self, values: Iterator[str]) -> str:
        """Its initializer, with the next values for the leaves that are set."""
        members = self.members[:1] if self.is_union else self.members
        return _braced([member.braces(values) for member in members])

    def _alignment_of(self, member: Member) -> int:
        return max(member.aligned, 1 if self.packed or member.packed else member.natural_alignment)


Part = str | Record | Member


def member(part: Part, *lengths: int, **attributes: int) -> Member:
    """A member from a type's name, a record or a member: `member("int", 2, 3, volatile=True)`."""
    if not isinstance(part, Member):
        part = Member(TYPES[part] if isinstance(part, str) else part)
    return evolve(part, lengths=lengths + part.lengths, **attributes)  # type: ignore[arg-type]


def pointer(space: str) -> Member:
    """A pointer to an int in an address space."""
    return Member(INT, points_to=space)


def struct(*parts: Part, packed: bool = False, aligned: int = 0) -> Record:
    """A struct of these members."""
    return Record(tuple(map(member, parts)), False, packed, aligned)


def union(*parts: Part) -> Record:
    """A union of these members."""
    return Record(tuple(map(member, parts)), is_union=True)


def _attributes(packed: bool, aligned: int) -> str:
    names = ["packed"] * packed + [f"aligned({aligned})"] * bool(aligned)
    return f"__attribute__(({', '.join(names)}))" if names else ""


def _braced(items: Sequence[str]) -> str:
    return "{" + ", ".join(items) + "}"


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
