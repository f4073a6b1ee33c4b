"""Finds the binaries of a build, and asks them for their sub-tests."""

import os
import re
import subprocess
from argparse import ArgumentTypeError
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import attrs

_BINARY = re.compile(r"test_([A-Za-z0-9_-]+)")
_LISTED = re.compile(r"^\t(\S(?:.*\S)?)", re.MULTILINE)
_SECONDS_TO_ANSWER = 30


@attrs.frozen
class Listing:
    """A binary's sub-tests, or why it tells none."""

    names: tuple[str, ...] = ()
    problem: str = ""


@attrs.define(slots=False)
class Suite:
    """One binary."""

    name: str
    binary: Path

    @cached_property
    def listing(self) -> Listing:
        """The main process asks. The answer travels in the config, so all workers agree on it."""
        code, output = self.ask("--list")
        if code == 0 and (names := _LISTED.findall(output)):
            return Listing(tuple(dict.fromkeys(names)))
        how = "lists no sub-test" if code == 0 else "failed"
        last_lines = output.strip().splitlines()[-5:]
        return Listing(problem="\n".join([f"{self.binary} --list {how}", *last_lines]))

    def ask(
        self, *words: str, variables: Mapping[str, str] | None = None
    ) -> tuple[int | None, str]:
        """The exit code, if there is one, and the output of a run that tests nothing."""
        environment = {**os.environ, **(variables or {})}
        environment.pop("CL_CONFORMANCE_RESULTS_FILENAME", None)
        try:
            done = subprocess.run(
                [self.binary, *words],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_SECONDS_TO_ANSWER,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return None, str(error)
        return done.returncode, done.stdout.decode(errors="backslashreplace")


@attrs.frozen
class Build:
    """The value of `--cts`. It prints as its folder, for the command that repeats a case."""

    folder: Path
    suites: tuple[Suite, ...] = attrs.field(eq=False)

    def __str__(self) -> str:
        return str(self.folder)


def find_build(text: str) -> Build:
    """The binaries at any depth: CMake's build folder has them in a tree, an install in one."""
    folder = Path(text).absolute()
    if not text or not os.path.isdir(folder):  # noqa: PTH112 (Path's raises for a long name)
        raise ArgumentTypeError(f"{text!r} is no folder")
    suites: dict[str, Suite] = {}
    for suite in _suites_in(folder):
        first = suites.setdefault(suite.name, suite)
        if not first.binary.samefile(suite.binary):
            both = f"{first.binary} and {suite.binary}"
            raise ArgumentTypeError(f"{text} has two builds, with {both}: name the folder of one")
    if not suites:
        raise ArgumentTypeError(
            f"found no program such as test_api under {text}: name the folder in which "
            "OpenCL-CTS was built or installed"
        )
    return Build(folder, tuple(suites.values()))


def _suites_in(top: Path) -> Iterator[Suite]:
    """One that has lost its right to run, as in a zip file, is found too, and so is an error."""
    for folder, inner, files in os.walk(top):
        inner[:] = sorted(name for name in inner if name != "CMakeFiles" and name[0] != ".")
        for found in filter(None, map(_BINARY.fullmatch, sorted(files))):
            if (path := Path(folder, found[0])).is_file():
                yield Suite(found[1], path)
