"""Memory: vector loads and stores, structs, pointers, variables and asynchronous copies."""

from clcheck_language.memory import alignment, copies, halves, pointers, structs, variables, vectors
from clcheck_language.memory.common import family

__all__ = [
    "FAMILIES",
    "alignment",
    "copies",
    "halves",
    "pointers",
    "structs",
    "variables",
    "vectors",
]

FAMILIES = [family]
