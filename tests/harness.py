"""`clcheck.testing` with the project's own drivers and their baselines."""

import os
from pathlib import Path

import pytest

from clcheck import Status, testing
from drivers import DRIVERS, ENVIRONMENT

TESTS = Path(__file__).parent
# .ci/run names the drivers and tools that it installed: those may not be skipped.
REQUIRED = os.environ.get("CLCHECK_REQUIRE", "").split()


def need(name, present):
    """Skip the test if something is missing, or fail it if that thing is required."""
    if not present:
        (pytest.fail if name in REQUIRED else pytest.skip)(f"{name} is not installed")


def library(driver):
    """The driver's ICD library."""
    found = DRIVERS[driver].library
    need(driver, found)
    return found


class Clcheck(testing.Clcheck):
    """The command, on a driver of scripts/drivers.py. It can import the modules of tests/."""

    def __init__(self, folder):
        super().__init__(folder)
        self.environment |= ENVIRONMENT
        self.environment["PYTHONPATH"] += f"{os.pathsep}{TESTS}"

    def run(self, *arguments, driver="embedded", **more):
        """`clcheck run` on one driver. gdb takes a second for each crash, so a test has to ask."""
        if "--native-stacks" not in arguments:
            arguments = (*arguments, "--native-stacks", 0)
        return super().run(*arguments, "--icd", library(driver), **more)

    def run_with_baseline(self, *arguments, driver="embedded", **more):
        """`clcheck run` with the driver's baseline."""
        library(driver)
        return self.run(*arguments, *DRIVERS[driver].expectations, driver=driver, **more)

    def holds_baseline(self, *arguments, driver="embedded", **more):
        """Assert that the driver fails what its baseline lists and nothing else.

        Of a version that has no baseline, only that no case of ours breaks.
        """
        run = self.run_with_baseline(*arguments, driver=driver, **more)
        assert run.code in ((0,) if DRIVERS[driver].expectations else (0, 1)), run.text
        assert not [each for each in run.results.values() if each.status is Status.ERROR], run.text
        return run
