import subprocess
import time

import pytest

from harness import library


@pytest.fixture
def clcheck(clcheck):
    return clcheck.install("unruly")


@pytest.fixture
def blocked(clcheck):
    """Starts a run, and returns it with its worker's pids once `flow.blocks` is under way."""
    started = []

    def start(*arguments):
        pids = clcheck.folder / "pids"
        pids.unlink(missing_ok=True)
        command = clcheck.command("run", *arguments, "-j", 1, "--icd", library("embedded"))
        run = subprocess.Popen(
            command, cwd=clcheck.folder, env=clcheck.environment, stdout=subprocess.DEVNULL
        )
        started.append(run)
        while not pids.exists():
            assert run.poll() is None
            time.sleep(0.02)
        return run, pids.read_text().split()

    yield start
    for run in started:
        run.kill()
        run.wait()
