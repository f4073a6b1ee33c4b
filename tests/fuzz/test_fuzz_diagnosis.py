"""What a case makes of a failure, on drivers that are scripts."""

from argparse import Namespace

import pytest

from clcheck import Failure
from clcheck_fuzz import check
from clcheck_fuzz.generator import Target, generate
from clcheck_fuzz.trial import TIMEOUT, WRONG_VALUES, Fault

SAMPLE = generate("barriers", 0, Target())


class Scene:
    """Both the rig and the child. `driver(scene, sample)` gives a symptom and a CPU time."""

    def __init__(self, monkeypatch, driver, known=(), id="fuzz.barriers.0"):
        self.id, self.output, self.calls, self.builds = id, "", 0, 0
        self.config = Namespace(option=Namespace(fuzz_timeout=20, fuzz_reduce=100))
        self.files, self.warnings, self.notes, self.measures = {}, [], [], {}
        self.attach, self.measure = self.files.__setitem__, self.measures.__setitem__
        self.warn, self.note, self.is_known = self.warnings.append, self.notes.append, known.count
        self.driver, self.symptom = driver, None
        monkeypatch.setattr(check, "attempt", self.attempt)
        try:
            check.check(self, self, SAMPLE)
        except Failure as failure:
            self.symptom = failure.symptoms[0]

    def close(self):
        self.calls = 0

    def attempt(self, rig, child, sample, seconds):
        symptom, self.cpu_seconds = self.driver(self, sample)
        self.calls, self.builds = self.calls + 1, self.builds + 1
        if self.cpu_seconds > seconds:
            symptom, self.calls = TIMEOUT, 0
        cause = "while building: an assertion" if symptom == "CRASH" else ""
        return symptom and Fault(symptom, cause, Failure(symptom, symptoms=[symptom]))


def barriers(sample):
    return sample.launch.source.count("barrier")


def test_a_hang_is_reduced_and_stays_a_hang(monkeypatch):
    scene = Scene(monkeypatch, lambda _, sample: (None, 1e9 if barriers(sample) else 0.1))
    assert scene.symptom == TIMEOUT and scene.measures["lines"] <= 15
    assert scene.notes[-1] == "group: TIMEOUT, with a barrier"


@pytest.mark.parametrize("whole", [8, 100])
def test_a_slow_compile_is_a_warning(monkeypatch, whole):
    scene = Scene(monkeypatch, lambda _, sample: (None, whole * (sample.lines / SAMPLE.lines) ** 2))
    assert scene.symptom is None and scene.warnings[0].startswith("a slow compile")


def test_a_failure_that_needs_a_used_process_is_a_warning(monkeypatch):
    scene = Scene(monkeypatch, lambda scene, _: (None if scene.builds else WRONG_VALUES, 0.1))
    assert scene.symptom is None and "passes in a fresh process" in scene.warnings[0]


def test_a_damaged_process_gives_no_false_reduction(monkeypatch):
    def driver(scene, sample):
        return (WRONG_VALUES if barriers(sample) or scene.calls > 4 else None), 0.1

    scene = Scene(monkeypatch, driver)
    assert scene.symptom == WRONG_VALUES and b"barrier(" in scene.files["reduced.cl"]
    assert scene.measures["lines"] <= 15


def test_a_reduction_keeps_its_symptom(monkeypatch):
    def driver(scene, sample):
        return (WRONG_VALUES if barriers(sample) else "CRASH"), 0.1

    assert b"barrier(" in Scene(monkeypatch, driver).files["reduced.cl"]


def test_a_known_failure_costs_one_build(monkeypatch):
    scene = Scene(monkeypatch, lambda *_: (WRONG_VALUES, 0.1), known=[WRONG_VALUES])
    assert (scene.symptom, scene.builds, list(scene.files)) == (WRONG_VALUES, 1, ["program.cl"])


def test_a_hunt_reduces_each_assertion_once(monkeypatch):
    monkeypatch.setattr(check, "_explained", {})
    first, second = (
        Scene(monkeypatch, lambda *_: ("CRASH", 0.1), id=f"fuzz.hunt.{n}") for n in (1, 2)
    )
    assert "reduced.cl" in first.files and second.builds == 2
    assert second.notes == [f"not reduced, since fuzz.hunt.1 was\n{first.notes[-1]}"]
