"""The parts of the emulation of sharing with OpenGL and EGL."""

from clcheck import Api
from clcheck_soft_sharing import (
    contexts,
    disguises,
    egl,
    events,
    extensions,
    objects,
    programs,
    transfers,
)
from clcheck_soft_sharing.layer import Layer


def install(api: Api) -> None:
    """Wrap the entry points. Each part lies over those before it."""
    layer = Layer(api)
    for part in (extensions, contexts, objects, egl, disguises, programs, transfers, events):
        part.install(layer)
