"""Shows that gl_sync does not depend on luck, with --soft-sharing on the embedded driver.

Each of five faults must be caught in every run, and the correct emulation must never fail, also
with every core kept busy.

Usage: python benchmarks/sync_repeats.py [--fault-runs 20] [--clean-runs 40] [--loaded-runs 10]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from clcheck import Result, Status  # noqa: E402
from faults import catalogue  # noqa: E402
from harness import Clcheck  # noqa: E402

FAULTS = (
    "fence_ignored",
    "fence_event_complete_at_once",
    "no_implicit_wait_at_acquire",
    "no_implicit_wait_at_release",
    "release_event_complete_early",
)


def repeat(runs: int, *arguments: str) -> dict[str, Result]:
    """Each case's worst result in that many runs."""
    with tempfile.TemporaryDirectory() as folder:
        clcheck = Clcheck(Path(folder)).install("faults")
        run = clcheck.run(*arguments, "--soft-sharing", "--repeat", runs, timeout=None)
        if run.code not in (0, 1):
            sys.exit(run.text)
        return run.results


def times(result: Result) -> int:
    """In how many of its runs the case had that status."""
    found = re.search(r"in (\d+) of \d+ runs$", result.message)
    return int(found[1]) if found else 1


@contextmanager
def every_core_busy() -> Iterator[None]:
    command = [sys.executable, "-c", "while True: pass"]
    burners = [subprocess.Popen(command) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()


def always_caught(name: str, runs: int) -> bool:
    fault = catalogue()[f"gl_sync.{name}"]
    result = repeat(runs, fault.caught_by, "--fault", fault.name)[fault.caught_by]
    caught = times(result) if result.status is Status.FAIL else 0
    print(f"{name}: caught {caught} of {runs} times by {fault.caught_by}", flush=True)
    return caught == runs


def never_fails(runs: int, loaded: bool) -> bool:
    with every_core_busy() if loaded else nullcontext():
        results = repeat(runs, "gl_sync").values()
    wrong = [each for each in results if each.status.went_wrong]
    warned = [each for each in results if each.status is Status.WARN]
    for each in wrong + warned:
        print(f"  {each.id}: {each.message}")
    print(
        f"no fault{', every core busy' if loaded else ''}: {sum(map(times, wrong))} failures and "
        f"{sum(map(times, warned))} warnings in {runs} runs of each case",
        flush=True,
    )
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("Usage")[0])
    for flag, default in {"--fault-runs": 20, "--clean-runs": 40, "--loaded-runs": 10}.items():
        parser.add_argument(flag, type=int, default=default, help="0 leaves them out")
    option = parser.parse_args()
    held = [always_caught(name, option.fault_runs) for name in FAULTS if option.fault_runs]
    clean = {False: option.clean_runs, True: option.loaded_runs}
    held += [never_fails(runs, loaded) for loaded, runs in clean.items() if runs]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
