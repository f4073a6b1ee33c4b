"""Time probes.math: samples a CPU-second, peak memory, and the quick level cold and warm.

The rates are those of whole `clcheck run` commands, start-up and the driver's own work included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from clcheck import Run, Status

CACHES = ("POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH")
PARTS = ("sweep", "memory", "quick")


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float  # of the largest process
    samples: float
    ran: int


def run(option: argparse.Namespace, scratch: Path, *words: str) -> Cost:
    out = scratch / "results"
    command = [sys.executable, "-m", "clcheck", "run", *words, f"--out={out}", f"-j{option.jobs}"]
    command += [f"--icd={option.icd}"] if option.icd else []
    env = os.environ | dict.fromkeys(CACHES, str(scratch))
    start = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if (code := os.waitstatus_to_exitcode(status)) not in (0, 1):
        sys.exit(f"clcheck ended with code {code}")
    results = [result for result in Run.load(out).results() if result.status is not Status.SKIP]
    samples = sum(m.value for result in results for m in result.measures if m.name == "samples")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, usage.ru_maxrss / 1024, samples, len(results))


def sweep(option: argparse.Namespace, scratch: Path) -> None:
    name = option.function
    cost = run(option, scratch, "probes.math.sweep", f"--math-sweep={name}", "--math-width=1")
    print(
        f"every float through scalar {name}: {cost.wall:.1f} s, {cost.cpu:.1f} s CPU, "
        f"{cost.samples / cost.cpu / 1e6:.0f} million samples a CPU-second (target for exp: 90)"
    )


def memory(option: argparse.Namespace, scratch: Path) -> None:
    for count in (10**6, 10**6, 10**8):  # The first run fills the cache.
        case = f"probes.math.{option.function}.float"
        cost = run(option, scratch, case, f"--math-samples={count}")
        print(f"{count:,} seeded samples: {cost.cpu:.1f} s CPU, {cost.peak_mib:.0f} MiB at most")


def quick(option: argparse.Namespace, scratch: Path) -> None:
    for cache in ("cold", "warm"):
        cost = run(option, scratch, "probes.math")
        print(f"quick level, {cache}: {cost.ran} cases, {cost.wall:.1f} s, {cost.cpu:.1f} s CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="default: every part")
    parser.add_argument("--icd", metavar="LIBRARY", help="default: clcheck's default device")
    parser.add_argument("--function", default="exp", help="for the sweep and the memory figures")
    parser.add_argument("-j", "--jobs", type=int, default=2, metavar="N")
    option = parser.parse_args()
    for part in (sweep, memory, quick):
        if part.__name__ in (option.only or PARTS):
            with tempfile.TemporaryDirectory() as scratch:
                part(option, Path(scratch))


if __name__ == "__main__":
    main()
