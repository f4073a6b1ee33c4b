"""Retain and release, and how long objects live."""

import ctypes
from typing import Any

import numpy as np
from attrs import frozen

from clcheck import (
    CL,
    Handle,
    Harm,
    Rig,
    compiler,
    device_version,
    expect_code,
    expect_equal,
)
from clcheck.kit.errors import Fixture, fixture, warn_only
from clcheck.kit.races import Callbacks
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import Fixtures

family = kit.area("references", smoke=["*"], section="API#_retaining_and_releasing_memory_objects")


@fixture
def _bare_context(fixtures: Fixtures) -> Any:
    given = [CL.CONTEXT_PLATFORM, fixtures.platform, 0]
    return fixtures.rig.call.clCreateContext(given, 1, [fixtures.device], None, None)


@frozen
class _Counted:
    """An object that has a reference count."""

    fixture: Fixture[Handle]
    parameter: int  # of the query for its count
    invalid: int  # the code for NULL


_OBJECTS = {
    "context": _Counted(_bare_context, CL.CONTEXT_REFERENCE_COUNT, CL.INVALID_CONTEXT),
    "queue": _Counted(Fixtures.profiled_queue, CL.QUEUE_REFERENCE_COUNT, CL.INVALID_COMMAND_QUEUE),
    "buffer": _Counted(Fixtures.buffer, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT),
    "sub_buffer": _Counted(Fixtures.sub_buffer, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT),
    "image": _Counted(Fixtures.image, CL.MEM_REFERENCE_COUNT, CL.INVALID_MEM_OBJECT),
    "sampler": _Counted(Fixtures.sampler, CL.SAMPLER_REFERENCE_COUNT, CL.INVALID_SAMPLER),
    "program": _Counted(Fixtures.unbuilt_program, CL.PROGRAM_REFERENCE_COUNT, CL.INVALID_PROGRAM),
    "kernel": _Counted(Fixtures.kernel, CL.KERNEL_REFERENCE_COUNT, CL.INVALID_KERNEL),
    "event": _Counted(Fixtures.user_event, CL.EVENT_REFERENCE_COUNT, CL.INVALID_EVENT),
}


@family.case(
    "count.{name}",
    name=_OBJECTS,
    needs=lambda name: _OBJECTS[name].fixture.needs,
    harm=Harm.QUERY,
    section="API#_glossary",
)
def counts(rig: Rig, name: str) -> None:
    """Retain and release succeed, and refuse NULL. A count that does not follow is a warning."""
    counted = _OBJECTS[name]
    handle, seen = Fixtures(rig).get(counted.fixture), []
    for verb in ("Retain", "Retain", "Release", "Release", ""):
        seen.append(rig.call.info(f"clGet{handle.kind}Info", handle, counted.parameter).number)
        if verb:
            getattr(rig.call, f"cl{verb}{handle.kind}")(handle)
            rig.set_harm(Harm.INVALID)
            expect_code(getattr(rig.raw, f"cl{verb}{handle.kind}")(None), counted.invalid)
            rig.set_harm(None)
    with warn_only(rig, kit.STALE):
        kit.expect_same(seen, [1, 2, 3, 2, 1], "counts over two retains and two releases")


@family.case("count.root_device", harm=Harm.QUERY, section="API#clRetainDevice")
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
    section="API#_glossary",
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
    handle = Fixtures(rig).get(_OBJECTS[name].fixture)
    seen = Callbacks(rig, ctypes.c_size_t, ctypes.c_size_t)
    for data in (1, 2, 3):
        getattr(rig.call, f"clSet{handle.kind}DestructorCallback")(handle, seen.function, data)
    getattr(rig.call, f"clRetain{handle.kind}")(handle)
    getattr(rig.call, f"clRelease{handle.kind}")(handle)
    expect_equal(len(seen.calls), 0, "callbacks while a reference is left")
    rig.call.release(handle)
    kit.expect_same(seen.wait(3), [(handle, 3), (handle, 2), (handle, 1)], "callbacks")


@family.case(
    "argument_not_retained", needs=[compiler()], harm=Harm.QUERY, section="API#clSetKernelArg"
)
def does_not_retain_arguments(rig: Rig) -> None:
    """A kernel holds no reference to its argument. Only a count shows that, so it is a warning."""
    buffer = rig.cl.buffer(np.zeros(4, np.uint32))
    Fixtures(rig).step_kernel(buffer, 0)
    count = rig.call.info("clGetMemObjectInfo", buffer, CL.MEM_REFERENCE_COUNT).number
    with warn_only(rig, kit.STALE):
        expect_equal(count, 1, "CL_MEM_REFERENCE_COUNT")
