"""One API comes to an object while the other is still at work on it, with a semaphore between."""

from collections.abc import Sequence
from functools import partial

from attrs import frozen

from clcheck import (
    CL,
    Array,
    Family,
    Handle,
    Requirement,
    Rig,
    compiler,
    expect,
    expect_equal,
    predicate,
)
from clcheck.kit.races import race_with_gate
from clcheck_vk_sharing.access import Way, needs_of, reader, writer
from clcheck_vk_sharing.holding import holding
from clcheck_vk_sharing.interop import MEMORY, SEMAPHORES
from clcheck_vk_sharing.layer import Read, Write
from clcheck_vk_sharing.producer import Producer
from clcheck_vk_sharing.shapes import BUFFER, IMAGE, Shape
from clcheck_vk_sharing.sharing import Shared, Sharing

family = Family(
    "vk_sharing.hazards",
    [*MEMORY, *SEMAPHORES],
    smoke=["cl_reads_vulkan_writes.buffer.copy"],
    section="API#_waiting_on_and_signaling_semaphores",
)
FAMILIES = [family]
_ANY_ORDER = CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
_OUT_OF_ORDER = predicate(
    "out-of-order queues", lambda device: device.limits[CL.DEVICE_QUEUE_PROPERTIES] & _ANY_ORDER
)


@frozen
class Hazard:
    """What the consumer does to the object, and what the producer is still doing."""

    consumer: str
    producer: str


@frozen
class Setting:
    """The object, OpenCL's command, who made the semaphore, and the queue's properties."""

    name: str
    shape: Shape
    way: str
    origin: str = "imported"
    bits: int = 0

    def after(self, event: Handle) -> list[Handle]:
        """The wait list of the next command. In an in-order queue it must need none."""
        return [event] if self.bits else []


_HAZARDS = (
    Hazard("reads", "writes"),
    Hazard("overwrites", "reads"),
    Hazard("overwrites", "writes"),
)
# On a GPU, kernels and copies run on different engines.
_SETTINGS = (
    Setting("buffer.kernel", BUFFER, "kernel"),
    Setting("buffer.copy", BUFFER, "copy"),
    Setting("image.kernel", IMAGE, "kernel"),
    Setting("image.copy", IMAGE, "copy"),
    Setting("buffer.exported", BUFFER, "kernel", origin="exported"),
    Setting("buffer.out_of_order", BUFFER, "kernel", bits=_ANY_ORDER),
)


class _Round:
    """An access by each API to a shared object, prepared and not yet begun."""

    def __init__(
        self,
        both: Sharing,
        shared: Shared,
        setting: Setting,
        queue: int,
        cl_does: str,
        vulkan_does: str,
        way: Way,
    ) -> None:
        self._both, self._shared, self._queue = both, shared, queue
        self._setting, shape = setting, setting.shape
        self._written = {
            name: both.random(shape)
            for name, verb in (("CL", cl_does), ("Vulkan", vulkan_does))
            if verb != "reads"
        }
        if "CL" in self._written:
            self.access = writer(both.cl, shared.cl, shape, self._written["CL"], way, queue)
        else:
            self.access = reader(both.cl, shared.cl, shape, shared.contents, way, queue)
        written = self._written.get("Vulkan")
        self.job = both.record(Read(shared.vk) if written is None else Write(shared.vk, written))

    def enqueue(self, event: Handle) -> Handle:
        """Acquire, access and release, after a command of the queue; return the last event."""
        both, memory, queue = self._both, self._shared.cl, self._queue
        for step in (
            partial(both.acquire, memory, queue=queue),
            self.access.enqueue,
            partial(both.release, memory, queue=queue),
        ):
            event = step(wait=self._setting.after(event))
        return event

    def check(self, producer: str, consumer: str) -> None:
        """Once OpenCL has ended, all must be as if the consumer had begun after the producer."""
        self._both.vulkan.finish()
        shared = self._shared
        for name, when in (
            (producer, f"before {consumer} was to write"),
            (consumer, f"after {producer} was to have written"),
        ):
            if name in self._written:
                shared.contents = self._written[name]
            else:
                expect_equal(self._read_by(name), shared.contents, f"what {name} read {when}")
        self._both.expect_in_vulkan(shared, "the object in the end")

    def _read_by(self, name: str) -> Array:
        return self.access.result() if name == "CL" else self.job.results()[0]


def _needs(hazard: Hazard, setting: Setting) -> Sequence[Requirement]:
    return [*needs_of(setting.shape, setting.way), *[_OUT_OF_ORDER] * bool(setting.bits)]


@family.case(
    "cl_{hazard.consumer}_vulkan_{hazard.producer}.{setting.name}",
    cell=("Vulkan to CL", "CL {hazard.consumer} what Vulkan {hazard.producer}", "{setting.name}"),
    needs=_needs,
    hazard=_HAZARDS,
    setting=_SETTINGS,
)
def vulkan_to_cl(rig: Rig, hazard: Hazard, setting: Setting) -> None:
    """Commands after a wait touch an object only once Vulkan's work before its signal has ended."""
    both, queue = Sharing(rig), rig.cl.new_queue(setting.bits)
    link, shared, vulkan = both.link(setting.origin), both.share(setting.shape), both.vulkan

    def held(seconds: float) -> float:
        gate = both.own(vulkan.new_timeline(0))
        round = _Round(both, shared, setting, queue, hazard.consumer, hazard.producer, setting.way)
        both.submit(round.job, signal=[link], gate=gate)
        with holding(seconds, partial(vulkan.signal_timeline, gate, 1)) as hold:
            released = round.enqueue(both.wait(link, queue=queue))
            rig.call.clFlush(queue)
            hold.begin()
            rig.cl.wait(released)
            has_waited = hold.is_over.is_set()
        round.check("Vulkan", "CL")
        expect(has_waited, "expected CL's commands to wait for Vulkan's signal")
        return seconds

    race_with_gate(rig, held)


@family.case(
    "vulkan_{hazard.consumer}_cl_{hazard.producer}.{setting.name}",
    cell=("CL to Vulkan", "Vulkan {hazard.consumer} what CL {hazard.producer}", "{setting.name}"),
    needs=lambda hazard, setting: [compiler(), *_needs(hazard, setting)],
    hazard=_HAZARDS,
    setting=_SETTINGS,
    alone=True,
)
def cl_to_vulkan(rig: Rig, hazard: Hazard, setting: Setting) -> None:
    """Vulkan's work after its wait touches an object only once the commands before the signal have
    ended."""
    both, queue = Sharing(rig), rig.cl.new_queue(setting.bits)
    link, shared = both.link(setting.origin), both.share(setting.shape)
    producer = Producer(both, shared, setting.way, queue, is_in_order=not setting.bits)

    def attempt(way: Way) -> bool:
        round = _Round(both, shared, setting, queue, hazard.producer, hazard.consumer, way)
        submit = partial(both.submit, round.job, wait=[link])
        was_open = producer.hand_over(round.access, [link], submit)
        round.check("CL", "Vulkan")
        return was_open

    producer.race(attempt)
    if producer.is_access_slow and setting.way != "kernel":
        rig.warn(f"the race was never open with a {setting.way}: a kernel took its place")
