"""The sub-tests of a Khronos CTS build as clcheck cases."""

from collections.abc import Iterator

from clcheck import Config, Family, Options, UsageError


def clcheck_options(options: Options) -> None:
    options.add(
        "--cts",
        type=_build,
        metavar="DIR",
        help="a build of Khronos's OpenCL-CTS, whose sub-tests become the cases cts.SUITE.NAME",
    )


def clcheck_families(config: Config) -> Iterator[Family]:
    """One family for each binary, so that only those that are wanted are asked for their names."""
    option = config.option
    if option.cts:
        from .cases import family_of

        yield from (family_of(suite, config) for suite in option.cts.suites)
    elif any(each.partition(".")[0] == "cts" for each in (*option.patterns, *option.require)):
        raise UsageError("the cts cases need --cts DIR, where DIR is your build of OpenCL-CTS")


def _build(text: str) -> object:
    from .build import find_build

    return find_build(text)
