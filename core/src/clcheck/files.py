"""Reading the files that users write, and writing reports."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from clcheck.errors import SetupError, UsageError


def read_text(path: Path) -> str:
    """A user's file, in UTF-8 or marked UTF-16. Stray bytes, as in old comments, do no harm.

    :param path: the file. If it cannot be read, that is a `UsageError`.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def write_atomically(path: Path) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` only once it is whole.

    :param path: the file. If it cannot be written, that is a `SetupError`.
    """
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            with path.open("w", encoding="utf-8", errors="backslashreplace") as stream:
                yield stream
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(FileNotFoundError):
                draft.unlink()
