"""The command that repeats a case."""

import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

from clcheck.cl.device import Device
from clcheck.config import Config, flag_words, spelled
from clcheck.results.result import Result


def repeat_command(config: Config, device: Device, result: Result, *, required: bool) -> str:
    """It comes to the same verdict, and writes to a folder of its own to keep the run's results."""
    option, taken = config.option, config.taken_flags
    words = [
        _program(),
        "run",
        result.id,
        *flag_words("--device", [device.address or str(device.index)]),
    ]
    settings = {"--seed": ["--seed", str(option.seed)], **config.settings}
    words += [word for setting in settings.values() for word in setting]
    flags = {
        "--require": [result.id] * required,
        "--baseline": option.baseline,
        spelled("--fail-on", taken): [option.clcheck_fail_on] if option.clcheck_fail_on else [],
        "--flakes": option.flakes,
        "--skips": option.skips,
        "--timeout": [f"{option.timeout:g}"] if option.timeout else [],
        "--wrap": [option.wrap] if option.wrap else [],
    }
    for flag, values in flags.items():
        words += [word for value in values for word in flag_words(flag, [str(value)])]
    # Its flags are all here, and its patterns and shard are not wanted.
    if option.clcheck_flags_file or option.clcheck_no_flags_file:
        words.append(spelled("--no-flags-file", taken))
    words += [] if result.verdict.fails_run else [spelled("--show-all", taken)]
    return shlex.join([*words, "--out", "results/repeat"])


@cache
def _program() -> str:
    """How to call this installation: its venv need not be active, as under scripts/run."""
    ours = Path(sys.executable).with_name("clcheck")
    if not ours.exists() or shutil.which("clcheck") == str(ours):
        return "clcheck"
    inside = ours.is_relative_to(Path.cwd())
    return f"./{ours.relative_to(Path.cwd())}" if inside else str(ours)
