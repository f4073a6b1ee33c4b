"""Barriers crossed with control flow."""

from clcheck_language.barriers.cases import family

FAMILIES = [family]
