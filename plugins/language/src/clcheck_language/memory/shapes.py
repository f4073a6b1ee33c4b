"""The structs and unions that are tested. Compilers pass and copy each sort in its own way."""

from functools import cached_property

from attrs import frozen

from clcheck import Requirement
from clcheck_language.memory.layout import Leaf, Record, member, pointer, struct, union


@frozen(slots=False)
class Shape:
    """A record, with its name in case ids.

    :param level: the least level at which it is copied, passed and initialized.
    """

    name: str
    record: Record
    level: str = "quick"

    def __str__(self) -> str:
        return self.name

    @cached_property
    def leaves(self) -> list[Leaf]:
        """Its scalars, vectors and pointers, but for those in a union that get no whole value."""
        leaves = self.record.leaves()
        written = {byte for leaf in leaves if leaf.is_set for byte in leaf.bytes}
        return [leaf for leaf in leaves if written.issuperset(leaf.bytes)]

    @property
    def has_pointers(self) -> bool:
        """If so, the host cannot know its bytes."""
        return any(leaf.points_to for leaf in self.leaves)

    @cached_property
    def needs(self) -> list[Requirement]:
        """What a device must have for its types."""
        return list(dict.fromkeys(need for leaf in self.leaves for need in leaf.type.needs))


_VOLATILE_INT = member("int", volatile=True)
_PAIR = struct("char", "int")

SHAPES = (
    Shape("padded", struct("char", "int", "short"), "full"),
    Shape("vectors", struct("char", "short3")),
    Shape("nested_arrays", struct(member(struct("short", member("char", 1, 1)), 2))),
    Shape("packed", struct("char", "int", "short2", packed=True)),
    Shape("union_of_arrays", union(member("uchar", 4), member("short", 2)), "full"),
    # A compiler may copy a union as its most aligned member, and lose what lies in that one's gaps.
    Shape("union_over_padding", union(member("ushort", 4), _PAIR)),
    Shape("volatile_local_pointer", struct(_VOLATILE_INT, pointer("local"))),
    Shape("volatile_global_pointer", struct(_VOLATILE_INT, pointer("global")), "full"),
    Shape("volatile_constant_pointer", struct(_VOLATILE_INT, pointer("constant")), "full"),
    Shape("volatile_private_pointer", struct(_VOLATILE_INT, pointer("private")), "full"),
    Shape("pointer_array", struct(member(pointer("local"), 2)), "full"),
    Shape("volatile", struct("char", member("short", 2, volatile=True), "float"), "full"),
    Shape("three_bytes", struct("char", "uchar", "char"), "full"),
    Shape("three_floats", struct(member("float", 3)), "full"),
    Shape("long_and_double", struct("long", "double"), "full"),
    Shape("halves", struct("char", "half", "half3"), "full"),
    Shape("large", struct(member("uint8", 3)), "full"),
    Shape("packed_inside", struct("char", member(struct("char", "int", packed=True), 2)), "full"),
    Shape("union_small_first", struct(union("short", "int2", "char2"), "char"), "full"),
)
"""Those that are copied, passed and initialized."""

LAYOUTS = (
    *(shape for shape in SHAPES if not shape.has_pointers),
    Shape("wide_vectors", struct("char", "float3", "uchar3", "short8", "char", "float16")),
    Shape("deep", struct("char", struct("short", struct("char", struct("int2"), "char")))),
    Shape("grid", struct("char", member(struct("short", member("char", 3)), 2, 2))),
    Shape("packed_outside", struct("char", "float4", _PAIR, packed=True)),
    Shape("packed_member", struct("char", member("int", 2, packed=True), "short")),
    Shape("aligned", struct("char", member("char", aligned=4), "short", aligned=8)),
    Shape("union_inside", struct("char", union("uint4", _PAIR, member("ushort", 3)), "short")),
)
"""Those whose bytes the host knows."""
