"""Values checked a CPU-second, by language.conversions and by Khronos's test_conversions.

Both check the same conversions from one type, on one driver, at every width and on as many inputs.
The times are those of the whole commands, start-up and the driver's own work included. Each is run
with an empty cache, where building is most of the cost, and again with the cache that it left.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from clcheck import Run, Status

CACHES = ("POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH")
SUFFIXES = ("", "_rte", "_rtz", "_rtp", "_rtn")
DESTINATIONS = ("float", "double")
KHRONOS_INPUTS = 2**25  # for each conversion from 32 or 64 bits, before the wimpy mode's reduction
TARGET = 2


def cpu_seconds(command: list[str], env: dict[str, str]) -> tuple[float, str]:
    """Run a command that must succeed; return its time and what it printed."""
    before = os.times()
    ended = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    after = os.times()
    if ended.returncode:
        sys.exit(f"{ended.stdout}{ended.stderr}{command[0]} ended with code {ended.returncode}")
    spent = after.children_user + after.children_system
    return spent - before.children_user - before.children_system, ended.stdout


def khronos(option: argparse.Namespace, scratch: Path) -> tuple[float, float]:
    """The values and the seconds."""
    vendors = scratch / "vendors"
    vendors.mkdir(exist_ok=True)
    (vendors / "driver.icd").write_text(f"{option.icd.resolve()}\n")
    env = dict.fromkeys(CACHES, str(scratch)) | {"OCL_ICD_VENDORS": f"{vendors}/"}
    names = [f"{to}{suffix}_{option.source}" for to in DESTINATIONS for suffix in SUFFIXES]
    command = [str(option.test_conversions.resolve()), "--wimpy", f"-[{option.reduction}]", *names]
    seconds, text = cpu_seconds(command, env)
    if text.count("Wimp pass") != len(names):
        sys.exit(f"{text}test_conversions did not pass all of {names}")
    kernels = len(re.findall(r"^Building .* test$", text, re.MULTILINE))  # one for each width
    return kernels * (KHRONOS_INPUTS // option.reduction), seconds


def ours(option: argparse.Namespace, scratch: Path) -> tuple[float, float]:
    """The values and the seconds."""
    out = scratch / "results"
    case = f"language.conversions.convert.{option.source}.to_floating"
    command = [sys.executable, "-m", "clcheck", "run", case, "--level=full", "-j1", f"--out={out}"]
    command += [f"--icd={option.icd}", f"--conversion-samples={KHRONOS_INPUTS // option.reduction}"]
    seconds, _ = cpu_seconds([*command, "--timeout=3600"], dict.fromkeys(CACHES, str(scratch)))
    (result,) = Run.load(out).results()
    if result.status is not Status.PASS:
        sys.exit(f"{case}: {result.status}: {result.message}")
    return sum(each.value for each in result.measures if each.name == "values"), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test_conversions", type=Path, help="an optimised build of it")
    parser.add_argument("--icd", type=Path, required=True, metavar="LIBRARY", help="with doubles")
    parser.add_argument("--source", default="int", choices=["int", "uint", "long", "ulong"])
    parser.add_argument(
        "--reduction",
        type=int,
        default=128,
        choices=[2**power for power in range(1, 8)],
        help="the wimpy mode's: each conversion gets 2^25 inputs divided by this (default: 128)",
    )
    option = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for cache in ("cold", "warm"):
            rates = []
            for name, run in (("test_conversions", khronos), ("clcheck", ours)):
                values, seconds = run(option, Path(scratch))
                rates.append(values / seconds)
                print(
                    f"{cache}, {name}: {values:,.0f} values in {seconds:.1f} s CPU, "
                    f"{rates[-1] / 1e6:.2f} million a CPU-second"
                )
            print(f"{cache}: {rates[1] / rates[0]:.1f} times as many (target: {TARGET})")


if __name__ == "__main__":
    main()
