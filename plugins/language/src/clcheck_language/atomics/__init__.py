"""The atomic functions of OpenCL C 1.x and of C11, and the ordering of memory by them."""

from clcheck import Family, c_version, compiler
from clcheck_language.atomics import cases, fences, ordering

family = Family(
    "language.atomics",
    needs=[compiler(), c_version("1.1")],
    smoke=["atomic.*.int"],
    section="C#atomic-functions",
)
family.cases(cases.cases)
family.cases(ordering.cases)
family.cases(fences.cases)

FAMILIES = [family]
