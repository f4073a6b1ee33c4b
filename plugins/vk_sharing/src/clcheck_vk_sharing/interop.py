"""Vulkan as a second API: finding the device, opening it, and what cases require of the pair."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache

from clcheck import CL, Answer, Bench, CLError, Device, InteropDevice, Requirement, Rig, shares_with
from clcheck_vk_sharing import NAME
from clcheck_vk_sharing.layer import Vulkan
from clcheck_vk_sharing.layer.binding import vk

MEMORY_FD = "cl_khr_external_memory_opaque_fd"
SEMAPHORE_FD = "cl_khr_external_semaphore_opaque_fd"
_NO_LOADER = "the Vulkan loader does not load: install it (Debian: libvulkan1)"
_NO_DRIVER = (
    "Vulkan has no device: install the GPU's Vulkan driver, or lavapipe for an emulation "
    "(Debian: mesa-vulkan-drivers)"
)


def new_layer(owner: Bench | Rig) -> Vulkan:
    """A layer as the plugins wrap it, with nothing loaded yet."""
    # CL loads first. The other way round, a driver may bind to the LLVM of Mesa's Vulkan.
    _ = owner.device_id
    vulkan = Vulkan()
    owner.config.hook.clcheck_wrap_vulkan(vulkan=vulkan, api=owner.raw, config=owner.config)
    return vulkan


@contextmanager
def opened(owner: Bench | Rig) -> Iterator[Vulkan]:
    """A Vulkan device of its own on the CL device's GPU."""
    with closing(new_layer(owner)) as vulkan:
        vulkan.open(vulkan.gpus()[owner.device.interop(NAME).index])
        yield vulkan


def probe(bench: Bench) -> InteropDevice:
    """Find the Vulkan device that has the CL device's UUID, in one trial.

    The answer's `extensions` are those that the CL device lists once the layer is wrapped, each
    also as "NAME REVISION". So an emulation can show its own to these families alone.
    """
    with closing(new_layer(bench)) as vulkan:
        listed = {*_ask(bench, CL.DEVICE_EXTENSIONS).text.split(), *bench.device.assumed}
        if listed.isdisjoint((MEMORY_FD, SEMAPHORE_FD)):
            return InteropDevice(problem=f"neither {MEMORY_FD} nor {SEMAPHORE_FD} is listed")
        try:
            gpus = vulkan.gpus()
        except OSError:
            return InteropDevice(problem=_NO_LOADER)
        if not gpus:
            return InteropDevice(problem=_NO_DRIVER)
        # Not by the driver's UUID too: NVIDIA's is not the same in both APIs.
        uuid = bytes(_ask(bench, CL.DEVICE_UUID_KHR))
        gpu = next((each for each in gpus if each.uuid == uuid), None)
        if gpu is None:
            others = ", ".join(f"{each.name} has {each.uuid.hex()}" for each in gpus)
            ours = f"the UUID {uuid.hex()}" if uuid else "no CL_DEVICE_UUID_KHR"
            return InteropDevice(problem=f"the device has {ours}, and {others}")
        versions = _ask(bench, CL.DEVICE_EXTENSIONS_WITH_VERSION).name_versions
        listed |= {f"{name} {'.'.join(map(str, revision))}" for name, revision in versions}
        found = replace(
            bench.device.interop(NAME),
            index=gpus.index(gpu),
            renderer=gpu.name,
            version=gpu.version,
            extensions=frozenset(listed),
        )
        if gpu.version < (1, 2):
            return replace(found, problem=f"{gpu.name} lacks Vulkan 1.2")
        try:
            vulkan.open(gpu)
        except vk.VkError as error:
            return replace(found, problem=f"{gpu.name} does not open: {type(error).__name__}")
        return replace(found, shares=True, problem="")


def _ask(bench: Bench, query: int) -> Answer:
    with suppress(CLError):
        return bench.call.info("clGetDeviceInfo", bench.device_id, query)
    return Answer()


@cache
def lists(name: str, since: str = "") -> Requirement:
    """The device shares with Vulkan and lists the extension, of that revision or a later one."""

    def missing(device: Device) -> str | None:
        if problem := shares_with(NAME).missing(device):
            return problem
        listed = device.interop(NAME).extensions
        # `clcheck coverage` goes by the first look, and so counts nothing that is emulated.
        if name not in device.extensions and name not in listed:
            return f"needs {name}"
        told = next((each.split()[1] for each in listed if each.startswith(f"{name} ")), "")
        if since and _numbers(told) < _numbers(since):
            return f"needs {name} {since} or later; the device has {told or 'no version of it'}"
        return None

    return Requirement(missing, interop=NAME)


def _numbers(revision: str) -> list[int]:
    return [int(each) for each in revision.split(".") if each]


MEMORY = (lists("cl_khr_external_memory"), lists(MEMORY_FD))
SEMAPHORES = (lists("cl_khr_external_semaphore"), lists(SEMAPHORE_FD))
