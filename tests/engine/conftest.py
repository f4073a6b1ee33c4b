import subprocess
import textwrap
import time

import pytest

from harness import library


@pytest.fixture
def clcheck(clcheck):
    return clcheck.install("unruly")


PLUGIN = """
import contextlib, ctypes, os, signal, sys, threading, time
from pathlib import Path
import numpy as np
from clcheck import *

family = Family("s")
case = family.case
def clcheck_families(): return family
def clcheck_provide(name): return contextlib.ExitStack() if name == "exits" else None
def at_tear_down(rig, *call): rig.resource("exits").callback(*call)
def passes(rig=None): expect(True, "")
def segfault(*_): ctypes.string_at(0)
def wait_for(name):
    while not Path(name).exists(): time.sleep(0.01)
"""


@pytest.fixture
def given(clcheck):
    """Installs the family `s` with these cases, and returns the command."""
    return lambda cases: clcheck.install("scripted", PLUGIN + textwrap.dedent(cases))


@pytest.fixture
def start(clcheck):
    """Starts a run in the background, and returns it once it has made the named file."""
    started = []

    def start(*arguments, until, **more):
        (clcheck.folder / until).unlink(missing_ok=True)
        command = clcheck.command("run", "-j", 1, *arguments, "--icd", library("embedded"))
        more = {"stdout": subprocess.DEVNULL} | more
        run = subprocess.Popen(command, cwd=clcheck.folder, env=clcheck.environment, **more)
        started.append(run)
        while not (clcheck.folder / until).exists():
            assert run.poll() is None
            time.sleep(0.02)
        return run

    yield start
    for run in started:
        run.kill()
        run.wait()


@pytest.fixture
def blocked(clcheck, start):
    """Starts a run, and returns it with its worker's pids once `flow.blocks` is under way."""
    return lambda *words: (
        start(*words, until="pids"),
        (clcheck.folder / "pids").read_text().split(),
    )
