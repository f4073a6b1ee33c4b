"""Measures the random kernels: programs a CPU-minute, reductions, and false blame.

It hunts without reducing, reduces some of the failures, and gives every failing program to the
other drivers. If CLSmith and cl_launcher are on the PATH, they get the same time on the same
driver. The exit code is 1 if no other driver passes some failing program.

Usage: python benchmarks/fuzz.py [--driver pocl7] [--seconds 120] [--results DIR]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from clcheck import Run, Status
from clcheck_fuzz.generator import Target, hunted

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

from drivers import DRIVERS, ENVIRONMENT

COLD = os.environ | ENVIRONMENT | {"POCL_KERNEL_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
CLSMITH_TIMEOUT = 20  # as --fuzz-timeout
MOST_TIMED = 200  # programs, for the generator's share


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(driver: str, out: Path, *arguments: object) -> Run:
    flags = ["--icd", DRIVERS[driver].library, "-j", 1, "--out", out]
    command = [sys.executable, "-m", "clcheck", "run", *map(str, [*arguments, *flags])]
    subprocess.run(command, env=COLD, cwd=out.parent, stdout=subprocess.DEVNULL)
    return Run.load(out)


def hunt(option: argparse.Namespace, folder: Path) -> Run:
    before = cpu_seconds()
    flags = ("--fuzz-seconds", option.seconds, "--fuzz-reduce", 0, "--seed", option.seed)
    hunted_run = run(option.driver, folder / "hunt", "fuzz.hunt", *flags)
    spent = cpu_seconds() - before
    counts = {each.name: int(each.value) for each in next(hunted_run.results()).measures}
    count = counts["passed"] + counts["others"]
    start, timed = time.process_time(), min(count, MOST_TIMED)
    for number in range(timed):
        hunted(option.seed, number, Target())
    share = (time.process_time() - start) / timed * count / spent
    print(f"{count} programs, of which {counts['others']} did not pass, in {spent:.0f} CPU-seconds")
    print(f"  {60 * count / spent:.0f} a CPU-minute (target: 100)")
    print(f"  {share:.1%} of the time in the generator and the interpreter (target: under 5%)")
    return hunted_run


def clsmith(option: argparse.Namespace, folder: Path) -> None:
    """Its kernels include the headers that cl_setup_test.py puts beside its programs."""
    generator, launcher = shutil.which("CLSmith"), shutil.which("cl_launcher")
    if not (generator and launcher):
        print("CLsmith is not installed")
        return
    for header in Path(generator).parent.glob("*.h"):
        shutil.copy(header, folder)
    env = COLD | {"OCL_ICD_VENDORS": str(DRIVERS[option.driver].library)}
    before, end, count, finished = cpu_seconds(), time.monotonic() + option.seconds, 0, 0
    while time.monotonic() < end:
        count += 1
        subprocess.run([generator, "--seed", str(count)], cwd=folder, check=True)
        command = [launcher, "-f", "CLProg.c", "-p", "0", "-d", "0"]
        with suppress(subprocess.TimeoutExpired):
            launch = subprocess.run(
                command, cwd=folder, env=env, capture_output=True, timeout=CLSMITH_TIMEOUT
            )
            finished += launch.returncode == 0
    rate = 60 * count / (cpu_seconds() - before)
    print(f"CLsmith: {count} programs, of which {finished} ran; {rate:.0f} a CPU-minute")


def show_reductions(reduced: Run) -> None:
    figures = [{m.name: m.value for m in each.measures} for each in reduced.results()]
    if figures := [each for each in figures if "lines" in each]:
        lines, builds = (
            statistics.median(f[name] for f in figures) for name in ("lines", "builds")
        )
        print(
            f"{len(figures)} reductions: a median of {lines:g} lines in {builds:g} builds", end=""
        )
        print(" (target: 15 in 100)")


def unmatched(failing: Run, others: list[str], folder: Path) -> list[str]:
    """The attached programs that none of the other drivers passes."""
    files = {
        f"{Path(name).parent.name}.{Path(name).stem}".replace(".", "_"): failing.folder / name
        for result in failing.results()
        if result.status.went_wrong
        for name in result.attachments
    }
    count = len(files)
    for driver in others:
        if not files:
            break
        programs = Path(tempfile.mkdtemp(dir=folder))
        for stem, path in files.items():
            shutil.copy(path, programs / f"{stem}.cl")
        for result in run(
            driver, folder / driver, "probes.program", "--programs", programs
        ).results():
            if result.status is Status.PASS:
                del files[result.id.split(".")[2]]
    print(f"{count - len(files)} of {count} failing programs pass on another driver")
    return list(map(str, files.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", choices=DRIVERS, default="embedded")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reductions", type=int, default=10, help="the most failures to reduce")
    parser.add_argument("--results", type=Path, help="judge this earlier run of any driver instead")
    option = parser.parse_args()
    others = [
        "intel",
        "oclgrind",
        "rusticl",
        "pocl7",
        "pocl",
        "embedded",
    ]  # the most often right first
    others = [name for name in others if DRIVERS[name].library]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if option.results:
            runs = [Run.load(option.results.resolve())]
        else:
            runs = [hunt(option, folder)]
            clsmith(option, folder)
            others.remove(option.driver)
            ids = [each.id for each in runs[0].results() if each.status.went_wrong]
            if ids := ids[: option.reductions]:
                runs.append(run(option.driver, folder / "reduced", *ids, "--seed", option.seed))
        show_reductions(runs[-1])
        left = [path for each in runs for path in unmatched(each, others, folder)]
    print(*(f"  none passes {path}" for path in left), sep="\n")
    return int(bool(left))


if __name__ == "__main__":
    sys.exit(main())
