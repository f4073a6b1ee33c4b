"""Khronos's registry."""

from clcheck.cl.generated import tables
from clcheck.cl.generated.constants import CL
from clcheck.cl.registry import Registry

KHRONOS = Registry(
    tables.FUNCTIONS,
    tables.TYPES,
    tables.STRUCTS,
    {f"CL_{name}": value for name, value in vars(CL).items() if not name.startswith("_")},
    tables.GROUPS,
    tables.VERSIONS,
    tables.EXTENSIONS,
)
