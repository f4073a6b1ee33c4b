"""The image built-ins, for every type of image: queries, reads, samplers and writes."""

from clcheck import Family, c_version, compiler, images
from clcheck_language.images import arguments, conversions, ordering, queries, sampling

family = Family(
    "language.images",
    needs=[compiler(), images(), c_version("1.2")],
    smoke=["query.2d_array.read_only", "layer.2d_array.rounding", "sample.2d_array.unnormalized"],
    section="C#image-read-and-write-functions",
)
for part in (queries, sampling, conversions, ordering, arguments):
    part.add_cases(family)

FAMILIES = [family]
