#!/usr/bin/env python3
"""Times the workload of Khronos's test_gl, run as clcheck's own `gl_images.ladder` cases.

    benchmarks/khronos_workload.py [-j N]... [--test-gl BINARY] [flags of `clcheck run`]

The time is that of the whole `clcheck run` command, start-up included. The images and texels are
those that the cases themselves record as compared. With --test-gl, your build of that binary is
timed too: whole, and then one sub-test a process, six at a time.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clcheck import Run, Status

LEAST = {"images compared": 2_072, "texels compared": 634_000_000}  # as in test_gl
WORKERS = 5  # more only wait for one another in the driver of one GPU
SPLIT = 6
TARGETS = {"whole": 20, "split": 8}  # times as fast as test_gl


def time_test_gl(binary: Path) -> dict[str, float]:
    """The seconds of each way to run it."""

    def run(arguments: list[str]) -> str:
        command = [binary, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout

    names = re.findall(r"^\t(\S+)$", run(["--list"]), re.MULTILINE)
    times = {}
    for way, commands in {"whole": [[]], "split": [[name] for name in names]}.items():
        start = time.perf_counter()
        with ThreadPoolExecutor(SPLIT) as threads:
            output = "".join(threads.map(run, commands))
        times[way] = time.perf_counter() - start
        passed = sum(f"{name} passed" in output for name in names)
        print(f"test_gl, {way}: {times[way]:.1f} s; {passed} of {len(names)} sub-tests pass")
        if not passed:
            sys.exit(output)
    return times


def measure(workers: int, flags: list[str], test_gl: dict[str, float]) -> bool:
    """Run the workload once and print its figures; return whether all of it ran and passed."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "clcheck", "run", "gl_images.ladder", "--level", "full"]
        command += ["-j", str(workers), "--out", folder, *flags]
        start = time.perf_counter()
        process = subprocess.run(command, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if process.returncode not in (0, 1):
            sys.exit(process.stdout + process.stderr)
        results = list(Run.load(Path(folder)).results())
    totals = {
        name: int(sum(m.value for each in results for m in each.measures if m.name == name))
        for name in LEAST
    }
    statuses = Counter(each.status for each in results)
    print(
        f"{results[0].device}, -j {workers}: {seconds:.1f} s;",
        ", ".join(f"{total:,} {name}" for name, total in totals.items()) + ";",
        ", ".join(f"{count} {status}" for status, count in statuses.items()),
    )
    for way, theirs in test_gl.items():
        print(f"  {theirs / seconds:.1f} times test_gl, {way} (target {TARGETS[way]})")
    whole = all(totals[name] >= least for name, least in LEAST.items())
    if not whole:
        print("That is less than test_gl's workload.")
    return whole and set(statuses) == {Status.PASS}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "-j", type=int, action="append", help="workers; repeatable (default: up to 5, then 1)"
    )
    parser.add_argument("--test-gl", type=Path, metavar="BINARY")
    arguments, flags = parser.parse_known_args()
    if arguments.test_gl and not arguments.test_gl.is_file():
        parser.error(f"there is no file {arguments.test_gl}")
    test_gl = time_test_gl(arguments.test_gl.absolute()) if arguments.test_gl else {}
    counts = arguments.j or dict.fromkeys([min(WORKERS, os.cpu_count() or 1), 1])
    outcomes = [measure(workers, flags, test_gl) for workers in counts]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
