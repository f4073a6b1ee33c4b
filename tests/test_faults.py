"""Each fault of the catalogue is caught by its case, and that case does not fail without it."""

import pytest

from faults import catalogue

pytestmark = pytest.mark.slow

FAULTS = catalogue()
SETUPS = sorted({(fault.family, fault.driver, fault.flags) for fault in FAULTS.values()})


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught(clcheck, name):
    fault = FAULTS[name]
    assert fault.caught_by in fault.caught(clcheck, fault.caught_by, "-j", 1)


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: "-".join([*setup[:2], *setup[2]]))
def test_catching_cases_hold_without_the_fault(clcheck, setup):
    cases = {f.caught_by for f in FAULTS.values() if (f.family, f.driver, f.flags) == setup}
    run = clcheck.run(*cases, *setup[2], "-j", 1, driver=setup[1])
    assert not [id for id in cases if run.results[id].status.went_wrong], run.text
