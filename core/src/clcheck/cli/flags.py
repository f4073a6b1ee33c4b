"""The core's own flags, in the sets that commands share."""

import math
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from clcheck.config import Options
from clcheck.engine.schedule.batches import DEFAULT_TIMEOUT
from clcheck.errors import MissingLibrary
from clcheck.harms import Harm


# fmt: off
def add_selection(options: Options) -> None:
    """Which cases."""
    options.add("patterns", nargs="*", metavar="PATTERN", affects_results=False,
                help="a shell-style glob or a dotted prefix of case ids (default: all)")
    options.add("-x", "--exclude", action="append", default=[], metavar="PATTERN",
                affects_results=False, help="leave these cases out (repeatable)")
    options.add("--level", choices=["smoke", "quick", "full"], default="quick",
                help="smoke is a few cases of each family; full adds cases, sizes and samples "
                     "(default: quick)")
    options.add("--shard", type=_shard, metavar="K/N", affects_results=False,
                help="only the Kth of N parts")


def add_driver(options: Options) -> None:
    """Which driver, and how it is loaded."""
    options.add("--icd", type=_library, metavar="LIBRARY",
                help="test this driver library and no other; it need not be installed")
    options.add("--assume-extension", action="append", default=[], metavar="NAME",
                help="act as if the device listed this extension (repeatable)")
    options.add("--timeout", type=_seconds, metavar="SECONDS", affects_results=False,
                help=f"for each case (default: {DEFAULT_TIMEOUT:g}, or the case's own)")
    options.add("--in-process", action="store_true", affects_results=False,
                help="for gdb and pdb: no worker, no capture, no time-out")
    options.add("--wrap", metavar="COMMAND", affects_results=False,
                help="start workers under this command, such as 'valgrind -q'")


def add_run(options: Options) -> None:
    """How to run, and what to expect."""
    options.add("--device", action="append", default=[], metavar="NAME|INDEX|all",
                affects_results=False,
                help="repeatable (default: the first GPU, else the first device)")
    options.add_giving_way("--subcase", default="", metavar="LABEL",
                           help="only the sub-case with this label, as a failure's message begins "
                                "with it")
    options.add("--seed", type=int, default=0, metavar="N", help="of all random data (default: 0)")
    options.add("-j", "--jobs", type=_at_least(1), default=min(8, len(os.sched_getaffinity(0))),
                metavar="N", affects_results=False, help="workers (default: one a core, up to 8)")
    options.add("--repeat", type=_at_least(1), default=1, metavar="N",
                help="run each case N times and keep its worst result")
    options.add("--retries", type=_at_least(0), default=0, metavar="N", affects_results=False,
                help="try an unexpected failure again in a fresh worker, to see if it is flaky")
    options.add("--max-fails", type=_at_least(0), default=0, metavar="N", affects_results=False,
                help="stop after N unexpected results")
    options.add_giving_way("--fail-on", choices=[harm.value for harm in Harm], metavar="HARM",
                           affects_results=False,
                           help=f"only this harm and worse ones fail the run; from the worst: "
                                f"{', '.join(Harm)} (default: all)")
    options.add("--require", action="append", default=[], metavar="PATTERN",
                affects_results=False, help="a skip of these cases fails the run (repeatable)")
    for flag, holds in {
        "--baseline": "known bugs: a .toml file from `clcheck baseline`, or `id,Status` lines",
        "--flakes": "regular expressions for cases whose failures do not count",
        "--skips": "regular expressions for cases that are not run",
    }.items():
        options.add(flag, action="append", type=Path, default=[], metavar="FILE",
                    affects_results=False, help=f"{holds} (repeatable)")
    options.add("--out", type=Path, default=Path("results"), metavar="DIR", affects_results=False,
                help="the results folder (default: results)")
    options.add("--resume", action="store_true", affects_results=False,
                help="go on with the unfinished run in the results folder")


def add_start_up(options: Options) -> None:
    """Which plugins, and which file of flags."""
    options.add_giving_way("-p", "--plugin", action="append", default=[], type=_no_name,
                           metavar="no:NAME",
                           help="do without a plugin of `clcheck plugins` (repeatable)")
    options.add_giving_way("--profile", metavar="NAME", affects_results=False,
                           help="take the flags of this profile in clcheck.toml too")
    options.add_giving_way("--flags-file", metavar="FILE", affects_results=False,
                           help="in place of clcheck.toml, or [tool.clcheck] in pyproject.toml")
    options.add_giving_way("--no-flags-file", action="store_true", affects_results=False,
                           help="take only the flags that are typed")
# fmt: on


def _no_name(text: str) -> str:
    if not text.startswith("no:"):
        raise ArgumentTypeError(f"an installed plugin always loads; write no:{text} to disable it")
    return text


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}, not {text}")
        return int(text)

    return number


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 1e7:
        raise ArgumentTypeError(f"must be a number of seconds above 0 and up to 1e7, not {text}")
    return seconds


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"must be K/N with K from 1 to N, not {text}")
    return int(found[1]), int(found[2])


def _library(text: str) -> str:
    if not os.access(text, os.R_OK) or not Path(text).is_file():
        raise MissingLibrary(f"there is no readable file {text}")
    if text.endswith(".icd"):  # its hash would say nothing of the driver
        named = Path(text).read_text(errors="replace").strip()
        if not Path(named).is_absolute() or named.endswith(".icd"):
            raise ArgumentTypeError(f"{text} only names {named!r}: give the path of that library")
        return _library(named)
    return str(Path(text).absolute())
