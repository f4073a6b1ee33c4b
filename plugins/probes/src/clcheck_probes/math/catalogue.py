"""Every function that is checked."""

from .geometric import GEOMETRIC_FUNCTIONS
from .integers import INTEGER_FUNCTIONS
from .table import BUILT_INS
from .variants import VARIANTS

REAL_FUNCTIONS = {row.name: row for row in (*BUILT_INS, *GEOMETRIC_FUNCTIONS, *VARIANTS)}
FUNCTIONS = (*REAL_FUNCTIONS.values(), *INTEGER_FUNCTIONS)
SWEEPABLE = [
    name
    for name, row in REAL_FUNCTIONS.items()
    if row.signature[:4] == "T ->" and not row.geometric
]
