"""Tables of short statements, each held against a model: what conversions and operators share.

The kit's `ExpressionBatch` makes a kernel of each expression. These areas have thousands, and a
driver may spend a tenth of a second on each kernel, so here a case's whole table is one kernel.
"""

from clcheck_language.rows.cases import for_each
from clcheck_language.rows.checking import check
from clcheck_language.rows.row import VECTOR_WIDTHS, Arrays, Row, Shortened, undefined_where

__all__ = ["VECTOR_WIDTHS", "Arrays", "Row", "Shortened", "check", "for_each", "undefined_where"]
