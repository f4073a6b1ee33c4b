"""Binary semaphores with a side in each API. A signal is always submitted before its wait."""

from functools import partial

from clcheck import CL, Family, Rig, compiler, detailed, expect, expect_equal
from clcheck.kit.races import race_with_gate
from clcheck_vk_sharing.access import Way, expect_in_cl, needs_of, reader, writer
from clcheck_vk_sharing.holding import holding
from clcheck_vk_sharing.interop import MEMORY, SEMAPHORES, lists
from clcheck_vk_sharing.layer import Read, Write
from clcheck_vk_sharing.producer import SUBMIT, Producer
from clcheck_vk_sharing.shapes import BUFFER, IMAGE, Shape
from clcheck_vk_sharing.sharing import ORIGINS, SIGNAL, WAIT, Link, Sharing

family = Family(
    "vk_sharing.semaphores",
    SEMAPHORES,
    smoke=["there_and_back.imported"],
    section="API#_waiting_on_and_signaling_semaphores",
)
FAMILIES = [family]
_PLACES = {"first": 0, "middle": 1, "last": 2}


def there_and_back(both: Sharing, link: Link) -> None:
    """Each API's wait ends after the other's signal."""
    both.run(signal=[link])
    both.cl.wait(waited := both.wait(link))
    expect_equal(both.cl.status(waited), CL.COMPLETE, "the wait's status")
    both.signal(link)
    both.run(wait=[link])
    both.cl.finish()


def expect_wait_to_last(both: Sharing, late: Link, *links: Link) -> None:
    """OpenCL's wait for the links lasts until Vulkan has signalled the late one too."""
    early, vulkan = [each for each in links if each.vk is not late.vk], both.vulkan

    def held(seconds: float) -> float:
        gate, job = both.own(vulkan.new_timeline(0)), both.record()
        both.run(signal=early)
        both.submit(job, signal=[late], gate=gate)
        with holding(seconds, partial(vulkan.signal_timeline, gate, 1)) as hold:
            waited = both.wait(*links)
            hold.begin()
            both.cl.wait(waited)
            expect(hold.is_over.is_set(), "expected the wait to last until Vulkan's signal")
        return seconds

    race_with_gate(both.rig, held)


@family.case("there_and_back.{origin}", origin=ORIGINS)
def passes_signals(rig: Rig, origin: str) -> None:
    """One semaphore carries a signal each way, again and again."""
    both = Sharing(rig)
    link = both.link(origin)
    for _ in range(3):
        there_and_back(both, link)


@family.case("device_list", needs=[lists("cl_khr_semaphore", "0.9.1")])
def takes_a_device_list(rig: Rig) -> None:
    """An import may name its device."""
    both, devices = Sharing(rig), [CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, rig.device_id, 0]
    both.need_semaphores("imported")
    there_and_back(both, both.import_semaphore(both.own(both.vulkan.new_semaphore()), *devices))


@family.case("reset.{by}", by=["cl", "vulkan"])
def is_reset_by_a_wait(rig: Rig, by: str) -> None:
    """Either API's wait takes the signal away, so the next wait needs a new one."""
    both = Sharing(rig)
    link = both.link()
    if by == "cl":
        both.run(signal=[link])
        rig.cl.wait(both.wait(link))
    else:
        both.signal(link)
        both.run(wait=[link])
    expect_wait_to_last(both, link, link)


@family.case("several.wait.{late}", late=_PLACES)
def waits_for_all(rig: Rig, late: str) -> None:
    """A wait for several semaphores lasts until the latest is signalled."""
    both = Sharing(rig)
    links = [both.link() for _ in _PLACES]
    expect_wait_to_last(both, links[_PLACES[late]], *links)


@family.case("several.signal.{watched}", watched=_PLACES, needs=[*MEMORY, compiler()], alone=True)
def signals_all(rig: Rig, watched: str) -> None:
    """A signal of several semaphores reaches each, and none before the earlier commands end."""
    both = Sharing(rig)
    links, shared = [both.link() for _ in _PLACES], both.share(BUFFER)
    one = links[_PLACES[watched]]
    # A release that blocks would leave the signal untried.
    producer = Producer(both, shared, "copy", rig.cl.queue, may_block=(SIGNAL, SUBMIT))

    def attempt(way: Way) -> bool:
        data, job = both.random(BUFFER), both.record(Read(shared.vk))
        write = writer(rig.cl, shared.cl, BUFFER, data, way)
        was_open = producer.hand_over(write, links, partial(both.submit, job, wait=[one]))
        both.run(wait=[each for each in links if each is not one])
        expect_equal(job.results()[0], data, "what Vulkan read after its wait")
        return was_open

    producer.race(attempt)


@family.case(
    "relay.{shape}",
    shape=[BUFFER, IMAGE],
    needs=lambda shape: [*MEMORY, *needs_of(shape, "kernel")],
)
def is_reused_without_the_host(rig: Rig, shape: Shape) -> None:
    """The APIs hand an object to and fro, and the host only submits. Each reads what the other
    wrote last."""
    both, cl = Sharing(rig), rig.cl
    # With one for both ways, a side's next wait could take its own signal: on NVIDIA's it does.
    to_cl, to_vulkan, shared = both.link(), both.link(), both.share(shape)
    rounds, last = [], shared.contents
    for _ in range(100 if rig.full else 12):
        by_vulkan, by_cl = both.random(shape), both.random(shape)
        job = both.record(Read(shared.vk), Write(shared.vk, by_vulkan))
        read = reader(cl, shared.cl, shape, by_vulkan, "kernel")
        rounds.append((job, last, read, by_vulkan, writer(cl, shared.cl, shape, by_cl, "kernel")))
        last = by_cl
    for number, (job, _, read, _, write) in enumerate(rounds):
        both.submit(job, wait=[to_vulkan] * bool(number), signal=[to_cl])
        both.wait(to_cl)
        both.acquire(shared.cl)
        read.enqueue()
        write.enqueue()
        both.release(shared.cl)
        both.signal(to_vulkan)
    (in_the_end,) = both.run(Read(shared.vk), wait=[to_vulkan])
    for number, (job, by_cl, read, by_vulkan, _) in enumerate(rounds):
        with detailed(f"in round {number}"):
            expect_equal(job.results()[0], by_cl, "what Vulkan read")
            expect_equal(read.result(), by_vulkan, "what CL read")
    expect_equal(in_the_end, last, "the object in the end")


@family.case(
    "signalled_before_import", needs=MEMORY, section="API#_importing_semaphore_external_handles"
)
def keeps_its_state(rig: Rig) -> None:
    """An import refers to the payload, so a signal from before it ends OpenCL's wait."""
    both = Sharing(rig)
    both.need_semaphores("imported")
    shared, semaphore = both.share(BUFFER), both.own(both.vulkan.new_semaphore())
    shared.contents = both.random(BUFFER)
    both.vulkan.submit(both.record(Write(shared.vk, shared.contents)), [], [(semaphore, 0)])
    both.wait(both.import_semaphore(semaphore))
    with both.acquired(shared.cl):
        expect_in_cl(rig.cl, shared)


@family.case(
    "twice.{context}",
    context=["same_context", "other_context"],
    section="API#external-semaphore-handle-types",
)
def imports_twice(rig: Rig, context: str) -> None:
    """Two imports of one payload are distinct objects that behave as one semaphore."""
    one = Sharing(rig)
    other = one if context == "same_context" else Sharing(rig, rig.new_context())
    first = one.link()
    second = other.import_semaphore(first.vk)
    expect(first.cl != second.cl, "expected two semaphores, got the same twice")
    one.signal(first)
    other.cl.wait(other.wait(second))
    expect_wait_to_last(one, first, first)
    rig.call.release(first.cl)
    there_and_back(other, second)


@family.case("payloads_ignored")
def ignores_payloads(rig: Rig) -> None:
    """A list of payloads means nothing to binary semaphores."""
    both = Sharing(rig)
    link, queue = both.link(), rig.cl.queue
    both.run(signal=[link])
    rig.cl.wait(rig.call.enqueue(WAIT, queue, 1, [link.cl], [7]))
    rig.cl.wait(rig.call.enqueue(SIGNAL, queue, 1, [link.cl], [0]))
    both.run(wait=[link])
    there_and_back(both, link)
