"""Small SPIR-V modules, put together word by word, so that no tool is needed."""

from collections.abc import Sequence

import numpy as np

_MAGIC = 0x07230203
_OPCODES = {
    "Extension": 10,
    "MemoryModel": 14,
    "EntryPoint": 15,
    "Capability": 17,
    "TypeVoid": 19,
    "TypeBool": 20,
    "TypeInt": 21,
    "TypeFloat": 22,
    "TypePointer": 32,
    "TypeFunction": 33,
    "Constant": 43,
    "SpecConstantTrue": 48,
    "SpecConstant": 50,
    "Function": 54,
    "FunctionParameter": 55,
    "FunctionEnd": 56,
    "FunctionCall": 57,
    "Store": 62,
    "Decorate": 71,
    "Select": 169,
    "Label": 248,
    "Return": 253,
    "ReturnValue": 254,
}
CAPABILITIES = {
    "Addresses": 4,
    "Linkage": 5,
    "Kernel": 6,
    "Vector16": 7,
    "Float16Buffer": 8,
    "Float16": 9,
    "Float64": 10,
    "Int64": 11,
    "ImageBasic": 13,
    "Int16": 22,
    "Int8": 39,
}
LINKAGES = {"Export": 0, "Import": 1, "LinkOnceODR": 2}
SPEC_ID = 7
_OPENCL_MODEL, _KERNEL_MODEL, _GLOBAL = 2, 6, 5
_SPEC_ID_DECORATION, _LINKAGE_DECORATION = 1, 41

# An instruction's name and operands. An operand "%name" is an id, and any other text a string.
Instruction = Sequence[str | int | np.generic]


def _assembled(version: tuple[int, int], instructions: Sequence[Instruction]) -> bytes:
    ids: dict[str, int] = {}

    def encoded(operand: str | int | np.generic) -> bytes:
        if isinstance(operand, str) and operand.startswith("%"):
            operand = ids.setdefault(operand, len(ids) + 1)
        if isinstance(operand, str):
            data = operand.encode() + b"\0"
        else:
            data = (np.uint32(operand) if isinstance(operand, int) else operand).tobytes()
        return data + bytes(-len(data) % 4)

    body = b""
    for name, *operands in instructions:
        data = b"".join(map(encoded, operands))
        body += encoded((len(data) // 4 + 1) << 16 | _OPCODES[str(name)]) + data
    header = (_MAGIC, version[0] << 16 | version[1] << 8, 0, len(ids) + 1, 0)
    return b"".join(map(encoded, header)) + body


def _opening(address_bits: int, *capabilities: str, extension: str = "") -> list[Instruction]:
    names = ("Addresses", "Kernel", *capabilities)
    lines: list[Instruction] = [("Capability", CAPABILITIES[name]) for name in names]
    lines += [("Extension", extension)] * bool(extension)
    return [*lines, ("MemoryModel", address_bits // 32, _OPENCL_MODEL)]


def _kernel(*body: Instruction) -> list[Instruction]:
    """`store(global T *out)`, whose body gives %value. %type is its T."""
    return [
        ("Function", "%void", "%store", 0, "%signature"),
        ("FunctionParameter", "%pointer", "%out"),
        ("Label", "%entry"),
        *body,
        ("Store", "%out", "%value"),
        ("Return",),
        ("FunctionEnd",),
    ]


_ENTRY: Instruction = ("EntryPoint", _KERNEL_MODEL, "%store", "store")
_KERNEL_TYPES: list[Instruction] = [
    ("TypeVoid", "%void"),
    ("TypePointer", "%pointer", _GLOBAL, "%type"),
    ("TypeFunction", "%signature", "%void", "%pointer"),
]
_UINT: Instruction = ("TypeInt", "%type", 32, 0)


def storing(default: np.generic, address_bits: int, version: tuple[int, int] = (1, 0)) -> bytes:
    """A kernel that stores a specialisation constant. For a boolean, it stores a uint of 0 or 1."""
    bits, is_float = 8 * default.itemsize, isinstance(default, np.floating)
    capabilities = [f"{'Float' if is_float else 'Int'}{bits}"] * (bits != 32)
    body: list[Instruction] = []
    if isinstance(default, np.bool_):
        capabilities, body = [], [("Select", "%type", "%value", "%constant", "%one", "%zero")]
        declared: list[Instruction] = [
            _UINT,
            ("TypeBool", "%bool"),
            ("Constant", "%type", "%zero", 0),
            ("Constant", "%type", "%one", 1),
            ("SpecConstantTrue", "%bool", "%constant"),
        ]
    else:
        type = ("TypeFloat", "%type", bits) if is_float else ("TypeInt", "%type", bits, 0)
        declared = [type, ("SpecConstant", "%type", "%value", default)]
    decoration = ("Decorate", "%constant" if body else "%value", _SPEC_ID_DECORATION, SPEC_ID)
    opening = _opening(address_bits, *capabilities)
    return _assembled(
        version, [*opening, _ENTRY, decoration, *declared, *_KERNEL_TYPES, *_kernel(*body)]
    )


def with_function(address_bits: int, linkage: str, has_kernel: bool) -> bytes:
    """`uint answer()`, which gives 42 unless imported; and perhaps a kernel that stores that."""
    extension = "SPV_KHR_linkonce_odr" * (linkage == "LinkOnceODR")
    definition: list[Instruction] = [("Label", "%start"), ("ReturnValue", "%known")]
    return _assembled(
        (1, 0),
        [
            *_opening(address_bits, "Linkage", extension=extension),
            *[_ENTRY] * has_kernel,
            ("Decorate", "%answer", _LINKAGE_DECORATION, "answer", LINKAGES[linkage]),
            _UINT,
            ("Constant", "%type", "%known", 42),
            ("TypeFunction", "%getter", "%type"),
            *_KERNEL_TYPES,
            ("Function", "%type", "%answer", 0, "%getter"),
            *definition * (linkage != "Import"),
            ("FunctionEnd",),
            *_kernel(("FunctionCall", "%type", "%value", "%answer")) * has_kernel,
        ],
    )
