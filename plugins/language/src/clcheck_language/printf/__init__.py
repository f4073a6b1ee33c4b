"""printf: what a kernel prints is held against C99's rules and OpenCL C's vector forms."""

from clcheck import Family, c_version, compiler
from clcheck_language.printf import behaviour, conversions, texts

family = Family(
    "language.printf",
    needs=[compiler(), c_version("1.2")],
    smoke=["text.plain", "text.percent", "text.constant", "text.result", "items.one_group"],
    section="C#printf",
)
for part in (conversions, texts, behaviour):
    part.add_cases(family)

FAMILIES = [family]
