"""A leak that the baseline lists still fails, and sooner."""

import pytest

LEAKS = """
import ctypes
from pathlib import Path

def clcheck_wrap_api(api):
    @api.wraps("clReleaseMemObject")
    def release(inner, memory):
        ctypes.CDLL(None).malloc(24)
        with Path("releases").open("a") as log:
            log.write("x")
        return inner(memory)
"""


@pytest.mark.slow
def test_a_known_leak_is_followed_through_fewer_batches(clcheck):
    clcheck.install("leaky", LEAKS)
    known = '[[bug]]\nreason = "r"\ncases."runtime.leaks.buffer" = ["memory leaks"]'
    (clcheck.folder / "known.toml").write_text(known)
    run = clcheck.run("runtime.leaks.buffer", "--baseline", "known.toml")
    assert (run.code, run.statuses) == (0, {"runtime.leaks.buffer": "fail"})
    assert 1984 <= (clcheck.folder / "releases").stat().st_size < 4096
