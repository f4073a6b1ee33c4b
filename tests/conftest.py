import os
import shutil
import subprocess

import pytest
from hypothesis import settings

from drivers import DRIVERS

pytest.register_assert_rewrite("harness")
from harness import Clcheck, library, need  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The tests start thousands of processes, in each of which numpy's idle threads would spin a while.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture
def clcheck(tmp_path):
    return Clcheck(tmp_path)


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.slow] * (name != "embedded")) for name in DRIVERS]
)
def driver(request):
    """Each driver that is installed, by its name in scripts/drivers.py."""
    library(request.param)
    return request.param


@pytest.fixture(scope="session")
def display():
    """The environment of a virtual X display, for glfw."""
    need("xvfb", shutil.which("Xvfb"))
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[theirs], stderr=subprocess.DEVNULL) as server:
        os.close(theirs)
        with os.fdopen(ours) as announced:
            yield {"DISPLAY": f":{announced.readline().strip()}"}
        server.terminate()
