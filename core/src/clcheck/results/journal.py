"""Appends to a run's journal, which it holds locked, and stores attachments beside it."""

import fcntl
import os
import threading
from contextlib import suppress
from pathlib import Path

from clcheck.errors import SetupError, UsageError
from clcheck.files import writing
from clcheck.results.records import MAGIC, Header, Record, encode
from clcheck.results.result import Result
from clcheck.results.run import JOURNAL, Run

_SYNC_SECONDS = 0.2
_ATTACHMENTS = "attachments"


class Journal:
    """The one writer of a folder. Call `start` or `resume`, then `append`, then `close`."""

    run: Run

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / JOURNAL
        with writing(self._path):
            folder.mkdir(parents=True, exist_ok=True)
            self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(self._file)
                raise SetupError(f"another run is writing {folder}: give another --out") from None
        self._dirty = False
        self._closing = threading.Event()
        # A sync for each result would cost more than a quick case does.
        self._syncer = threading.Thread(target=self._keep_synced, daemon=True)
        self._syncer.start()

    @property
    def is_empty(self) -> bool:
        """Whether not even a header was written to it."""
        with self._path.open("rb") as file:
            first = file.readline()
        return not first.endswith(b"\n") and MAGIC.startswith(first[: len(MAGIC)])

    def start(self, header: Header) -> None:
        """Begin a new run, in place of the one that the folder holds."""
        if not self.is_empty:
            if os.pread(self._file, len(MAGIC), 0) != MAGIC:
                raise UsageError(f"{self._path} is not clcheck's: move it, or give another --out")
            with suppress(UsageError):
                self._remove_attachments(Run.load(self._folder))
        self.resume(Run(self._folder, header))
        self.append(header, sync=True)

    def resume(self, run: Run) -> None:
        """Go on after the run's last whole line."""
        self.run = run
        with writing(self._path):
            os.ftruncate(self._file, run.size)

    def append(self, record: Record, *, sync: bool = False) -> None:
        """Add a line. It survives the process at once, and the machine within a moment."""
        if isinstance(record, Result) and record.files:
            self._store_files(record)
        line = encode(record)
        try:
            written = 0
            while written < len(line):
                written += os.pwrite(self._file, line[written:], self.run.size + written)
            if sync:
                os.fsync(self._file)
        except OSError as error:
            with suppress(OSError):
                os.ftruncate(self._file, self.run.size)
            raise SetupError(f"cannot write {self._path}: {error.strerror}") from error
        self._dirty = True
        self.run.take(record, len(line))

    def close(self) -> None:
        """Sync, and give up the lock."""
        self._closing.set()
        self._syncer.join()
        os.close(self._file)

    def _keep_synced(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(_SYNC_SECONDS)
            if self._dirty:
                self._dirty = False
                with suppress(OSError):
                    os.fsync(self._file)

    def _store_files(self, result: Result) -> None:
        device = [suite.name for suite in self.run.header.suites].index(result.device)
        # Jenkins tells attachments apart by case and file name, not by suite or folder.
        prefix = f"device{device}-" if device else ""
        names = (prefix + name.removeprefix(prefix) for name in result.files)
        paths = [f"{_ATTACHMENTS}/{device}/{result.id}/{name}" for name in names]
        for path, data in zip(paths, result.files.values(), strict=True):
            with writing(self._folder / path):
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / path).write_bytes(data)
        result.attachments, result.files = tuple(paths), {}

    def _remove_attachments(self, old: Run) -> None:
        """Only those that the old journal names: anything else in the folder is not ours."""
        home = (self._folder / _ATTACHMENTS).resolve()
        for result in old.results() if home.is_dir() else ():
            for name in result.attachments:
                path = (self._folder / name).resolve()
                if path.is_relative_to(home):
                    with suppress(OSError):
                        path.unlink()
                        path.parent.rmdir()
