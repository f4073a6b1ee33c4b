"""Retain and release, and how long objects live."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from clcheck import (
    CL,
    Handle,
    Requirement,
    Rig,
    compiler,
    device_version,
    expect_code,
    expect_equal,
    images,
)
from clcheck_probes.api import kit
from clcheck_probes.api.scene import Scene

family = kit.area("references", smoke=["*"])


def _bare_context(scene: Scene) -> Any:
    given = [CL.CONTEXT_PLATFORM, scene.platform, 0]
    return scene.rig.call.clCreateContext(given, 1, [scene.device], None, None)


# How to make one, its count's parameter, the code for NULL, and what it needs.
_OBJECTS: dict[str, tuple[Callable[[Scene], Handle], int, int, list[Requirement]]] = {
    "context": (_bare_context, CL.CONTEXT_REFERENCE_COUNT, CL.INVALID_CONTEXT, []),
    "queue": (lambda s: s.profiled_queue, CL.QUEUE_REFERENCE_COUNT, CL.INVALID_COMMAND_QUEUE, []),
    "buffer": (lambda s: s.buffer, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT, []),
    "sub_buffer": (lambda s: s.sub_buffer, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT, []),
    "image": (lambda s: s.image, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT, [images()]),
    "sampler": (lambda s: s.sampler, CL.SAMPLER_REFERENCE_COUNT, CL.INVALID_SAMPLER, [images()]),
    "program": (lambda s: s.unbuilt_program, CL.PROGRAM_REFERENCE_COUNT, CL.INVALID_PROGRAM, []),
    "kernel": (lambda s: s.kernel, CL.KERNEL_REFERENCE_COUNT, CL.INVALID_KERNEL, [compiler()]),
    "event": (lambda s: s.user_event, CL.EVENT_REFERENCE_COUNT, CL.INVALID_EVENT, []),
}


@family.case("count.{name}", name=_OBJECTS, needs=lambda name: _OBJECTS[name][3])
def counts(rig: Rig, name: str) -> None:
    """Retain and release succeed, and refuse NULL. A count that does not follow is a warning."""
    make, parameter, invalid, _ = _OBJECTS[name]
    handle, seen = make(Scene(rig)), []
    for verb in ("Retain", "Retain", "Release", "Release", ""):
        seen.append(rig.call.info(f"clGet{handle.kind}Info", handle, parameter).number)
        if verb:
            getattr(rig.call, f"cl{verb}{handle.kind}")(handle)
            expect_code(getattr(rig.raw, f"cl{verb}{handle.kind}")(None), invalid)
    with kit.unclear(rig, kit.STALE):
        kit.expect_same(seen, [1, 2, 3, 2, 1], "counts over two retains and two releases")


@family.case("count.root_device")
def does_not_count_a_root_device(rig: Rig) -> None:
    """Retaining and releasing a root device succeeds, and leaves its count alone."""
    before = rig.info(CL.DEVICE_REFERENCE_COUNT).number
    for function in (rig.call.clRetainDevice, rig.call.clReleaseDevice):
        function(rig.device_id)
        expect_equal(rig.info(CL.DEVICE_REFERENCE_COUNT).number, before, "the count")


@family.case(
    "outlives.{released}",
    released=["context", "program", "kernel", "parent_buffer", "source_buffer", "queue"],
    needs=[compiler()],
)
def outlives_its_handle(rig: Rig, released: str) -> None:
    """An object whose last handle is released lives on for the objects and commands that use it."""
    cl, values = rig.new_context(), rig.random("uint", 4096)
    own = {"context": cl.handle, "queue": cl.new_queue(), "source_buffer": cl.buffer(values)}
    own["program"] = cl.build(kit.source("answer.cl"), cache=False)
    own["parent_buffer"] = cl.output(values)
    part = kit.sub_buffer(rig, own["parent_buffer"], 0, values.nbytes)
    own["kernel"] = cl.kernel(own["program"], "answer", part)
    if released in ("context", "program", "parent_buffer"):
        rig.call.release(own[released])
    copy = (own["queue"], own["source_buffer"], part, 0, 0, values.nbytes, *kit.NO_EVENTS)
    rig.call.clEnqueueCopyBuffer(*copy)
    event = cl.task(own["kernel"], queue=own["queue"])
    rig.call.release(own[released])
    cl.wait(event)
    values[0] = 42
    kit.expect_holds(cl, part, values)


@family.case(
    "destructor.{name}",
    name=["buffer", "context"],
    needs=lambda name: [device_version("3.0")] if name == "context" else [],
)
def calls_destructors(rig: Rig, name: str) -> None:
    """Destructor callbacks run after the last release, the newest first, with their data."""
    handle, seen = (
        _OBJECTS[name][0](Scene(rig)),
        kit.Callbacks(rig, ctypes.c_size_t, ctypes.c_size_t),
    )
    for data in (1, 2, 3):
        getattr(rig.call, f"clSet{handle.kind}DestructorCallback")(handle, seen.function, data)
    getattr(rig.call, f"clRetain{handle.kind}")(handle)
    getattr(rig.call, f"clRelease{handle.kind}")(handle)
    expect_equal(seen.calls.qsize(), 0, "callbacks while a reference is left")
    rig.call.release(handle)
    kit.expect_same(seen.take(3), [(handle, 3), (handle, 2), (handle, 1)], "callbacks")


@family.case("argument_not_retained", needs=[compiler()])
def does_not_retain_arguments(rig: Rig) -> None:
    """A kernel holds no reference to its argument. Only a count shows that, so it is a warning."""
    buffer = rig.cl.buffer(np.zeros(4, np.uint32))
    Scene(rig).step_kernel(buffer, 0)
    count = rig.call.info("clGetMemObjectInfo", buffer, CL.MEM_REFERENCE_COUNT).number
    with kit.unclear(rig, kit.STALE):
        expect_equal(count, 1, "CL_MEM_REFERENCE_COUNT")
