"""Makes a case of each run."""

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from clcheck import (
    Case,
    ChildDied,
    ChildProgram,
    Config,
    Failure,
    Family,
    Harm,
    Requirement,
    Rig,
    Skip,
    UsageError,
)

from . import devices
from .build import Suite
from .runs import WIMPY, Run, runs_of
from .verdict import judge

_SOURCE = "https://github.com/KhronosGroup/OpenCL-CTS/tree/main/test_conformance"
_SMOKE = {"computeinfo", "api"}
_SECONDS = {"quick": 600.0, "full": 6 * 3600.0}
_SPARE_SECONDS = 120.0  # for the worker, so that it is the one to stop the binary
_RESULTS = "cts-results.json"
_WIMPY_BANNER = re.compile(r"\*\*\* .*Wimpy mode", re.IGNORECASE)

_places: dict[Path, devices.Place] = {}  # by binary; a worker has one device


def family_of(suite: Suite, config: Config) -> Family:
    """`cts.SUITE`. The binary is not started until its cases are wanted."""

    @cache
    def emulated() -> str | None:
        """The device's name would claim that the binary ran on the emulation."""
        marks = ", ".join(filter(None, config.hook.clcheck_emulation(config=config)))
        return f"needs a run without [{marks}], which no outside program gets" if marks else None

    family = Family(
        f"cts.{suite.name}",
        needs=[Requirement(lambda device: emulated())],
        smoke=None if suite.name in _SMOKE else (),
        harm=Harm.QUERY if suite.name == "computeinfo" else None,
        section=_SOURCE,
    )
    family.cases(partial(_cases, suite, config))
    return family


def _cases(suite: Suite, config: Config) -> Iterator[Case]:
    if problem := suite.listing.problem:
        yield Case("list", partial(_unlisted, problem), "The binary lists its sub-tests.")
        return
    seconds = config.option.timeout or _SECONDS[config.option.level]
    taken = set[str]()
    for run in runs_of(suite):
        id = stem = re.sub(r"[^A-Za-z0-9_-]", "_", "-".join(filter(None, [run.name, run.variant])))
        copies = 1
        while id in taken:
            copies += 1
            id = f"{stem}-{copies}"
        taken.add(id)
        yield Case(
            id,
            partial(_test, run, seconds),
            f"The sub-test {run.name} of Khronos's {suite.binary.name} passes.",
            run.needs,
            level="full" if run.is_full else "quick",
            timeout=seconds + _SPARE_SECONDS,
            alone=run.takes_all_memory,
            harm=Harm.INVALID if "negative" in run.name.split("_") else None,
        )


def _unlisted(problem: str, rig: Rig) -> None:
    raise UsageError(problem)


def _test(run: Run, seconds: float, rig: Rig) -> None:
    place = _place(rig, run)
    is_wimpy = run.suite.name in WIMPY and not rig.full
    program = ChildProgram(
        run.suite.binary,
        *run.options,
        run.name,
        *[place.type] * (run.suite.name == "gl"),  # it reads none of the variables
        environment={
            **place.variables,
            "CL_CONFORMANCE_RESULTS_FILENAME": _RESULTS,
            "CL_WIMPY_MODE": "1" if is_wimpy else None,
            "BAZEL_TEST": None,  # it would move the results file
        },
    )
    try:
        code, results = _outcome(rig, program, seconds)
        judge(rig, run, program, code, results)
    except (Failure, UsageError):
        rig.note(f"without clcheck: {program.command}")
        raise
    if is_wimpy:
        rig.warn("it passed in wimpy mode, which does a small part; --level full does it all")
    elif _WIMPY_BANNER.search(program.output):
        rig.warn("it passed, but in wimpy mode, which clcheck did not ask for")


def _outcome(rig: Rig, program: ChildProgram, seconds: float) -> tuple[int, str]:
    """In an empty folder, so that no results file is an old one and the build may be read-only."""
    with TemporaryDirectory(prefix="clcheck-cts-", ignore_cleanup_errors=True) as folder:
        try:
            code = program.run(rig, seconds=seconds, folder=Path(folder))
        except ChildDied:
            devices.insist_on(rig.device, program.output)
            raise
        devices.insist_on(rig.device, program.output)
        file = Path(folder, _RESULTS)
        return code, file.read_text(errors="backslashreplace") if file.exists() else ""


def _place(rig: Rig, run: Run) -> devices.Place:
    place, suite = devices.our_place(rig.device), run.suite
    if not rig.config.option.icd and suite.name != "gl":
        if suite.binary not in _places:
            _places[suite.binary] = devices.their_place(suite, rig.device, place)
        place = _places[suite.binary]
    # This one names the device that it was given, and then queries one of the first platform.
    if place.platform and (suite.name, run.name) == ("computeinfo", "computeinfo"):
        raise Skip("it tests only the first platform: name the driver with --icd")
    return place
