"""Where a case's rule is written: a short name such as "C#printf", or a whole address."""

import re
from functools import cache

from clcheck.cl.khronos import KHRONOS

REGISTRY = "https://registry.khronos.org/OpenCL"
DOCUMENTS = {
    name: f"{REGISTRY}/specs/unified/html/OpenCL_{name}.html" for name in ("API", "C", "Env")
}

# Reports make links of these, so no other scheme will do.
_ADDRESS = re.compile(r"https?://[!#-;=?-~]+")
_SHORT = re.compile(r"(\w+)#([\w.-]+)", re.ASCII)
_OF_A_VENDOR = re.compile(r"(?<!KHR)(?<!EXT)(?<=[A-Z]{3})$")


@cache
def address_of(section: str) -> str:
    """The published page, with its anchor. Raises ValueError for what names none."""
    if not section or _ADDRESS.fullmatch(section):
        return section
    short = _SHORT.fullmatch(section)
    if short and short[1] in DOCUMENTS:
        return f"{DOCUMENTS[short[1]]}#{short[2]}"
    forms = ", ".join(f"{name}#ANCHOR" for name in DOCUMENTS)
    raise ValueError(f"a section is {forms} or an http(s) address, not {section!r}")


def section_of_function(function: str) -> str:
    """Nothing for a vendor's entry point, which the API specification does not describe."""
    is_described = function in KHRONOS.functions and not _OF_A_VENDOR.search(function)
    return f"API#{function}" if is_described else ""
