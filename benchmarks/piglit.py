"""Compare probes.program with piglit's cl-program-tester: every verdict, and the time.

Both run the files that piglit installs, with the same number of processes, first with an empty
driver cache and then with the cache that they filled. The exit code is 1 if a verdict differs
and baselines/piglit-files.skips.txt does not explain it.
"""

import argparse
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from clcheck import Run
from clcheck_probes.program.cases import cases_of
from clcheck_probes.program.naming import file_ids, program_files

SYSTEM = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
EXPLAINED = Path(__file__).resolve().parent.parent / "baselines/piglit-files.skips.txt"
FOLDERS = ("tests/cl/program", "generated_tests/cl")
CACHES = ("POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH")
STRICTER = {("pass", "fail"), ("pass", "warn")}  # piglit's verdict, and ours
TARGETS = {"cold": 1.5, "warm": 3.0}

Verdicts = dict[str, str]  # by case id


class Timed(NamedTuple):
    verdicts: Verdicts
    wall: float
    cpu: float


def timed(run: Callable[[], Verdicts]) -> Timed:
    start, before = time.perf_counter(), os.times()
    verdicts = run()
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system
    return Timed(verdicts, wall, cpu - before.children_user - before.children_system)


def environment(cache: Path) -> dict[str, str]:
    cache.mkdir(exist_ok=True)
    return os.environ | dict.fromkeys(CACHES, str(cache))


def run_piglit(option: argparse.Namespace, cases: dict[Path, list[str]], cache: Path) -> Verdicts:
    env = environment(cache) | {"OCL_ICD_VENDORS": str(option.icd)}

    def test(path: Path) -> Verdicts:
        command = [option.piglit / "bin/cl-program-tester", path]
        output = subprocess.run(command, env=env, cwd=cache, capture_output=True).stdout
        text = output.decode(errors="replace")
        verdicts = re.findall(r'^PIGLIT: \{"subtest": .*"(\w+)"\}\}$', text, re.MULTILINE)
        if whole := re.search(r'^PIGLIT: \{"result": "(\w+)"', text, re.MULTILINE):
            # A file that is skipped, or does not build, has one verdict for all its tests.
            return dict(zip(cases[path], verdicts or [whole[1]] * len(cases[path]), strict=True))
        # After a crash, piglit has no verdict on the rest of the file.
        return dict(zip(cases[path], [*verdicts, "crash"], strict=False))

    with ThreadPoolExecutor(option.jobs) as pool:
        return {id: verdict for each in pool.map(test, cases) for id, verdict in each.items()}


def run_clcheck(option: argparse.Namespace, cases: dict[Path, list[str]], cache: Path) -> Verdicts:
    out = cache / "results"
    command = [sys.executable, "-m", "clcheck", "run", "probes.program", f"--out={out}"]
    command += [f"--icd={option.icd}", f"-j{option.jobs}", *(f"--programs={p}" for p in cases)]
    ended = subprocess.run(command, env=environment(cache), cwd=cache, stdout=subprocess.DEVNULL)
    if ended.returncode not in (0, 1, 5):
        sys.exit(f"clcheck ended with code {ended.returncode}")
    return {result.id: str(result.status) for result in Run.load(out).results()}


def compare(theirs: Verdicts, ours: Verdicts) -> bool:
    """Print the differences, and say whether all of them are explained."""
    patterns = [line for line in EXPLAINED.read_text().splitlines() if line.startswith("^")]
    differing = [id for id in theirs if ours.get(id) != theirs[id]]
    unexplained = [
        id
        for id in differing
        if (theirs[id], ours.get(id)) not in STRICTER or not re.match("|".join(patterns), id)
    ]
    for id in unexplained:
        print(f"  {id}: piglit {theirs[id]}, clcheck {ours.get(id)}")
    print(
        f"  {len(theirs) - len(differing)} verdicts match, "
        f"{len(differing) - len(unexplained)} differ as documented, {len(unexplained)} otherwise"
    )
    return not unexplained


def arguments() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=absolute, help="in place of piglit's own files")
    parser.add_argument("--piglit", type=absolute, default=SYSTEM / "piglit", metavar="FOLDER")
    parser.add_argument("--icd", type=absolute, default=SYSTEM / "libpocl.so.2", metavar="LIBRARY")
    parser.add_argument("-j", "--jobs", type=int, default=2, metavar="N")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth file")
    parser.add_argument("--cold-only", action="store_true", help="enough to compare verdicts")
    option = parser.parse_args()
    for needed in (option.piglit / "bin/cl-program-tester", option.icd, *option.paths):
        if not needed.exists():
            parser.error(f"there is no {needed}")
    return option


def main() -> int:
    option = arguments()
    paths = option.paths or [option.piglit / folder for folder in FOLDERS]
    files = sorted(file for path in paths for file in program_files(path))[:: option.every]
    cases = {
        path: [f"probes.program.{name}.{case.id}" for case in cases_of(path)]
        for name, path in file_ids(files).items()
    }
    print(f"{len(cases)} files, {sum(map(len, cases.values()))} cases, {option.jobs} processes")
    explained = True
    with tempfile.TemporaryDirectory() as scratch:
        for phase in ["cold"] if option.cold_only else TARGETS:
            print(f"{phase} cache")
            runs = {}
            for name, run in (("piglit", run_piglit), ("clcheck", run_clcheck)):
                runs[name] = took = timed(partial(run, option, cases, Path(scratch, name)))
                counts = dict(sorted(Counter(took.verdicts.values()).items()))
                print(f"  {name:8}{took.wall:7.1f} s{took.cpu:7.1f} s CPU  {counts}", flush=True)
            theirs, ours = runs.values()
            print(
                f"  {theirs.wall / ours.wall:.2f} times as fast (target {TARGETS[phase]}), "
                f"{theirs.cpu / ours.cpu:.2f} by CPU time"
            )
            explained &= compare(theirs.verdicts, ours.verdicts)
    return int(not explained)


if __name__ == "__main__":
    sys.exit(main())
