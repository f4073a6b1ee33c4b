"""The drivers that the project tests itself on: where each one is, and its baseline."""

import os
import re
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# Where scripts/install-drivers puts those that are no system package.
HOME = Path(os.environ.get("CLCHECK_DRIVERS") or Path.home() / ".cache/clcheck/drivers")
OLDEST = HOME / f"oldest-{sys.implementation.cache_tag}"  # the libraries of scripts/oldest.py
_SYSTEM = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
_WHEELS = Path(sysconfig.get_path("platlib"))
# Without these, rusticl is a platform with no device. The other drivers ignore them.
ENVIRONMENT = {"RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}


class Driver(NamedTuple):
    """A driver that may be installed here. One from the system has to be asked its version."""

    product: str
    version: str | None
    folder: Path
    pattern: str

    @property
    def library(self) -> Path | None:
        """Its ICD library, if it is installed."""
        return min(self.folder.glob(self.pattern), default=None)

    @property
    def expectations(self) -> list[str]:
        """The flag for its baseline; none if the project has none for this version."""
        path = ROOT / "baselines" / f"{self.product}-{self.version or _version(self)}.toml"
        return [f"--baseline={path}"] if path.exists() else []


DRIVERS = {
    "embedded": Driver("pocl", "3.0", _WHEELS, "pyopencl/.libs/libpocl*.so"),
    "pocl": Driver("pocl", None, _SYSTEM, "libpocl.so.2"),
    "pocl7": Driver("pocl", "7.1", HOME, "pocl7/lib/libpocl.so.2"),
    "intel": Driver("intel", "2026.2", HOME, "intel/lib/libintelocl.so"),
    "oclgrind": Driver("oclgrind", None, Path("/usr/lib"), "oclgrind/liboclgrind-rt-icd.so"),
    "rusticl": Driver("rusticl", None, _SYSTEM, "libRusticlOpenCL.so.1"),
}


@cache
def _version(driver: Driver) -> str:
    command = [sys.executable, "-m", "clcheck", "devices", "--icd", str(driver.library)]
    listing = subprocess.run(command, capture_output=True, text=True, env=os.environ | ENVIRONMENT)
    found = re.search(r"^ +driver\D+(\d+\.\d+)", listing.stdout, re.MULTILINE)
    return found[1] if found else "unknown"
