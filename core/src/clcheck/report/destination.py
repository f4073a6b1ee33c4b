"""Where a report goes, for the reporters that have a flag for it."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import NamedTuple

from clcheck.config import Config, Options
from clcheck.errors import SetupError
from clcheck.files import writing
from clcheck.results.run import JOURNAL, Run


class Destination(NamedTuple):
    """A file in the run's folder, unless the flag named after the format gives another."""

    format: str
    default: str
    signature: str  # how each such report begins

    def add_flag(self, options: Options) -> None:
        """Add the flag."""
        options.add(
            f"--{self.format.lower()}",
            type=_not_a_journal,
            metavar="FILE",
            affects_results=False,
            help=f"where the {self.format} report goes (default: {self.default} in the results)",
        )

    def path(self, config: Config, run: Run) -> Path:
        """The report's file."""
        return getattr(config.option, self.format.lower()) or run.folder / self.default

    def clear(self, config: Config, run: Run) -> None:
        """Were this run killed, Jenkins would publish the last one's report as its own."""
        path = self.path(config, run)
        with writing(path):
            if path.is_dir():
                raise SetupError(f"cannot write {path}: it is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            for stale in filter(Path.is_file, (path, run.folder / self.default)):
                with stale.open(errors="replace") as old:
                    ours = old.read(len(self.signature)) == self.signature
                if ours:
                    stale.unlink()


def _not_a_journal(text: str) -> Path:
    if Path(text).name == JOURNAL:
        raise ArgumentTypeError(f"the report would replace the results in {text}")
    return Path(text)
