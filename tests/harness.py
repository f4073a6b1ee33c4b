"""Runs the real `clcheck` command on real drivers, and reads what it left."""

import os
import subprocess
import sys
import textwrap
from functools import cached_property
from pathlib import Path

import pytest

from clcheck import Run, Status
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


class Finished:
    """A command that has ended."""

    def __init__(self, process, folder):
        self.code = process.returncode
        self.stdout = process.stdout
        self.text = process.stdout + process.stderr
        self.folder = folder

    @cached_property
    def results(self):
        """By case id."""
        return {result.id: result for result in Run.load(self.folder).results()}

    @property
    def statuses(self):
        return {id: str(result.status) for id, result in self.results.items()}


class Clcheck:
    """The command, working in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        self._site = folder / "site"
        self.environment = os.environ | ENVIRONMENT
        self.environment["PYTHONPATH"] = os.pathsep.join([str(self._site), str(TESTS)])

    def install(self, module, source=None):
        """Make a module a plugin, with the metadata that pip would write; returns self."""
        metadata = self._site / f"{module}-1.0.dist-info"
        metadata.mkdir(parents=True, exist_ok=True)
        (metadata / "METADATA").write_text(f"Name: {module}-dist\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[clcheck]\n{module} = {module}\n")
        if source is not None:
            (self._site / f"{module}.py").write_text(textwrap.dedent(source))
        return self

    def command(self, *arguments):
        return [sys.executable, "-m", "clcheck", *map(str, arguments)]

    def __call__(self, *arguments, env=None, timeout=900, under=()):
        """Run any command; `under` has the words of a program that starts it."""
        words = [*under, *self.command(*arguments)]
        process = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment | (env or {}),
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        out = words[words.index("--out") + 1] if "--out" in words else "results"
        return Finished(process, self.folder / out)

    def run(self, *arguments, driver="embedded", **more):
        """`clcheck run` on one driver."""
        return self("run", *arguments, "--icd", library(driver), **more)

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
