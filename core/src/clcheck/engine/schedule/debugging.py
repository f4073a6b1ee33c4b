"""Built-in plugin: the flags `--native-stacks`, `--fail-on-output` and `--bisect`."""

import re
from argparse import ArgumentTypeError

from clcheck.config import Config, Options
from clcheck.errors import UsageError
from clcheck.hookspecs import hookimpl

_STACKS = 50  # a driver that crashes in every case must not cost a run of gdb for each


def clcheck_options(options: Options) -> None:
    options.add_giving_way(
        "--native-stacks",
        type=_count,
        default=_STACKS,
        metavar="N",
        affects_results=False,
        help=f"have gdb show the first N unexpected crashes and hangs (default: {_STACKS})",
    )
    options.add_giving_way(
        "--fail-on-output",
        action="append",
        type=_regex,
        default=[],
        metavar="REGEX",
        help="fail a case if a line of the driver's output matches (repeatable)",
    )
    options.add_giving_way(
        "--bisect",
        action="store_true",
        affects_results=False,
        help="exit as `git bisect run` expects: 0 good, 1 bad, 125 cannot tell, 128 bad usage",
    )


@hookimpl(tryfirst=True)
def clcheck_choose_devices(config: Config) -> None:
    if config.option.clcheck_fail_on_output and config.option.in_process:
        raise UsageError("--fail-on-output needs workers: --in-process captures no output")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"must be a number from 0 up, not {text}")
    return int(text)


def _regex(text: str) -> str:
    try:
        matches_nothing = re.search(text, "")
    except (re.error, OverflowError) as error:
        raise ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None
    if matches_nothing:
        raise ArgumentTypeError(f"{text!r} matches even an empty line")
    return text
