"""`--via-spirv`: every build goes through clang and llvm-spirv to `clCreateProgramWithIL`."""

from fnmatch import fnmatchcase

from clcheck import Bench, Case, Config, Options, predicate

# These are about the driver's front end, whose place ours takes. They would judge only ours.
_ABOUT_SOURCE = [
    "language.compiler.macros.*",
    "language.compiler.options.define.*",
    "language.compiler.options.include.*",
    "language.compiler.options.single_precision_constant",
    "language.compiler.options.warnings.*",
    "language.compiler.preprocessor.*",
    "probes.api.programs.options.default_std",
    "probes.api.programs.options.std.*",
]
_FRONT_END = predicate("the driver's own front end, which --via-spirv replaces", lambda _: False)

# The rest is imported late, so that only the runs that use it pay for it.


def clcheck_options(options: Options) -> None:
    options.add(
        "--via-spirv",
        action="store_true",
        help="compile every source with clang and llvm-spirv, and give the driver the SPIR-V",
    )


def clcheck_emulation(config: Config) -> str | None:
    if not config.option.via_spirv:
        return None
    from .tools import find_tools

    find_tools()  # a missing one ends the command before anything has run
    return "via SPIR-V"


def clcheck_describe_device(config: Config) -> dict[str, str] | None:
    if not config.option.via_spirv:
        return None
    from .tools import find_tools

    return {"via_spirv": f"LLVM {find_tools().llvm}"}


def clcheck_modify_selection(cases: list[Case], config: Config) -> None:
    for index, case in enumerate(cases if config.option.via_spirv else ()):
        if any(fnmatchcase(case.id, pattern) for pattern in _ABOUT_SOURCE):
            cases[index] = case._replace(needs=(*case.needs, _FRONT_END))


def clcheck_worker_started(bench: Bench) -> None:
    # Not in clcheck_wrap_api: this has the device, and lies above every other wrapper. So traces
    # and injected faults see the calls that the driver gets.
    if bench.config.option.via_spirv:
        from .detour import Detour

        Detour(bench.raw, bench.device).install()
