"""Each fault of the catalogue is caught by its case, and that case does not fail without it."""

import pytest

from faults import catalogue

pytestmark = pytest.mark.slow

FAULTS = catalogue()


def process_flag(fault):
    """The survey, the health checks and the worker are half the cost of a run of one case."""
    return "-j1" if fault.needs_worker else "--in-process"


def setup_of(fault):
    return fault.family, fault.driver, (*fault.flags, process_flag(fault))


SETUPS = sorted(set(map(setup_of, FAULTS.values())))


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught(clcheck, name):
    fault = FAULTS[name]
    assert fault.caught_by in fault.caught(clcheck, fault.caught_by, process_flag(fault))


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: "-".join([*setup[:2], *setup[2]]))
def test_catching_cases_hold_without_the_fault(clcheck, setup):
    cases = {fault.caught_by for fault in FAULTS.values() if setup_of(fault) == setup}
    run = clcheck.run(*cases, *setup[2], driver=setup[1])
    assert not [id for id in cases if run.results[id].status.went_wrong], run.text
