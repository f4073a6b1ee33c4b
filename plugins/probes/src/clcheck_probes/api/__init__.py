"""probes.api: the core API, with the right results and the specified errors."""

from contextlib import AbstractContextManager

from clcheck import Bench, Context, Family
from clcheck_probes.api import (
    arguments,
    buffers,
    events,
    platforms,
    programs,
    ranges,
    references,
    scene,
    several,
)
from clcheck_probes.api.errors import cases as errors
from clcheck_probes.api.images import regions, samplers, texels
from clcheck_probes.api.info import cases as info


def clcheck_families() -> list[Family]:
    return [
        info.family,
        platforms.family,
        several.family,
        references.family,
        programs.family,
        buffers.family,
        regions.family,
        texels.family,
        samplers.family,
        arguments.family,
        ranges.family,
        events.family,
        errors.family,
    ]


def clcheck_provide(name: str, bench: Bench) -> AbstractContextManager[Context] | None:
    return scene.foreign_context(bench) if name == scene.FOREIGN else None
