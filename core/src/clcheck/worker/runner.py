"""Runs one case and turns whatever happens into a result."""

import time
from collections.abc import Callable

import numpy as np

from clcheck.checks import checks_so_far
from clcheck.cl.device import Device
from clcheck.collect.catalogue import Catalogue
from clcheck.compare import expect_equal
from clcheck.config import Config
from clcheck.journal.result import Result
from clcheck.rig import Rig
from clcheck.worker.bench import Bench
from clcheck.worker.findings import Findings

HEALTH = "clcheck.health"  # run after a crash or a time-out, and never reported
TEAR_DOWN = "clcheck.tear_down"  # reported only if it goes wrong

_ADD_ONE = """kernel void test(global int *out, global const int *in) {
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}"""


class Runner:
    """Runs cases on one device, one after another."""

    def __init__(self, config: Config, device: Device) -> None:
        self.bench = Bench(config, device)
        self._catalogue = Catalogue(config)

    def run(self, id: str) -> Result:
        """Run the case, release what it made, and rebuild the resources if it went wrong."""
        findings, checks, start = Findings(), checks_so_far(), time.perf_counter()
        bench = self.bench

        def attempt(step: Callable[[], None], where: str = "") -> None:
            try:
                step()
            except (Exception, SystemExit) as error:
                findings.caught(error, where)

        if id != TEAR_DOWN:
            attempt(lambda: self._body(id)(Rig(bench, id, findings)))
            attempt(bench.call.close, "while releasing the case's objects")
        if id == TEAR_DOWN or findings.failures or findings.errors:
            attempt(bench.tear_down, "while tearing the device down")
        bench.raw.forget_borrowed()
        checked = checks_so_far() - checks + (id == TEAR_DOWN)
        return findings.result(id, checked, time.perf_counter() - start)

    def _body(self, id: str) -> Callable[[Rig], None]:
        if id == HEALTH:
            return _device_works
        case = self._catalogue.find(id)
        if not case.fresh_process and any(need.uses_gl for need in case.needs):
            # CL loads first, whichever case a worker begins with. The other way round, a driver
            # may bind to the LLVM of Mesa's GL: that is for cases about start-up to find.
            _ = self.bench.device_id
            if self.bench.device.gl.binding:  # without a context, GL would ignore the case's calls
                self.bench.resource("gl").make_current()
        return case.run


def _device_works(rig: Rig) -> None:
    values = np.arange(64, dtype=np.int32)
    expect_equal(rig.cl.run_kernel(_ADD_ONE, values), values + 1, "adding 1 in a kernel")
