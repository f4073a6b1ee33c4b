"""The runtime under real use: shared memory, command buffers, threads, leaks and command graphs."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from typing import Any

from clcheck import ChildWorker, Family

CHILD = "runtime.child"
# Each family under `runtime`, and the module whose `FAMILIES` has it.
_MODULES = {
    "absent": "absent",
    "built_in_kernels": "built_in_kernels",
    "command_buffers": "command_buffers.cases",
    "deprecated": "deprecated",
    "device_addresses": "device_addresses",
    "device_enqueue": "device_enqueue",
    "failure": "failure",
    "graphs": "graphs.cases",
    "host_access": "host_access",
    "identity": "identity",
    "il": "il.cases",
    "image_views": "image_views",
    "leaks": "leaks",
    "mutable_dispatch": "command_buffers.mutable",
    "pipes": "pipes",
    "queues": "queues",
    "semaphores": "semaphores",
    "sub_devices": "sub_devices",
    "sub_groups": "sub_groups",
    "svm": "shared_memory",
    "threads": "threads",
    "timers": "timers",
    "usm": "shared_memory",
}


def clcheck_families() -> Iterator[Family]:
    """One for each area."""
    for name, module in _MODULES.items():
        yield Family.imported(f"runtime.{name}", f"{__name__}.{module}")


def clcheck_provide(name: str) -> AbstractContextManager[Any] | None:
    """The process in which graphs are played."""
    return closing(ChildWorker()) if name == CHILD else None
