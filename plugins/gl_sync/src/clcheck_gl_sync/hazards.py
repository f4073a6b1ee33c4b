"""One API comes to an object while the other is still at work on it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from attrs import frozen

from clcheck import GL, Array, Family, Requirement, Rig, compiler, expect_equal
from clcheck.kit.races import race
from clcheck_gl_sync.events import context_of, finished_events, finished_fence
from clcheck_gl_sync.handover import TO_CL, TO_GL, Handover, Mechanism
from clcheck_gl_sync.sides import BUFFER, KINDS, SHAPE, CLSide, GLSide, Kind, stepped
from clcheck_gl_sync.syncs import GL_EVENT, SHARES

family = Family(
    "gl_sync.hazard", needs=[*SHARES, compiler()], section="API#_synchronization_with_opengl"
)


@frozen
class Hazard:
    """What the consumer does to the object, and what the producer is still doing."""

    consumer: str
    producer: str


_STALE_READ = Hazard("reads", "writes")
HAZARDS = (_STALE_READ, Hazard("overwrites", "reads"), Hazard("overwrites", "writes"))


class _Access:
    """One API's part: a step from the shared object to one of its own, or the other way."""

    def __init__(self, rig: Rig, side: GLSide | CLSide, shared: int, verb: str) -> None:
        self.name = "GL" if isinstance(side, GLSide) else "CL"
        self._side, self._reads = side, verb == "reads"
        self._data, self._key = rig.random(side.kind.element, SHAPE), int(rig.random("uint", 1)[0])
        self._own = side.new(self._data)
        ends = (shared, self._own) if self._reads else (self._own, shared)
        step: Callable[..., Any] = side.step
        self.step = partial(step, *ends, self._key)

    def check(self, contents: Array, when: str) -> Array:
        """Given what the object should have held before this step, return what it should after."""
        if not self._reads:
            return stepped(self._data, self._key)
        got = self._side.read(self._own)
        expect_equal(got, stepped(contents, self._key), f"what {self.name} read {when}")
        return contents


class _SharedObject:
    """A fresh shared object, with an access by each API."""

    def __init__(self, rig: Rig, gl: GLSide, cl: CLSide, gl_does: str, cl_does: str) -> None:
        self._gl, self._cl = gl, cl.context
        self._contents = rig.random(cl.kind.element, SHAPE)
        self._name = gl.new(self._contents)
        GL.glFinish()
        shared = cl.share(self._name, writes=cl_does != "reads")
        self.gl, self.cl = _Access(rig, gl, self._name, gl_does), _Access(rig, cl, shared, cl_does)
        self.handover = Handover(rig, [shared], cl=cl.context, commands=cl.kind.commands)
        GL.glFinish()

    def check(self, producer: _Access, consumer: _Access) -> None:
        """Everything must be as if the producer had finished before the consumer began."""
        GL.glFinish()
        self._cl.finish()
        contents = producer.check(self._contents, f"before {consumer.name} was to write")
        contents = consumer.check(contents, f"after {producer.name} was to have written")
        expect_equal(self._gl.read(self._name), contents, "the object in the end")


def _needs(hazard: Hazard, kind: Kind, by: Mechanism) -> Sequence[Requirement]:
    return [*kind.needs, *by.needs]


@family.case(
    "cl_{hazard.consumer}_gl_{hazard.producer}.{kind.name}.{by.name}",
    cell=("GL to CL", "CL {hazard.consumer} what GL {hazard.producer}: {kind.name}", "{by.name}"),
    needs=_needs,
    hazard=HAZARDS,
    kind=KINDS,
    by=TO_CL,
    alone=True,
)
def gl_to_cl(rig: Rig, hazard: Hazard, kind: Kind, by: Mechanism) -> None:
    """CL commands after an acquire touch an object only once GL's earlier commands have ended."""
    gl, cl = GLSide(rig, kind), CLSide(rig, kind, context_of(rig))

    def attempt(seconds: float) -> bool:
        spins = gl.spins(seconds)
        shared = _SharedObject(rig, gl, cl, hazard.producer, hazard.consumer)
        shared.gl.step(spins)
        was_open = by.run(shared.handover, shared.cl.step)
        shared.handover.before_cl_finish()
        shared.check(shared.gl, shared.cl)
        return was_open

    race(rig, attempt)


@family.case(
    "gl_{hazard.consumer}_cl_{hazard.producer}.{kind.name}.{by.name}",
    cell=("CL to GL", "GL {hazard.consumer} what CL {hazard.producer}: {kind.name}", "{by.name}"),
    needs=_needs,
    hazard=HAZARDS,
    kind=KINDS,
    by=TO_GL,
    alone=True,
)
def cl_to_gl(rig: Rig, hazard: Hazard, kind: Kind, by: Mechanism) -> None:
    """GL commands after a release touch an object only once CL's earlier commands have ended."""
    gl, cl = GLSide(rig, kind), CLSide(rig, kind, context_of(rig))

    def attempt(seconds: float) -> bool:
        spins = cl.spins(seconds)
        shared = _SharedObject(rig, gl, cl, hazard.consumer, hazard.producer)
        shared.handover.after_gl_finish(partial(shared.cl.step, spins))
        was_open = by.run(shared.handover)
        shared.gl.step()
        shared.check(shared.cl, shared.gl)
        return was_open

    race(rig, attempt)


@family.case(
    "cl_reads_gl_writes.buffer.implicit_wait_list", needs=[GL_EVENT, *BUFFER.needs], alone=True
)
def acquire_with_wait_list(rig: Rig) -> None:
    """A wait list, even with an earlier fence, does not replace an acquire's implicit wait."""
    run = partial(Handover.acquire_implicitly, wait=[*finished_events(rig), finished_fence(rig)])
    gl_to_cl(rig, _STALE_READ, BUFFER, Mechanism("implicit_wait_list", run))


@family.case(
    "gl_reads_cl_writes.buffer.implicit_wait_list", needs=[GL_EVENT, *BUFFER.needs], alone=True
)
def release_with_wait_list(rig: Rig) -> None:
    """A wait list does not replace the implicit wait of the GL commands after a release."""
    run = partial(Handover.release_implicitly, wait=finished_events(rig))
    cl_to_gl(rig, _STALE_READ, BUFFER, Mechanism("implicit_wait_list", run))
