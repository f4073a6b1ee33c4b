"""The objects and the memory that a driver hands out."""


class Handle(int):
    """An OpenCL object. `kind` is as in the name of its release function: "MemObject", "Event"."""

    kind: str
    released = False

    def __new__(cls, value: int, kind: str) -> "Handle":
        handle = super().__new__(cls, value)
        handle.kind = kind
        return handle


class Pointer(Handle):
    """An address in shared virtual or unified memory, which a kernel can take as an argument.

    `rig.call.clSVMAlloc` and its kin return one, and `pointer + 16` is one too.

    :param value: the address.
    :param set_by: the entry point that makes it a kernel's argument.
    """

    set_by: str
    # Of an allocation, not of an address within one: its context, and the function that frees it.
    context = 0
    freed_by = ""

    def __new__(cls, value: int, set_by: str = "clSetKernelArgSVMPointer") -> "Pointer":
        pointer = int.__new__(cls, value)
        pointer.kind, pointer.set_by = "address", set_by
        return pointer

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(int(self) + offset, self.set_by)
