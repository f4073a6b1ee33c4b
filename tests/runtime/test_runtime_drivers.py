"""The family on real drivers. test_scripts.py runs its quick level on the embedded one."""

import re

import pytest

from faults import catalogue
from runtime import semaphores

pytestmark = pytest.mark.slow

# What each driver has and the embedded one lacks.
AREAS = {
    "pocl": ["command_buffers.captured", "command_buffers.command", "command_buffers.state"],
    "pocl7": ["device_addresses", "mutable_dispatch", "il", "built_in_kernels", "svm.*.system"],
    "intel": [
        *("command_buffers", "device_enqueue", "il", "image_views", "mutable_dispatch", "pipes"),
        *("sub_groups", "timers", "usm"),
    ],
    "rusticl": ["absent", "graphs.threads"],
}


@pytest.mark.parametrize("name", AREAS)
def test_a_driver_holds_its_baseline(clcheck, name):
    patterns = [f"runtime.{area}" for area in AREAS[name]]
    run = clcheck.holds_baseline(*patterns, "-j", 1, driver=name)
    assert list(run.statuses.values()).count("pass") > 5


def test_a_failing_graph_is_shrunk_to_what_matters(clcheck):
    fault = catalogue()["runtime_commands.long_pattern_cut_short"]
    case = "runtime.graphs.queues.mixed.buffers"
    message = clcheck.run(case, "-j", 1, fault=fault.inject).results[case].message
    steps = re.findall(r"^\d+\. .* queue \d: (\w+)", message, re.M)
    assert steps[0] == "FillBuffer"
    assert len(steps) <= 3, message


SEMAPHORES = [f"runtime.semaphores.{name}" for name in ("orders", "several", "relay", "payload")]


@pytest.mark.parametrize(
    ("fault", "failing"),
    [
        (None, set()),
        (semaphores.signal_comes_at_once, {"several.first", "several.last"}),
        (
            semaphores.wait_does_not_wait,
            {"orders.in_order", "orders.out_of_order", "several.first", "several.last", "payload"},
        ),
        (semaphores.only_the_first_is_awaited, {"several.last"}),
    ],
)
def test_semaphores(clcheck, fault, failing):
    flags = (*SEMAPHORES, "-j", 1)
    run = clcheck.run(*flags, simulate=semaphores.with_semaphores, fault=fault, driver="intel")
    assert len(run.statuses) == 6
    wrong = {
        id.removeprefix("runtime.semaphores.") for id, s in run.statuses.items() if s != "pass"
    }
    assert wrong >= failing if fault else not wrong, run.text
