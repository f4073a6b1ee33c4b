"""Compiles a program and runs it on the driver."""

import math
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

import attrs

from clcheck.cl.recording import WrongText
from clcheck.repro.target import Target

_PASSED, _NOT_SET_UP = 0, 77
_GOT = re.compile(r"expected .*, got (-?(?:\d+(?:\.\d+)?(?:e[+-]\d+)?|nan|inf))$", re.MULTILINE)
_LOADERS = ("-lOpenCL", "-l:libOpenCL.so.1")  # the first needs the loader's development package


class NoCompiler(Exception):
    """The message ends the sentence "It has not been run, since"."""


@attrs.frozen
class Outcome:
    """`code` is the exit status, or None for a hang."""

    code: int | None
    output: str

    @property
    def fails(self) -> bool:
        """Whether it blames the driver at all."""
        return self.code not in (_PASSED, _NOT_SET_UP)

    @property
    def death(self) -> str:
        """As the symptom of a case would begin."""
        if self.code is None:
            return "TIMEOUT"
        return f"CRASH {f'exit {self.code}' if self.code >= 0 else signal.Signals(-self.code).name}"

    def is_like(self, target: Target, symptoms: Sequence[str]) -> bool:
        """Whether it goes wrong just as the case did."""
        if isinstance(target.demand, WrongText):
            return self.code == 1 and target.demand.got.decode(errors="replace") in self.output
        if (wanted := target.got) is None:
            return self.fails and any(each.startswith(self.death) for each in symptoms)
        said = _GOT.search(self.output)
        if not said or self.code != 1:
            return False
        if isinstance(wanted, int):
            return said[1] == str(wanted)
        return float(said[1]) == wanted or ("nan" in said[1] and math.isnan(wanted))


@attrs.frozen
class Trial:
    """Runs programs in a folder of its own, for so many seconds each."""

    folder: Path
    icd: str | None
    seconds: float

    def __call__(self, text: str) -> Outcome:
        """Raises `NoCompiler` if it does not compile."""
        binary = self._compiled(text)
        only = dict.fromkeys(("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"), self.icd) if self.icd else {}
        with (self.folder / "output").open("w+", errors="replace", newline="") as output:
            try:
                code: int | None = subprocess.run(
                    [binary],
                    env=os.environ | only,
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=self.seconds,
                ).returncode
            except subprocess.TimeoutExpired:
                code = None
            output.seek(0)
            return Outcome(code, output.read())

    def _compiled(self, text: str) -> Path:
        compiler = shlex.split(os.environ.get("CC") or "cc")
        if not shutil.which(compiler[0]):
            raise NoCompiler(f"there is no C compiler {compiler[0]}")
        source, binary = self.folder / "repro.c", self.folder / "repro"
        source.write_text(text)
        for loader in _LOADERS:
            command = [*compiler, "-std=c99", "-w", str(source), "-o", str(binary), loader]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if not done.returncode:
                return binary
        raise NoCompiler(f"it does not compile here:\n{done.stderr[:2000].rstrip()}")
