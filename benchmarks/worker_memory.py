"""Shows one worker's resident memory through a run.

Usage: python benchmarks/worker_memory.py [ARGUMENTS OF scripts/run]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
PARTS = 10


def main() -> None:
    samples = []
    with tempfile.TemporaryDirectory() as folder:
        command = [ROOT / "scripts/run", "-j", "1", *sys.argv[1:]]
        run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            time.sleep(0.1)
            try:
                samples += [child.memory_info().rss >> 20 for child in run.children()]
            except psutil.NoSuchProcess:
                continue
    parts = [
        samples[len(samples) * n // PARTS : len(samples) * (n + 1) // PARTS] for n in range(PARTS)
    ]
    print("The worker's peak MiB in each tenth of the run:", *map(max, parts))


if __name__ == "__main__":
    main()
