"""Shows the resident memory of one worker that lives through a whole run of scripts/run.

Usage: python benchmarks/worker_memory.py [ARGUMENTS OF scripts/run]

The cases that would replace the worker are left out: known crashes, and those of a fresh process.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
CRASHES = re.findall(r'^"(.*)" = \["CRASH', (ROOT / "baselines/pocl-3.0.toml").read_text(), re.M)
LEFT_OUT = [*CRASHES, "gl_images.lifetime.start.*_first"]
PARTS = 10


def main() -> None:
    by_worker = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        command = [ROOT / "scripts/run", "-j1", *(f"-x{each}" for each in LEFT_OUT), *sys.argv[1:]]
        run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            time.sleep(0.1)
            with suppress(psutil.NoSuchProcess):
                for worker in run.children():
                    by_worker[worker.pid].append(worker.memory_info().rss >> 20)
    samples = max(by_worker.values(), key=len)
    share = len(samples) / sum(map(len, by_worker.values()))
    print(
        f"Exit code {run.returncode}; one worker has {share:.0%} of the samples. Its MiB, by tenth:"
    )
    size = len(samples) // PARTS
    parts = [sorted(samples[n * size : (n + 1) * size]) for n in range(PARTS)]
    print("median", *(f"{part[size // 2]:5}" for part in parts))
    print("peak  ", *(f"{part[-1]:5}" for part in parts))


if __name__ == "__main__":
    main()
