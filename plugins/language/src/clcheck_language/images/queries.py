"""get_image_width and the other queries."""

import numpy as np

from clcheck import Family, Rig, expect
from clcheck.kit.images import Format
from clcheck_language.images.cases import for_targets
from clcheck_language.images.kernels import Calls, format_queries, size_queries
from clcheck_language.images.targets import (
    READ_ONLY,
    READ_WRITE,
    WRITE_ONLY,
    Access,
    Image,
    Size,
    Target,
    long_sizes,
)


def add_cases(family: Family) -> None:
    """Add them to the family."""

    @for_targets(
        family,
        "query.{target}.{access}",
        access=[READ_ONLY, WRITE_ONLY, READ_WRITE],
        section="C#built-in-image-query-functions",
    )
    def describes_the_image(rig: Rig, target: Target, access: Access) -> None:
        """Each query function gives the size or the format that the image was made with."""
        calls, formats = Calls.of(rig, target, access), target.formats(rig, access)

        def ask(function: str, format: Format, size: Size) -> list[int]:
            codes = np.zeros((*size[::-1], format.channels), format.code_type)
            image, place = Image(rig, target, access, format, codes), np.zeros((1, 1), np.int32)
            return list(calls.read(function, image, place, np.zeros(4, np.uint32)).tolist())

        narrowest = min(formats, key=lambda format: format.size)
        sizes = [target.size(7, 5, 3), target.size(1, 1, 1), *long_sizes(target, rig.device)]
        for function, axes in size_queries(target).items():
            with rig.subcase(function):
                for size in sizes:
                    expected = [0 if axis is None else size[axis] for axis in axes]
                    got = ask(function, narrowest, size)[: len(axes)]
                    message = f"expected {expected} for size {size}, got {got}"
                    expect(got == expected, message, symptoms=["wrong size"])
        for part, (function, names) in enumerate(format_queries(target, access).items()):
            with rig.subcase(function):
                for value, format in {f[part]: f for f in formats if f[part] in names}.items():
                    got_name = names.get(ask(function, format, sizes[0])[0])
                    found = f"CLK_{got_name}" if got_name else "no constant of that kind"
                    message = f"expected CLK_{names[value]} for {format}, got {found}"
                    expect(got_name == names[value], message, symptoms=["wrong constant"])
