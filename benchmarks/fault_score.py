"""Runs the quick level of each fault's family against it, and prints the cases that caught it.

Usage: python benchmarks/fault_score.py [PATTERN...]    (globs over the faults' names)
"""

import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from faults import catalogue  # noqa: E402
from harness import Clcheck  # noqa: E402

MOST_SHOWN = 4


def main() -> int:
    patterns = sys.argv[1:] or ["*"]
    faults = [f for f in catalogue().values() if any(fnmatch(f.name, each) for each in patterns)]
    missed = []
    for fault in faults:
        with tempfile.TemporaryDirectory() as folder:
            catchers = fault.caught(Clcheck(Path(folder)), fault.family)
        more = f" and {len(catchers) - MOST_SHOWN} more" if len(catchers) > MOST_SHOWN else ""
        print(f"{fault.name}: {', '.join(catchers[:MOST_SHOWN]) or 'MISSED'}{more}", flush=True)
        missed += [] if catchers else [fault.name]
    print(f"{len(faults) - len(missed)} of {len(faults)} faults caught")
    return 1 if missed or not faults else 0


if __name__ == "__main__":
    sys.exit(main())
