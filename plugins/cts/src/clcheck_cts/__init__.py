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
    if _is_ours(str(getattr(option, "clcheck_id", ""))):  # the argument of `clcheck repro`
        raise UsageError(
            "a cts case cannot be written as C, since clcheck does not see its calls; "
            "`clcheck run` shows the command that repeats its failure without clcheck"
        )
    if option.cts:
        from .cases import family_of

        yield from (family_of(suite, config) for suite in option.cts.suites)
    elif any(map(_is_ours, (*option.patterns, *option.require))):
        raise UsageError("the cts cases need --cts DIR, where DIR is your build of OpenCL-CTS")


def _is_ours(pattern: str) -> bool:
    return pattern.partition(".")[0] == "cts"


def _build(text: str) -> object:
    from .build import find_build

    return find_build(text)
