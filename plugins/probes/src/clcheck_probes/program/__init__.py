"""probes.program: declarative kernel tests in the format of piglit."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from clcheck import Case, Config, Family, Options

from .naming import SUFFIXES, file_ids, program_files

EXAMPLES = Path(__file__).parent / "examples"
_SMOKE_FILES = 10


def clcheck_options(options: Options) -> None:
    options.add(
        "--programs",
        action="append",
        type=_programs_path,
        default=[],
        metavar="PATH",
        help="a .cl or .program_test file, or a folder of them, for probes.program to run "
        "in place of its examples (repeatable)",
    )


def clcheck_families(config: Config) -> Iterator[Family]:
    """One family for each file, so that a process parses only the files whose cases it needs."""
    paths = config.option.programs or [EXAMPLES]
    files = file_ids(file for each in paths for file in program_files(each))
    for number, (name, path) in enumerate(files.items()):
        family = Family(
            f"probes.program.{name}",
            smoke=None if number < _SMOKE_FILES else (),
            section="C#the-opencl-c-programming-language",
        )
        family.cases(partial(_cases, path))
        yield family


def _cases(path: Path) -> Iterator[Case]:
    # Imported late, so that runs of other families do not pay for the parser.
    from .cases import cases_of

    return cases_of(path)


def _programs_path(text: str) -> Path:
    path = Path(text).absolute()
    try:
        path.stat()
    except OSError as error:
        raise ArgumentTypeError(f"cannot read {text}: {error.strerror}") from None
    if not program_files(path):
        raise ArgumentTypeError(f"found no {' or '.join(SUFFIXES)} file at {text}")
    return path
