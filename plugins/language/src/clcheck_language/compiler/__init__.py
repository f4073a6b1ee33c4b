"""language.compiler: what a compiler promises through its device's queries and the standards."""

from . import advertised, attributes, contraction, definitions, limits, macros, options, translation
from .common import family

__all__ = [
    "FAMILIES",
    "advertised",
    "attributes",
    "contraction",
    "definitions",
    "limits",
    "macros",
    "options",
    "translation",
]
FAMILIES = [family]
