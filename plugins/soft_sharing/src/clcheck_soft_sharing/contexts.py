"""Contexts with GL properties, and clGetGLContextInfoKHR."""

import ctypes
from typing import Any

import numpy as np

from clcheck import CL, Entry
from clcheck_soft_sharing.answers import answer, require
from clcheck_soft_sharing.bindings import binding
from clcheck_soft_sharing.extensions import devices_of
from clcheck_soft_sharing.layer import Layer, SharedContext
from clcheck_soft_sharing.share_group import ShareGroup

_BINDINGS = {CL.EGL_DISPLAY_KHR, CL.GLX_DISPLAY_KHR, CL.WGL_HDC_KHR, CL.CGL_SHAREGROUP_KHR}
_GL_PROPERTIES = {CL.GL_CONTEXT_KHR, *_BINDINGS}
_KNOWN_PROPERTIES = {CL.CONTEXT_PLATFORM, CL.CONTEXT_INTEROP_USER_SYNC, *_GL_PROPERTIES}


def install(layer: Layer) -> None:
    """Wrap the calls that make and describe contexts."""

    @layer.wraps("clCreateContext", "clCreateContextFromType")
    def create(inner: Entry, address: int, *rest: int) -> Any:
        pairs = _pairs_at(address)
        names = [name for name, _ in pairs]
        if _GL_PROPERTIES.isdisjoint(names):
            made = inner(address, *rest)
            layer.contexts.pop(made.handle, None)
            return made
        require(len(set(names)) == len(names), CL.INVALID_PROPERTY)
        require(CL.CONTEXT_INTEROP_USER_SYNC not in names, CL.INVALID_PROPERTY)
        group = _share_group(dict(pairs))
        made = inner(_listed([pair for pair in pairs if pair[0] not in _GL_PROPERTIES]), *rest)
        if made.handle:
            layer.contexts[made.handle] = SharedContext(_listed(pairs), group)
            if group:
                layer.held_groups.add(made.handle, group)
        elif group:
            group.let_go()
        return made

    @layer.wraps("clGetContextInfo")
    def info(inner: Entry, context: int, name: int, *out: int) -> Any:
        if name == CL.CONTEXT_PROPERTIES and context in layer.contexts:
            return answer(np.array(layer.contexts[context].properties, np.uintp), *out)
        return inner(context, name, *out)

    @layer.wraps("clGetGLContextInfoKHR")
    def gl_info(_: Entry, address: int, name: int, *out: int) -> int:
        properties = dict(_pairs_at(address))
        most = {CL.CURRENT_DEVICE_FOR_GL_CONTEXT_KHR: 1, CL.DEVICES_FOR_GL_CONTEXT_KHR: None}
        require(name in most and _KNOWN_PROPERTIES.issuperset(properties), CL.INVALID_VALUE)
        group = _share_group(properties)
        if group is None:
            return CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR
        group.let_go()
        devices = devices_of(layer, properties.get(CL.CONTEXT_PLATFORM, 0))
        return answer(np.array(devices[: most[name]], np.uintp), *out)


def _share_group(properties: dict[int, int]) -> ShareGroup | None:
    """The group that the properties name; None if all that concern GL have their default, 0."""
    given = {name for name in _GL_PROPERTIES if properties.get(name)}
    if not given:
        return None
    display = binding().display_property
    require(given <= {CL.GL_CONTEXT_KHR, display}, CL.INVALID_OPERATION)
    require(len(given) == 2, CL.INVALID_GL_SHAREGROUP_REFERENCE_KHR)
    return ShareGroup(properties[display], properties[CL.GL_CONTEXT_KHR])


def _pairs_at(address: int) -> list[tuple[int, int]]:
    words = ctypes.cast(address, ctypes.POINTER(ctypes.c_size_t))
    pairs: list[tuple[int, int]] = []
    while address and words[2 * len(pairs)]:
        pairs.append((words[2 * len(pairs)], words[2 * len(pairs) + 1]))
    return pairs


def _listed(pairs: list[tuple[int, int]]) -> list[int]:
    return [word for pair in pairs for word in pair] + [0]
