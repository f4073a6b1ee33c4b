"""Times the short commands, and two levels of scripts/run with a cold and a warm driver cache.

Usage: python benchmarks/start_up.py [--short]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from clcheck import Run

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts"))

from drivers import DRIVERS  # noqa: E402

CLCHECK = Path(sys.executable).with_name("clcheck")
SHORT = {
    "clcheck --help": [CLCHECK, "--help"],
    "clcheck list": [CLCHECK, "list"],
    "one native-kernel case": [
        *(CLCHECK, "run", "native_kernel.copy.plain", "--icd", DRIVERS["embedded"].library)
    ],
}


def seconds(command: list, folder: str) -> float:
    caches = {"POCL_CACHE_DIR": f"{folder}/pocl", "MESA_SHADER_CACHE_DIR": f"{folder}/mesa"}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | caches, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, command in SHORT.items():
            median = statistics.median(seconds(command, folder) for _ in range(9))
            print(f"{name}: {median:.2f} s (median of 9)", flush=True)
    for level in () if "--short" in sys.argv else ("smoke", "quick"):
        with tempfile.TemporaryDirectory() as folder:
            for cache in ("cold", "warm"):
                took = seconds([ROOT / "scripts/run", "--level", level], folder)
                print(f"scripts/run --level {level}, {cache}: {took:.1f} s")
                by_family(folder)


def by_family(folder: str) -> None:
    busy, cases = Counter(), Counter()
    for result in Run.load(Path(folder, "results")).results():
        parts = result.id.split(".")
        family = ".".join(parts[: 2 if parts[0] == "probes" else 1])
        busy[family] += result.seconds
        cases[family] += 1
    for family in busy:
        print(f"  {family}: {cases[family]} cases, {busy[family]:.1f} worker-seconds")


if __name__ == "__main__":
    main()
