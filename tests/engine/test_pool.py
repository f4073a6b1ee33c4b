"""The pool's state machine, with scripted workers: no process, no driver and no clock."""

import signal
from argparse import Namespace
from collections import Counter, deque
from types import MappingProxyType, SimpleNamespace
from unittest import mock

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck import Batch, Config, Result, SetupError, Status
from clcheck.engine.schedule import pool, slot
from clcheck.engine.schedule.batches import TearDown
from clcheck.engine.worker.evidence import Evidence
from clcheck.engine.worker.protocol import BEGUN, Job
from clcheck.kit.findings import Problem, Progress
from clcheck.results.result import BESIDE_A_HANG, HEALTH, TEAR_DOWN

TIMEOUT = 20
MOST_SECONDS = 10_000  # a pool that is still at work by then never ends
# What a job can come to, with the status that its worker reports, if it lives to do so.
OUTCOMES = {
    "pass": Status.PASS,
    "fail": Status.FAIL,
    "error": Status.ERROR,
    "taint": Status.FAIL,  # and the process is unfit for another case
    "pass_then_die": Status.PASS,
    "crash": None,
    "hang": None,
}


@attrs.define(eq=False)
class Attempt:
    """One run of a job, on the machine's clock."""

    id: str
    worker: int
    outcome: str
    began: int
    due: int
    ended: int | None = None

    def overlaps(self, other):
        return self is not other and self.began < other.ended and other.began < self.ended


class ScriptedWorker:
    """Stands in for `process.Worker`, and for the loop of worker/__main__.py behind it."""

    garbage = ""
    matches = MappingProxyType({})
    trap = SimpleNamespace(cause=None, release=lambda: None)

    def __init__(self, machine):
        self.machine, self.number = machine, len(machine.workers)
        self.exit_status, self.is_closed = None, False
        self.jobs, self.messages, self.attempt = deque(), [], None

    @property
    def stopwatch(self):
        return self.machine.now

    def send(self, jobs):
        assert not self.is_closed
        assert not self.attempt, "a worker reads only when it has finished its list"
        if self.exit_status is None:
            self.jobs = deque(jobs)
            self.messages.append(BEGUN)
            self.begin()

    def receive(self):
        messages, self.messages = self.messages, []
        return messages

    def next_output(self):
        return ""

    def is_looked_at(self):
        return False

    def evidence(self):
        return Evidence()

    def is_overdue(self, seconds_late):
        return seconds_late > 0

    def close(self):
        assert not self.is_closed
        self.is_closed = True
        self.exit(-signal.SIGKILL)

    def exit(self, status):
        if self.attempt:
            self.attempt.ended, self.attempt = self.machine.now, None
        if self.exit_status is None:
            self.exit_status = status

    def begin(self):
        if self.jobs:
            self.attempt = self.machine.attempt(self.jobs.popleft().id, self.number)

    def work(self):
        while (
            self.attempt and self.attempt.outcome != "hang" and self.attempt.due <= self.stopwatch
        ):
            id, outcome = self.attempt.id, self.attempt.outcome
            if outcome == "crash":
                return self.exit(-signal.SIGSEGV)
            self.attempt.ended, self.attempt = self.machine.now, None
            status = OUTCOMES[outcome]
            symptoms = ("wrong",) if status is Status.FAIL else ()
            if status.went_wrong:
                problem = Problem(status, outcome, symptoms)
                self.messages.append(Progress("", "", outcome == "taint", problem))
            self.messages.append(Result(id, status, outcome, fingerprint=symptoms))
            if outcome == "pass_then_die":
                self.exit(-signal.SIGSEGV)
            elif id == TEAR_DOWN:
                self.exit(0)
            elif not status.went_wrong:
                self.begin()
        return None


class Machine:
    """Runs a pool to its end. The script gives each id's attempts in turn; all others pass.

    An attempt is an outcome and its seconds, such as "fail 3"; 1 second if none are given.
    """

    def __init__(self, script=(), workers=2, health_check="a small kernel", can_start=True):
        self.script = {id: deque(attempts) for id, attempts in dict(script).items()}
        self.config = Config(Namespace(jobs=workers, timeout=None, wrap=None))
        self.device = SimpleNamespace(name="the device", health_check=health_check)
        self.can_start = can_start
        self.now, self.workers, self.attempts, self.events = 0, [], [], []
        self.reported_at = {}

    def run(self, *batches, stopped=lambda: False, source=None):
        with (
            mock.patch.object(slot, "start_worker", self.start_worker),
            mock.patch.object(pool, "wait_for_any", self.tick),
        ):
            running = pool.Pool(self.config, self.device, source or batches, mark_tear_downs=True)
            try:
                for event in running.run(stopped):
                    self.events.append(event)
                    if isinstance(event, Result):
                        self.reported_at[event.id] = self.now
            finally:
                assert all(worker.is_closed for worker in self.workers)
        return self

    def start_worker(self, config, opening, fresh):
        self.workers.append(ScriptedWorker(self))
        assert sum(not worker.is_closed for worker in self.workers) <= config.option.jobs
        if not self.can_start:
            self.workers[-1].exit(1)
        return self.workers[-1]

    def tick(self, workers):
        self.now += 1
        assert self.now < MOST_SECONDS
        for worker in self.workers:
            worker.work()

    def attempt(self, id, worker):
        planned = self.script.get(id)
        outcome, _, seconds = (planned.popleft() if planned else "pass").partition(" ")
        self.attempts.append(Attempt(id, worker, outcome, self.now, self.now + int(seconds or 1)))
        return self.attempts[-1]

    @property
    def results(self):
        return [event for event in self.events if isinstance(event, Result)]

    @property
    def statuses(self):
        """By id. No id has two."""
        assert len({result.id for result in self.results}) == len(self.results)
        return {result.id: str(result.status) for result in self.results}

    @property
    def histories(self):
        """What each worker ran."""
        return [
            " ".join(a.id.removeprefix("clcheck.") for a in self.attempts if a.worker == number)
            for number in range(len(self.workers))
        ]

    def result(self, id):
        return next(result for result in self.results if result.id == id)

    def tries(self, id):
        return [attempt for attempt in self.attempts if attempt.id == id]

    def beside(self, attempt):
        return [other.id for other in self.attempts if attempt.overlaps(other)]


def batch(ids, expected=(), **kind):
    return Batch(tuple(Job(id, TIMEOUT, expected) for id in ids.split()), **kind)


# Handing out


def test_workers_share_the_batches_and_are_kept_until_none_is_left():
    machine = Machine().run(batch("a b c"), batch("d"), batch("e"))
    assert machine.statuses == dict.fromkeys("abcde", "pass")
    assert machine.histories == ["a b c tear_down", "d e tear_down"]


def test_a_batch_is_taken_only_when_a_worker_is_free():
    machine, taken_at = Machine({"a": ["pass 5"], "b": ["pass 9"]}), []

    def source():
        for id in "abc":
            taken_at.append(machine.now)
            yield batch(id)

    machine.run(source=source())
    assert taken_at == [0, 0, 5]


def test_a_batch_that_runs_alone_waits_for_the_others_and_they_for_it():
    script = {"a": ["pass 5"], "alone": ["pass 5"]}
    machine = Machine(script).run(batch("a"), batch("alone", alone=True), batch("b"))
    assert [machine.tries(id)[0].began for id in ("a", "alone", "b")] == [0, 5, 10]


def test_no_worker_tears_the_device_down_beside_a_batch_that_runs_alone():
    machine = Machine().run(batch("a"), batch("b"), batch("alone", alone=True))
    assert machine.beside(machine.tries("alone")[0]) == []


def test_the_rest_of_a_batch_still_runs_alone_after_a_crash():
    machine = Machine({"a": ["crash"]}).run(batch("a b", alone=True), batch("c"))
    assert machine.statuses == {"a": "crash", "b": "pass", "c": "pass"}
    assert [machine.beside(machine.tries(id)[0]) for id in (HEALTH, "b")] == [[], []]


def test_a_fresh_process_runs_one_case():
    machine = Machine(workers=1).run(batch("a"), batch("fresh", fresh_process=True), batch("b"))
    assert machine.histories == ["a tear_down", "fresh tear_down", "b tear_down"]


def test_a_fresh_process_takes_an_empty_slot_before_that_of_a_running_worker():
    first, fresh = batch("a", alone=True), batch("fresh", fresh_process=True)
    machine = Machine().run(first, fresh, batch("b"))
    assert machine.histories == ["a b tear_down", "fresh tear_down"]


def test_a_case_in_a_fresh_process_answers_for_its_tear_down():
    machine = Machine({TEAR_DOWN: ["crash"]}).run(batch("fresh", fresh_process=True))
    assert machine.statuses == {"fresh": "crash"}
    assert "while it tore the device down" in machine.result("fresh").message


# Failures beside other jobs


def test_a_failure_is_held_until_the_jobs_beside_it_have_ended():
    machine = Machine({"a": ["fail"], "b": ["pass 7"], "c": ["pass 7"]})
    machine.run(batch("a"), batch("b c"))
    assert machine.statuses == {"a": "fail", "b": "pass", "c": "pass"}
    assert machine.reported_at["a"] == 7


@pytest.mark.parametrize(("outcome", "expected"), [("fail", ("wrong",)), ("error", ())])
def test_a_known_failure_or_an_error_is_not_held(outcome, expected):
    machine = Machine({"a": [outcome], "b": ["hang"]}).run(batch("a", expected), batch("b"))
    assert (machine.reported_at["a"], len(machine.tries("a"))) == (1, 1)


@pytest.mark.parametrize("seconds", [2, TIMEOUT + 3], ids=["before_it_ends", "after_it_ends"])
@pytest.mark.parametrize(("again", "status"), [("pass", "warn"), ("fail", "fail")])
def test_a_failure_beside_a_hang_runs_again_alone(seconds, again, status):
    machine = Machine({"a": [f"fail {seconds}", again], "b": ["hang"]})
    machine.run(Batch((Job("a", 2 * TIMEOUT),)), batch("b"))
    assert machine.statuses == {"a": status, "b": "timeout"}
    assert f"{BESIDE_A_HANG}: fail, fail" in machine.result("a").message
    assert machine.beside(machine.tries("a")[1]) == []


def test_a_failure_that_began_after_a_hang_stands():
    machine = Machine({"a": ["pass 25"], "c": ["fail"], "b": ["hang"]})
    machine.run(Batch((Job("a", 30), Job("c", 30))), batch("b"))
    assert (machine.statuses["c"], len(machine.tries("c"))) == ("fail", 1)


def test_of_two_hangs_together_the_innocent_one_is_cleared():
    machine = Machine({"a": ["hang", "hang"], "b": ["hang"]}).run(batch("a"), batch("b"))
    assert machine.statuses == {"a": "timeout", "b": "warn"}


def test_a_hang_that_the_baseline_expects_is_cut_short():
    machine = Machine({"a": ["hang"]}).run(batch("a", expected=("TIMEOUT",)))
    assert machine.statuses == {"a": "timeout"}
    assert machine.reported_at["a"] <= TIMEOUT / 2


# Workers and the device's health


@pytest.mark.parametrize(
    ("script", "status", "histories"),
    [
        ({"b": ["crash"]}, "crash", ["a b", "health c tear_down"]),
        ({"b": ["hang"]}, "timeout", ["a b", "health c tear_down"]),
        ({"b": ["fail"]}, "fail", ["a b health c tear_down"]),
        ({"b": ["taint"]}, "fail", ["a b tear_down", "health c tear_down"]),
        ({"b": ["fail"], HEALTH: ["fail"]}, "fail", ["a b health tear_down", "health c tear_down"]),
        ({"b": ["fail"], HEALTH: ["hang"]}, "fail", ["a b health", "health c tear_down"]),
    ],
)
def test_one_fault_gives_one_failure(script, status, histories):
    machine = Machine(script, workers=1).run(batch("a b c"))
    assert machine.statuses == {"a": "pass", "b": status, "c": "pass"}
    assert machine.result("b").previous == ("a",)
    assert machine.histories == histories


def test_a_tainted_worker_that_ran_nothing_else_is_killed():
    machine = Machine({"a": ["taint"]}, workers=1).run(batch("a b"))
    assert machine.histories == ["a", "health b tear_down"]


def test_a_known_wrong_answer_costs_no_health_check():
    machine = Machine({"a": ["fail"]}, workers=1).run(batch("a b", expected=("wrong",)))
    assert machine.histories == ["a b tear_down"]


def test_contexts_that_outlive_a_known_failure_take_the_health_check():
    jobs = tuple(
        job._replace(keeps_resources=True) for job in batch("a b", expected=("wrong",)).jobs
    )
    machine = Machine({"a": ["fail"], HEALTH: ["fail"]}, workers=1).run(Batch(jobs))
    assert machine.histories == ["a health tear_down", "health b tear_down"]


def test_a_device_that_never_passed_a_health_check_is_given_none():
    machine = Machine({"a": ["fail"], "b": ["crash"]}, workers=1, health_check="")
    assert machine.run(batch("a b c")).histories == ["a b", "c tear_down"]


def test_a_death_between_batches_is_blamed_on_no_case():
    machine = Machine({"b": ["pass_then_die"]}, workers=1)
    machine.run(batch("a b"), batch("c"))
    assert machine.statuses == {"a": "pass", "b": "pass", TEAR_DOWN: "crash", "c": "pass"}
    assert "between cases" in machine.result(TEAR_DOWN).message


def test_a_worker_that_cannot_start_stops_the_run():
    with pytest.raises(SetupError, match="exited with code 1 before it had started"):
        Machine(can_start=False).run(batch("a"))


def test_a_failed_health_check_is_repeated_with_the_other_workers_stopped():
    script = {"a": ["crash"], HEALTH: ["fail"], "b": ["pass 9"], "d": ["fail"]}
    machine = Machine(script, workers=3).run(batch("a"), batch("b c"), batch("d"))
    assert machine.statuses == {"a": "crash", "b": "pass", "c": "pass", "d": "warn"}
    assert machine.beside(machine.tries(HEALTH)[1]) == []
    assert [len(machine.tries(id)) for id in "abcd"] == [1, 2, 1, 2]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_lost_device_stops_the_run_and_only_its_cause_is_blamed(workers):
    machine = Machine({"a": ["crash"], HEALTH: ["fail"] * workers, "b": ["pass 9"]}, workers)
    with pytest.raises(SetupError, match="the device no longer works after a: a small kernel gave"):
        machine.run(batch("a"), batch("b"))
    assert machine.statuses == {"a": "crash"}


# Tear-downs and stops


@pytest.mark.parametrize(
    ("outcome", "status"),
    [("fail", "fail"), ("crash", "crash"), ("hang", "timeout"), ("pass_then_die", "crash")],
)
def test_a_tear_down_is_reported_only_if_it_goes_wrong(outcome, status):
    machine = Machine({TEAR_DOWN: [outcome]}, workers=1).run(batch("a"))
    assert machine.statuses == {"a": "pass", TEAR_DOWN: status}


def test_a_tear_down_is_marked_at_its_beginning_and_its_end():
    marks = [event for event in Machine().run(batch("a b")).events if isinstance(event, TearDown)]
    assert [(mark.after, mark.is_over) for mark in marks] == [
        (("a", "b"), False),
        (("a", "b"), True),
    ]


def test_a_stop_kills_the_workers_and_reports_what_was_held():
    machine = Machine({"a": ["fail"], "b": ["hang"]})
    machine.run(batch("a"), batch("b c"), stopped=lambda: machine.now >= 3)
    assert (machine.statuses, machine.now) == ({"a": "fail"}, 3)


# Any schedule, and any outcomes

ATTEMPTS = st.lists(
    st.builds("{} {}".format, st.sampled_from(list(OUTCOMES)), st.sampled_from([0, 1, 2, 5, 19])),
    max_size=3,
)


@st.composite
def schedules(draw):
    """Batches, and a script for their jobs and for the pool's own."""
    batches = []
    for number in range(draw(st.integers(1, 7))):
        fresh, alone = (draw(st.integers(0, 3)) == 3 for _ in range(2))
        ids = [f"{number}.{n}" for n in range(1 if fresh else draw(st.integers(1, 3)))]
        repeats = 1 if fresh else draw(st.integers(1, 2))
        expected = draw(st.sampled_from([(), (), ("wrong",), ("TIMEOUT",)]))
        batches.append(batch(" ".join(ids * repeats), expected, fresh_process=fresh, alone=alone))
    ids = sorted({job.id for each in batches for job in each.jobs})
    return batches, {id: draw(ATTEMPTS) for id in (*ids, HEALTH, TEAR_DOWN)}


@settings(max_examples=300)
@given(schedules(), st.integers(1, 4), st.sampled_from(["a small kernel", ""]))
def test_any_run_ends_with_one_result_for_each_job(schedule, workers, health_check):
    """`Machine` itself holds that the run ends, and that no worker is left."""
    batches, script = schedule
    machine = Machine(script, workers, health_check)
    jobs = Counter(job.id for each in batches for job in each.jobs)
    try:
        machine.run(*batches)
        is_lost = False
    except SetupError as error:
        is_lost = True
        assert "no longer works" in str(error)
        assert machine.beside(machine.tries(HEALTH)[-1]) == []

    results = Counter(result.id for result in machine.results if result.id != TEAR_DOWN)
    assert results <= jobs if is_lost else results == jobs
    for each in batches:
        for attempt in (attempt for job in each.jobs for attempt in machine.tries(job.id)):
            if each.alone:
                assert machine.beside(attempt) == []
            if each.fresh_process:
                assert machine.histories[attempt.worker] in (attempt.id, f"{attempt.id} tear_down")
    for result in machine.results:
        if result.status is Status.PASS:
            assert any(each.outcome.startswith("pass") for each in machine.tries(result.id))
