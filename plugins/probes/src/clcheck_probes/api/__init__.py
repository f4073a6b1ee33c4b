"""probes.api: the core API, with the right results and the specified errors."""

from contextlib import AbstractContextManager

from clcheck import Bench, Context, Family


def clcheck_families() -> list[Family]:
    # Imported late: the workers that only survey the devices need none of it.
    from clcheck_probes.api import (
        arguments,
        buffers,
        completion,
        events,
        platforms,
        programs,
        ranges,
        references,
        several,
    )
    from clcheck_probes.api.errors import cases as errors
    from clcheck_probes.api.images import arguments as image_arguments
    from clcheck_probes.api.images import regions, samplers, storage, texels
    from clcheck_probes.api.info import cases as info
    from clcheck_probes.api.info import features

    return [
        info.family,
        features.family,
        platforms.family,
        several.family,
        references.family,
        programs.family,
        buffers.family,
        regions.family,
        storage.family,
        texels.family,
        samplers.family,
        arguments.family,
        image_arguments.family,
        ranges.family,
        events.family,
        completion.family,
        errors.family,
    ]


def clcheck_provide(name: str, bench: Bench) -> AbstractContextManager[Context] | None:
    from clcheck_probes.api import fixtures

    return fixtures.foreign_context(bench) if name == fixtures.FOREIGN else None
