"""The family on real drivers. test_scripts.py runs its quick level on the embedded one."""

import ctypes
import re

import pytest

from drivers import DRIVERS
from faults.runtime_commands import long_pattern_cut_short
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
    # A version without a baseline may lack so little that most of `absent` skips.
    least = 10 if DRIVERS[name].expectations else 5
    assert list(run.statuses.values()).count("pass") > least


def test_a_failing_graph_is_shrunk_to_what_matters(clcheck):
    case = "runtime.graphs.queues.mixed.buffers"
    message = clcheck.run(case, "-j", 1, fault=long_pattern_cut_short).results[case].message
    steps = re.findall(r"^\d+\. .* queue \d: (\w+)", message, re.M)
    assert steps[0] == "FillBuffer"
    assert len(steps) <= 3, message


def breaks_the_process_after_a_wrong_fill(api):
    """As a stray write into the heap does: the next graph meets an error of Python's own."""
    long_pattern_cut_short(api)
    patterns = []

    @api.wraps("clEnqueueFillBuffer")
    def fill(inner, queue, buffer, pattern, size, *rest):
        patterns.append(ctypes.string_at(pattern, size))
        if size > 8 and patterns.count(patterns[-1]) > 1:
            raise SystemError("unknown opcode")
        return inner(queue, buffer, pattern, size, *rest)


def test_an_error_while_shrinking_does_not_lose_the_failure(clcheck):
    case = "runtime.graphs.queues.mixed.buffers"
    result = clcheck.run(case, "-j", 1, fault=breaks_the_process_after_a_wrong_fill).results[case]
    assert (result.status, *result.fingerprint) == ("fail", "wrong values"), result.message
    assert re.search("not shrunk: .*unknown opcode", result.message)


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
