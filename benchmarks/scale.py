"""What the engine itself costs: whole runs of trivial cases, isolation and reports included.

python benchmarks/scale.py [--cases N ...] [-j N] [--driver NAME]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))
from drivers import DRIVERS, ENVIRONMENT

LEAST_CASES_A_SECOND = 5000
MOST_MIB = 300
MOST_GROWTH = 1.25  # of the time for each case, from the smallest run to the largest

PLUGIN = '''
from clcheck import Family, expect

family = Family("scale")

@family.case("part{{part}}.case{{number}}", part=range({parts}), number=range(100))
def trivial(rig, part, number):
    """A number is not negative."""
    expect(number >= 0, "it is negative")

def clcheck_families():
    yield family
'''
# `clcheck`, and then its own use of the machine, which the workers' would hide from a parent.
MEASURED = """
import json, resource, sys
from clcheck.cli import main

code = main(sys.argv[1:])
own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(json.dumps([sum(own[:2]), sum(workers[:2]), own.ru_maxrss / 1024]))
sys.exit(code)
"""


class Cost(NamedTuple):
    """Of one run."""

    cases: int
    seconds: float
    main_cpu: float
    workers_cpu: float
    main_mib: float
    report_mib: float


def measure(cases: int, flags: list[str]) -> Cost:
    """Install a family of that many cases, rounded up to hundreds, and run it."""
    parts = -(-cases // 100)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scale_family.py").write_text(PLUGIN.format(parts=parts))
        metadata = folder / "scale_family-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text("Name: scale-family\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text("[clcheck]\nscale = scale_family\n")
        start = time.perf_counter()
        run = subprocess.run(
            [sys.executable, "-c", MEASURED, "run", "scale", *flags],
            cwd=folder,
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": name},
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if run.returncode or f": {parts * 100} pass\n" not in run.stdout:
            sys.exit(run.stdout + run.stderr)
        main_cpu, workers_cpu, main_mib = json.loads(run.stdout.splitlines()[-1])
        report_mib = (folder / "results/report.html").stat().st_size / 2**20
    return Cost(parts * 100, seconds, main_cpu, workers_cpu, main_mib, report_mib)


def main() -> int:
    """Print a table, and exit 1 if the largest run misses a target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("-j", default="2")
    parser.add_argument("--driver", choices=DRIVERS, default="embedded")
    option = parser.parse_args()
    flags = ["-j", option.j, "--icd", str(DRIVERS[option.driver].library)]
    print("| Cases | Wall s | Cases/s | Main CPU s | Workers' CPU s | Main MiB | HTML MiB |")
    print("|---:" * 7 + "|")
    costs = []
    for cases in sorted(option.cases):
        costs.append(cost := measure(cases, flags))
        print(
            f"| {cost.cases:,} | {cost.seconds:.2f} | {cost.cases / cost.seconds:,.0f} "
            f"| {cost.main_cpu:.2f} | {cost.workers_cpu:.2f} | {cost.main_mib:.0f} "
            f"| {cost.report_mib:.1f} |",
            flush=True,
        )
    slow, quick = (cost.cases / cost.seconds for cost in (costs[0], costs[-1]))
    targets = {
        f"{LEAST_CASES_A_SECOND:,} cases a second or more": quick >= LEAST_CASES_A_SECOND,
        "time linear in the cases": slow / quick <= MOST_GROWTH,
        f"the main process under {MOST_MIB} MiB": costs[-1].main_mib < MOST_MIB,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
