"""clcheck.kit.races: on a real driver, on a faulty one, and against a scripted clock."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck import Failure
from clcheck.kit import races
from clcheck.kit.races import rounds

PLUGIN = """
import numpy as np
from clcheck import CL, Failure, Family, expect, expect_equal
from clcheck.kit import races

family = Family("acme")

def read_behind_a_gate(rig, cl):
    gate, host = cl.user_event(), np.zeros(64, np.uint8)
    read = (cl.queue, cl.buffer(~host), CL.FALSE, 0, host.size, host)
    return gate, host, rig.call.enqueue("clEnqueueReadBuffer", *read, wait=[gate])

@family.case("held")
def held(rig):
    gate, _, event = read_behind_a_gate(rig, rig.cl)
    races.expect_held(rig, gate, event)

@family.case("opened")
def opened(rig):
    gate, _, event = read_behind_a_gate(rig, rig.cl)
    early = rig.cl.status(event) == CL.COMPLETE
    with races.open_later(rig, gate, 0.01) as flag:
        rig.cl.wait(event)
        expect(flag.is_set() and not early, "expected it to wait")

@family.case("terminated", fresh_process=True)
def terminated(rig):
    gate, host, event = read_behind_a_gate(rig, rig.new_context())
    rig.call.clSetUserEventStatus(gate, -1)
    races.expect_terminated(rig, event, host.copy, "the target")

@family.case("callback")
def callback(rig):
    event, seen = rig.cl.user_event(), races.Callbacks.for_events(rig)
    rig.call.clSetEventCallback(event, CL.COMPLETE, seen.function, 7)
    rig.call.clSetUserEventStatus(event, CL.COMPLETE)
    expect_equal(seen.wait(1, SECONDS), [(event, CL.COMPLETE, 7)], "the callback's arguments")

@family.case("opens_whatever_happens")
def opens_whatever_happens(rig):
    def fail():
        raise Failure("on the gate's thread")

    gate = rig.cl.user_event()
    with races.open_later(rig, gate, 0, before=fail):
        rig.cl.wait(gate)

@family.case("race.{open_from}", open_from=[0, 100, 1000])
def race(rig, open_from):
    expect(True, "")
    races.race(rig, lambda seconds: 1000 * seconds > open_from)

def clcheck_families():
    return [family]

SECONDS = 30
"""
FAULTS = """
SECONDS = 0.01

def clcheck_wrap_api(api):
    @api.wraps("clEnqueueReadBuffer")
    def read_at_once(inner, queue, buffer, blocking, offset, size, host, waits, wait, event):
        return inner(queue, buffer, CL.TRUE, offset, size, host, 0, 0, event)

    api.wraps("clSetEventCallback")(lambda *_: CL.SUCCESS)
"""
CHECKS = [f"acme.{id}" for id in ("held", "opened", "terminated", "callback")]


def test_a_correct_driver_is_not_blamed(clcheck):
    results = clcheck.install("acme", PLUGIN).run("acme", "-j", 1, driver="pocl7").results
    assert not [id for id in CHECKS if results[id].status.went_wrong]
    assert results["acme.opens_whatever_happens"].message == "on the gate's thread"
    raced = [results[f"acme.race.{ms}"] for ms in (0, 100, 1000)]
    assert [str(each.status) for each in raced] == ["pass", "pass", "warn"]
    assert [each.measures[0].value for each in raced] == [2, 2, 0]
    assert raced[1].measures[0].at == "of 5, the last of 120 ms or more"


def test_a_driver_that_ignores_gates_and_callbacks_fails(clcheck):
    run = clcheck.install("acme", PLUGIN + FAULTS).run(*CHECKS, "-j", 1)
    assert {id: list(result.fingerprint) for id, result in run.results.items()} == {
        "acme.held": ["expected it to wait for the user event, got the status #"],
        "acme.opened": ["expected it to wait"],
        "acme.terminated": ["the target: wrong values"],
        "acme.callback": ["expected # callbacks in # s, got #"],
    }


def test_polling_ends_with_the_answer_or_the_deadline():
    looks = iter(range(100))
    races.expect_soon(lambda: next(looks) > 2, "the fourth look")
    with pytest.raises(Failure, match="expected an end, but it had not come after 0 s"):
        races.expect_soon(lambda: False, "an end", seconds=0)


@given(takes=st.floats(1e-6, 0.4))
def test_a_hold_outlasts_the_command_that_it_was_made_for(takes):
    assert races.outlasts(races.hold_time(takes), takes)
    assert not races.outlasts(2 * takes, takes)


@given(spin=st.floats(1e-9, 1e-4), overhead=st.floats(0, 2e-3), stalls=st.sets(st.integers(0, 9)))
def test_calibration_fits_any_device(spin, overhead, stalls):
    now, lengths = 0.0, []

    def work(spins):
        nonlocal now
        stalled = len(lengths) in stalls and len(lengths) % 3  # never three in a row
        lengths.append(spins * spin)
        now += spins * spin + overhead + (1 if stalled else 0)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rounds, "time", SimpleNamespace(perf_counter=lambda: now))
        spins = races.calibrate(object(), races.BUSY_SECONDS, work)
    assert spins * spin > races.BUSY_SECONDS / 2
    assert max(lengths) <= races.BUSY_SECONDS * 1.05  # no try comes near a watchdog


@given(first=st.integers(0, 20), second=st.integers(0, 20))
def test_watching_blames_only_a_wrong_order(first, second):
    looks = iter(range(100))

    def watch():
        races.expect_not_before(lambda: next(looks) >= second, lambda: next(looks) >= first, "")

    if second >= first:
        watch()
    elif second < first - 2:
        with pytest.raises(Failure):
            watch()
