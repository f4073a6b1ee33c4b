"""The work-item functions, with any argument, in ranges of every shape."""

from clcheck_language.work_items.cases import family

FAMILIES = [family]
