"""Finds and runs clang, llvm-spirv and spirv-val."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clcheck import SetupError, Skip

_OLDEST_LLVM = 15  # the first whose llvm-spirv knows each extension that it may be allowed
_MOST_SECONDS = 30
_MOST_LINES = 6


class Tools(NamedTuple):
    """Their paths, and the major version of LLVM that the first two have."""

    clang: str
    translator: str
    validator: str
    llvm: int


@cache
def find_tools() -> Tools:
    """The newest clang and llvm-spirv on PATH that are of one LLVM, as their bitcode must be."""
    clangs, translators = dict(_versions("clang")), dict(_versions("llvm-spirv"))
    validator = shutil.which("spirv-val")
    found = {"clang": clangs, "llvm-spirv": translators, "spirv-val": validator}
    if missing := [name for name, paths in found.items() if not paths]:
        raise SetupError(f"--via-spirv needs {' and '.join(missing)} on PATH")
    llvm = max(clangs.keys() & translators.keys(), default=0)
    if llvm < _OLDEST_LLVM:
        raise SetupError(
            f"--via-spirv needs clang and llvm-spirv of one LLVM, {_OLDEST_LLVM} or later; "
            f"PATH has clang {sorted(clangs)} and llvm-spirv {sorted(translators)}"
        )
    return Tools(clangs[llvm], translators[llvm], str(validator), llvm)


def _versions(name: str) -> Iterator[tuple[int, str]]:
    """Each NAME-N on PATH, the first last; and then NAME, which has to be asked."""
    for folder in reversed(os.get_exec_path()):
        for path in Path(folder).glob(f"{name}-[0-9]*"):
            if (number := path.name.removeprefix(f"{name}-")).isdecimal() and shutil.which(path):
                yield int(number), str(path)
    if plain := shutil.which(name):
        if found := re.search(r"-(\d+)$", str(Path(plain).resolve())):
            yield int(found[1]), plain
            return
        try:
            said = run("tell its version", [plain, "--version"], b"")
        except Skip:
            return
        if found := re.search(r"version (\d+)", said.decode(errors="replace")):
            yield int(found[1]), plain


def run(purpose: str, command: Sequence[str], given: bytes) -> bytes:
    """Pipe bytes through a tool. Whatever goes wrong is no fault of the driver's, and skips."""
    blame = f"--via-spirv: {Path(command[0]).name} did not {purpose}"
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=_MOST_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Skip(f"{blame}: {getattr(error, 'strerror', None) or 'it took too long'}") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        errors = [line for line in lines if "error" in line.lower()] or lines
        raise Skip("\n".join([blame, *(line[:300] for line in errors[:_MOST_LINES])]))
    return done.stdout
