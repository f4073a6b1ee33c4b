"""Measures `clcheck repro` on the failing cases of a driver's baseline.

Each program that reproduces its failure is also run on a driver that passes the case, where it
must exit with 0. Sharing and native kernels are left out. The exit code is 1 if a program blames
such a driver.

Usage: python benchmarks/repro.py DRIVER [PATTERN...] [--every N] [--first K] [--out DIR]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clcheck import Run, Status
from clcheck.repro.trial import Trial
from clcheck.results.baseline import parse_bugs

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

from drivers import DRIVERS, ENVIRONMENT

os.environ |= ENVIRONMENT
LEFT_OUT = ("gl_images", "gl_sync", "native_kernel")
CONFIRMED = "fails there, and passes on a driver that passes the case"
BLAMES = "fails on a driver that passes the case"


def clcheck(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "clcheck", *map(str, arguments), "--level", "full"]
    return subprocess.run(command, capture_output=True, text=True)


def failing(driver: str, patterns: list[str]) -> list[str]:
    """Not those that only may fail."""
    path = Path(DRIVERS[driver].expectations[0].partition("=")[2])
    bugs = parse_bugs(path.read_text(), path)
    ids = (id for id in clcheck("list", *patterns).stdout.split() if not id.startswith(LEFT_OUT))
    return [id for id in ids if any(b.symptoms_of(id) and not b.lets_pass(id) for b in bugs)]


def passing(driver: str, ids: list[str], folder: Path) -> list[str]:
    """Of the cases that its baseline does not list, which spares the crashes and the hangs."""
    if not (ids := sorted(set(ids) - set(failing(driver, ids)))):
        return []
    clcheck("run", *ids, "--icd", DRIVERS[driver].library, "-j", 1, "--out", folder / driver)
    results = Run.load(folder / driver).results()
    return [each.id for each in results if each.status is Status.PASS and each.id in ids]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", choices=DRIVERS)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--every", type=int, default=1, help="take only each Nth case")
    parser.add_argument("--first", type=int, default=0, help="of those, counted from 0")
    parser.add_argument("--out", type=Path, help="keep the programs there")
    option = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, outcomes, reproduced = Path(name), {}, []
        programs = option.out or folder
        for id in failing(option.driver, option.patterns)[option.first :: option.every]:
            icd = DRIVERS[option.driver].library
            done = clcheck("repro", id, "--icd", icd, "--out", programs / f"{id}.c")
            said = [line for line in done.stdout.splitlines() if line.startswith(("It ", "The d"))]
            outcomes[id] = (said or done.stderr.splitlines() or ["no answer"])[-1].partition(":")[0]
            reproduced += [id] * (done.returncode == 0)
            print(f"{id}: {outcomes[id]}", file=sys.stderr)
        outcomes |= dict.fromkeys(reproduced, "fails there, and no other driver passes the case")
        for other in ("intel", "pocl7", "oclgrind", "rusticl"):
            if other != option.driver and (library := DRIVERS[other].library) and reproduced:
                for id in passing(other, reproduced, folder):
                    outcome = Trial(folder, str(library), 120)((programs / f"{id}.c").read_text())
                    if outcome.code:
                        print(f"{id}: exit code {outcome.code} on {other}", file=sys.stderr)
                    outcomes[id] = (
                        "fails there, and exits with 77 on the drivers that pass the case"
                    )
                    if outcome.code == 0 or outcome.fails:
                        reproduced.remove(id)
                        outcomes[id] = BLAMES if outcome.fails else CONFIRMED
    print(*(f"{id}: {outcome}" for id, outcome in outcomes.items()), sep="\n")
    for outcome, count in Counter(outcomes.values()).most_common():
        print(f"{count:5} {count / len(outcomes):4.0%} {outcome}")
    return int(BLAMES in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
