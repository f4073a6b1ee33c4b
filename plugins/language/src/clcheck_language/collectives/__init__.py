"""The functions that the work-items of a work-group, or of a sub-group, call together."""

from clcheck_language.collectives import sub_groups, work_groups

FAMILIES = [work_groups.family, sub_groups.family]
