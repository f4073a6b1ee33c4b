"""A run's folder, as reporters see it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from clcheck.errors import ExitCode, UsageError
from clcheck.results.records import MAGIC, Ending, Header, Record, Started, decode
from clcheck.results.result import Result, Status, Verdict, is_of_no_case

JOURNAL = "journal.jsonl"
_LONGEST_KEPT = 400  # bytes; each reporter would otherwise decode every pass again


class _Entry(NamedTuple):
    offset: int
    status: Status
    verdict: Verdict
    kept: Result | None


def _read(file: BinaryIO, entry: _Entry) -> Result:
    if entry.kept:
        return entry.kept
    file.seek(entry.offset)
    result = decode(file.readline())
    assert isinstance(result, Result)
    return result


class Run:
    """An index of the journal. Only short results are kept, so memory does not grow with logs."""

    def __init__(self, folder: Path, header: Header) -> None:
        self.folder = folder
        self.header = header
        self.ending: Ending | None = None
        # Cases that were under way when the run was cut off, and whether each was a suspect.
        self.unfinished: dict[tuple[str, str], bool] = {}
        # Cases whose worker was tearing the device down when the run stopped.
        self.not_torn_down: set[tuple[str, str]] = set()
        self.size = 0  # of the journal's whole lines
        self.done = 0  # of the planned results
        # By device: the extensions, features and entry points that cases have exercised.
        self.exercised: dict[str, set[str]] = {suite.name: set() for suite in header.suites}
        self._index: dict[str, dict[str, _Entry]] = {suite.name: {} for suite in header.suites}

    @classmethod
    def load(cls, folder: Path | str) -> "Run":
        """Read a run's folder. A torn last line is left out.

        :param folder: as `--out` named it.
        """
        folder = Path(folder)
        path = folder / JOURNAL
        try:
            with path.open("rb") as file:
                lines = enumerate(file, 1)
                number, line = next(lines, (1, b""))
                if not line.startswith(MAGIC) or not isinstance(header := decode(line), Header):
                    raise ValueError("it is not a clcheck journal")
                run = cls(folder, header)
                run.take(header, len(line))
                for number, line in lines:  # noqa: B007 (the error below names the line)
                    # After a power cut, blocks that never reached the disk read as zeros.
                    if not line.endswith(b"\n") or b"\0" in line:
                        break
                    run.take(decode(line), len(line))
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from error
        except (ValueError, KeyError) as error:
            raise UsageError(f"{path}:{number}: cannot read the results: {error}") from error
        return run

    def take(self, record: Record, length: int) -> None:
        """Index the journal's next line. A later result of a case replaces an earlier one.

        :param record: what the line holds.
        :param length: the line's, in bytes.
        """
        if isinstance(record, Result):
            kept = record if length <= _LONGEST_KEPT else None
            entry = _Entry(self.size, record.status, record.verdict, kept)
            is_planned = not (record.is_extra or is_of_no_case(record.id))
            self.done += is_planned and not self.has(record.device, record.id)
            self._index[record.device][record.id] = entry
            self.exercised[record.device].update(record.exercised)
            self.unfinished.pop((record.device, record.id), None)
            self.ending = None
        elif isinstance(record, Started):
            self.unfinished.update({(record.device, id): record.suspect for id in record.ids})
            self.not_torn_down.update((record.device, id) for id in record.tearing_down)
            self.not_torn_down.difference_update((record.device, id) for id in record.torn_down)
            self.ending = None
        elif isinstance(record, Ending):
            self.unfinished.clear()
            if not record.stopped:
                self.not_torn_down.clear()
            self.ending = record
        self.size += length

    def __len__(self) -> int:
        return sum(map(len, self._index.values()))

    def has(self, device: str, id: str) -> bool:
        """Whether the case has a result on the device.

        :param device: a suite's name, as in `result.device`.
        :param id: the case's.
        """
        return id in self._index.get(device, ())

    def result(self, device: str, id: str) -> Result | None:
        """The case's result on the device, if it has one.

        :param device: a suite's name, as in `result.device`.
        :param id: the case's.
        """
        if not self.has(device, id):
            return None
        with (self.folder / JOURNAL).open("rb") as file:
            return _read(file, self._index[device][id])

    def results(self, device: str | None = None, *, notable: bool = False) -> Iterator[Result]:
        """The results, by device and then by id.

        :param device: a suite's name, as in `result.device`; by default, all.
        :param notable: leave the plain passes out.
        """
        with (self.folder / JOURNAL).open("rb") as file:
            for entries in self._entries(device):
                for id in sorted(entries):
                    entry = entries[id]
                    if not (notable and entry[1:3] == (Status.PASS, Verdict.OK)):
                        yield _read(file, entry)

    def attachment(self, name: str) -> bytes | None:
        """A kept file; None if it is gone, or lies outside the folder.

        :param name: one of a result's `attachments`.
        """
        path = (self.folder / name).resolve()
        with suppress(OSError):
            if path.is_relative_to(self.folder.resolve()):
                return path.read_bytes()
        return None

    def counts(self, device: str | None = None) -> Counter[tuple[Status, Verdict]]:
        """How many results there are of each status and verdict.

        :param device: a suite's name, as in `result.device`; by default, all.
        """
        return Counter(entry[1:3] for each in self._entries(device) for entry in each.values())

    @property
    def stopped(self) -> str:
        """Why the run is incomplete, or nothing."""
        if self.ending is None:
            return "the run was cut off"
        missing = self.header.planned - self.done
        return self.ending.stopped or (f"{missing} of its results are missing" * (missing > 0))

    @property
    def exit_code(self) -> ExitCode:
        """The run's exit code."""
        if self.ending is None:
            return ExitCode.INTERRUPTED
        if self.ending.code is not None:
            return ExitCode(self.ending.code)
        counts = self.counts()
        if any(verdict.fails_run for _, verdict in counts):
            return ExitCode.FAILED
        if self.stopped:
            return ExitCode.ENVIRONMENT
        ran = any(status is not Status.SKIP for status, _ in counts)
        return ExitCode.OK if ran else ExitCode.NOTHING_RAN

    def _entries(self, device: str | None) -> list[dict[str, _Entry]]:
        return list(self._index.values()) if device is None else [self._index[device]]
